//! Generates a folder's code from a build script.

use std::path::{Path, PathBuf};

use include_commands_core::read::{Options, read_folders};

use crate::watch::{rerun_if_changed, watch};
use crate::{IntoFolders, crate_root, generate, generated_file};

/// Does in `build.rs` what `include_commands!` does, and writes the code to a readable file in
/// `OUT_DIR`, which `include_generated!` includes.
///
/// ```no_run
/// include_commands_build::Builder::new("commands").exclude(["drafts/**"]).generate();
/// ```
#[derive(Debug, Clone)]
#[must_use = "nothing is written before `generate`"]
pub struct Builder {
    folders: Vec<PathBuf>,
    options: Options,
}

impl Builder {
    /// A builder for a folder or an array of them, each a path from the crate's `Cargo.toml`.
    pub fn new<Count>(folders: impl IntoFolders<Count>) -> Self {
        Self { folders: folders.into_folders(), options: Options::default() }
    }

    /// Leaves out what these glob patterns match, such as `drafts/**`.
    pub fn exclude(self, patterns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { options: self.options.exclude(patterns), ..self }
    }

    /// Counts `$N` from 1 in Claude commands.
    pub fn one_based(self) -> Self {
        Self { options: self.options.one_based(), ..self }
    }

    /// Lets the command line run the shell spans of Claude commands and read the files that they
    /// mention, without `--dynamic-context`.
    pub fn dynamic_context(self) -> Self {
        Self { options: self.options.dynamic_context(), ..self }
    }

    /// Turns off the warnings with these names.
    pub fn allow(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { options: self.options.allow(names), ..self }
    }

    /// Makes every warning an error.
    pub fn deny_warnings(self) -> Self {
        Self { options: self.options.deny_warnings(), ..self }
    }

    /// Checks the folder, watches it and writes its code. Every problem is reported to cargo, and an
    /// error fails the build.
    pub fn generate(self) {
        watch(self.folders.as_slice());
        let folder = read_folders(&crate_root(), &self.folders, &self.options);
        folder.files.iter().for_each(|file| rerun_if_changed(file));
        for diagnostic in &folder.diagnostics {
            let level = if diagnostic.is_error() { "error" } else { "warning" };
            for line in diagnostic.without_severity().lines() {
                println!("cargo::{level}={line}");
            }
        }
        if folder.has_errors() {
            return;
        }
        let file = syn::parse2(generate::items(&folder)).expect("the generator writes valid Rust");
        let out_dir = std::env::var_os("OUT_DIR").expect("`Builder` runs in a build script");
        let path = Path::new(&out_dir).join(generated_file(&self.folders));
        if let Err(error) = std::fs::write(&path, prettyplease::unparse(&file)) {
            println!("cargo::error=cannot write {}: {error}", path.display());
        }
    }
}
