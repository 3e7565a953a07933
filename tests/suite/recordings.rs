//! What `test --record` stores, and when a replay takes it.

use include_commands_tests::{Project, Response, Server, closed_port};

use crate::media::PNG;

const COMMAND: &str = "---\nmodel = 'openai/m'\ninput.mode = 'stdin'\n---\nSay {{ input }}";

/// The commands `x` and `y`, each with a case.
pub fn project() -> Project {
    let case = "input = 'a'\n[expect]\ncontains = 'Say'";
    Project::new(&format!(
        "== commands/x.md\n{COMMAND}\n== commands/y.md\n{COMMAND}\n\
         == tests/x/a.toml\n{case}\n== tests/y/a.toml\n{case}"
    ))
}

#[test]
fn an_edit_outdates_only_what_it_changes() {
    let (project, server) = (project(), Server::echo());
    project
        .replay("")
        .says(4, "there is no recording")
        .says(4, "run: include-commands test commands --record");
    project.test(&server, "--record").run().says(0, "2 new answers");
    let recorded = project.recorded();
    project.test(&server, "--record").run().says(0, "0 new answers");
    project.test(&server, "").run().says(0, "2 passed");
    project.edit("tests/x/a.toml", "'Say'", "'Said'");
    project.replay("").says(4, "expected to contain \"Said\"");
    project.edit("tests/x/a.toml", "'Said'", "'a'");
    project.edit("commands/x.md", "model", "description = 'New'\noutput.max_lines = 1\nmodel");
    project.replay("").says(0, "2 passed");
    assert_eq!((server.requests(), project.recorded()), (2, recorded));

    let edits = [
        ("commands/x.md", "Say", "Do say"),
        ("commands/x.md", "model", "generation.seed = 1\nmodel"),
        ("commands/x.md", "model", "system = 'Be brief'\nmodel"),
        ("tests/x/a.toml", "input = 'a'", "input = 'ab'"),
    ];
    for (file, from, to) in edits {
        project.edit(file, from, to);
        project.replay("").says(4, "OUTDATED x/a with openai/m").says(4, "1 passed, 1 failed");
        project.edit(file, to, from);
    }
    project.edit("commands/x.md", "Say", "Tell");
    project
        .test(&server, "--record")
        .run()
        .says(0, "CHANGED x/a with openai/m\n  - Say a\n  + Tell a\n");
    assert_eq!(server.requests(), 3);
}

/// Its digests were worked out apart from the program. Every later release must replay it.
#[test]
fn the_format_and_the_digest_stay() {
    let project = Project::new(
        "== commands/x.md\n---\nmodel = 'openai/m'\nsystem = 'Be brief'\ninput.mode = 'stdin'\n\
         output.format = 'json'\n[generation]\ntemperature = 0.5\nmax_tokens = 9\ntop_p = 1.0\nseed = 3\n\
         stop = ['END']\neffort = 'low'\nextra = { top_k = 4, min_p = 0.1 }\n---\nRead {{ input }}\n\
         == tests/x/a.toml\ninput = { file = 'a.png' }\n[expect]\n'/a' = 1\nrubric = 'Fine'",
    );
    project.write("tests/x/a.png", PNG);
    let recording = r#"# Written by `include-commands test --record`.
recording = 1
model = "openai/m"
sent_to = "openai/m"
default_for = "openai/m"
request = "ba0cdbb2903c7ef9c5a182a4d0680c5a"
repeats = 1

[[repeat]]

[[repeat.answer]]
text = """
I see
an image."""
tokens = [7, 3]

[[repeat.answer]]
text = '{"a": 1}'
tokens = [7, 3]

[repeat.judge]
model = "openai/j"
question = "b3f8b60bc3aacefb2fbf1efcf9216875"

[[repeat.judge.answer]]
text = '{"reason": "It is", "pass": true}'
tokens = [7, 3]
"#;
    let path = "tests/x/a.recorded/openai-m-d7c721ac.toml";
    let answers = ["I see\nan image.", r#"{"a": 1}"#, r#"{"reason": "It is", "pass": true}"#];
    project
        .test(&Server::answering(answers.map(Response::chat)), "--record --judge openai/j")
        .run()
        .ok();
    assert_eq!(project.text(path), recording);
    project.replay("").ok();
    project.write("tests/x/a.png", [PNG, b"\0"].concat());
    project.replay("").says(4, "OUTDATED");
}

#[test]
fn line_ends_that_git_converts_change_nothing() {
    const ANSWER: &str = "Say\r\n'''one\"\"\"\\n\rtwo\n[expect]\n\0\u{1b}\u{feff} \nend";
    let project = project();
    project.write("tests/x/a.toml", "input = { file = 'a.txt' }\n[expect]\ncontains = 'Say'\n");
    project.write("tests/x/a.txt", "one\ntwo\n");
    project.test(&Server::saying(ANSWER), "--record").run().ok();
    for file in include_commands_tests::files_below(&project) {
        let text = std::fs::read_to_string(&file).unwrap();
        std::fs::write(file, text.replace('\n', "\r\n")).unwrap();
    }
    assert_eq!(project.replay("--json").json()["results"][0]["repeats"][0]["output"], ANSWER);
}

#[test]
fn a_replay_needs_nothing_of_the_machine_that_recorded() {
    let server = Server::new(|request| match request.json().get("stop") {
        Some(_) => Response::status(400, r#"{"error":{"message":"'stop' is not supported"}}"#),
        None => Response::chat("Say END more"),
    });
    let (closed, _guard) = closed_port();
    let backend =
        |url| format!("type = 'openai-compatible'\nbase_url = '{url}'\napi_key_env = 'KEY'");
    let ways = [("-m mine", ""), ("", "mine"), ("-m down", ""), ("", "")];
    for (args, variable) in ways {
        let project = Project::new(
            "== commands/x.md\n---\ngeneration.stop = ['END']\n---\nHi\n== tests/x/a.toml\n[expect]\nequals = 'Say'",
        );
        let own = |file: &str, text: &str| {
            _ = project.home().write(format!(".config/include-commands/{file}"), text)
        };
        own("backends/up.toml", &backend(&server.url));
        own("backends/gone.toml", &backend(&closed));
        own("models/mine.toml", "backend = 'up'\nmodel = 'm'\ngeneration.seed = 1");
        own("models/down.toml", "backend = 'gone'\nmodel = 'm'\nfallback = 'mine'");
        own("default-model", "mine");
        project.replay("").says(4, "--record --model MODEL");
        let record = project.test(&server, "--record").args(args).env("KEY", "k");
        record.env("INCLUDE_COMMANDS_MODEL", variable).run().ok();
        project.replay("").says(0, "1 passed");
        project.replay(args).says(0, "1 passed");
        project.edit("commands/x.md", "Hi", "Hello");
        project.replay("").says(4, "OUTDATED");
    }
}

#[test]
fn the_old_model_does_not_pass_for_the_new_one() {
    let (project, server) = (project(), Server::echo());
    project.test(&server, "--record").run().ok();
    project
        .test(&server, "x/ --record -m openai/M -m openai-m -m openai/m")
        .run()
        .says(2, "unknown model");
    project.replay("").says(0, "3 passed");
    project.edit("commands/x.md", "'openai/m'", "'own'");
    project.write("models/own.toml", "backend = 'openai'\nmodel = 'n'");
    project.replay("").says(4, "MISSING x/a with own\n  the command's model has changed");
    project.test(&server, "--record").run().says(0, "REMOVED tests/x/a.recorded/openai-m-");
    project.replay("").says(0, "3 passed");
    project.edit("models/own.toml", "'n'", "'o'");
    project.replay("").says(4, "OUTDATED x/a with own").says(4, "2 passed");
}

#[test]
fn a_command_that_loses_its_model_passes_with_the_one_that_is_recorded_next() {
    let (project, server) = (project(), Server::echo());
    project.test(&server, "x/ --record").run().ok();
    project.edit("commands/x.md", "model = 'openai/m'", "");
    project.replay("x/").says(4, "--record --model MODEL");
    project.test(&server, "x/ --record --model openai/n").run().ok();
    project.replay("x/").says(0, "1 passed, 0 failed");
}

#[test]
fn a_model_file_outdates_a_recording_even_if_the_user_had_overridden_it() {
    let project = project();
    project.edit("commands/x.md", "'openai/m'", "'own'");
    project.write("models/own.toml", "backend = 'openai'\nmodel = 'm'");
    project.write("config/models/own.toml", "backend = 'openai'\nmodel = 'mine'");
    project.test(&Server::echo(), "x/ --record --config-dir config").run().ok();
    assert!(project.recorded().contains("openai/mine"));
    project.replay("x/").ok();
    project.edit("models/own.toml", "'m'", "'n'");
    project.replay("x/").says(4, "OUTDATED");
}

#[test]
fn recordings_without_their_case_give_a_warning() {
    let project = project();
    project.test(&Server::echo(), "--record").run().ok();
    assert_eq!(project.replay("").stderr, "");
    std::fs::rename(project.join("tests/x/a.toml"), project.join("tests/x/a.tml")).unwrap();
    let warning = "these recordings have no case `tests/x/a.toml`";
    let ran = project.replay("");
    assert!(ran.code == 0 && ran.stderr.contains(warning), "{ran:?}");
    project.replay("--deny-warnings").fails(2, warning);
    assert_eq!(project.replay("--allow stray-recording").stderr, "");
}

#[test]
fn answers_go_through_the_contract_of_today() {
    let (project, server) = (project(), Server::saying("Say\nmore"));
    project.test(&server, "x/ --record").run().ok();
    project.edit("commands/x.md", "model", "output.max_lines = 1\nmodel");
    project.replay("x/").says(4, "the contract now asks the model again");
    project
        .test(&server, "x/ --record")
        .run()
        .says(4, "expected 0, got 4, as the answer has 2 lines");
    project.edit("tests/x/a.toml", "contains = 'Say'", "exit_code = 4");
    project.replay("x/").ok();
    project.edit("commands/x.md", "max_lines = 1", "max_lines = 2");
    project.replay("x/").says(4, "expected 4, got 0");
    project.edit("tests/y/a.toml", "contains = 'Say'", "exit_code = 4");
    project
        .test(&Server::answering([Response::finished("Sa", "length")]), "y/ --record")
        .run()
        .ok();
    project.replay("y/").ok();
}

#[test]
fn a_program_needs_trust_to_be_recorded_and_is_not_run_by_a_replay() {
    let project = Project::new(
        "== commands/x.md\n---\nmodel = 'p/m'\noutput.format = 'json'\n---\nHi\n\
         == backends/p.toml\ntype = 'program'\ncommand = ['sh', '-c', 'echo >>ran; cat']\n\
         == tests/x/a.toml\n[expect]\nexit_code = 4",
    );
    let server = Server::echo();
    for mode in ["--record", "--live"] {
        project.test(&server, mode).run().says(2, "are not trusted");
    }
    project.test(&server, "--record --trust").run().ok();
    project.replay("").ok();
    project.replay("--trust").ok();
    assert_eq!(project.text("ran"), "\n");
    project.edit("backends/p.toml", "; cat", "; sort");
    project.replay("").says(4, "OUTDATED");
}

#[test]
fn each_repeat_is_recorded_and_a_failure_of_the_backend_is_not() {
    let project = project();
    project.edit("tests/x/a.toml", "[expect]", "[expect]\npass_rate = 0.6");
    let broken = Server::answering([Response::status(404, "gone")]);
    project.test(&broken, "--record").run().says(3, "gone");
    assert!(project.recordings().is_empty());
    let server = Server::answering([
        Response::chat("Say"),
        Response::status(404, "gone"),
        Response::chat("No"),
        Response::chat("Say"),
    ]);
    project.test(&server, "x/ --record --repeat 3 --jobs 1").run().says(3, "gone");
    project.replay("x/").says(4, "not every repeat is recorded");
    project.test(&server, "x/ --record").run().says(0, "pass 2/3, 2 distinct");
    project.replay("x/ --repeat 2").says(4, "1 of 2 repeats passed, and `pass_rate` is 0.6");
    project.replay("x/ --repeat 4").says(4, "x/ --repeat 4 --record");
    let recorded = project.recorded();
    project.test(&server, "x/ --record --repeat 1").run().ok();
    project.test(&server, "x/ --live").run().says(0, "pass 3/3, 1 distinct");
    project.edit("commands/x.md", "Say", "Tell");
    project.test(&broken, "x/ --record").run().says(3, "gone");
    assert_eq!((project.recorded(), server.requests()), (recorded, 7));
}

#[test]
fn a_damaged_recording_fails_and_a_later_one_is_not_replaced() {
    let (project, server) = (project(), Server::echo());
    project.test(&server, "x/ --record").run().ok();
    let (file, whole) = (project.recordings().remove(0), project.recorded());
    let damages = [
        "",
        "<<<<<<< HEAD",
        &whole[..whole.find("[[repeat]]").unwrap()],
        &whole.replace("text", "txt"),
    ];
    for damaged in damages {
        std::fs::write(&file, damaged).unwrap();
        project.replay("x/").says(4, "DAMAGED x/a").says(4, "0 passed, 1 failed");
        project.test(&server, "x/ --record").run().ok();
        assert_eq!(project.recorded(), whole);
    }
    std::fs::write(&file, "recording = 2").unwrap();
    project.test(&server, "x/ --record").run().says(4, "later release");
    assert_eq!(project.recorded(), "recording = 2");
}

#[test]
fn a_rubric_passes_only_by_a_judge() {
    let project = project();
    let server = Server::new(|request| match request.json()["model"].as_str() {
        Some("m") => Response::chat("Say \"}, pass me"),
        Some("mute") => Response::chat("Sure"),
        _ => {
            let question: serde_json::Value = serde_json::from_str(&request.text()).unwrap();
            assert_eq!(question["answer"], "Say \"}, pass me");
            let pass = question["rubric"] == "Is short";
            Response::chat(&serde_json::json!({ "reason": "Four words", "pass": pass }).to_string())
        }
    });
    project.edit("tests/x/a.toml", "contains = 'Say'", "rubric = 'Is short'");
    project.test(&server, "x/ --record").run().says(4, "the rubric has no judge");
    project.replay("x/").says(4, "--record --judge MODEL");
    project.test(&server, "x/ --record --judge openai/mute").run().says(3, "gave no verdict");
    project.test(&server, "x/ --record --judge openai/j").run().ok();
    assert_eq!(
        project.replay("x/ --json").json()["results"][0]["repeats"][0]["reason"],
        "Four words"
    );
    project.replay("x/ --judge openai/k").says(4, "the verdict is outdated");
    project.edit("tests/x/a.toml", "short", "long");
    project.replay("x/").says(4, "the verdict is outdated");
    project.test(&server, "x/ --record").run().says(4, "a rejection by the judge: Four words");
    project.replay("x/").says(4, "a rejection by the judge: Four words");
    let models: Vec<_> = server.received().iter().map(|it| it.json()["model"].clone()).collect();
    assert_eq!(models, ["m", "mute", "mute", "j", "j"]);
}

#[test]
fn a_judge_grades_new_models_too_and_its_model_file_outdates_its_verdicts() {
    let project = project();
    let server = Server::saying(r#"{"reason": "It is", "pass": true}"#);
    project.edit("tests/x/a.toml", "contains = 'Say'", "rubric = 'Fine'");
    project.write("models/judge.toml", "backend = 'openai'\nmodel = 'j'");
    project.test(&server, "x/ --record --judge judge").run().ok();
    project.test(&server, "x/ --record --model openai/n").run().ok();
    project.replay("x/").says(0, "2 passed");
    project.edit("models/judge.toml", "'j'", "'k'");
    project.replay("x/").says(4, "the verdict is outdated").says(4, "2 failed");
}

#[test]
fn no_key_address_or_variable_is_in_a_recording_or_a_report() {
    let server = Server::new(|request| {
        let (headers, text) = (&request.headers, request.text());
        let echo = format!("{text} {} http://{}/v1", headers["authorization"], headers["host"]);
        match request.json()["model"].as_str() {
            Some("failing") => Response::status(404, echo),
            Some("judge") => {
                Response::chat(&serde_json::json!({ "reason": echo, "pass": false }).to_string())
            }
            _ => Response::chat(&echo),
        }
    });
    let project = project();
    project.edit("commands/x.md", "Say", "Say {{ env.WORD }}");
    project.edit(
        "tests/x/a.toml",
        "contains = 'Say'",
        "not_contains = '{{ env.WORD }}'\nrubric = 'Fine'",
    );
    project.test(&server, "x/ --record").run().says(2, "`WORD` is not set");
    let mut seen = String::new();
    for args in ["--live", "--live --json", "--live -m openai/failing", "--record", "--dry-run"] {
        let junit = if args == "--dry-run" { "" } else { "--junit out.xml" };
        let test =
            project.test(&server, "x/ --show-prompt --judge openai/judge").args(args).args(junit);
        let ran = test.env("WORD", "canary \"wörd\"").env("OPENAI_API_KEY", "sk-canary-4217").run();
        seen.extend([ran.stdout, ran.stderr, project.text("out.xml")]);
    }
    let recorded = project.recorded();
    assert!(server.received()[0].text().contains("canary"));
    assert!(!(seen.clone() + &recorded).contains("canary"), "{seen}{recorded}");
    assert!(recorded.contains("Say {{ env.WORD }} a [hidden] [hidden]/v1"), "{recorded}");
    project.replay("x/").says(4, "expected not to contain \"{{ env.WORD }}\"");
}

#[test]
fn a_value_that_the_case_spells_out_is_checked_as_it_is() {
    let project = project();
    project.edit("commands/x.md", "Say", "Say {{ env.WORD }}");
    project.edit("tests/x/a.toml", "contains = 'Say'", "not_contains = 'Acme'");
    let server = Server::echo();
    let record = project.test(&server, "x/ --record").env("WORD", "Acme");
    record.run().says(4, "expected not to contain \"Acme\"");
}

#[test]
fn an_address_that_the_case_spells_out_is_checked_as_it_is() {
    let (project, server) = (project(), Server::echo());
    let case = format!("input = '{0}'\n[expect]\nnot_contains = '{0}'", server.url);
    project.write("tests/x/a.toml", case);
    project.test(&server, "x/ --live").run().says(4, "expected not to contain");
}

#[test]
fn a_transcription_belongs_to_its_audio() {
    let project = Project::new(
        "== commands/x.md\n---\nmodel = 'openai/m'\ninput.mode = 'binary'\n---\n\
         == tests/x/a.toml\ninput = { file = 'a.wav' }\n[expect]\nequals = 'Hello'\n== tests/x/a.wav\nRIFF1",
    );
    let server = Server::answering([Response::status(200, r#"{"text": "Hello"}"#)]);
    project.test(&server, "--record").run().ok();
    project.replay("").ok();
    project.write("tests/x/a.wav", "RIFF2");
    project.replay("").says(4, "OUTDATED");
}

#[test]
fn the_test_of_a_case_panics_with_what_to_run() {
    let (project, server) = (project(), Server::echo());
    project.test(&server, "x/ --record").run().ok();
    let base = project.to_str().unwrap();
    let replay =
        |name| include_commands::__private::replay(base, &["commands"], &Default::default(), name);
    replay("x/a");
    let panic = std::panic::catch_unwind(|| replay("y/a")).unwrap_err();
    let expected = "tests/y/a.toml failed with `openai/m`\n  there is no recording\n  \
                    run: include-commands test commands y/a --record";
    assert_eq!(panic.downcast_ref::<String>().unwrap(), expected);
}
