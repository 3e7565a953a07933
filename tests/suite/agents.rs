//! A command on its way to an agent: the program's arguments, its model, and what it prints.

use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::sync::{Arc, Mutex};

use include_commands::{AsyncClient, Client, ContractErrorKind, Event};
use include_commands_tests::{Folder, Program, Project, Server, repository};
use serde_json::json;

use crate::clients::{BOTH, broken, prompt, runtime, set};
use crate::fixture::Migrate;
use crate::programs::script;

/// Prints its arguments, and then its input.
const ECHO: &str = "printf '<%s>' \"$@\"; cat";

fn folder(command: &str, backend: &str) -> Folder {
    Folder::new(&format!("== commands/x.md\n{command}\n== backends/agent.toml\n{backend}"))
}

fn x(folder: &Folder) -> Program {
    Program::of(folder, "x --model agent/m")
}

#[test]
fn the_example_and_the_manual_start_claude_with_the_commands_rules() {
    let folder = Folder::new(&format!("== claude\n#!/bin/sh\n{ECHO}"));
    std::fs::set_permissions(folder.join("claude"), PermissionsExt::from_mode(0o755)).unwrap();
    let path = format!("{}:/usr/bin:/bin", folder.display());
    let quill = |args| Program::quill(args).args("--model claude/opus").env("PATH", &path);
    let fixed = quill("fix-issue 7 --set effort=low").run().ok();
    let arguments =
        "<-p><--model><opus><--effort=low><--allowedTools=Bash(gh issue view *),Read,Edit>";
    assert!(fixed.starts_with(&format!("{arguments}Read issue #7")), "{fixed}");

    let read = |path| std::fs::read_to_string(repository().join(path)).unwrap();
    let example = read("examples/cli/backends/claude.toml");
    assert!(read("docs/claude-commands.md").contains(example.split_once('\n').unwrap().1));
}

#[test]
fn what_an_argument_takes_is_not_sent_again() {
    let command =
        "---\nsystem = 'S'\ninput = {}\n[output.fields]\nn.type = 'integer'\n---\n{{ input }}";
    let sent = |args| {
        let mut launch = x(&folder(command, &script("", args))).args("--dry-run").pipe("U").json();
        (launch["command"].as_array_mut().unwrap().split_off(4), launch["stdin"].take())
    };
    let (arguments, stdin) = sent("'{{ system }}', '{{ schema }}', '{{ prompt }}'");
    let schema = arguments[1].as_str().unwrap();
    assert!(schema.contains("\"integer\""));
    assert_eq!((&arguments[0], &arguments[2], stdin), (&json!("S"), &json!("U"), json!("")));

    let system = format!("S\n\nAnswer with JSON alone, which must meet this JSON Schema: {schema}");
    assert_eq!(sent("'{{ system }}'"), (vec![json!(system)], json!("U")));
    assert_eq!(sent("'{{ schema }}'").1, "[system]\nS\n\n[user]\nU");
    let whole = json!(format!("[system]\n{system}\n\n[user]\nU"));
    assert_eq!(sent("'{{ prompt }}'"), (vec![whole.clone()], json!("")));
    // Neither a test of a value nor a branch that is not taken passes it on.
    let untaken = "'{{#if system}}-s{{/if}}', '{{#if effort}}{{ prompt }}{{ schema }}{{/if}}'";
    assert_eq!(sent(untaken), (vec![json!("-s")], whole));
}

#[test]
fn a_value_reaches_an_argument_whole_or_is_refused() {
    let send = |args, input: &str| {
        x(&folder("---\ninput = {}\n---\n{{ input }}", &script(ECHO, args))).pipe(input)
    };
    send("'{{ prompt }}'", "--yes").fails(1, "starts with `-`");
    assert_eq!(send("'--', '{{ prompt }}'", "--yes").ok(), "<--><--yes>\n");
    assert_eq!(send("'-p={{ prompt }}'", "- $(a)\n'b'").ok(), "<-p=- $(a)\n'b'>\n");
    let longest = "a".repeat((128 << 10) - 1);
    assert_eq!(send("'{{ prompt }}'", &longest).ok(), format!("<{longest}>\n"));
    send("'p={{ prompt }}'", &longest).fails(1, "goes to standard input");

    let set = set(&script(ECHO, "'{{ prompt }}'"), "", "");
    let error = BOTH[0].send(&set, &crate::fixture::Translate::new("\0").render("a")).unwrap_err();
    assert!(error.to_string().contains("NUL"), "{error}");
}

#[test]
fn standard_error_is_shown_as_it_comes_and_is_harmless() {
    let waits = r#"printf "\033[2Jbusy \303" >&2; until [ -e go ]; do sleep 0.05; done; printf "\251" >&2; echo done"#;
    let folder = folder("x", &script(waits, ""));
    let mut child = x(&folder).args("--no-input").spawn();
    let early = "\u{fffd}[2Jbusy ";
    let mut shown = vec![0; early.len()];
    child.stderr.as_mut().unwrap().read_exact(&mut shown).unwrap();
    assert_eq!(shown, early.as_bytes());
    folder.write("go", "");
    let end = child.wait_with_output().unwrap();
    assert_eq!((&*end.stdout, &*end.stderr), (&b"done\n"[..], "é\n".as_bytes()));

    for quiet in ["-v error", "--json"] {
        assert_eq!(x(&folder).args(quiet).run().stderr, "");
    }
    let batch = x(&folder).args("--batch -").pipe("{}");
    assert!(batch.code == 0 && batch.stderr.contains(early), "{batch:?}");
}

#[test]
fn a_client_gets_standard_error_as_events() {
    let (set, heard) =
        (set(&script("echo busy >&2; echo a", ""), "", ""), Arc::new(Mutex::new(String::new())));
    let observer = || {
        let heard = Arc::clone(&heard);
        move |event: &Event<'_>| {
            if let Event::Stderr(text) = event {
                heard.lock().unwrap().push_str(text);
            }
        }
    };
    Client::new(&set).ignore_env().observe(observer()).send(&prompt()).unwrap();
    let client = AsyncClient::new(&set).ignore_env().observe(observer());
    runtime().block_on(client.send(&prompt())).unwrap();
    assert_eq!(*heard.lock().unwrap(), "busy\nbusy\n");
}

#[test]
fn a_silent_agent_has_succeeded_only_for_a_claude_command() {
    let silent = script("echo", "'{{ disallowed_tools }}'");
    let (set, folder) = (set(&silent, "", ""), folder("x", &silent));
    for driver in BOTH {
        assert_eq!(driver.send(&set, &Migrate::new("7", "b", "/").render()).unwrap().output, "");
        assert_eq!(broken(driver.send(&set, &prompt())), ContractErrorKind::Empty);
    }
    for args in ["", "--stream", "--session s", "--session s --reply more", "--session s"] {
        assert_eq!(x(&folder).args(args).run().ok(), "", "{args}");
    }
    folder.write("backends/agent.toml", script("echo Not logged in; exit 1", ""));
    x(&folder).run().fails(3, "Not logged in");
}

#[test]
fn a_claude_model_goes_to_the_program_that_is_the_default() {
    let api = Server::echo();
    let agent =
        script(ECHO, "'{{ model }}', '{{#if disallowed_tools}}{{ disallowed_tools }}{{/if}}'");
    let run = |folder: &Folder, args| {
        Program::of(folder, args)
            .env("ANTHROPIC_BASE_URL", &api.url)
            .env("XDG_CONFIG_HOME", folder.join("config"))
    };
    let (haiku, default) = ("---\nmodel: Haiku\n---\nx", "backend = 'agent'\nfallback = 'sonnet'");

    let compiled = folder(haiku, &agent);
    compiled.write("models/default.toml", default);
    assert_eq!(run(&compiled, "x").run().ok(), "<haiku>x\n");
    compiled.write("commands/x.md", "---\nmodel: claude-opus-5[1m]\n---\nx");
    assert_eq!(run(&compiled, "x").run().ok(), "<claude-opus-5>x\n");
    Program::tool(&compiled, "run commands x")
        .env("ANTHROPIC_BASE_URL", &api.url)
        .run()
        .fails(2, "trust");
    compiled.write("backends/agent.toml", "type = 'program'\ncommand = ['/nonexistent/agent']");
    run(&compiled, "x").run().fails(3, "cannot start");

    let own = folder(haiku, &agent);
    own.write("mine/models/default.toml", default);
    assert_eq!(run(&own, "x --config-dir mine").run().ok(), "<haiku>x\n");
    assert_eq!(run(&own, "x").env("INCLUDE_COMMANDS_MODEL", "agent/big").run().ok(), "<big>x\n");
    run(&own, "config model agent/big").run().ok();
    assert_eq!(run(&own, "x").run().ok(), "<haiku>x\n");

    let client = Client::new(&own.read().set).ignore_env().base_url("anthropic", &api.url);
    let reply = client.default_model("agent/big").send(&Migrate::new("7", "b", "/").render());
    assert!(reply.unwrap().output.starts_with("<sonnet><Write>"));
    assert_eq!(api.requests(), 0);

    // These name the API itself.
    for command in ["---\nmodel: anthropic/claude-x\n---\nx", "---\nmodel = 'haiku'\n---\nx"] {
        own.write("commands/x.md", command);
        assert!(run(&own, "x --dry-run").run().json()["messages"].is_array());
    }
}

#[test]
fn a_prompt_test_records_and_replays_the_default_program() {
    let project = Project::new(&format!(
        "== commands/x.md\n---\nmodel: haiku\n---\nx\n== models/default.toml\nbackend = 'agent'\n\
         == backends/agent.toml\n{}== tests/x/a.toml\n[expect]\ncontains = '<haiku>'",
        script(ECHO, "'{{ model }}'")
    ));
    project.test(&Server::echo(), "--record --trust").run().says(0, "1 new answer");
    project.replay("").says(0, "1 passed");
}

#[test]
fn model_and_effort_are_read_as_claude_code_spells_them() {
    let sent = |frontmatter: &str| {
        let folder = Folder::new(&format!(
            "== commands/x.md\n---\n{frontmatter}\n---\nx\n== models/default.toml\nbackend = 'anthropic'\nmodel = 'd'"
        ));
        (Program::of(&folder, "x --dry-run").run().json(), folder.messages())
    };
    let models = [
        ("Sonnet", "claude-sonnet-5-6"),
        ("OPUS[1M]", "claude-opus-5-6"),
        ("Claude-Opus-5[1m]", "claude-opus-5"),
        ("fable", "claude-fable-5-2"),
        ("Best", "claude-fable-5-2"),
        ("opusplan", "claude-sonnet-5-6"),
        ("Inherit", "d"),
        ("Default", "d"),
        ("Ollama/Qwen3", "Qwen3"),
    ];
    for (written, model) in models {
        let (request, messages) = sent(&format!("model: {written}"));
        assert_eq!((&request["model"], messages.len()), (&json!(model), 0), "{written}");
    }
    assert_eq!(sent("effort: XHigh").0["output_config"]["effort"], "xhigh");
    for written in ["extreme", "8000"] {
        let (request, messages) = sent(&format!("effort: {written}"));
        assert!(request["output_config"].is_null() && messages[0].contains("is not a known level"));
    }
}

#[test]
fn claude_effort_is_the_effort_of_the_run() {
    let folder = Folder::new(
        "== commands/own.md\n---\neffort: Low\n---\n${CLAUDE_EFFORT}\n== commands/none.md\n${CLAUDE_EFFORT}\n\
         == models/deep.toml\nbackend = 'agent'\ngeneration.effort = 'max'",
    );
    folder.write("backends/agent.toml", script("cat", ""));
    let cases = [
        ("own --print", "low"),
        ("none --print", "high"),
        ("own --model deep", "low"),
        ("none --model deep", "max"),
        ("own --model deep --set effort=medium", "medium"),
    ];
    for (args, effort) in cases {
        assert_eq!(Program::of(&folder, args).run().ok().trim_end(), effort, "{args}");
    }
    assert!(
        Program::of(&folder, "none --model deep --batch -").pipe("{}").ok().contains("\"max\"")
    );
}
