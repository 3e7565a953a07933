//! Finds the folders that a file may belong to, and the options with which they are built.

mod declared;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use include_commands_core::read::{Options, folders_to_read, holds_skills, whole_path};

/// Folders that are read as one.
#[derive(Clone, PartialEq)]
pub struct Project {
    /// A whole path, from which the folders are named.
    pub root: PathBuf,
    pub folders: Vec<PathBuf>,
    /// The options of the crate that builds it, if one does.
    pub options: Option<Options>,
}

impl Project {
    fn whole_folders(&self) -> Vec<PathBuf> {
        let folders = folders_to_read(&self.root, &self.folders);
        folders.iter().map(|folder| whole_path(&self.root.join(folder))).collect()
    }

    fn overlaps(&self, other: &Self) -> bool {
        let theirs = other.whole_folders();
        self.whole_folders().iter().any(|ours| theirs.iter().any(|it| ours.starts_with(it)))
    }
}

/// Looks at each crate's source once.
#[derive(Default)]
pub struct Finder {
    /// The folders that the user has named.
    named: Option<Project>,
    declared: HashMap<PathBuf, Vec<Project>>,
}

impl Finder {
    /// With `folders`, which are from `root`, no folder counts just for its name.
    pub fn new(root: &Path, folders: Vec<PathBuf>) -> Self {
        let named = Project { root: whole_path(root), folders, options: None };
        Self { named: Some(named).filter(|it| !it.folders.is_empty()), declared: HashMap::new() }
    }

    /// Forgets what the crates said.
    pub fn forget(&mut self) {
        self.declared.clear();
    }

    /// The projects that could use `file`, which is a whole path.
    pub fn around(&mut self, file: &Path) -> Vec<Project> {
        let above: Vec<_> = file.ancestors().skip(1).collect();
        let top = above.iter().position(|folder| folder.join(".git").exists());
        let above = &above[..top.map_or(above.len(), |top| top + 1)];
        let mut found = Vec::new();
        for folder in above.iter().filter(|folder| folder.join("Cargo.toml").is_file()) {
            let declared = self.declared.entry(folder.to_path_buf());
            found.extend_from_slice(declared.or_insert_with(|| declared::projects(folder)));
        }
        // Where a crate says which folders it builds, a `docs/commands` is not one of them.
        let may_be_usual = |folder: &&&Path| {
            found.is_empty() || [".claude", ".agents"].iter().any(|name| folder.ends_with(name))
        };
        let others: Vec<_> = match &self.named {
            Some(named) => vec![named.clone()],
            None => above.iter().rev().filter(may_be_usual).filter_map(|it| usual(it)).collect(),
        };
        for project in others {
            if !found.iter().any(|earlier| project.overlaps(earlier)) {
                found.push(project);
            }
        }
        found
    }
}

/// The `commands` and `skills` in `root`.
fn usual(root: &Path) -> Option<Project> {
    let commands = root.join("commands").is_dir().then_some("commands");
    let skills = holds_skills(&root.join("skills")).then_some("skills");
    let folders: Vec<_> = commands.into_iter().chain(skills).map(PathBuf::from).collect();
    (!folders.is_empty()).then(|| Project { root: root.to_owned(), folders, options: None })
}
