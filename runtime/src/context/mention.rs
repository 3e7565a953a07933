//! Reads the file or the folder that a mention names.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use include_commands_core::read::text::decode;
use include_commands_core::{Content, IntoInput, Media, Mention};

use super::error::{ContextError, ContextErrorKind as Kind};
use super::{MOST_BYTES_EACH, NO_FOLDER, Resolver};

fn unreadable(mention: &Mention, why: impl Display) -> ContextError {
    Kind::Unreadable.because(format!("cannot add `@{}`: {why}", mention.name))
}

/// A mention that names nothing may be a package or a person, but not in a skill's folder.
fn check_is_text(mention: &Mention) -> Result<(), ContextError> {
    if !mention.is_own_file() {
        return Ok(());
    }
    if mention.lacks_folder() {
        let name = &mention.name;
        return Err(Kind::Refused.because(format!("`@{name}` is refused, as {NO_FOLDER}")));
    }
    Err(unreadable(
        mention,
        "the skill or the plugin has no such file, or it is hidden or excluded",
    ))
}

impl Resolver {
    /// Its path with every link followed, or `None` if it names nothing, and so is text.
    pub(super) fn locate(&self, mention: &Mention) -> Result<Option<PathBuf>, ContextError> {
        let Some(path) = mention.find(&self.working_dir) else {
            return check_is_text(mention).map(|()| None);
        };
        let real = |path: &Path| path.canonicalize().map_err(|why| unreadable(mention, why));
        let (path, root) =
            (real(&path)?, real(mention.folder.as_ref().map_or(&self.root, Path::new))?);
        if !path.starts_with(&root) {
            let (name, root) = (&mention.name, root.display());
            let message = format!("`@{name}` leads out of the project `{root}`, so it is not read");
            return Err(Kind::Outside.because(message));
        }
        // Opening a pipe or a device could wait for ever.
        if !path.is_file() && !path.is_dir() {
            return Err(unreadable(mention, "it is neither a regular file nor a folder"));
        }
        Ok(Some(path))
    }

    pub(super) fn read(&self, mention: &Mention) -> Result<Option<Content<'static>>, ContextError> {
        let Some(path) = self.locate(mention)? else { return Ok(None) };
        let failed = |why: io::Error| unreadable(mention, why);
        let bytes = if path.is_dir() { listing(&path) } else { head(&path) }.map_err(failed)?;
        if bytes.len() > MOST_BYTES_EACH {
            let message = format!("`@{}` is larger than the limit of 16 MiB", mention.name);
            return Err(Kind::TooLarge.because(message));
        }
        content(mention, bytes).map(Some).map_err(|why| unreadable(mention, why))
    }
}

fn head(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MOST_BYTES_EACH as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The names in a folder, sorted, with a `/` after those of folders.
fn listing(folder: &Path) -> io::Result<Vec<u8>> {
    const MOST_NAMES: usize = 1000;
    let mut names = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let mark = if entry.file_type()?.is_dir() { "/" } else { "" };
        names.push(format!("{}{mark}", entry.file_name().display()));
    }
    names.sort();
    if let Some(more @ 1..) = names.len().checked_sub(MOST_NAMES) {
        names.truncate(MOST_NAMES);
        names.push(format!("… and {more} more"));
    }
    Ok(names.join("\n").into_bytes())
}

fn content(mention: &Mention, bytes: Vec<u8>) -> Result<Content<'static>, String> {
    if Media::type_of(&bytes).is_some() {
        if mention.lines().is_some() {
            return Err("an image or a PDF has no lines".to_owned());
        }
        let media = Media::from_bytes(bytes).map_err(|why| why.to_string())?;
        return Ok(media.with_name(mention.path()).into_input());
    }
    let (text, replaced) = decode(bytes, None);
    if replaced || text.contains('\0') {
        return Err(
            "it is not an image, a PDF, or text in UTF-8 or in UTF-16 with a BOM".to_owned()
        );
    }
    let text = text.replace("\r\n", "\n");
    let Some((first, last)) = mention.lines() else { return Ok(text.into_input()) };
    let count = text.lines().count();
    if first == 0 || first > last.min(count) {
        return Err(format!("it has no such lines; they count from 1 to {count}"));
    }
    Ok(text.split_inclusive('\n').take(last).skip(first - 1).collect::<String>().into_input())
}
