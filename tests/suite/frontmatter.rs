//! Settings are never sent as text, and text is never dropped as settings.

use include_commands::Catalog;
use include_commands::catalog::Lint;
use include_commands_tests::{Folder, Program};

const SETTINGS: [&str; 2] =
    ["description: Tidy\ndisallowed-tools: Bash", "description = 'Tidy'\nsystem = 'S'"];

fn folder(file: &str) -> Folder {
    let folder = Folder::new("");
    folder.write("commands/x.md", file);
    folder
}

#[track_caller]
fn assert_refused(file: &str, words: &str) {
    let folder = folder(file);
    let ran = Program::tool(&folder, "check").run();
    assert!(ran.code == 2 && ran.stderr.contains(words), "{file}\n{}", ran.stderr);
    assert_eq!(Catalog::builder().folder(folder.join("commands")).build().list(), [], "{file}");
}

#[test]
fn invisible_characters_at_a_fence_or_a_key_change_nothing() {
    for settings in SETTINGS {
        let clean = folder(&format!("---\n{settings}\n---\nBody")).read().set;
        for c in ['\u{200b}', '\u{200e}', '\u{2060}', '\u{feff}', '\u{ad}'] {
            let file = format!("{c}\n{c}---{c}\n{settings}\n{c}---\nBody")
                .replace("\ndis", &format!("\n{c}dis"));
            assert_eq!(folder(&file).read().set, clean, "{file:?}");
        }
    }
}

#[test]
fn text_above_the_frontmatter_is_an_error() {
    let above = [
        "# Tidy",
        "<!-- MIT\n\nLicence\ntext\nand\nmore -->",
        "// Copyright",
        "Tidies up.",
        "---",
        "A\nlicence\nin\nplain\ntext.",
    ];
    for settings in SETTINGS {
        for above in above {
            assert_refused(&format!("{above}\n---\n{settings}\n---\nBody"), "sent as text");
        }
    }
}

#[test]
fn a_bent_or_missing_fence_is_an_error() {
    let bent = [
        "---toml",
        "--- yaml",
        "----",
        "--",
        "—",
        "–––",
        "- - -",
        "***",
        "===",
        "```",
        "```toml",
        "",
    ];
    for settings in SETTINGS {
        for bent in bent {
            assert_refused(&format!("{bent}\n{settings}\n---\nBody"), "sent as text");
            assert_refused(&format!("---\n{settings}\n{bent}\nBody"), "never closed");
            assert_refused(&format!("---\n{settings}\n{bent}\nBody\n\n---\nMore"), "error");
        }
        assert_refused(&format!("```yaml\n---\n{settings}\n---\n```\nBody"), "sent as text");
        assert_refused(&format!("```toml\n{settings}\n```\nBody"), "does not open with `---`");
        assert_refused(&format!("---{settings}\n---\nBody"), "no `---` line above");
        assert_refused(
            &format!("---\n{}\nBody", settings.replace('\n', "\n---\n")),
            "below the end",
        );
    }
}

#[test]
fn a_section_between_rules_and_an_example_are_the_prompt() {
    let files = [
        "---\n# Role\nTask: you draw maps.\n---\nDraw one.",
        "---\n# Role\nYou draw maps.\n---\nDraw one.",
        "---\nTask: you draw maps.\n---\nDraw one.",
        "---\n\n## Role\n\n---\nDraw one.",
        "---\n- Draw maps\n- See https://example.com\n---\nDraw one.",
        "---\nTask: you draw maps.",
        "# Write a command\n\nStart it so:\n\n---\ndescription: x\nallowed-tools: Read\n---",
        "Write a command.\n\n```markdown\n---\nallowed-tools: Read\n---\n```",
        "Write a post.\n\n---\ntitle: x\ndescription: y\n---",
        "```toml\n[package]\ndescription = 'x'\n```\nReview this.",
    ];
    for file in files {
        assert_eq!(Program::of(&folder(file), "x --print").run().ok(), format!("{file}\n"));
    }
}

#[test]
fn keys_of_other_uses_are_still_frontmatter() {
    for keys in [
        "name: x\ntags:\n- a\n- b",
        "Title: Maps\nAuthor: Me",
        "{\"description\": \"x\"}",
        "# note",
    ] {
        let folder = folder(&format!("---\n{keys}\n---\nBody"));
        assert_eq!(Program::of(&folder, "x --print").run().ok(), "Body\n", "{keys}");
    }
    for unclear in [
        "Role: map maker",
        "# Map maker",
        "# Role\ntask: draw maps.",
        "Draw.\nmodel: a globe\nBe exact.",
    ] {
        assert_refused(&format!("---\n{unclear}\n---\nBody"), "could be frontmatter or a part");
    }
}

#[test]
fn keys_without_a_fence_that_only_describe_are_a_warning() {
    let folder = folder("name: Mug\ndescription: Blue\n---\nWrite an ad.");
    assert_eq!(Program::tool(&folder, "check").run().ok(), "1 command, 1 warning\n");
    assert!(Program::of(&folder, "x --print").run().ok().starts_with("name: Mug\n"));
}

#[test]
fn an_odd_line_is_a_warning() {
    for lines in ["description: x\njust words", "just words\ndescription: x"] {
        let folder = folder(&format!("---\n{lines}\ndisallowed-tools: Bash\n---\nBody"));
        assert_eq!(Program::tool(&folder, "check").run().ok(), "1 command, 1 warning\n");
        let catalog = Catalog::builder().folder(folder.join("commands")).build();
        let expansion = catalog.expand("/x").unwrap().unwrap();
        assert_eq!((&*expansion.message, &*expansion.disallowed_tools[0].tool), ("Body", "Bash"));
        assert_eq!(catalog.diagnostics()[0].lint, Some(Lint::OddLine));
    }
}

#[test]
fn a_tool_rule_is_never_lost() {
    let cases = [
        ("disallowed-tools Bash", "a tool rule could be lost"),
        ("disallowed-tools = Bash", "a tool rule could be lost"),
        ("disallowed-tools： Bash", "a tool rule could be lost"),
        ("disallowed-tools: Bash,\nWrite", "a tool rule could be lost"),
        ("Bash(rm *)", "a tool rule could be lost"),
        ("  disallowed-tools: Bash", "is read as a part of `description`"),
        ("note: >\n  x\n  disallowed-tools: Bash", "is read as a part of `note`"),
        ("metadata:\n  disallowed-tools: Bash", "is read as a part of `metadata`"),
        ("disallowed_tools: Bash", "did you mean `disallowed-tools`?"),
        ("disallowedTools: Bash", "did you mean `disallowed-tools`?"),
    ];
    for (line, words) in cases {
        assert_refused(&format!("---\ndescription: x\n{line}\n---\nBody"), words);
    }
    for file in [
        "Setup:\n---\ndisallowed-tools: Bash\n---\nBody",
        "<!--\ndisallowed-tools: Bash\n-->\nBody",
        "---\ndescription: x\n---\nBody\n\ndisallowed-tools: Bash",
    ] {
        assert_refused(file, "sent as text");
    }
    let twice = "---\ndisallowed-tools: Bash\ndisallowed-tools: Write\n---\nBody";
    let expansion = Catalog::builder().command("x", twice).build().expand("/x").unwrap().unwrap();
    let banned: Vec<_> = expansion.disallowed_tools.iter().map(|rule| &*rule.tool).collect();
    assert_eq!(banned, ["Bash", "Write"]);
}

#[test]
fn the_format_of_another_tool_is_an_error_that_shows_our_spelling() {
    let both = "system: You translate.\ntemperature: 0.2";
    let cases = [
        (both, "Into {{language}}", "`system = \"…\"`"),
        (both, "Into {{language}}", "`temperature = …` under `[generation]`"),
        (both, "Into {{language}}", "`{{ args.language }}`"),
        ("stop_sequences: [END]", "Body", "`stop = …`"),
        ("config:\n  maxOutputTokens: 9", "Body", "`max_tokens = …`"),
        ("input:\n  schema:\n    place: string", "Visit {{place}}", "`[args.place]`"),
        ("model:\n  api: chat", "system:\nYou help.", "`model = \"PROVIDER/MODEL\"`"),
        ("input_variables: [topic]", "Explain {topic}", "`{{ args.topic }}`"),
        ("mode: agent", "Explain ${input:code:Paste it}", "`$ARGUMENTS`"),
        ("description: x", "Explain {{args}}", "`$ARGUMENTS`"),
        ("description: x", "{{role \"system\"}} Help.", "`system = \"…\"`"),
    ];
    for (frontmatter, body, ours) in cases {
        assert_refused(&format!("---\n{frontmatter}\n---\n{body}"), ours);
    }
    let own = folder("---\ndescription: x\n---\nFill {{NAME}} and `${input:x}`");
    assert_eq!(Program::of(&own, "x --print").run().ok(), "Fill {{NAME}} and `${input:x}`\n");
}
