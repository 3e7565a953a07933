//! `--text`, several files, `-m`, `-v`, `--set`, `--json` and `config model`.

use include_commands_tests::{Folder, Program, Ran, Response, Server};
use serde_json::{Value, json};

const FILES: &str = r#"== commands/say.md
---
[input]
mode = "file"
[generation]
temperature = 1
seed = 7
---
{{ input }}
== commands/own.md
---
[args.text]
required = true
short = "m"
[args.json]
type = "boolean"
[args.set]
required = true
[args.session]
required = true
[args.reply]
required = true
---
{{ args.text }} {{#if args.json}}on{{/if}} {{ args.set }} {{ args.session }} {{ args.reply }} {{ input }}
== commands/count.md
---
[output]
format = "json"
reask = 0
---
Count.
== commands/fix.md
Fix $ARGUMENTS.
== backends/cat.toml
type = "program"
command = ["cat"]
== a.txt
One
== b.txt
Two
== blank.txt
"#;

fn error_of(ran: Ran, code: i32) -> Value {
    assert_eq!((ran.code, &*ran.stdout), (code, ""), "{}", ran.stderr);
    serde_json::from_str(&ran.stderr).unwrap()
}

#[test]
fn text_is_the_input_and_a_missing_file_is_not() {
    let folder = Folder::new(FILES);
    let print = |args| Program::of(&folder, "--print").args(args).run_without_reading();
    assert_eq!(print("say --text a.txt").ok(), "a.txt\n");
    assert_eq!(print("--text=-x say").ok(), "-x\n");
    assert_eq!(print("fix 12 --text log").ok(), "Fix 12.\n\nlog\n");
    print("say Hello").fails(1, "use `--text`");
    print("say Good morning").fails(1, "use `--text`");
    print("say --text=").fails(1, "blank");
    print("say").fails(2, "<FILE>");
    Program::quill("translate --text x --print").run().fails(2, "`language` is required");
}

#[test]
fn several_files_are_one_input() {
    let folder = Folder::new(FILES);
    let print = |args| Program::of(&folder, "say").args(args).args("--print").pipe("Piped\n");
    assert_eq!(
        print("a.txt - -v b.txt").ok(),
        "==> a.txt <==\nOne\n\n==> standard input <==\nPiped\n\n==> b.txt <==\nTwo\n"
    );
    print("blank.txt blank.txt").fails(1, "blank");
    print("- -").fails(2, "given twice");
    print("a.txt c.txt").fails(1, "cannot read `c.txt`");
}

#[test]
fn a_bare_v_takes_no_word_but_a_level() {
    let (folder, server) = (Folder::new(FILES), Server::echo());
    for (args, answer, tells) in [
        ("-v fix 1", "Fix 1.\n", true),
        ("fix -v 1", "Fix 1.\n", true),
        ("fix 1 -v", "Fix 1.\n", true),
        ("fix -v info 1", "Fix 1.\n", true),
        ("fix -v error 1", "Fix 1.\n", false),
        ("fix -- -v", "Fix -v.\n", false),
    ] {
        let ran = Program::of(&folder, args).against(&server).run();
        assert_eq!((&*ran.stdout, ran.stderr.contains("answered in")), (answer, tells), "{args}");
    }
    folder.write("commands/broken.md", "---\nx = 1\n---\n");
    for args in ["-v config schema model", "-m x config -v schema model"] {
        assert!(Program::of(&folder, args).run().json().is_object());
    }
}

#[test]
fn the_flags_and_letters_of_a_command_win() {
    let folder = Folder::new(FILES);
    let args = "-m openai/x --text f own -m a --json --set c --session d --reply e --dry-run";
    let request = Program::of(&folder, args).run_without_reading().json();
    assert_eq!(request["model"], "x");
    assert_eq!(request["messages"][0]["content"], "a on c d e f");
    let ran = Program::of(&folder, "own --json --nope").run().fails(2, "--nope");
    assert!(ran.stderr.starts_with("error: "), "{ran:?}");
    assert_eq!(Program::of(&folder, "count -m openai/y --dry-run").run().json()["model"], "y");
}

#[test]
fn set_wins_over_the_files_and_is_checked_like_them() {
    let folder = Folder::new(FILES);
    let run = |args: &str| Program::of(&folder, "--set top_p=0.5 say --dry-run").args(args);
    let settings = "--set temperature=0 --set temperature=0.2 --set stop=END --set extra.top_k=4";
    for model in ["", "-m openai/m"] {
        let request = run("a.txt").args(settings).args(model).run().json();
        let sent = ["temperature", "top_p", "seed", "stop", "top_k"].map(|key| &request[key]);
        assert_eq!(json!(sent), json!([0.2, 0.5, 7, ["END"], 4]));
    }
    let nested =
        run("a.txt --set extra.a.b.c=1 --set extra.a.d=2 --set extra.a.b.e=3").run().json();
    assert_eq!(nested["a"], json!({ "b": { "c": 1, "e": 3 }, "d": 2 }));
    let row = run("--batch - --set seed=9").pipe(r#"{"input": "x"}"#).json();
    assert_eq!(row["body"]["seed"], 9);
    for (setting, words) in [
        ("temprature=1", "did you mean `temperature`?"),
        ("temperature=hot", "must be a number"),
        ("top_p=2", "from 0 to 1"),
        ("effort=hihg", "`high`"),
        ("extra.model=x", "cannot set `model`"),
        ("seed", "KEY=VALUE"),
    ] {
        run("a.txt --set").arg(setting).run().fails(2, words);
    }
    run("a.txt -m cat/x").run().fails(2, "only `effort`");
    assert_eq!(Program::of(&folder, "count -m cat/x --set effort=low --dry-run").run().code, 0);
}

#[test]
fn json_is_one_object_with_the_answer() {
    let folder = Folder::new(FILES);
    let run = |args, answer| Program::of(&folder, args).against(&Server::saying(answer)).run();
    let usage = json!({
        "input_tokens": 7, "output_tokens": 3, "cached_tokens": 0, "cache_write_tokens": 0,
        "reasoning_tokens": 0, "cost": null,
    });
    assert_eq!(
        run("say a.txt --json", "[1]").json(),
        json!({ "output": "[1]", "model": "m-1", "usage": usage, "mended": [], "warnings": [] })
    );
    let line = run("--json count", r#"{"b": 1.50, "a": 2,}"#).ok();
    assert!(line.starts_with(r#"{"output":{"b":1.50,"a":2},"#), "{line}");
    assert!(line.contains(r#""mended":["a trailing comma"]"#), "{line}");

    folder.write("commands/agent.md", "---\nallowed-tools: Bash\n---\nGo.");
    let ran = run("agent --json", "Done");
    assert_eq!(ran.stderr, "");
    assert!(ran.json()["warnings"][0].as_str().unwrap().contains("tools"));
    assert!(Program::of(&folder, "--json describe say").run().json().is_object());
}

#[test]
fn json_is_one_object_with_the_error() {
    let folder = Folder::new(FILES);
    folder.write("config/models/bad.toml", "modle = 1");
    let server = Server::answering([Response::status(400, "No"), Response::chat("Not\u{9b} JSON")]);
    let run = |args| Program::of(&folder, args).against(&server).run();
    for (args, code, kind, words) in [
        ("say c.txt --json", 1, "input", "cannot read"),
        ("say --nope --json", 2, "config", "--nope"),
        ("nope --json", 2, "config", "nope"),
        ("count --json --config-dir config", 2, "config", "modle"),
        ("count --json --stream", 2, "config", "with `--stream`"),
        ("count --json --dry-run", 2, "config", "with `--dry-run`"),
        ("count --json --batch -", 2, "config", "with `--batch`"),
        ("--json doctor", 2, "config", "takes no `--json`"),
        ("count --json", 3, "backend", "400"),
    ] {
        let error = error_of(run(args), code);
        assert_eq!(error["kind"], kind, "{args}");
        assert!(error["error"].as_str().unwrap().contains(words), "{error}");
    }
    let ran = run("count --json");
    assert!(!ran.stderr.contains('\u{9b}'));
    let error = error_of(ran, 4);
    let facts = json!([error["kind"], error["answer"], error["usage"]["input_tokens"]]);
    assert_eq!(facts, json!(["contract", "Not\u{9b} JSON", 7]));
}

#[test]
fn an_option_that_could_have_no_effect_is_refused() {
    let folder = Folder::new(FILES);
    for (args, words) in [
        ("say a.txt --text x", "with `FILE`"),
        ("say --text x --batch -", "with `--text`"),
        ("say a.txt b.txt --batch - --dry-run", "no `FILE`"),
        ("count --text x", "takes no `--text`"),
        ("count --set seed=1 --print", "with `--print`"),
        ("--set seed=1 mcp serve", "takes no `--set`"),
        ("config model -m sonnet", "without `--model`"),
    ] {
        Program::of(&folder, args).run_without_reading().fails(2, words);
    }
}

#[test]
fn config_model_saves_the_default() {
    let folder = Folder::new("== quill/models/mine.toml\nbackend = 'openai'\nmodel = 'own'");
    let quill = |args| Program::quill(args).env("XDG_CONFIG_HOME", folder.as_os_str());
    let model = |program: Program| program.args("--dry-run").pipe("x").json()["model"].clone();
    quill("config model").run().fails(2, "no default model");
    for (name, sent) in [("mine", "own"), ("ollama/llama3.2", "llama3.2")] {
        quill("config model").arg(name).run().ok();
        assert_eq!(model(quill("summarize")), sent);
    }
    quill("config model nope").run().fails(2, "unknown model `nope`");
    assert_eq!(quill("config model").run().ok(), "ollama/llama3.2\n");
    assert_eq!(model(quill("summarize").env("QUILL_MODEL", "mine")), "own");
    assert_ne!(model(quill("transcribe")), "llama3.2");
    quill("config model --unset").run().ok();
    quill("summarize").pipe("x").fails(2, "no model is named");

    quill("config model sonnet --config-dir new/deep").dir(&folder).run().ok();
    assert_eq!(folder.text("new/deep/default-model"), "sonnet\n");
}
