//! What the steps of reading a folder share.

use std::path::{Path, PathBuf};

use super::cache::Cache;
use super::help::near_or_all;
use super::overlay::{self, Overlay};
use super::paths::{scope_root, shown};
use super::text::Unreadable;
use super::{Diagnostic, Lint, Options};
use crate::contract::Validators;
use crate::spec::{Keyword, OwnedSet};

/// What a file that is found at run time may read.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Reach {
    /// `{{ env.* }}`.
    pub env: bool,
    /// Partials and schemas outside its scope root.
    pub outside_files: bool,
}

/// The state of reading one folder.
pub struct Reader<'a> {
    pub(super) base: &'a Path,
    pub(super) folder: PathBuf,
    pub(super) options: &'a Options,
    /// Set for a catalog. A build has no limits, and stricter checks.
    pub(super) reach: Option<Reach>,
    /// The models that a command's `model` must be among, if any are defined.
    pub(super) config: Option<OwnedSet>,
    /// The models and backends that a build compiles in, even if there are none.
    pub(super) compiled: Option<OwnedSet>,
    pub(super) cache: Cache,
    pub(super) validators: Validators,
    pub(super) overlay: Option<&'a Overlay>,
    pub(super) files: Vec<PathBuf>,
    /// The files that could not be read.
    pub(super) missed: Vec<PathBuf>,
    /// The problems found so far.
    pub diagnostics: Vec<Diagnostic>,
}

impl<'a> Reader<'a> {
    /// A reader of `folder`. Paths are opened from `base`, and shown without it.
    pub fn new(base: &'a Path, folder: &Path, options: &'a Options, reach: Option<Reach>) -> Self {
        let names = || Lint::ALL.iter().map(|lint| lint.word());
        let unknown = options.allow.iter().filter(|name| Lint::from_word(name).is_none());
        let diagnostics = unknown.map(|name| {
            Diagnostic::error(shown(folder), format!("unknown warning `{name}` in `allow`"))
                .with_help(near_or_all(name, names()))
        });
        Self {
            base,
            folder: folder.to_owned(),
            options,
            reach,
            config: None,
            compiled: None,
            cache: Cache::default(),
            validators: Validators::default(),
            overlay: None,
            files: Vec::new(),
            missed: Vec::new(),
            diagnostics: diagnostics.collect(),
        }
    }

    /// A catalog has no command line, and skips a file only for what is surely wrong.
    pub(super) fn is_catalog(&self) -> bool {
        self.reach.is_some()
    }

    /// The folder's parent, from the base.
    pub(super) fn scope_root(&self) -> PathBuf {
        scope_root(&self.folder)
    }

    /// Reads a file, and notes that the result depends on it.
    pub(super) fn read(&mut self, path: &Path) -> Result<String, Unreadable> {
        let text = overlay::read(self.overlay, &self.base.join(path))
            .inspect_err(|_| self.missed.push(path.to_owned()))?;
        self.files.push(path.to_owned());
        Ok(text)
    }

    /// Reads a file that the walk found, or reports why it cannot.
    pub(super) fn read_found(&mut self, path: &Path) -> Option<String> {
        let report = |Unreadable(why)| Diagnostic::error(shown(path), format!("this file {why}"));
        self.read(path).map_err(|why| self.diagnostics.push(report(why))).ok()
    }
}
