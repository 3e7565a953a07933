//! The standalone program.

use include_commands_tests::{Folder, Program, Response, Scratch, Server, repository};

#[test]
fn run_behaves_as_the_compiled_program() {
    let server = Server::new(|request| match request.text() {
        text if text.contains("refuse") => Response::status(400, "no"),
        text if request.json()["stream"] == true => Response::deltas(&[&text]),
        text => Response::chat(&text),
    });
    let ticket = r#"{"category": "bug", "urgent": true, "summary": "s"}"#;
    let calls = [
        "",
        "--help",
        "--version",
        "help git",
        "git",
        "git review --help",
        "clasify",
        "/git:reviw",
        "translate",
        "translate -l x --tone y",
        "translate -l Dutch --tone formal",
        "translate -l Dutch --dry-run",
        "--print summarize -n 2 --focus a --focus b",
        "summarize -n 0",
        "summarize --stream",
        "commit-message --breaking -t 1",
        "/git:review -g Cargo.toml",
        "git review missing.diff",
        "classify",
        "classify --model sonnet --dry-run",
        "classify --model nonsense",
        "fix-issue 1 -- -x",
        "fix-issue -x",
        "transcribe",
        "transcribe --model openai/w --dry-run",
        "describe",
        "describe classify --json",
        "doctor",
        "model list",
        "backend list",
        "config schema model",
        "config completions zsh",
        "summarize --batch - --jobs 1",
        "summarize --batch - --dry-run",
    ];
    let folder = repository().join("examples/cli");
    for (args, input) in calls
        .iter()
        .flat_map(|args| ["", "refuse", ticket, "{\"input\": \"a\"}"].map(|input| (args, input)))
    {
        let compiled = Program::quill(args).dir(&folder).against(&server).pipe(input);
        assert_eq!(Program::of(&folder, args).against(&server).pipe(input), compiled, "{args}");
    }
}

#[test]
fn check_gives_json_and_exits_2_only_for_an_error() {
    let folder = Folder::new("== .claude/commands/x.md\nFix $1 of $ARGUMENTS");
    assert_eq!(Program::tool(&folder, "check").run().ok(), "1 command, 1 warning\n");
    assert_eq!(Program::tool(&folder, "check --one-based").run().ok(), "1 command, 0 warnings\n");
    Program::tool(&folder, "check --deny-warnings").run().fails(2, "error: `$1` counts from 0");
    let found = &Program::tool(&folder, "check .claude/commands --json").run().json()[0];
    let facts =
        ["severity", "name", "path", "line", "column"].map(|key| found[key].to_string()).join(" ");
    assert_eq!(facts, r#""warning" "one-based" ".claude/commands/x.md" 1 5"#);
    Program::tool(&folder, "check missing")
        .run()
        .fails(2, &format!("there is no folder `{}/missing`", folder.display()));
}

#[test]
fn new_writes_a_crate_that_builds_and_whose_errors_are_those_of_check() {
    let home = Folder::new(
        "== .claude/commands/git/fix.md\nFix $1\n== .claude/commands/a.md\n---\npartials.p = 'p'\n---\n{{ partials.p }}{{ input }}\n== .claude/partials/p.md\nP",
    );
    Program::tool(&home, "new my-prompts --from .claude/commands --one-based --path")
        .arg(repository())
        .run()
        .ok();
    let scratch = Scratch::empty("my-prompts");
    scratch.copy(&home.join("my-prompts"), "");
    assert_eq!(scratch.build().args("git fix 7 --print").run().ok(), "Fix 7\n");
    assert_eq!(scratch.program().args("a --print").pipe("x").ok(), "P\nx\n");

    scratch.edit("commands/a.md", "input", "inptu");
    let unindented = |text: String| text.lines().map(str::trim).collect::<Vec<_>>().join("\n");
    let checked = unindented(
        Program::tool(&scratch, "check --one-based").run().fails(2, "did you mean `input`?").stderr,
    );
    assert!(unindented(scratch.cargo("build").stderr).contains(checked.trim()));
}

#[test]
fn new_asks_for_the_feature_schema_only_where_a_command_needs_it() {
    let home = Folder::new(
        "== plain/a.md\nHello\n\
         == answer/a.md\n---\noutput.fields.title = {}\n---\n{{ input }}\n\
         == record/a.md\n---\nargs.doc = { required = true, fields.title = {} }\n---\n{{ args.doc }}",
    );
    for (from, more) in [("plain", ""), ("answer", r#", "schema""#), ("record", r#", "schema""#)] {
        Program::tool(&home, &format!("new from-{from} --from {from}")).run().ok();
        let manifest = home.text(&format!("from-{from}/Cargo.toml"));
        assert!(manifest.contains(&format!(r#"features = ["cli", "mcp"{more}]"#)), "{manifest}");
    }
}

/// Cargo builds a crate twice if the macro and the program ask for other features of it, or of a
/// crate below it.
#[test]
fn a_new_crate_builds_the_reader_once_for_the_macro_and_the_program() {
    let home = Folder::new("");
    Program::tool(&home, "new once").run().ok();
    let scratch = Scratch::empty("once");
    scratch.copy(&home.join("once"), "");
    for feature in ["cli", "test"] {
        let build = format!("build --message-format=json --features include-commands/{feature}");
        let messages = scratch.cargo(&build).ok();
        let is_reader = |line: &&str| {
            line.contains(r#""compiler-artifact""#)
                && line.contains(r#""name":"include_commands_core""#)
        };
        assert_eq!(messages.lines().filter(is_reader).count(), 1, "with `{feature}`");
    }
}

#[test]
fn new_never_overwrites() {
    let home = Folder::new("== taken/notes.txt\nmine");
    Program::tool(&home, "new taken").run().fails(2, "already exists");
    Program::tool(&home, "new 1st").run().fails(2, "cannot be a program's name");
    Program::tool(&home, "new x --path taken").run().fails(2, "not a checkout");
    Program::tool(&home, "new fresh --git https://example.com/\"a").run().ok();
    assert!(
        home.text("fresh/Cargo.toml")
            .contains(r#"include-commands = { git = "https://example.com/\"a", "#)
    );
    assert_eq!(
        Program::tool(&home.join("fresh"), "check").run().ok(),
        "1 command, 1 case, 0 warnings\n"
    );
    assert!(!home.join("x").exists());
}

#[test]
fn new_keeps_the_paths_by_which_commands_name_their_partials() {
    let home = Folder::new(
        "== prompts/x.md\n---\npartials.p = 'prompts/parts/p.txt'\n---\n{{ partials.p }}\n== prompts/parts/p.txt\nP",
    );
    Program::tool(&home, "new copy --from ./prompts/../prompts").run().ok();
    assert_eq!(Program::of(&home.join("copy"), "x --print").run().ok(), "P\n\n");
}

#[test]
fn new_copies_cases_with_their_files_and_recordings() {
    let home = Folder::new(
        "== prompts/a.md\nA\n== tests/a/one.toml\ninput.file = '../in.txt'\nexpect.lines = 1\n== tests/in.txt\nI\n\
         == tests/a/one.recorded/model.toml\nR\n== tests/a/broken.toml\n[expect]\n== tests/other.rs\n",
    );
    assert!(
        Program::tool(&home, "new copy --from prompts --one-based")
            .run()
            .stderr
            .contains("some cases have errors")
    );
    for file in [
        "tests/a/one.toml",
        "tests/in.txt",
        "tests/a/one.recorded/model.toml",
        "tests/a/broken.toml",
    ] {
        assert_eq!(home.text(&format!("copy/{file}")), home.text(file));
    }
    assert!(!home.join("copy/tests/other.rs").exists());
    assert_eq!(
        home.text("copy/tests/commands.rs"),
        "include_commands::test_commands!(\"commands\", one_based);\n"
    );
}
