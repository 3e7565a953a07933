//! What a folder is, by its name and its content: a skill, a plugin, or a plain one.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::paths::{has_extension, is_hidden, normal_path};
use super::text::read_file;

pub(super) const SKILL_FILE: &str = "SKILL.md";
/// The folder that has a plugin's manifest.
pub(super) const PLUGIN_MARK: &str = ".claude-plugin";

/// The folders that `folder` stands for. `.claude` and a plugin stand for their `commands/` and
/// `skills/`, of which one may be absent.
pub fn stands_for(base: &Path, folder: &Path) -> Vec<PathBuf> {
    let inner = ["commands", "skills"].map(|name| folder.join(name));
    let has_one = inner.iter().any(|it| base.join(it).is_dir());
    if has_one && is_container(&base.join(folder)) { inner.into() } else { vec![folder.into()] }
}

/// The folders to read for the `given` ones, each once.
pub fn folders_to_read(base: &Path, given: &[PathBuf]) -> Vec<PathBuf> {
    let mut folders = Vec::<PathBuf>::new();
    for named in given {
        for folder in stands_for(base, named) {
            let is_new = folders.iter().all(|it| normal_path(it) != normal_path(&folder));
            if is_new && (folder == *named || base.join(&folder).is_dir()) {
                folders.push(folder);
            }
        }
    }
    folders
}

fn is_container(folder: &Path) -> bool {
    match own_name(folder).to_str() {
        Some(".claude" | ".agents" | ".cogitator") => true,
        _ if folder.join(PLUGIN_MARK).is_dir() && !is_named(folder, "commands") => true,
        Some("commands" | "skills") => false,
        // A plugin needs no manifest. Its `README.md` and `CLAUDE.md` are no sign of a plain folder.
        _ => {
            let is_command = |path: PathBuf| {
                let stem = path.file_stem().unwrap_or_default().to_string_lossy();
                has_extension(&path, "md") && stem.contains(char::is_lowercase)
            };
            holds_skills(&folder.join("skills")) && !listing(folder).any(is_command)
        }
    }
}

/// Whether a folder right below this one is a skill.
pub fn holds_skills(folder: &Path) -> bool {
    listing(folder).any(|inner| skill_file(&inner, true).is_some())
}

/// The name of the `SKILL.md` in `folder`. Among commands, a `skill.md` is the command `skill`,
/// unless it gives the folder's name as its own.
pub(super) fn skill_file(folder: &Path, is_among_skills: bool) -> Option<OsString> {
    let names = listing(folder).filter_map(|path| path.file_name().map(OsString::from));
    // Capitals sort first.
    let name = names.filter(|name| name.eq_ignore_ascii_case(SKILL_FILE)).min()?;
    let names_folder = || {
        let line = format!("name: {}", own_name(folder).display());
        read_file(&folder.join(&name)).is_ok_and(|text| text.lines().any(|it| it == line))
    };
    (name == SKILL_FILE || is_among_skills || names_folder()).then_some(name)
}

/// The name of a folder that may be spelled `.`.
pub(super) fn own_name(folder: &Path) -> OsString {
    whole_path(folder).file_name().unwrap_or_default().into()
}

pub(super) fn is_named(folder: &Path, name: &str) -> bool {
    own_name(folder) == name
}

/// The absolute path, with no link followed.
pub fn whole_path(path: &Path) -> PathBuf {
    normal_path(&std::path::absolute(Path::new(".").join(path)).unwrap_or_default())
}

/// What is in `folder`, but for dot entries.
pub(super) fn listing(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).filter(|path| !is_hidden(path))
}
