//! `test_commands!` in a user's crate, built by cargo.

use include_commands_tests::{Program, Response, Scratch, Server};

const CASE: &str = "[expect]\ncontains = 'Bonjour'";

#[test]
fn cargo_notices_each_change_to_the_cases_and_never_builds_the_program_for_one() {
    let scratch = Scratch::new(
        "with-cases",
        &["default"],
        r#"== src/main.rs
include_commands::include_commands!("commands", exclude = ["drafts/**"]);
fn main() {}
== tests/commands.rs
#![deny(warnings)]
include_commands::test_commands!("commands", exclude = ["drafts/**"], allow = ["one-based"]);
== commands/type/match.md
Greet
== commands/drafts/broken.md
---
"#,
    );
    for name in ["a-b", "a_b", "1 É", "self", "fn"] {
        scratch.write(format!("tests/type/match/{name}.toml"), CASE);
    }
    let server = Server::new(|request| Response::to(request, "Bonjour"));
    let record = || {
        Program::tool(&scratch, "test --record --model openai/m --exclude drafts/**")
            .against(&server)
            .run()
            .ok()
    };
    let test = || scratch.cargo("test --test commands");
    let is_fresh = || !scratch.cargo("test --no-run --test commands").stderr.contains("Compiling");
    let built_at = || scratch.path().metadata().unwrap().modified().unwrap();

    let unrecorded = test();
    assert!(unrecorded.stdout.contains("1 passed; 5 failed"), "{unrecorded:?}");
    let first_build = built_at();
    record();
    assert!(is_fresh());
    let listed = test().ok();
    for name in ["a_b", "a_b_", "_1_é", "self_", "r#fn"] {
        assert!(listed.contains(&format!("cases::r#type::r#match::{name} ... ok")), "{listed}");
    }

    scratch.write("tests/type/match/new.toml", CASE);
    let added = test();
    assert!(added.stdout.contains("added_since_the_build ... FAILED"), "{added:?}");
    record();
    assert!(test().ok().contains("r#match::new ... ok") && is_fresh());

    scratch.edit("tests/type/match/new.toml", "contains", "contain");
    test().fails(101, "--> tests/type/match/new.toml:2:1");
    scratch.cargo("build").ok();
    std::fs::remove_file(scratch.join("tests/type/match/new.toml")).unwrap();
    let removed = test();
    assert!(removed.stderr.contains("these recordings have no case"), "{removed:?}");
    assert!(removed.ok().contains("6 passed"));
    assert_eq!(built_at(), first_build);
}

#[test]
fn with_deny_warnings_a_folder_without_a_case_is_an_error() {
    let scratch = Scratch::new(
        "no-case",
        &["default"],
        "== src/lib.rs\ninclude_commands::test_commands!(\"commands\", deny_warnings);\n\
         == commands/a.md\nA",
    );
    scratch.cargo("build").fails(101, "there is no case to test");
}

#[test]
fn without_its_feature_the_macro_gives_one_error() {
    let scratch = Scratch::new(
        "no-test-feature",
        &[],
        "== src/lib.rs\ninclude_commands::test_commands!(\"commands\");\n== commands/a.md\nA",
    );
    scratch
        .cargo("build")
        .fails(101, "needs the feature `test`")
        .fails(101, "due to 1 previous error");
}

/// With trybuild, this one test would build the whole client once more.
#[test]
fn every_error_in_a_case_has_its_message() {
    let files = r#"
== src/lib.rs
// The program builds, whatever its cases are.
include_commands::include_commands!("commands");

include_commands::test_commands!("commands");

mod missing {
    include_commands::test_commands!("missing");
}
mod none {
    include_commands::test_commands!("other/commands");
}
== other/commands/a.md
A
== commands/classify.md
---
args.product = { required = true }
input.mode = "stdin"
output.fields.category = { type = "enum", values = ["bug", "idea"] }
output.fields.summary = {}
---
{{ args.product }} {{ input }}
== tests/classify/good.toml
args.product = "editor"
input = "It crashes"
expect."/category" = "bug"
== tests/classify/mistakes.toml
args = { prodcut = "editor" }
input = { file = "tiket.txt" }

[expect]
"/category" = "bgu"
"/sumary" = "A crash"
"/summary" = { min = 3, matches = "(", contains = [""] }
== tests/classify/ticket.txt
It crashes
== tests/classify/table.toml
[expects]
== tests/clasify/lost.toml
[expect]
"#;
    let scratch = Scratch::new("case-errors", &["default"], files);
    let stderr = scratch.cargo("build --quiet").fails(101, "could not compile").stderr;
    let stderr = stderr.replace(scratch.to_str().unwrap(), "CRATE");
    snapbox::assert_data_eq!(stderr, snapbox::file!["../snapshots/case-errors.txt"].raw());
}
