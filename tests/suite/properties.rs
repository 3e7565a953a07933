//! What holds for any text.

use include_commands_tests::Scratch;
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngSeed, TestRunner};

#[path = "../fuzz/src/lib.rs"]
pub mod holds;

pub fn config() -> Config {
    Config {
        cases: 500,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

/// Any characters, among the pieces that the parsers look for.
fn text() -> impl Strategy<Value = String> {
    const PIECES: [&str; 36] = [
        "{{",
        "}}",
        "{{ input }}",
        "args.a",
        "#if ",
        "{{/if}}",
        "{{#raw}}",
        "{{/raw}}",
        "{{else}}",
        "$",
        "$0",
        "$ARGUMENTS",
        "[1]",
        "\\",
        "\"",
        "'",
        " ",
        "\n",
        "\r",
        "---",
        "```",
        ": ",
        " = ",
        "description",
        "[",
        "]",
        "data:",
        "[DONE]",
        "<think>",
        "</think>",
        "a",
        "é",
        "\u{202e}",
        "*/",
        "e\u{301}",
        "-",
    ];
    let piece = prop_oneof![4 => prop::sample::select(&PIECES[..]).prop_map(str::to_owned), 1 => any::<char>().prop_map(String::from)];
    prop::collection::vec(piece, 0..14).prop_map(|pieces| pieces.concat())
}

/// Templates that break no rule, over [`holds::ARGUMENTS`].
fn valid_template(levels: u32, in_each: bool, has_b: bool) -> BoxedStrategy<String> {
    let mut leaves = vec![
        "text",
        " ",
        "\n",
        " } ",
        "{{ input }}",
        "{{args.a}}",
        "{{ args.d }}",
        "{{ args.e }}",
        "{{#raw}}{{ x }}{{/raw}}",
    ];
    leaves.extend(in_each.then_some("{{ this }}"));
    leaves.extend(has_b.then_some("{{ args.b }}"));
    let mut parts = vec![prop::sample::select(leaves).prop_map(str::to_owned).boxed()];
    for (word, arg) in
        [("if", "b"), ("if", "c"), ("if", "d"), ("each", "c")].into_iter().filter(|_| levels > 0)
    {
        let branches = (
            valid_template(levels - 1, in_each || word == "each", has_b || arg == "b"),
            valid_template(levels - 1, in_each, has_b),
        );
        let block = move |(then, otherwise)| {
            format!("{{{{#{word} args.{arg}}}}}{then}{{{{else}}}}{otherwise}{{{{/{word}}}}}")
        };
        parts.push(branches.prop_map(block).boxed());
    }
    prop::collection::vec(prop::strategy::Union::new(parts), 1..4)
        .prop_map(|parts| parts.concat())
        .boxed()
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn a_valid_template_renders_any_values(body in valid_template(2, false, false), value in text()) {
        assert!(holds::toml_template(&format!("x{body}"), &value));
    }

    #[test]
    fn any_file_gives_a_command_or_an_error(file in text(), value in text()) {
        holds::frontmatter(&file, &value);
        holds::toml_template(&file, &value);
    }

    #[test]
    fn splitting_and_expansion_lose_nothing(body in text(), typed in text()) {
        holds::words(&typed, &body);
        holds::claude_template(&body, &typed);
        holds::claude_template("<$ARGUMENTS>", &typed);
    }

    #[test]
    fn a_stream_and_an_answer_read_alike_wherever_they_are_cut(text in text(), cuts in text()) {
        holds::events(&text, &cuts);
        holds::answer(&text, &cuts);
    }
}

#[test]
fn any_text_gives_rust_that_compiles_and_a_program_that_does_not_panic() {
    let main = r#"
== src/main.rs
#![deny(warnings)]
mod by_macro {
    include_commands::include_commands!("commands");
}
include_commands::include_generated!("commands");
fn main() -> std::process::ExitCode {
    assert_eq!(COMMANDS, by_macro::COMMANDS);
    include_commands::Cli::new(&COMMANDS).run()
}
"#;
    let scratch = Scratch::new("any-text", &["default"], main);
    scratch.edit("build.rs", "watch(\"commands\")", "Builder::new(\"commands\").generate()");
    let mut runner = TestRunner::new(config());
    let mut draw = || text().new_tree(&mut runner).unwrap().current().replace('\0', "");
    let quote = |text: &str| serde_json::json!(text).to_string().replace('\x7f', "\\u007f");
    let mut expected = Vec::new();
    for number in 0..60 {
        let values = std::collections::BTreeSet::from([
            draw(),
            draw(),
            draw(),
            "é".to_owned(),
            "e\u{301}".to_owned(),
        ]);
        let (default, body) = (draw(), draw().replace("{{/raw}}", "").replace('\r', ""));
        let properties: serde_json::Map<_, _> = values
            .iter()
            .map(|key| (key.clone(), serde_json::json!({ "enum": values, "description": key })))
            .collect();
        scratch.write(
            format!("schemas/s{number}.json"),
            serde_json::json!({ "type": "object", "properties": properties }).to_string(),
        );
        let file = format!(
            "---\ndescription = {}\noutput = {{ format = 'json', schema = 's{number}' }}\n\
             [args.a]\ndescription = {}\ndefault = {}\n[args.b]\ntype = 'enum'\nvalues = [{}]\n---\n\
             <{{{{#raw}}}}{body}>{{{{/raw}}}}{{{{ args.a }}}}{{{{#if args.b}}}}{{{{/if}}}}",
            quote(&draw()),
            quote(&draw()),
            quote(&default),
            values.iter().map(|it| quote(it)).collect::<Vec<_>>().join(", "),
        );
        scratch.write(format!("commands/c{number}.md"), file);
        expected.push(format!("<{body}>{default}\n"));
    }
    scratch.cargo("build").ok();
    for (number, expected) in expected.iter().enumerate() {
        assert_eq!(&scratch.program().args(&format!("c{number} --print")).run().ok(), expected);
        assert!(
            !scratch
                .program()
                .args(&format!("c{number} --help"))
                .run()
                .ok()
                .contains(['\x1b', '\u{202e}'])
        );
    }
    for args in [
        "--help",
        "describe",
        "config completions bash",
        "config completions zsh",
        "config completions fish",
        "config completions powershell",
        "config man man",
    ] {
        scratch.program().dir(&scratch).args(args).run().ok();
    }
}
