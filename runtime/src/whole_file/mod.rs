//! Replaces a file in one step, so that no reader sees a part of it.

#[cfg(feature = "cli")]
mod draft;

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

#[cfg(feature = "cli")]
pub(crate) use draft::{Draft, remove_drafts};

/// Who may read a new file, and the folders that are made for it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Readers {
    Owner,
    #[cfg_attr(not(any(feature = "cli", feature = "test")), allow(dead_code))]
    Usual,
}

/// A draft is named after its file, with a random part and this after it.
pub(crate) const DRAFT: &str = ".draft";

pub(crate) fn write(path: &Path, bytes: &[u8], readers: Readers) -> io::Result<()> {
    let (mut folders, mut options) = (fs::DirBuilder::new(), OpenOptions::new());
    if readers == Readers::Owner {
        #[cfg(unix)]
        {
            std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        }
    }
    folders.recursive(true).create(path.parent().unwrap_or(path))?;
    let draft = draft_name(path);
    let written = options.write(true).create_new(true).open(&draft)?.write_all(bytes);
    written.and_then(|()| fs::rename(&draft, path)).inspect_err(|_| _ = fs::remove_file(&draft))
}

fn draft_name(path: &Path) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(format!(".{}-{:x}{DRAFT}", std::process::id(), fastrand::u64(..)));
    name.into()
}
