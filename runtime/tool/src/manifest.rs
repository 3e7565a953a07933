//! Reads the `Cargo.toml` beside a folder.

use std::path::Path;

use include_commands_core::read::Folder;
use include_commands_core::spec::Package;
use toml::de::{DeTable, DeValue};

/// The program that `folder` is run as: that of the crate beside it, or else this one.
pub fn program(folder: &Path) -> Package {
    let own = || Package::from_cargo(None, "include-commands", env!("CARGO_PKG_VERSION"), "");
    package(&Folder::scope_root(folder)).unwrap_or_else(own)
}

/// What the crate beside the folder would call its program.
pub fn package(root: &Path) -> Option<Package> {
    let manifest = |folder: &Path| std::fs::read_to_string(folder.join("Cargo.toml")).ok();
    let own = manifest(root)?;
    let inherited = |key| {
        let root = Path::new(".").join(root).canonicalize().ok()?;
        root.ancestors()
            .find_map(|folder| string_at(&manifest(folder)?, &["workspace", "package", key]))
    };
    let get = |key| {
        let written = value_at(&own, &["package", key], |value| value.as_str().map(str::to_owned))?;
        // What is no string is `key.workspace = true`.
        written.or_else(|| inherited(key))
    };
    // The name picks the config folder, so a path in its place would pick one that is not the user's.
    let is_name = |name: &String| name.chars().all(|c| c.is_alphanumeric() || c == '-' || c == '_');
    let name = string_at(&own, &["bin", "name"]).or_else(|| get("name"));
    Some(Package {
        name: name.filter(|name| !name.is_empty() && is_name(name))?.into(),
        version: get("version").unwrap_or_else(|| "0.0.0".to_owned()).into(),
        about: get("description").unwrap_or_default().into(),
    })
}

fn string_at(toml: &str, keys: &[&str]) -> Option<String> {
    value_at(toml, keys, |value| value.as_str().map(str::to_owned))?
}

/// Follows `keys`, and of an array of tables takes the first.
fn value_at<T>(toml: &str, keys: &[&str], read: impl FnOnce(&DeValue<'_>) -> T) -> Option<T> {
    let root = DeValue::Table(DeTable::parse(toml).ok()?.into_inner());
    let found = keys.iter().try_fold(&root, |value, key| {
        Some(value.get(0).map_or(value, |it| it.get_ref()).get(*key)?.get_ref())
    });
    found.map(read)
}
