//! Reads one command at a time.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::included::Cache;
use super::report::{Report, near_or_all};
use super::text::{Unreadable, read_file, unix_lines};
use super::walk::shown;
use super::{Diagnostic, Entry, Lint, Options, claude, frontmatter, toml_command};
use crate::contract::Validators;
use crate::spec::{CommandSet, Keyword, RESERVED_NAMES, Spec};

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
    pub(super) config: Option<CommandSet>,
    /// The models and backends that a build compiles in, even if there are none.
    pub(super) compiled: Option<CommandSet>,
    pub(super) cache: Cache,
    pub(super) validators: Validators,
    pub(super) files: BTreeSet<PathBuf>,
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
            files: BTreeSet::new(),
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
        let text = read_file(&self.base.join(path))?;
        self.files.insert(path.to_owned());
        Ok(text)
    }

    /// Reads a file that the walk found, or reports why it cannot.
    pub(super) fn read_found(&mut self, path: &Path) -> Option<String> {
        let report = |Unreadable(why)| Diagnostic::error(shown(path), format!("this file {why}"));
        self.read(path).map_err(|why| self.diagnostics.push(report(why))).ok()
    }

    /// The command in a file. `Err` has what could be made of a broken one.
    pub fn command(&mut self, entry: &Entry) -> Result<Spec, Box<Spec>> {
        match self.read_found(&entry.path) {
            Some(text) => self.command_from_text(&entry.name, &shown(&entry.path), text),
            None => Err(Box::new(Spec { name: entry.name.as_str().into(), ..Spec::EMPTY })),
        }
    }

    /// The command in `text`, whose problems are reported under `path`.
    pub fn command_from_text(
        &mut self,
        name: &str,
        path: &str,
        text: String,
    ) -> Result<Spec, Box<Spec>> {
        let text = unix_lines(text);
        let mut report = Report::new(path, &text).with_policy(self.options, self.is_catalog());
        let mut spec = match frontmatter::split(&mut report) {
            Some(parts) => {
                if !self.is_catalog() {
                    check_reserved(name, parts.is_toml, &mut report);
                }
                let read = if parts.is_toml { toml_command::read } else { claude::read };
                read(self, &parts, &mut report)
            }
            None => Spec::EMPTY,
        };
        spec.name = name.into();
        let is_broken = report.errors() > 0;
        self.diagnostics.extend(report.finish(self.options));
        if is_broken { Err(Box::new(spec)) } else { Ok(spec) }
    }
}

pub(super) fn scope_root(folder: &Path) -> PathBuf {
    match folder.file_name().and(folder.parent()) {
        Some(parent) => parent.to_owned(),
        None => folder.join(".."),
    }
}

fn check_reserved(name: &str, is_toml: bool, report: &mut Report<'_>) {
    let Some(first) = name.split('/').next().filter(|it| RESERVED_NAMES.contains(it)) else {
        return;
    };
    let message = format!("the command line keeps the name `{first}` for a built-in");
    if is_toml {
        report.error(0..0, message).help("rename it, or move it into a folder");
    } else {
        let help = format!("call this command as `/{}` there", name.replace('/', ":"));
        report.warn(Lint::ShadowedName, 0..0, message).help(help);
    }
}
