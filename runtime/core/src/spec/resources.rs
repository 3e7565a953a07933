use std::borrow::Cow;
use std::{fmt, io};

use crate::{List, Text};

/// The files that come with a skill, or with a plugin's command.
#[derive(Debug, Clone, PartialEq)]
pub struct Resources {
    /// The files of each folder that it draws on. Commands share these lists.
    pub folders: List<List<Resource>>,
    /// The skill's folder from the root, or `None` for a command that is no skill.
    pub skill_dir: Option<Text>,
    /// What follows the prompt for a chat model: the Markdown files that it links to.
    pub linked: Text,
    /// The root, if the files are used where they lie, as a catalog's are.
    pub root: Option<Text>,
}

impl Resources {
    /// Stands for the skill's folder.
    pub const SKILL_DIR: &str = "${CLAUDE_SKILL_DIR}";
    /// Stands for the root.
    pub const PLUGIN_ROOT: &str = "${CLAUDE_PLUGIN_ROOT}";

    /// Every file.
    pub fn files(&self) -> impl Iterator<Item = &Resource> {
        self.folders.iter().flat_map(|files| files.iter())
    }

    /// Whether `path`, which starts with a placeholder for a folder, is one of the linked files.
    #[doc(hidden)]
    pub fn links(&self, path: &str) -> bool {
        let (path, own) = (self.fill(path, ""), self.skill_dir_in("").unwrap_or_default());
        let name = path.strip_prefix(&format!("{own}/")).unwrap_or(path.trim_start_matches('/'));
        self.linked.contains(&format!("<file path=\"{name}\">"))
    }

    /// The skill's folder, once the files are below `root`.
    pub fn skill_dir_in(&self, root: &str) -> Option<String> {
        self.skill_dir.as_ref().map(|folder| format!("{root}/{folder}"))
    }

    /// `text` with its placeholders filled, once the files are below `root`.
    pub fn fill(&self, text: &str, root: &str) -> String {
        let skill_dir = self.skill_dir_in(root);
        let skill_dir = skill_dir.as_deref().unwrap_or(Self::SKILL_DIR);
        let parts = text.split(Self::PLUGIN_ROOT).map(|it| it.replace(Self::SKILL_DIR, skill_dir));
        parts.collect::<Vec<_>>().join(root)
    }
}

/// One of those files.
#[derive(Debug, Clone, PartialEq)]
pub struct Resource {
    /// From the root, with `/` between its parts.
    pub path: Text,
    /// Whether it can be run.
    pub is_executable: bool,
    /// Where its bytes are.
    pub stored: Stored,
}

/// Where the bytes of a file are.
#[derive(Clone, PartialEq)]
pub enum Stored {
    /// In the program.
    Embedded(&'static [u8]),
    /// In the file at this absolute path, which is not opened before they are needed.
    OnDisk(Text),
}

impl Stored {
    /// The bytes.
    pub fn read(&self) -> io::Result<Cow<'static, [u8]>> {
        match self {
            Self::Embedded(bytes) => Ok(Cow::Borrowed(bytes)),
            Self::OnDisk(path) => std::fs::read(&**path).map(Cow::Owned),
        }
    }
}

impl fmt::Debug for Stored {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Embedded(bytes) => write!(f, "Embedded({} bytes)", bytes.len()),
            Self::OnDisk(path) => write!(f, "OnDisk({path:?})"),
        }
    }
}
