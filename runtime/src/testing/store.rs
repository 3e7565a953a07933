//! The files of a case's recordings.

use std::io;
use std::path::{Path, PathBuf};

use include_commands_core::read::text::{MOST_BYTES, Unreadable, read_file};

use super::format;
use super::recording::{Recording, Unusable};
use crate::digest::Hasher;
use crate::whole_file::{self, Readers};

/// A name that every file system takes, and that no other model's name gives.
pub(super) fn file_name(model: &str) -> String {
    let plain = |c: char| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '-' };
    let stem: String = model.chars().take(48).map(plain).collect();
    let mut hasher = Hasher::new();
    hasher.add("model", model);
    format!("{}-{:.8}.toml", stem.trim_matches('-'), hasher.finish().to_string())
}

/// The recordings in `folder`, each with its path from `base`, sorted by that.
pub(super) fn read_all(base: &Path, folder: &Path) -> Vec<(PathBuf, Result<Recording, Unusable>)> {
    let files = match std::fs::read_dir(base.join(folder)) {
        Ok(files) => files.flatten(),
        Err(why) if why.kind() == io::ErrorKind::NotFound => return Vec::new(),
        Err(why) => return vec![(folder.into(), Err(Unusable::Damaged(why.to_string())))],
    };
    let mut names: Vec<_> = files.filter_map(|file| file.file_name().into_string().ok()).collect();
    names.retain(|name| name.ends_with(".toml") && !name.starts_with('.'));
    names.sort();
    let read = |name: &str| {
        let text = read_file(&base.join(folder).join(name));
        let text = text.map_err(|Unreadable(why)| Unusable::Damaged(format!("it {why}")))?;
        let recording = format::parse(&text)?;
        match file_name(&recording.model) {
            own if own == name => Ok(recording),
            own => Err(Unusable::Damaged(format!("its name must be `{own}`"))),
        }
    };
    names.iter().map(|name| (folder.join(name), read(name))).collect()
}

pub(super) fn write(path: &Path, recording: &Recording) -> io::Result<()> {
    let text = format::print(recording);
    // Git may add a carriage return to each line.
    if (text.len() + text.lines().count()) as u64 > MOST_BYTES {
        return Err(io::Error::other("it would be larger than the limit of 4 MiB"));
    }
    whole_file::write(path, text.as_bytes(), Readers::Usual)
}
