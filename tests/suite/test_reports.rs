//! The options and reports of `include-commands test`.

use std::sync::Barrier;

use include_commands_tests::{Program, Project, Response, Server, repository};
use serde_json::json;

use crate::recordings::project;

const HOSTILE: &str = "<b a=\"1\">&amp;]]> \u{1b}[2J\0\u{9b}\u{202e}\u{ffff} 배포";

fn by_model() -> Server {
    Server::new(|request| match request.json()["model"].as_str() {
        Some("m") => Response::chat("Say so"),
        Some("gone") => Response::status(404, "<gone>"),
        _ => Response::chat(HOSTILE),
    })
}

#[test]
fn models_are_compared_in_a_table() {
    let project = project();
    let ran = project.test(&by_model(), "--record -m openai/m -m openai/n --repeat 2").run();
    assert_eq!((ran.code, &*ran.stderr), (4, ""));
    project.edit("commands/y.md", "Say", "Tell");
    let expected = "\
case  openai/m              openai/n
x/a   pass 2/2, 1 distinct  FAIL 0/2, 1 distinct
y/a   OUTDATED              OUTDATED

FAIL x/a with openai/n
  tests/x/a.toml
  0 of 2 repeats passed, and `pass_rate` is 1
  the answer: expected to contain \"Say\"
  the model said:
    | <b a=\"1\">&amp;]]> \u{fffd}[2J\u{fffd}\u{fffd}\u{fffd}\u{ffff} 배포

OUTDATED y/a with openai/m
  and y/a with openai/n
  the recording is outdated: the prompt, its settings or its model changed

model     passed     tokens in  tokens out  time
openai/m  1/2 (50%)  14         6           -
openai/n  0/2 (0%)   14         6           -

1 passed, 3 failed
run: include-commands test commands --record
";
    assert_eq!(project.replay("").stdout, expected);
    project.replay("x/ --show-prompt").says(4, "  user message:\n    | Say a\n");
}

#[test]
fn json_has_each_answer_whole() {
    let ran = project().test(&by_model(), "x/ --live -m openai/m -m openai/n --json").run();
    assert!(ran.code == 4 && !ran.stdout.contains(['\u{1b}', '\u{9b}', '\u{202e}']));
    let report: serde_json::Value = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!((&report["passed"], &report["failed"]), (&json!(1), &json!(1)));
    assert_eq!(report["models"][0]["usage"], json!({ "input_tokens": 7, "output_tokens": 3 }));
    let result = &report["results"][1];
    assert_eq!([&result["case"], &result["model"], &result["status"]], ["x/a", "openai/n", "fail"]);
    assert_eq!(result["repeats"][0]["output"], HOSTILE);
    assert_eq!(result["repeats"][0]["failures"][0]["expected"], "to contain \"Say\"");
}

#[test]
#[ignore = "needs TEST_JUNIT_PYTHON, a Python that has the package junitparser"]
fn a_real_parser_reads_the_junit_file() {
    let project = project();
    let args = "x/ --live -m openai/m -m openai/\"<n>& -m openai/gone --junit out/report.xml";
    assert_eq!(project.test(&by_model(), args).run().code, 3);
    let python = Program::new(std::env::var_os("TEST_JUNIT_PYTHON").unwrap());
    let read =
        python.arg(repository().join("tests/junit_reader.py")).arg(project.join("out/report.xml"));
    let read = read.run().json();
    assert_eq!(read["counts"], json!([3, 1, 1]));
    assert_eq!(read["cases"][0], json!({ "suite": "openai/m", "name": "x/a", "results": [] }));
    let message = "the answer: expected to contain \"Say\"";
    let said = "<b a=\"1\">&amp;]]> \u{fffd}[2J\u{fffd}\u{fffd}\u{fffd}\u{fffd} 배포";
    let results = json!([["Failure", message, format!("{message}\nthe model said:\n  | {said}")]]);
    assert_eq!(
        read["cases"][1],
        json!({ "suite": "openai/\"<n>&", "name": "x/a", "results": results })
    );
    assert_eq!(read["cases"][2]["results"][0][0], "Error");
}

#[test]
fn cases_are_picked_by_name_path_and_last_failure() {
    let (project, server) = (project(), Server::echo());
    project.test(&server, "--record").run().ok();
    for filter in ["x/a", "commands x:a", "tests/x", "./tests/x/a.toml"] {
        project.replay(filter).says(0, "x/a").says(0, "1 passed");
    }
    project.write("x/notes.md", "A folder that is named as the command is");
    project.replay("x").says(0, "1 passed");
    for path in ["tests/x", "tests/x/a.toml"] {
        let path = project.canonicalize().unwrap().join(path);
        project.test(&server, "").arg(path).run().says(0, "1 passed");
    }
    project.replay("x/ typo").fails(2, "no case matches `typo`");
    project.test(&server, "--failed").run().fails(2, "none of these cases failed");
    project.edit("tests/y/a.toml", "Say", "Nay");
    project.test(&server, "").run().says(4, "1 passed, 1 failed");
    project.test(&server, "x/").run().ok();
    project.edit("tests/y/a.toml", "Nay", "Say");
    project.test(&server, "--failed").run().says(0, "y/a").says(0, "1 passed");
    project.test(&server, "--failed").run().fails(2, "none of these cases failed");
}

#[test]
fn a_bad_case_or_none_exits_2_before_any_request() {
    let (project, server) = (project(), Server::echo());
    project.test(&server, "--record --junit commands").run().fails(2, "cannot write `commands`");
    project.edit("tests/y/a.toml", "contains", "contians");
    project.test(&server, "--record").run().fails(2, "did you mean `contains`?");
    assert_eq!(server.requests(), 0);
    project.test(&server, "x/ --record").run().ok();
    Project::new("== commands/x.md\nHi").replay("").fails(2, "there is no case");
}

#[test]
fn a_dry_run_sends_and_stores_nothing() {
    let (project, server) = (project(), Server::echo());
    project.test(&server, "x/ --record").run().ok();
    let dry_run = |args| project.test(&server, "--dry-run").args(args).run();
    dry_run("").says(0, "x/a   recorded\ny/a   MISSING\n");
    dry_run("--record --repeat 2")
        .says(0, "1 to send\ny/a   2 to send")
        .says(0, "3 of 4 calls would be sent");
    dry_run("--live").says(0, "2 of 2 calls would be sent");
    dry_run("--live -m typo").says(2, "unknown model `typo`");
    assert_eq!((server.requests(), project.recordings().len()), (1, 1));
}

#[test]
fn calls_run_side_by_side_and_a_refused_key_is_not_tried_again() {
    let all_six = Barrier::new(6);
    let server = Server::new(move |_| {
        all_six.wait();
        Response::chat("Say")
    });
    project().test(&server, "--live --repeat 3 --jobs 6").run().ok();
    let refusing = Server::answering([Response::status(401, "no")]);
    project().test(&refusing, "--live --repeat 3 --jobs 1").run().says(3, "2 failed");
    assert_eq!(refusing.requests(), 1);
}
