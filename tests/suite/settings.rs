//! A command's settings reach the request as its author meant them.

use include_commands::Catalog;
use include_commands_tests::{Folder, Program, Scratch};

#[test]
fn one_name_cannot_mean_two_schemas() {
    let folder = Folder::new(
        "== commands/x.md\n---\nschemas.ticket = 'ticket-v2'\noutput = { format = 'json', schema = 'ticket' }\n\
         ---\n{{ schemas.ticket }}\n== schemas/ticket-v2.json\n{\"type\": \"array\"}",
    );
    let contract = folder.read().set.commands[0].settings.output.schema.clone();
    assert_eq!(contract.as_deref(), Some(r#"{"type":"array"}"#));
    assert_eq!(Program::of(&folder, "x --print").run().ok(), "{\"type\":\"array\"}\n");

    folder.write("schemas/ticket.json", r#"{"type": "object"}"#);
    Program::tool(&folder, "check").run().fails(2, "names both `schemas/ticket.json` and");
}

#[test]
fn a_message_that_comes_out_blank_is_left_out() {
    let file = "---\nsystem = '{{#if args.a}}S{{/if}} '\nargs.a.type = 'boolean'\nexamples = [\n\
                { user = '{{#if args.a}}U1{{/if}}', assistant = 'A1' },\n\
                { user = 'U2', assistant = '{{#if args.a}}A2{{/if}}' },\n\
                { user = 'U3', assistant = 'A3' }]\n---\nBody";
    let folder = Folder::new(&format!("== commands/x.md\n{file}"));
    let sent = |flag: &str| {
        let request =
            Program::of(&folder, &format!("x {flag} --model ollama/m --dry-run")).run().ok();
        request.matches("\"content\"").count()
    };
    assert_eq!((sent(""), sent("--a")), (3, 8));
    let lead = Catalog::builder().command("x", file).build().expand("/x").unwrap().unwrap().lead;
    assert_eq!(lead.iter().map(|turn| &*turn.content).collect::<Vec<_>>(), ["U3", "A3"]);
}

#[test]
fn a_mistyped_provider_is_a_warning_with_the_suggestion() {
    let cases = [
        ("model = 'opnai/gpt-6-luna'", Some("openai/gpt-6-luna")),
        ("model: antropic/claude", Some("anthropic/claude")),
        ("model = 'OpenAI/m'", Some("openai/m")),
        ("model = 'ollama:m'", Some("ollama/m")),
        ("model = 'locl/m'", Some("local/m")),
        ("model: sonet", Some("sonnet")),
        ("model = 'local/m'", None),
        ("model = 'together/m'", None),
        ("model = 'fast'", None),
    ];
    for (line, meant) in cases {
        let folder = Folder::new(&format!(
            "== commands/x.md\n---\n{line}\n---\nBody\n== backends/local.toml\ntype = 'program'\ncommand = ['cat']"
        ));
        let found = Program::tool(&folder, "check --json").run().json();
        let help = meant.map(|meant| format!("did you mean `{meant}`?"));
        assert_eq!(found[0]["help"].as_str(), help.as_deref(), "{line}");
    }
}

#[test]
fn arguments_named_1_and_the_1_compile() {
    let files = r#"
== commands/x.md
---
args.1.required = true
args.the_1.required = true
---
{{ args.1 }} {{ args.the_1 }}
== src/main.rs
#![deny(warnings)]
include_commands::include_commands!("commands");
fn main() {
    print!("{}", X::new("a", "b").render());
}
"#;
    assert_eq!(Scratch::new("parameters", &[], files).build().run().ok(), "a b");
}
