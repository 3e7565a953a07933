//! Files as editors and Windows save them.

use include_commands_tests::{Folder, Program, files_below, repository};

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
}

/// The ways of saving that change no line end.
pub const ENCODINGS: [fn(&str) -> Vec<u8>; 3] = [
    |text| format!("\u{feff}{text}").into(),
    |text| utf16(text, u16::to_le_bytes),
    |text| utf16(text, u16::to_be_bytes),
];

#[test]
fn every_kind_of_file_reads_as_the_clean_one() {
    let fixture = repository().join("tests/fixture");
    let clean = Folder::new("").copy(&fixture, "").read().set;
    let others: [fn(&str) -> Vec<u8>; 4] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| utf16(&text.replace('\n', "\r\n"), u16::to_le_bytes),
        |text| {
            if text.starts_with("---") {
                format!("\n \n{}\n\n", text.replace("---\n", "--- \t\n")).into()
            } else {
                text.into()
            }
        },
    ];
    for save in ENCODINGS.into_iter().chain(others) {
        let folder = Folder::new("");
        for file in files_below(&fixture) {
            folder.write(
                file.strip_prefix(&fixture).unwrap(),
                save(&std::fs::read_to_string(&file).unwrap()),
            );
        }
        assert_eq!(folder.read().set, clean);
    }
}

#[test]
fn the_walk_takes_markdown_in_any_case_and_follows_links() {
    let folder = Folder::new(
        "== commands/b.MD\nB\n== commands/readme.md\nA command\n== commands/README.md\n{{ input }}\n== commands/.draft.md\n\
         == commands/.git/x.md\n== commands/notes.txt\n== commands/drafts/x.md\n== commands/cafe\u{301}.md\nC\n== elsewhere/a.md\nA",
    );
    std::os::unix::fs::symlink("../elsewhere", folder.join("commands/linked")).unwrap();
    std::os::unix::fs::symlink("nowhere", folder.join("commands/dangling.txt")).unwrap();
    let described =
        Program::tool(&folder, "run --exclude drafts/** commands describe --json").run().json();
    let names: Vec<_> =
        described.as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap()).collect();
    assert_eq!(names, ["b", "café", "linked:a", "readme"]);
}

#[test]
fn input_loses_its_bom_and_keeps_its_line_ends() {
    for save in ENCODINGS {
        assert_eq!(Program::quill("classify --print").pipe(save("é\r\nb")).ok(), "é\r\nb\n");
    }
}

#[test]
fn input_in_another_encoding_is_refused_unless_it_is_named_or_may_be_lossy() {
    Program::quill("classify --print").pipe(b"caf\xe9").fails(1, "--encoding");
    Program::quill("classify --print").pipe(b"H\0i\0").fails(1, "--encoding");
    assert_eq!(
        Program::quill("classify --print --encoding latin1").pipe(b"caf\xe9").ok(),
        "café\n"
    );
    assert_eq!(Program::quill("classify --print --encoding utf-16le").pipe(b"H\0i\0").ok(), "Hi\n");
    assert!(
        Program::quill("commit-message --print").pipe(b"caf\xe9").ok().ends_with("caf\u{fffd}\n")
    );
    Program::quill("classify --encoding klingon").run().fails(2, "windows-1252");
}
