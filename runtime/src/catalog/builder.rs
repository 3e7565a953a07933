//! The sources of a catalog, and their order.

use std::path::{Path, PathBuf};

use include_commands_core::read::{Options, Reach};
use include_commands_core::spec::{CommandSet, Spec};
use include_commands_core::{List, Shared};

use super::loader::Loader;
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
    Compiled(List<Shared<Spec>>),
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
    skills: bool,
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
        self.code.push(Code::Compiled(commands.commands.clone()));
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

    /// Also reads the skills of the project and the home: those in a `skills` beside each command
    /// folder, and those among the commands. A skill takes the name from a command beside it.
    pub fn skills(mut self) -> Self {
        self.skills = true;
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
        let mut loader = Loader::new(&self.options, self.reach);
        for folder in &self.managed {
            loader.folder(folder, Source::Managed);
        }
        for code in &self.code {
            match code {
                Code::Compiled(commands) => loader.compiled(commands),
                Code::Template { name, text } => loader.template(name, text),
            }
        }
        for folder in &self.folders {
            loader.folder(folder, Source::Host);
        }
        let usual =
            [".agents/commands", ".cogitator/commands", ".claude/commands"].map(PathBuf::from);
        let named = self.subfolders.as_deref().unwrap_or(&usual);
        let skills = named.iter().filter(|_| self.skills).map(|it| it.with_file_name("skills"));
        let subfolders = &skills.chain(named.iter().cloned()).collect::<Vec<_>>();
        loader.takes_all_skills = self.skills;
        for directory in self.project.iter().flat_map(Project::directories) {
            for folder in subfolders {
                loader.folder(&directory.join(folder), Source::Project);
            }
        }
        if let Some(home) = &self.home {
            for folder in subfolders {
                loader.folder(&home.join(folder), Source::Home);
            }
        }
        Catalog { commands: loader.commands, diagnostics: loader.diagnostics, project_dir }
    }
}

impl Project {
    fn directories(&self) -> Vec<PathBuf> {
        if self.trust == Trust::Untrusted {
            return Vec::new();
        }
        let below = self.working_dir_from_root().unwrap_or_default();
        below.ancestors().map(|below| self.root.join(below)).collect()
    }

    /// With links and `..` resolved, a working directory outside the root cannot pass for one inside.
    fn working_dir_from_root(&self) -> Option<PathBuf> {
        let root = self.root.canonicalize().ok()?;
        let working_dir = self.working_dir.canonicalize().ok()?;
        working_dir.strip_prefix(root).ok().map(Path::to_owned)
    }
}
