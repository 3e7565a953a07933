//! Real command folders, which are other people's and so not in the repository.

use std::path::{Path, PathBuf};

use include_commands::Catalog;
use include_commands_core::read::{Lint, Options, read_folder};
use include_commands_tests::{Folder, Scratch, files_below};

use crate::skills::{base_directory, names};

/// `TEST_COMMAND_FOLDERS` lists the folders as `PATH` does.
#[test]
#[ignore = "needs TEST_COMMAND_FOLDERS"]
fn real_folders_work_unedited() {
    let folders: Vec<PathBuf> =
        std::env::split_paths(&std::env::var_os("TEST_COMMAND_FOLDERS").unwrap()).collect();
    for folder in folders {
        if folder.ends_with("skills") {
            check_skills(&folder);
            continue;
        }
        let mut options = Options::default();
        let found = read_folder(&folder, Path::new("."), &options).diagnostics;
        options.one_based = found.iter().any(|it| it.is_error() && it.lint == Some(Lint::OneBased));
        let option = if options.one_based { ", one_based" } else { "" };
        let main = format!(
            "== src/main.rs\ninclude_commands::include_commands!(\"commands\"{option});\n\
             fn main() -> std::process::ExitCode {{ include_commands::Cli::new(&COMMANDS).run() }}"
        );
        let scratch = Scratch::new("corpus", &["default"], &main);
        scratch.copy(&folder, "commands");
        let described = scratch.build().args("describe --json").run().json();
        let catalog = Catalog::builder().options(options).folder(&folder).build();
        let mut files = files_below(&folder);
        files.retain(|file| {
            file.extension().is_some_and(|it| it == "md") && !file.ends_with("README.md")
        });
        assert_eq!(described.as_array().unwrap().len(), files.len());

        for file in files {
            let name = file
                .strip_prefix(&folder)
                .unwrap()
                .with_extension("")
                .to_str()
                .unwrap()
                .replace('/', ":");
            let expansion = catalog.expand(&format!("/{name} one two")).unwrap().unwrap();
            let printed =
                scratch.program().arg(format!("/{name}")).args("--print one two").run().ok();
            assert_eq!(printed, format!("{}\n", expansion.message));
            // These spans are only counted. Nothing here may run one.
            let marks =
                [" !`", "\n!`", "```!"].map(|mark| format!("\n{printed}").matches(mark).count());
            let spans = expansion.dynamic_context.spans;
            assert_eq!(spans.len(), marks.iter().sum::<usize>(), "{name}");
            assert!(spans.iter().all(|span| span.refusal.is_none()), "{name}");

            let facts = described.as_array().unwrap().iter().find(|it| it["name"] == name).unwrap();
            let text = std::fs::read_to_string(&file).unwrap();
            let frontmatter = text
                .strip_prefix("---")
                .and_then(|it| it.split_once("\n---"))
                .map_or("", |it| it.0);
            for (key, written) in frontmatter.lines().filter_map(|line| line.split_once(": ")) {
                let bare = |text: &str| {
                    text.replace(|c: char| c.is_whitespace() || "\"'\\".contains(c), "")
                };
                let rules = |text: &str| bare(text).replace(['[', ']', ','], "");
                match key {
                    _ if written.trim().is_empty() || written.starts_with(['|', '>']) => {}
                    "description" => assert_eq!(
                        bare(facts["description"].as_str().unwrap()),
                        bare(written),
                        "{name}"
                    ),
                    "argument-hint" => assert_eq!(
                        bare(facts["hint"].as_str().unwrap_or_default()),
                        bare(written),
                        "{name}"
                    ),
                    "allowed-tools" => assert_eq!(
                        rules(&facts["allowed_tools"].to_string()),
                        rules(written),
                        "{name}"
                    ),
                    _ => {}
                }
            }
        }
    }
}

/// Each is one command, which prints its body as it is written, and unpacks each of its files.
fn check_skills(folder: &Path) {
    let sources = "== build.rs\nfn main() { include_commands_build::watch(\"skills\"); }\n\
                   == src/main.rs\ninclude_commands::include_commands!(\"skills\");\n\
                   fn main() -> std::process::ExitCode { include_commands::Cli::new(&COMMANDS).run() }";
    let (scratch, home) = (Scratch::new("corpus", &["default"], sources), Folder::new(""));
    scratch.copy(folder, "skills");
    let names = names(scratch.build());
    assert_eq!(names.len(), folder.read_dir().unwrap().count());
    for name in names {
        let (skill, program) = (folder.join(&name), scratch.program().env("HOME", &*home));
        let printed = program.arg(format!("/{name}")).arg("--print").run().ok();
        let text = std::fs::read_to_string(skill.join("SKILL.md")).unwrap().replace("\r\n", "\n");
        assert!(
            printed.trim_end().ends_with(text.split_once("\n---\n").unwrap().1.trim()),
            "{name}"
        );
        for file in files_below(&skill).iter().filter(|file| !file.ends_with("SKILL.md")) {
            let unpacked = base_directory(&printed).join(file.strip_prefix(&skill).unwrap());
            assert_eq!(std::fs::read(unpacked).unwrap(), std::fs::read(file).unwrap());
        }
    }
}
