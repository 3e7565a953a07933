//! What `@path` adds, and which files it may name.

use std::os::unix::fs::symlink;

use include_commands_tests::{Folder, Program, Ran};

use crate::media::{PDF, PNG};

/// A checkout in `project`, whose command mentions its argument.
fn project() -> Folder {
    Folder::new(
        "== secret\nhidden\n== project/.git/HEAD\n== project/top\nabove\n\
         == project/in/commands/x.md\n!`touch ran`See @$0\n== project/in/d/b c.txt\n1\n2\n3\n4\n== project/in/d/sub/e",
    )
}

fn mention(folder: &Folder, path: &str, how: &str) -> Ran {
    let program = Program::of(&folder.join("project/in"), "x --dynamic-context -m openai/m");
    program.env("HOME", &**folder).arg(how).arg(path).run()
}

#[test]
fn files_lines_and_folders_follow_under_their_names() {
    let folder = project();
    folder.write("project/in/wide", b"\xFF\xFEa\0\r\0\n\0b\0");
    symlink("../top", folder.join("project/in/link")).unwrap();
    let cases = [
        ("d/b c.txt", "1\n2\n3\n4"),
        ("d/b c.txt#L2-3", "2\n3"),
        ("d/b c.txt#L4", "4"),
        ("d/b c.txt#L3-99", "3\n4"),
        ("d", "b c.txt\nsub/"),
        ("../top", "above"),
        ("link", "above"),
        ("wide", "a\nb"),
    ];
    for (path, content) in cases {
        let expected = format!("See @{path}\n\n<file name=\"{path}\">\n{content}\n</file>\n");
        assert_eq!(mention(&folder, path, "--print").ok(), expected);
    }
    for path in ["types/node", "/", "", "d/*"] {
        assert_eq!(mention(&folder, path, "--print").ok(), format!("See @{path}\n"));
    }
}

#[test]
fn what_is_outside_or_special_is_refused_before_anything_runs() {
    let folder = project();
    symlink("../../secret", folder.join("project/in/link")).unwrap();
    symlink("../..", folder.join("project/in/up")).unwrap();
    let absolute = folder.join("secret").display().to_string();
    for path in ["../../secret", "link", "up", "up/secret#L1", "~/secret", &absolute] {
        mention(&folder, path, "--print").fails(1, "leads out of the project");
    }
    Program::new("mkfifo").arg(folder.join("project/in/pipe")).run().ok();
    mention(&folder, "pipe", "--print").fails(1, "neither a regular file nor a folder");
    assert!(!folder.join("project/in/ran").exists());
}

#[test]
fn what_cannot_be_sent_is_an_error() {
    let folder = project();
    folder
        .write("project/in/binary", b"a\0b")
        .write("project/in/large", vec![b'a'; (16 << 20) + 1]);
    mention(&folder, "binary", "--print").fails(1, "cannot add `@binary`: it is not an image");
    mention(&folder, "large", "--print").fails(1, "limit of 16 MiB");
    for lines in ["0", "5", "3-2"] {
        mention(&folder, &format!("d/b c.txt#L{lines}"), "--print").fails(1, "from 1 to 4");
    }
}

#[test]
fn images_and_pdfs_are_parts_beside_those_of_the_input() {
    let folder = Folder::new(
        "== commands/x.md\n!`echo a longer text than its span | tr a b; seq 20` @a.pdf @a.pdf @a.png",
    );
    folder.write("a.png", PNG).write("a.pdf", PDF);
    let request =
        Program::of(&folder, "x --dynamic-context --dry-run -m openai/m").pipe(PNG).json();
    let parts = request["messages"][0]["content"].as_array().unwrap();
    let kinds: Vec<_> = parts.iter().map(|part| part["type"].as_str().unwrap()).collect();
    assert_eq!(kinds, ["text", "image_url", "text", "file", "text", "image_url", "text"]);
    assert!(parts[0]["text"].as_str().unwrap().trim_end().ends_with("20 @a.pdf @a.pdf @a.png"));
}

#[test]
fn a_bare_mention_of_all_arguments_names_the_first() {
    let name = |template, typed| {
        crate::dynamic_context::expand(template, typed).dynamic_context.mentions.remove(0).name
    };
    assert_eq!(name("Review @$ARGUMENTS", "a.rs for speed"), "a.rs");
    assert_eq!(name("Review @src/$ARGUMENTS.", "'b c.rs'"), "src/b c.rs");
    assert_eq!(name("Review @\"$ARGUMENTS\"", "b c.rs"), "b c.rs");
    assert_eq!(name("见 @a.rs。", ""), "a.rs");
}

#[test]
fn a_missing_file_of_a_skill_is_an_error_and_a_pattern_is_text() {
    let run = |body: &str| {
        let folder =
            Folder::new(&format!("== commands/x/SKILL.md\nSee @${{CLAUDE_SKILL_DIR}}/{body}"));
        Program::of(&folder, "x --dynamic-context --print").env("HOME", &*folder).run()
    };
    run("gone.md").fails(1, "has no such file");
    run("<topic>.md").says(0, "/<topic>.md");
}
