//! The examples of the manual. A block that names a path after its language is a file, a `console`
//! block runs among its page's files, and a `rust` block runs beside the example CLI's commands.

use std::path::PathBuf;

use include_commands_tests::{Program, Response, Scratch, Server, built, files_below, repository};

use crate::media::{PDF, PNG};

fn pages() -> Vec<PathBuf> {
    [vec![repository().join("README.md")], files_below(&repository().join("docs"))].concat()
}

/// The fenced blocks of a page, each with what follows its opening fence.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("\n```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
}

fn model() -> Server {
    Server::new(|request| match request.json() {
        json if json["response_format"].is_object() || json["format"].is_object() => {
            Response::to(request, r#"{"category": "bug", "urgent": true, "summary": "A crash"}"#)
        }
        _ => Response::to(request, "Bonjour"),
    })
}

fn with_model(program: Program, server: &Server) -> Program {
    program.env("OLLAMA_HOST", &server.url).env("OPENAI_BASE_URL", &server.url)
}

#[test]
fn console_blocks_print_what_they_show() {
    let server = model();
    let path = format!("{}:/usr/bin:/bin", built("quill").parent().unwrap().display());
    for page in pages() {
        let (text, scratch) = (std::fs::read_to_string(&page).unwrap(), Scratch::empty("mytool"));
        scratch.write("scan.png", PNG);
        let checkout = scratch.with_file_name("include-commands");
        let _ = std::fs::remove_file(&checkout);
        std::os::unix::fs::symlink(repository(), checkout).unwrap();
        for (info, block) in blocks(&text) {
            match info.split_once(' ') {
                // The scratch crate lies below our workspace, and a user's does not.
                Some((_, "Cargo.toml")) => {
                    _ = scratch.write(
                        "Cargo.toml",
                        format!("{block}\n[profile.dev]\ndebug = false\n[workspace]\n"),
                    )
                }
                Some((_, file)) => _ = scratch.write(file, format!("{block}\n")),
                None if info == "console" => {
                    for call in format!("\n{block}").split("\n$ ").skip(1) {
                        let (line, expected) = call.split_once('\n').unwrap_or((call, ""));
                        let shell = || {
                            Program::new("sh")
                                .arg("-c")
                                .arg(format!("exec 2>&1; {line}"))
                                .env("PATH", &path)
                                .dir(&scratch)
                        };
                        let ran = line.strip_prefix("cargo ").map_or_else(
                            || with_model(shell(), &server).run(),
                            |args| scratch.cargo(args),
                        );
                        snapbox::assert_data_eq!(
                            format!("{}\n", ran.stdout.trim_end()),
                            format!("{expected}\n")
                        );
                    }
                }
                None => {}
            }
        }
    }
}

#[test]
fn rust_blocks_run() {
    let texts: Vec<_> = pages().iter().map(|page| std::fs::read_to_string(page).unwrap()).collect();
    let rust = texts.iter().flat_map(|text| blocks(text)).filter(|(info, _)| *info == "rust");
    let scoped: Vec<_> = rust.map(|(_, code)| format!("{{\n{code}\n}}\n")).collect();
    assert!(scoped.len() > 5);
    let scratch = Scratch::new("manual", &["default", "async", "catalog"], "");
    scratch.copy(&repository().join("examples/cli/commands"), "commands");
    ["partials", "schemas"]
        .into_iter()
        .for_each(|it| _ = scratch.copy(&repository().join("examples/cli").join(it), it));
    let more = "clap = { version = '4', features = ['derive'] }\nserde = { version = '1', features = ['derive'] }\ntokio = { version = '1', features = ['macros'] }";
    scratch.edit("Cargo.toml", "[dependencies]", &format!("[dependencies]\n{more}"));
    let main = "#[tokio::main(flavor = \"current_thread\")]\nasync fn main() -> Result<(), Box<dyn std::error::Error>>";
    scratch.write(
        "src/main.rs",
        format!(
            "include_commands::include_commands!(\"commands\");\n{main} {{\n{}Ok(())\n}}",
            scoped.concat()
        ),
    );
    scratch.write("scan.png", PNG).write("report.pdf", PDF);
    with_model(scratch.build().dir(&scratch), &model()).run().ok();
}

#[test]
fn every_link_leads_somewhere() {
    for page in pages() {
        let text = std::fs::read_to_string(&page).unwrap();
        for link in text.split("](").skip(1).map(|rest| rest.split(')').next().unwrap()) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let is_heading = |line: &str| {
                line.trim_start_matches('#')
                    .trim()
                    .to_lowercase()
                    .replace([',', '`'], "")
                    .replace(' ', "-")
                    == anchor
            };
            let has_anchor = || std::fs::read_to_string(&target).unwrap().lines().any(is_heading);
            assert!(
                target.exists() && (anchor.is_empty() || has_anchor()),
                "{link} in {}",
                page.display()
            );
        }
    }
}

#[test]
fn the_first_command_of_the_readme_shows_a_request() {
    let readme = std::fs::read_to_string(repository().join("README.md")).unwrap();
    let args = readme.lines().find_map(|line| line.strip_prefix("cargo run -p quill -- ")).unwrap();
    let request = Program::quill(args).dir(repository()).run().json();
    assert!(request["messages"][0]["content"].as_str().unwrap().contains("MIT License"));
}
