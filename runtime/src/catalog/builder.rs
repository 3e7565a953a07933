//! The sources of a catalog, and their order.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use include_commands_core::Shared;
use include_commands_core::read::{Diagnostic, Options, Reach, Reader};
use include_commands_core::spec::{CommandSet, Spec};

use super::{Catalog, Source};

/// Whether the person has said that a project's files may be read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Trust {
    /// Its command folders are read.
    Trusted,
    /// Nothing in it is opened.
    Untrusted,
}

#[derive(Debug, Clone)]
enum Code {
    Compiled(CommandSet),
    Template { name: String, text: String },
}

#[derive(Debug, Clone)]
struct Project {
    root: PathBuf,
    working_dir: PathBuf,
    trust: Trust,
}

/// Names the sources of a [`Catalog`].
///
/// Whatever the order of the calls, the first of these that has a name wins: managed folders,
/// commands in code, the host's folders, the project, the home.
#[derive(Debug, Clone, Default)]
#[must_use = "nothing is read before `build`"]
pub struct CatalogBuilder {
    managed: Vec<PathBuf>,
    code: Vec<Code>,
    folders: Vec<PathBuf>,
    project: Option<Project>,
    home: Option<PathBuf>,
    subfolders: Option<Vec<PathBuf>>,
    options: Options,
    reach: Reach,
}

impl CatalogBuilder {
    /// Adds a folder of an administrator's, which wins over all else.
    pub fn managed(mut self, folder: impl Into<PathBuf>) -> Self {
        self.managed.push(folder.into());
        self
    }

    /// Adds the commands of `include_commands!`.
    pub fn compiled(mut self, commands: &CommandSet) -> Self {
        self.code.push(Code::Compiled(commands.clone()));
        self
    }

    /// Adds a command whose file would hold `template`, with or without frontmatter.
    pub fn command(mut self, name: impl Into<String>, template: impl Into<String>) -> Self {
        self.code.push(Code::Template { name: name.into(), text: template.into() });
        self
    }

    /// Adds a folder of the host's own.
    pub fn folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.folders.push(folder.into());
        self
    }

    /// Sets the project root. If it is trusted, the command folders of each directory from
    /// `working_dir` up to `root` are read, the nearest first.
    pub fn project(
        mut self,
        root: impl Into<PathBuf>,
        working_dir: impl Into<PathBuf>,
        trust: Trust,
    ) -> Self {
        self.project = Some(Project { root: root.into(), working_dir: working_dir.into(), trust });
        self
    }

    /// Adds the command folders of the person's home directory.
    pub fn home(mut self, home: impl Into<PathBuf>) -> Self {
        self.home = Some(home.into());
        self
    }

    /// Replaces the command folders of the project and the home, which are `.agents/commands`,
    /// `.cogitator/commands` and `.claude/commands`.
    pub fn subfolders(mut self, subfolders: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        self.subfolders = Some(subfolders.into_iter().map(Into::into).collect());
        self
    }

    /// Sets the options for all that is read at run time.
    pub fn options(mut self, options: Options) -> Self {
        self.options = options;
        self
    }

    /// Lets files that are found at run time use `{{ env.* }}`.
    pub fn allow_env(mut self) -> Self {
        self.reach.env = true;
        self
    }

    /// Lets files that are found at run time use partials and schemas outside their scope root.
    pub fn allow_outside_files(mut self) -> Self {
        self.reach.outside_files = true;
        self
    }

    /// Reads the sources. A bad file is skipped, and reported in [`Catalog::diagnostics`].
    pub fn build(self) -> Catalog {
        let project_dir = self.project.as_ref().map(|project| project.root.display().to_string());
        let mut loader = Loader {
            catalog: Catalog { commands: BTreeMap::new(), diagnostics: Vec::new(), project_dir },
            seen: HashSet::new(),
            managed: HashSet::new(),
            builder: &self,
        };
        self.managed.iter().for_each(|folder| loader.folder(folder, Source::Managed));
        self.code.iter().for_each(|code| loader.code(code));
        self.folders.iter().for_each(|folder| loader.folder(folder, Source::Host));
        let usual =
            [".agents/commands", ".cogitator/commands", ".claude/commands"].map(PathBuf::from);
        let subfolders = self.subfolders.as_deref().unwrap_or(&usual);
        for directory in self.project.iter().flat_map(Project::directories) {
            subfolders
                .iter()
                .for_each(|folder| loader.folder(&directory.join(folder), Source::Project));
        }
        if let Some(home) = &self.home {
            subfolders.iter().for_each(|folder| loader.folder(&home.join(folder), Source::Home));
        }
        loader.catalog
    }
}

impl Project {
    fn directories(&self) -> Vec<PathBuf> {
        if self.trust == Trust::Untrusted {
            return Vec::new();
        }
        // With links and `..` resolved, a working directory outside the root cannot pass for one inside.
        let below = || {
            Some(
                self.working_dir
                    .canonicalize()
                    .ok()?
                    .strip_prefix(self.root.canonicalize().ok()?)
                    .ok()?
                    .to_owned(),
            )
        };
        below().unwrap_or_default().ancestors().map(|below| self.root.join(below)).collect()
    }
}

struct Loader<'a> {
    catalog: Catalog,
    /// A project can be the home itself.
    seen: HashSet<PathBuf>,
    /// The names that an administrator has taken. A broken file must not free one for a project.
    managed: HashSet<String>,
    builder: &'a CatalogBuilder,
}

impl Loader<'_> {
    fn has(&self, name: &str) -> bool {
        let name = name.replace('/', ":");
        self.catalog.commands.contains_key(&name) || self.managed.contains(&name)
    }

    /// A recording cannot be typed, so `binary` commands are left out.
    fn add(&mut self, spec: Shared<Spec>, source: Source) {
        if !spec.input.is_binary() && !self.has(&spec.name) {
            self.catalog.commands.insert(spec.slash_name(), (spec, source));
        }
    }

    fn code(&mut self, code: &Code) {
        match code {
            Code::Compiled(set) => {
                set.commands.iter().for_each(|spec| self.add(spec.clone(), Source::Code))
            }
            Code::Template { name, text } => {
                let name = name.trim_start_matches('/');
                // The host wrote it, so it may read what it likes.
                let reach = Reach { env: true, outside_files: true };
                let mut reader = Reader::new(
                    Path::new(""),
                    Path::new("commands"),
                    &self.builder.options,
                    Some(reach),
                );
                self.read(&mut reader, name, name, Source::Code, |reader| {
                    reader.command_from_text(name, name, text.clone())
                });
                self.catalog.diagnostics.append(&mut reader.diagnostics);
            }
        }
    }

    fn folder(&mut self, folder: &Path, source: fn(PathBuf) -> Source) {
        // Few of the usual folders exist. Any other failure is reported by the walk.
        let is_absent =
            matches!(folder.try_exists(), Ok(false)) || folder.parent().is_some_and(Path::is_file);
        if is_absent
            || !self.seen.insert(folder.canonicalize().unwrap_or_else(|_| folder.to_owned()))
        {
            return;
        }
        let mut reader =
            Reader::new(Path::new(""), folder, &self.builder.options, Some(self.builder.reach));
        for entry in reader.walk() {
            let path = entry.path.display().to_string();
            self.read(&mut reader, &entry.name, &path, source(entry.path.clone()), |reader| {
                reader.command(&entry)
            });
        }
        self.catalog.diagnostics.append(&mut reader.diagnostics);
    }

    fn read(
        &mut self,
        reader: &mut Reader<'_>,
        name: &str,
        path: &str,
        source: Source,
        read: impl FnOnce(&mut Reader<'_>) -> Result<Spec, Box<Spec>>,
    ) {
        if self.has(name) {
            return;
        }
        if name.is_empty() || name.contains(char::is_whitespace) {
            let message = "this command cannot be typed, since white space ends a name";
            return reader
                .diagnostics
                .push(Diagnostic::error(path, message).with_help("rename it".to_owned()));
        }
        let (before, is_managed) = (reader.diagnostics.len(), matches!(source, Source::Managed(_)));
        let read = read(reader);
        match (read, reader.diagnostics[before..].iter().any(Diagnostic::is_error)) {
            (Ok(spec), false) => self.add(Shared::new(spec), source),
            (Err(_), false) => reader
                .diagnostics
                .push(Diagnostic::error(path, "a partial or schema of this command has an error")),
            (_, true) => {}
        }
        self.managed.extend(is_managed.then(|| name.replace('/', ":")));
    }
}
