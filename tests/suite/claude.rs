//! Claude Code's format.

use include_commands::Catalog;
use include_commands::catalog::Lint;
use include_commands_core::Shared;
use include_commands_core::spec::{Claude, Spec};
use include_commands_core::{Split, split_invocation};
use include_commands_tests::{Folder, Scratch};
use serde_json::{Value, json};

fn cases(kind: &str) -> Vec<Value> {
    let all: Value =
        serde_json::from_str(include_str!("../fixture/claude-expansion.json")).unwrap();
    all[kind].as_array().unwrap().clone()
}

fn text<'a>(case: &'a Value, key: &str) -> &'a str {
    case[key].as_str().unwrap()
}

fn file(case: &Value) -> String {
    format!("---\narguments: {}\n---\n{}", case["names"], text(case, "template"))
}

#[test]
fn every_case_expands_at_run_time() {
    for case in cases("expand") {
        let sources = Catalog::builder().command("x", file(&case)).project(
            "/srv/app",
            "/srv/app",
            include_commands::Trust::Untrusted,
        );
        let typed = format!("/x {}", text(&case, "arguments"));
        let expansion = sources.build().expand_in_thread(&typed, "t-1").unwrap().unwrap();
        assert_eq!(expansion.message, text(&case, "expanded"), "{case}");
    }
}

#[test]
fn every_case_expands_alike_when_compiled() {
    let scratch = Scratch::new("cases", &[], "");
    let mut main = "include_commands::include_commands!(\"commands\", allow = [\"one-based\"]);\n\
                    fn main() {\n"
        .to_owned();
    for (number, case) in cases("expand").iter().enumerate() {
        scratch.write(format!("commands/case{number}.md"), file(case));
        let (template, arguments) = (text(case, "template"), text(case, "arguments"));
        let mut words = Split::new(arguments);
        let names = case["names"].as_array().into_iter().flatten();
        let mut fields: Vec<_> =
            names.map(|_| format!("{:?}", words.next().unwrap_or_default())).collect();
        let typed = if fields.is_empty() { format!("{arguments:?}") } else { String::new() };
        fields.extend(template.contains("PROJECT_DIR").then(|| "\"/srv/app\"".to_owned()));
        fields.extend(template.contains("SESSION_ID").then(|| "\"t-1\"".to_owned()));
        main += &format!(
            "assert_eq!(Case{number}::new({}).render({typed}).text(), {:?});\n",
            fields.join(", "),
            text(case, "expanded")
        );
    }
    scratch.write("src/main.rs", main + "print!(\"{}\", COMMANDS.commands.len()); }");
    assert_eq!(scratch.build().run().ok(), cases("expand").len().to_string());
}

#[test]
fn every_case_splits() {
    for case in cases("split") {
        assert_eq!(
            json!(Split::new(text(&case, "text")).collect::<Vec<_>>()),
            case["words"],
            "{case}"
        );
    }
    for case in cases("invoke") {
        assert_eq!(
            split_invocation(text(&case, "text")),
            case["name"].as_str().zip(case["arguments"].as_str()),
            "{case}"
        );
    }
}

fn spec(frontmatter: &str) -> (Shared<Spec>, Claude) {
    let read = Folder::new(&format!(
        "== commands/x.md\n---\n{frontmatter}\n---\n\n## First line\n$ARGUMENTS"
    ))
    .read();
    assert_eq!(read.diagnostics, [], "{frontmatter}");
    let spec = read.set.commands[0].clone();
    (spec.clone(), Claude::clone(spec.claude.as_ref().unwrap()))
}

#[test]
fn a_hint_stays_as_it_is_written() {
    for hint in [
        "[issue]",
        "[a] | [b]",
        "[a] [b]",
        "[a,b]",
        "<pr> #number",
        "{x}",
        "a: b",
        "[1.0]",
        "*.rs",
        "@file",
        "\"a\" \"b\"",
        "\"[a]\" or \"[b]\"",
        "[issue # or url]",
        "12",
    ] {
        assert_eq!(spec(&format!("argument-hint: {hint}")).1.hint.as_deref(), Some(hint));
    }
    for (written, hint) in [
        ("\"[a] #1\"", Some("[a] #1")),
        ("'[a]'", Some("[a]")),
        ("", None),
        (">\n  a\n  b", Some("a b")),
        ("\n  [--clean | --all]", Some("[--clean | --all]")),
        ("[a,\n  b]", Some("[a, b]")),
        ("\n  [a] [b]", Some("[a] [b]")),
        ("\n  - <a>\n  - \"[b]\"", Some("<a> [b]")),
    ] {
        assert_eq!(spec(&format!("argument-hint: {written}")).1.hint.as_deref(), hint);
    }
}

#[test]
fn a_description_is_read_from_yaml_that_is_not_valid() {
    let cases = [
        ("description: Fix: then test", "Fix: then test"),
        ("description: one\ndescription: two", "two"),
        ("description: \"Say \"hi\"\"", "Say \"hi\""),
        ("description:tight", "tight"),
        ("description: a: b\n  and more\nargument-hint: [a] [b]", "a: b and more"),
        ("description: |\n  One\n  Two\nargument-hint: [a] [b]", "One\nTwo"),
        ("description: [WIP] later", "[WIP] later"),
        ("description:\n  Review. Triggers on: a,\n  b: c", "Review. Triggers on: a, b: c"),
        ("description: Fix #123 soon # a comment", "Fix #123 soon"),
        ("description: \"one\ntwo\"\nargument-hint: [a] [b]", "one two"),
        ("description: x\nhandoffs:\n  - label: Next: plan\n    agent: plan", "x"),
        ("# only a comment", "First line"),
        ("description:", "First line"),
    ];
    cases.into_iter().for_each(|(frontmatter, description)| {
        assert_eq!(&*spec(frontmatter).0.description, description)
    });
    let long = Folder::new(&format!("== commands/x.md\n{}", "é".repeat(300))).read();
    assert_eq!(*long.set.commands[0].description, "é".repeat(200));
}

#[test]
fn tool_rules_are_read_however_they_are_listed() {
    let spellings = [
        "Bash(git add: a, b), Read",
        "Bash(git add: a, b) Read",
        "Bash(git add: a, b);Read",
        "Bash (git add: a, b), Read # never Write",
        "Bash(git add: a, b), Read #Write",
        "\n  Bash(git add: a, b),\n  Read",
        "\n  - Bash:\n      - \"git add: a, b\"\n  - Read",
        "[\n\"Bash(git add: a, b)\",\n\"Read\"\n]\nargument-hint: [a] [b]",
        "[Bash(git add: a, b), Read]",
        "[\"Bash(git add: a, b)\", 'Read']",
        "\"Bash(git add: a, b)\", \"Read\"",
        "\n  - Bash(git add: a, b)\n  - Read",
        "\n- Bash(git add: a, b)\n- Read\nargument-hint: [a] [b]",
    ];
    for written in spellings {
        let rules = spec(&format!("allowed-tools: {written}")).1.allowed_tools;
        let rules: Vec<_> =
            rules.iter().map(|rule| (&*rule.tool, rule.pattern.as_deref())).collect();
        assert_eq!(rules, [("Bash", Some("git add: a, b")), ("Read", None)], "{written}");
    }
}

#[test]
fn other_keys_are_kept_as_data() {
    let (spec, claude) =
        spec("model: inherit\neffort: high\narguments: $a, b\nmode: agent\nhooks:\n  Stop: [x]");
    assert_eq!(
        (spec.settings.model.as_deref(), spec.settings.generation.effort.as_deref()),
        (None, Some("high"))
    );
    assert_eq!(
        format!("{:?} {:?}", claude.names, claude.extra),
        r#"["a", "b"] [("mode", "\"agent\""), ("hooks", "{\"Stop\":[\"x\"]}")]"#
    );
}

#[test]
fn a_rule_at_the_top_is_no_frontmatter() {
    let catalog = Catalog::builder().command("x", "---\n\nJust text.").build();
    assert_eq!(catalog.expand("/x").unwrap().unwrap().message, "---\n\nJust text.");
}

#[test]
fn each_warning_is_given_only_where_it_is_worth_reading() {
    let cases: [(&str, &[Lint]); 14] = [
        ("It costs $5 a seat. $ARGUMENTS", &[]),
        ("Fix $1\n```sh\necho $0\n```", &[Lint::OneBased, Lint::DollarInText]),
        ("- ```ps\n  $arguments\n  ```\n\n    $argument\n\n\\$ARGUMENT", &[]),
        ("---\narguments: path\n---\nAdd $0 to $PATH", &[]),
        ("Fix $1", &[Lint::OneBased]),
        ("Fix $0 and $1", &[]),
        ("Fix \\$1", &[]),
        ("It costs $1.50", &[]),
        ("```sh\nawk '{print $1}'\n```", &[]),
        ("Fix $0\n```\nsee $0\n```", &[]),
        ("Fix $0\n```bash\necho $0\n```", &[Lint::DollarInText]),
        ("$arguments and $ARGUMENTS", &[]),
        ("```\n$ARGUMENT {{ input }}\n```", &[]),
        ("$HOME {{ name }} $ARGS", &[]),
    ];
    for (body, lints) in cases {
        let found = Folder::new(&format!("== commands/x.md\n{body}")).read().diagnostics;
        assert_eq!(found.iter().map(|it| it.lint.unwrap()).collect::<Vec<_>>(), lints, "{body}");
    }
}

#[test]
fn a_pattern_keeps_a_hash_and_a_quoted_parenthesis() {
    for rule in ["Bash(gh issue view #*)", "Bash(grep \"(\" *)", "Bash(echo $(date))"] {
        let rules = spec(&format!("disallowed-tools: {rule}, Write")).1.disallowed_tools;
        assert_eq!(rules.iter().map(ToString::to_string).collect::<Vec<_>>(), [rule, "Write"]);
    }
}

#[test]
fn names_are_read_however_they_are_listed() {
    for written in [
        "[a] [b]",
        "a\u{a0}b",
        "[a,\u{a0}b]",
        "<a> <b>",
        "[a, b]",
        "\n  - name: a\n    description: x: y\n  - name: b",
    ] {
        assert_eq!(
            format!("{:?}", spec(&format!("arguments: {written}")).1.names),
            r#"["a", "b"]"#
        );
    }
}
