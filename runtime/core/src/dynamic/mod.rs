//! The shell spans and file mentions of a rendered prompt. Nothing here runs or opens anything.
//!
//! They are known by their offsets, so no argument, input or output can forge one.

mod find;
mod folders;
mod splice;

use std::ops::Range;
use std::path::{Path, PathBuf};

pub(crate) use folders::folder_mark;
pub use splice::Gathered;

/// The shell spans and file mentions of a message that are still as they were written.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct DynamicContext {
    /// Each `` !`command` `` and each fence opened with `!`, in their order.
    pub spans: Vec<ShellSpan>,
    /// Each `@path`, in their order, whether or not there is such a file.
    pub mentions: Vec<Mention>,
}

/// A command whose output is to replace it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct ShellSpan {
    /// The bytes of the message that its output replaces.
    pub range: Range<usize>,
    /// The command with its arguments filled in, to show to a person. Never give it to a shell.
    pub command: String,
    /// Why it will not be run, such as a rule of `disallowed-tools`.
    pub refusal: Option<String>,
    /// What `sh -c` runs. It holds no argument.
    #[doc(hidden)]
    pub script: String,
    /// Whether `bash` runs it in place of `sh`.
    #[doc(hidden)]
    pub needs_bash: bool,
    /// The parameters of the script.
    #[doc(hidden)]
    pub parameters: Vec<String>,
    /// The parameters that still hold the placeholder for a folder.
    #[doc(hidden)]
    pub unknown_folders: Vec<usize>,
    /// What the message has at `range`.
    #[doc(hidden)]
    pub written: String,
}

/// A file or a folder whose content is to follow the message.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Mention {
    /// What follows the `@`, without quotes, such as `src/main.rs#L2-3`.
    pub name: String,
    /// The folder of the skill or the plugin that it starts with, and must stay in.
    #[doc(hidden)]
    pub folder: Option<String>,
}

impl DynamicContext {
    pub(crate) const NONE: &'static Self = &Self { spans: Vec::new(), mentions: Vec::new() };

    /// Whether there is no span and no mention.
    pub fn is_empty(&self) -> bool {
        self.spans.is_empty() && self.mentions.is_empty()
    }
}

impl Mention {
    /// The path, without the lines.
    pub fn path(&self) -> &str {
        self.split().map_or(&self.name, |(path, _)| path)
    }

    /// The first and the last line that it asks for, from 1.
    pub fn lines(&self) -> Option<(usize, usize)> {
        self.split().map(|(_, lines)| lines)
    }

    /// What it names from `folder`, if that exists.
    #[doc(hidden)]
    pub fn find(&self, folder: &Path) -> Option<PathBuf> {
        if let Some(own) = &self.folder {
            let (_, rest) = self.path().split_once('}')?;
            return Some(PathBuf::from(format!("{own}{rest}"))).filter(|path| path.exists());
        }
        let path = match self.path().strip_prefix("~/") {
            Some(rest) => std::env::home_dir()?.join(rest),
            // `@/` is an alias of many a bundler, and not the root of the disk.
            None if self.path().trim_matches('/').is_empty() => return None,
            None => folder.join(self.path()),
        };
        path.exists().then_some(path)
    }

    fn split(&self) -> Option<(&str, (usize, usize))> {
        let (path, lines) = self.name.rsplit_once("#L")?;
        let (first, last) = lines.split_once('-').unwrap_or((lines, lines));
        Some((path, (first.parse().ok()?, last.trim_start_matches('L').parse().ok()?)))
    }
}
