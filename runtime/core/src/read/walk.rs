//! Finds the command files of a folder.

use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};
use unicode_normalization::UnicodeNormalization;
use walkdir::WalkDir;

use super::paths::{has_extension, is_hidden, shown};
use super::text::is_harmful;
use super::{Diagnostic, Reader};

const MOST_COMMANDS: usize = 10_000;
pub(super) const MOST_LEVELS: usize = 16;

/// A command file that has not been read yet.
#[derive(Debug, Clone)]
pub struct Entry {
    /// The command's name, such as `git/review`.
    pub name: String,
    /// The file, from the reader's base.
    pub path: PathBuf,
}

impl Reader<'_> {
    /// The command files, sorted by name.
    pub fn walk(&mut self) -> Vec<Entry> {
        let root = self.base.join(&self.folder);
        let exclude = self.exclusions();
        let relative = |path: &Path| path.strip_prefix(&root).unwrap_or(path).to_owned();
        let skipped = |path: &Path| is_hidden(path) || is_excluded(&exclude, path);
        let mut entries = Vec::new();
        let mut problems = Vec::new();
        let mut walk = WalkDir::new(&root).min_depth(1).follow_links(true).into_iter();
        while let Some(found) = walk.next() {
            let path = found.as_ref().map_or_else(walkdir::Error::path, |it| Some(it.path()));
            let path = relative(path.unwrap_or(&root));
            match found {
                Ok(found) if found.file_type().is_dir() => {
                    let too_deep = found.depth() > MOST_LEVELS && !skipped(&path);
                    if too_deep || skipped(&path) {
                        walk.skip_current_dir();
                    }
                    if too_deep {
                        problems
                            .push((path, format!("folders nest deeper than {MOST_LEVELS} levels")));
                    }
                }
                _ if skipped(&path) => {}
                Ok(_) if !is_command(&path) => {}
                Ok(_) if entries.len() == MOST_COMMANDS => {
                    problems
                        .push((path, format!("the folder has more than {MOST_COMMANDS} commands")));
                    entries.clear();
                    break;
                }
                Ok(_) => match command_name(&path) {
                    Some(name) => entries.push(Entry { name, path: self.folder.join(path) }),
                    None => {
                        problems.push((path, "this file's name is not printable text".to_owned()))
                    }
                },
                Err(error) => problems.extend(describe(&error, &path).map(|why| (path, why))),
            }
        }
        problems.sort();
        for (path, message) in problems {
            self.diagnostics.push(Diagnostic::error(shown(&self.folder.join(path)), message));
        }
        entries.sort_by(|a, b| a.name.split('/').cmp(b.name.split('/')).then(a.path.cmp(&b.path)));
        entries
    }

    pub(super) fn exclusions(&mut self) -> Vec<Pattern> {
        let mut patterns = Vec::new();
        for written in &self.options.exclude {
            let glob = written.trim_start_matches("./").trim_end_matches('/');
            // All that is in a folder is also the folder, which then need not be opened.
            for glob in [Some(glob), glob.strip_suffix("/**")].into_iter().flatten() {
                match Pattern::new(glob) {
                    Ok(pattern) => patterns.push(pattern),
                    Err(error) => {
                        let message =
                            format!("`{written}` in `exclude` is not a glob: {}", error.msg);
                        self.diagnostics.push(Diagnostic::error(shown(&self.folder), message));
                        break;
                    }
                }
            }
        }
        patterns
    }
}

fn describe(error: &walkdir::Error, path: &Path) -> Option<String> {
    match error.io_error() {
        None => Some("this link leads back into a folder above it".to_owned()),
        Some(error) if error.kind() != std::io::ErrorKind::NotFound => {
            Some(format!("this cannot be read: {error}"))
        }
        Some(_) => is_command(path).then(|| "this link leads nowhere".to_owned()),
    }
}

pub(super) fn is_excluded(patterns: &[Pattern], path: &Path) -> bool {
    patterns.iter().any(|pattern| pattern.matches_path_with(path, MatchOptions::new()))
}

fn is_command(path: &Path) -> bool {
    has_extension(path, "md") && !path.ends_with("README.md")
}

/// Composed, because some file systems hand back accents apart from their letters.
pub(super) fn command_name(path: &Path) -> Option<String> {
    let stem = path.with_extension("");
    let name = stem.iter().map(|it| it.to_str()).collect::<Option<Vec<_>>>()?.join("/");
    let name = if name.is_ascii() { name } else { name.nfc().collect() };
    (!name.contains(|c: char| c.is_control() || is_harmful(c))).then_some(name)
}
