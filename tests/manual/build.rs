//! Gathers the `rust` blocks, with the commands of the example CLI and the README's `triage`.

use std::fs;
use std::path::{Path, PathBuf};

use manual::{blocks, pages};

#[path = "../src/manual.rs"]
mod manual;

fn main() {
    let repository = Path::new("../..");
    let out = PathBuf::from(std::env::var_os("OUT_DIR").unwrap());
    let (example, own) = (repository.join("examples/cli/commands"), out.join("commands"));
    for source in [&repository.join("README.md"), &repository.join("docs"), &example] {
        println!("cargo::rerun-if-changed={}", source.display());
    }

    let readme = fs::read_to_string(repository.join("README.md")).unwrap();
    let (_, triage) = blocks(&readme).find(|(info, _)| info.ends_with("triage.md")).unwrap();
    fs::create_dir_all(&own).unwrap();
    fs::write(own.join("triage.md"), triage).unwrap();
    let call = format!("include_commands!([{example:?}, {own:?}], allow = [\"unwatched\"]);");
    fs::write(out.join("commands.rs"), format!("include_commands::{call}")).unwrap();

    let mut scoped = Vec::new();
    for page in pages(repository) {
        let text = fs::read_to_string(page).unwrap();
        let rust = blocks(&text).filter(|(info, _)| *info == "rust");
        scoped.extend(rust.map(|(_, code)| format!("{{\n{code}\n}}\n")));
    }
    assert!(scoped.len() > 5);
    fs::write(out.join("blocks.rs"), format!("{{\n{}}}", scoped.concat())).unwrap();
}
