//! A whole file that is too large to be held in memory first.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use super::{DRAFT, draft_name};

/// It is removed unless it is committed.
pub(crate) struct Draft {
    writer: BufWriter<File>,
    name: PathBuf,
    path: PathBuf,
}

impl Draft {
    /// It gets the permissions of the file at `path`, if there is one.
    pub fn replacing(path: &Path) -> io::Result<Self> {
        let name = draft_name(path);
        let file = File::options().read(true).append(true).create_new(true).open(&name)?;
        if let Ok(old) = path.metadata() {
            // Some file systems have none.
            let _ = file.set_permissions(old.permissions());
        }
        Ok(Self { writer: BufWriter::with_capacity(64 << 10, file), name, path: path.to_owned() })
    }

    pub fn file(&self) -> &File {
        self.writer.get_ref()
    }

    /// Gives it its name once it is on the disk. The file that is returned can be read and appended to.
    pub fn commit(mut self) -> io::Result<File> {
        self.flush()?;
        self.file().sync_all()?;
        fs::rename(&self.name, &self.path)?;
        self.file().try_clone()
    }
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.name);
    }
}

/// Removes the drafts of `path` that killed runs have left. The caller makes sure that none is running.
pub(crate) fn remove_drafts(path: &Path) {
    let folder = Path::new(".").join(path.parent().unwrap_or(path));
    let start = format!("{}.", path.file_name().unwrap_or_default().to_string_lossy());
    let is_draft = |name: &str| {
        let (process, random) = name.strip_prefix(&start)?.strip_suffix(DRAFT)?.split_once('-')?;
        let is_random = random.len() > 10 && u64::from_str_radix(random, 16).is_ok();
        Some(process.parse::<u32>().is_ok() && is_random)
    };
    for file in folder.read_dir().into_iter().flatten().flatten() {
        if is_draft(&file.file_name().to_string_lossy()) == Some(true) {
            let _ = fs::remove_file(file.path());
        }
    }
}
