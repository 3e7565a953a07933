//! Tells cargo what a folder's code depends on.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use include_commands_core::read::text::read_file;
use include_commands_core::read::{Folder, Options, Reader, SCOPE_FOLDERS};

use crate::{crate_root, folder_key};

/// Makes cargo build the crate again when a file is added to `folder`, or to `partials/`,
/// `schemas/`, `models/` or `backends/` beside it. Call it in `build.rs`, with the path that
/// `include_commands!` gets.
pub fn watch(folder: impl AsRef<Path>) {
    let (root, folder) = (crate_root(), folder.as_ref());
    let mut listing = DefaultHasher::new();
    for entry in Reader::new(&root, folder, &Options::default(), None).walk() {
        // A file that cannot be read is the macro's to report.
        (read_file(&root.join(&entry.path)).ok(), entry.path).hash(&mut listing);
    }
    rerun_if_changed(folder);
    for beside in SCOPE_FOLDERS.map(|name| Folder::scope_root(folder).join(name)) {
        // Cargo takes a path that does not exist for one that has always just changed.
        if let Ok(files) = root.join(&beside).read_dir() {
            rerun_if_changed(&beside);
            let mut names: Vec<_> = files.flatten().map(|file| file.file_name()).collect();
            names.sort();
            names.hash(&mut listing);
        }
    }
    // The macro reads this, so it is part of the key under which a compiler cache stores the crate.
    println!("cargo::rustc-env={}={:016x}", marker(folder), listing.finish());
}

/// The variable by which the macro knows that `folder` is watched.
pub(crate) fn marker(folder: &Path) -> String {
    format!("INCLUDE_COMMANDS_WATCH_{}", folder_key(folder))
}

pub(crate) fn rerun_if_changed(path: &Path) {
    // A line break would end the instruction, and start one that the path's author chose.
    let path = Path::new(".").join(path).display().to_string();
    if !path.contains('\n') {
        println!("cargo::rerun-if-changed={path}");
    }
}
