//! Tells cargo what a folder's code depends on.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};

use include_commands_core::read::text::read_file;
use include_commands_core::read::{Folder, Options, Reader, SCOPE_FOLDERS, stands_for, whole_path};

use crate::{AsFolders, crate_root, folder_key};

/// Makes cargo build the crate again when a file is added to a folder, or to `partials/`,
/// `schemas/`, `models/` or `backends/` beside it. Call it in `build.rs`, with the path or the array
/// of paths that `include_commands!` gets.
pub fn watch<Count>(folders: impl AsFolders<Count>) {
    let root = crate_root();
    for given in folders.folders() {
        for folder in stands_for(&root, &given) {
            watch_one(&root, &folder, folder != given);
        }
    }
}

fn watch_one(root: &Path, folder: &Path, may_be_absent: bool) {
    let mut listing = DefaultHasher::new();
    let options = Options::default();
    let mut reader = Reader::new(root, folder, &options, None);
    let mut resources = BTreeSet::new();
    for entry in reader.walk() {
        // A file that cannot be read is the macro's to report.
        let text = read_file(&root.join(&entry.path)).ok();
        if let Some(found) = text.as_ref().and_then(|text| reader.resources(&entry, text)) {
            resources.extend(found.files().map(|it| (it.path.to_string(), it.is_executable)));
        }
        (text, entry.path).hash(&mut listing);
    }
    resources.hash(&mut listing);
    watch_plugin(folder, resources.iter().map(|(path, _)| Path::new(path)));
    let mut absent = Vec::new();
    if may_be_absent && !root.join(folder).exists() {
        absent.push(root.join(folder));
    } else {
        rerun_if_changed(folder);
    }
    for beside in SCOPE_FOLDERS.map(|name| Folder::scope_root(folder).join(name)) {
        if let Ok(files) = root.join(&beside).read_dir() {
            rerun_if_changed(&beside);
            let mut names: Vec<_> = files.flatten().map(|file| file.file_name()).collect();
            names.sort();
            (&beside, names).hash(&mut listing);
        } else {
            absent.push(root.join(beside));
        }
    }
    if let Err(error) = watch_absent(&absent, folder) {
        println!("cargo::warning=cargo will not notice a new `models/` or `backends/`: {error}");
    }
    if let Err(error) = stamp(folder).map_or(Ok(()), |stamp| create_old(&stamp)) {
        println!("cargo::warning=a new test case will not get a `#[test]` of its own: {error}");
    }
    // The macro reads this, so it is part of the key under which a compiler cache stores the crate.
    println!("cargo::rustc-env={}={:016x}", marker(folder), listing.finish());
}

/// Watches where the `files` of `folder` come from, which are paths from its scope root.
fn watch_plugin<'a>(folder: &Path, files: impl Iterator<Item = &'a Path>) {
    let root = Folder::scope_root(folder);
    let tops: BTreeSet<_> = files.filter_map(|file| file.iter().next()).collect();
    tops.iter().for_each(|top| rerun_if_changed(&root.join(top)));
    // Cargo looks at all that is below a folder, so one with the build's own output always changes.
    let out_dir = PathBuf::from(std::env::var_os("OUT_DIR").unwrap_or_default());
    let has_output = out_dir.starts_with(whole_path(&crate_root().join(&root)));
    if tops.iter().any(|top| *top == ".claude-plugin") && !has_output {
        rerun_if_changed(&root);
    }
}

/// Cargo takes a path that does not exist for one that has always just changed. But within a folder
/// that it watches, it skips a broken link, and follows it once its target exists.
#[cfg(unix)]
fn watch_absent(absent: &[PathBuf], folder: &Path) -> io::Result<()> {
    let Some(out_dir) = std::env::var_os("OUT_DIR") else { return Ok(()) };
    let links = Path::new(&out_dir).join(format!("{}.absent", folder_key(folder)));
    if links.exists() {
        std::fs::remove_dir_all(&links)?;
    }
    std::fs::create_dir(&links)?;
    for (number, path) in absent.iter().enumerate() {
        std::os::unix::fs::symlink(path, links.join(number.to_string()))?;
    }
    // Otherwise making the links would itself count as a change.
    std::fs::File::open(&links)?.set_modified(std::time::UNIX_EPOCH)?;
    rerun_if_changed(&links);
    Ok(())
}

/// Making a link needs a privilege here.
#[cfg(not(unix))]
fn watch_absent(absent: &[PathBuf], _: &Path) -> io::Result<()> {
    let is_config = |path: &PathBuf| path.ends_with("models") || path.ends_with("backends");
    match absent.iter().any(is_config) {
        true => Err(io::Error::other("create both folders, even if they stay empty")),
        false => Ok(()),
    }
}

/// An empty file that only the tests of `test_commands!` depend on. They touch it when they find a
/// new case. Watching `tests/` instead would build the program again for each edit or recording.
pub(crate) fn stamp(folder: &Path) -> Option<PathBuf> {
    Some(Path::new(&std::env::var_os("OUT_DIR")?).join(format!("{}.cases", folder_key(folder))))
}

fn create_old(path: &Path) -> io::Result<()> {
    std::fs::File::create(path)?.set_modified(std::time::UNIX_EPOCH)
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
