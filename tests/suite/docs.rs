//! The examples of the manual. A block that names a path after its language is a file, a `console`
//! block runs among its page's files, and a `rust` block runs beside the example CLI's commands.

use std::path::PathBuf;

use include_commands_tests::{
    Folder, PROFILE, Program, Response, Scratch, Server, blocks, built, cargo, pages, repository,
    target_dir,
};

use crate::media::{PDF, PNG};

fn text_of(page: &str) -> String {
    std::fs::read_to_string(repository().join(page)).unwrap()
}

/// What the model says to a request that has these words.
const ANSWERS: [(&str, &str); 3] = [
    ("Please pay Acme", r#"{"vendor": "Acme", "total": 120.5, "due": "2027-03-01"}"#),
    ("When do you open?", r#"{"found": true, "answer": "We open at 9.", "sources": [1]}"#),
    ("Explain a mutex", "A mutex lets one thread at a time use a value."),
];

fn model() -> Server {
    Server::new(|request| {
        let json = request.json();
        let answer = match ANSWERS.iter().find(|(words, _)| json.to_string().contains(words)) {
            Some((_, answer)) => answer,
            None if json["response_format"].is_object() || json["format"].is_object() => {
                r#"{"category": "bug", "urgent": true, "summary": "A crash"}"#
            }
            None => "Bonjour",
        };
        Response::to(request, answer)
    })
}

fn with_model(program: Program, server: &Server) -> Program {
    program.env("OLLAMA_HOST", &server.url).env("OPENAI_BASE_URL", &server.url)
}

/// The terminal of someone who follows a page.
struct Terminal {
    server: Server,
    scratch: Scratch,
    /// The working folder, from `scratch`.
    here: PathBuf,
}

impl Terminal {
    fn new(name: &str) -> Self {
        let scratch = Scratch::empty(name);
        scratch.write("scan.png", PNG);
        Self { server: model(), scratch, here: PathBuf::new() }
    }

    fn follow(&mut self, text: &str) {
        for (info, block) in blocks(text) {
            match info.split_once(' ') {
                Some((_, "Cargo.toml")) => {
                    let checkout = format!("{}/", repository().display());
                    let manifest = block.replace("../include-commands/", &checkout);
                    self.save("Cargo.toml", &format!("{manifest}\n{PROFILE}"));
                }
                Some((_, file)) => self.save(file, block),
                None if info == "console" => {
                    for call in format!("\n{block}").split("\n$ ").skip(1) {
                        let (line, expected) = call.split_once('\n').unwrap_or((call, ""));
                        snapbox::assert_data_eq!(
                            format!("{}\n", self.enter(line).trim_end()),
                            format!("{expected}\n")
                        );
                    }
                }
                None => {}
            }
        }
    }

    fn save(&self, file: &str, text: &str) {
        self.scratch.write(self.here.join(file).to_str().unwrap(), format!("{text}\n"));
    }

    /// What a line prints.
    fn enter(&mut self, line: &str) -> String {
        if let Some(folder) = line.strip_prefix("cd ") {
            self.here.push(folder);
            // With our versions, a new crate builds offline and shares our dependencies.
            self.save("Cargo.lock", &self.scratch.text("Cargo.lock"));
            String::new()
        } else if let Some(args) = line.strip_prefix("cargo run -q ") {
            self.build_and_run(args)
        } else if let Some(args) = line.strip_prefix("cargo ") {
            self.cargo(args)
        } else {
            self.shell(line)
        }
    }

    /// `cargo run` in two steps, so that the program does not get cargo's environment.
    fn build_and_run(&self, args: &str) -> String {
        let debug = target_dir().join("debug");
        if let Some(example) = args.strip_prefix("--example ") {
            self.cargo(&format!("build {args}"));
            return self.shell(&format!("'{}/examples/{example}'", debug.display()));
        }
        self.cargo("build");
        let program = debug.join(self.folder().file_name().unwrap());
        self.shell(&format!("'{}' {}", program.display(), args.strip_prefix("-- ").unwrap()))
    }

    fn cargo(&self, args: &str) -> String {
        cargo(&self.folder(), &args.split(' ').collect::<Vec<_>>()).ok()
    }

    fn shell(&self, line: &str) -> String {
        let path = format!("{}:/usr/bin:/bin", built("quill").parent().unwrap().display());
        let shell = Program::new("sh").arg("-c").arg(format!("exec 2>&1; {line}"));
        with_model(shell.env("PATH", path).dir(&self.folder()), &self.server).run().stdout
    }

    fn folder(&self) -> PathBuf {
        self.scratch.join(&self.here)
    }
}

#[test]
fn console_blocks_print_what_they_show() {
    let has_own_test =
        |page: &PathBuf| page.ends_with("tutorial.md") || page.ends_with("recipes.md");
    for page in pages(repository()).into_iter().filter(|page| !has_own_test(page)) {
        Terminal::new("mytool").follow(&std::fs::read_to_string(&page).unwrap());
    }
}

#[test]
fn the_tutorial_works_from_top_to_bottom() {
    Terminal::new("tutorial").follow(&text_of("docs/tutorial.md"));
}

#[test]
#[ignore = "builds the runtime with more sets of features"]
fn each_recipe_works_in_an_empty_folder() {
    for recipe in text_of("docs/recipes.md").split("\n## ") {
        Terminal::new("recipe").follow(recipe);
    }
}

#[test]
fn rust_blocks_run() {
    let home = Folder::new("");
    home.write("scan.png", PNG).write("report.pdf", PDF);
    with_model(Program::new(built("manual")).dir(&home), &model()).run().ok();
}

#[test]
fn every_link_leads_somewhere() {
    for page in pages(repository()) {
        let text = std::fs::read_to_string(&page).unwrap();
        let links = text.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
        for link in links.filter(|link| !link.starts_with("https://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let is_heading = |line: &str| {
                line.trim_start_matches('#')
                    .trim()
                    .to_lowercase()
                    .replace([',', '`', '.', '\''], "")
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
    let readme = text_of("README.md");
    let args = readme.lines().find_map(|line| line.strip_prefix("cargo run -p quill -- ")).unwrap();
    let request = Program::quill(args).dir(repository()).run().json();
    assert!(request["messages"][0]["content"].as_str().unwrap().contains("MIT License"));
}
