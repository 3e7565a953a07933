//! `run`: the compiled program, without compiling it.

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use clap::ArgMatches;
use include_commands::Cli;
use include_commands_core::read::{Folder, Options, read_folder};
use include_commands_core::spec::Package;
use toml::de::{DeTable, DeValue};

use crate::{Failure, report, trust};

pub fn run(matches: &ArgMatches, options: &Options) -> Result<ExitCode, Failure> {
    // The folder stands where a program has its own name.
    let args: Vec<_> = matches.get_many::<OsString>("WORDS").into_iter().flatten().collect();
    let path = Path::new(args[0]);
    let mut folder = read_folder(Path::new(""), path, options);
    // Warnings belong to the build, and a compiled program would not repeat them.
    folder.diagnostics.retain(|diagnostic| diagnostic.is_error());
    // An editor needs the schema most while a file is broken.
    if asks_for_a_schema(&args[1..]) {
        folder.set.commands = Default::default();
    } else {
        report(&folder)?;
    }
    if !matches.get_flag("trust") {
        trust::withhold_backends(&mut folder, path);
    }
    let own = || Package::from_cargo(None, "include-commands", env!("CARGO_PKG_VERSION"), "");
    folder.set.package = package(&Folder::scope_root(path)).unwrap_or_else(own);
    Ok(Cli::new(&folder.set).run_from(args))
}

/// Whether the words are `config schema …`, with any options between. Each option of a built-in
/// has a value.
fn asks_for_a_schema(args: &[&OsString]) -> bool {
    let mut words = args.iter().map(|word| word.to_string_lossy());
    let mut names = Vec::new();
    while let Some(word) = words.next() {
        if !word.starts_with('-') {
            names.push(word);
        } else if word == "-v" || (word.starts_with("--") && !word.contains('=')) {
            words.next();
        }
    }
    names.starts_with(&["config".into(), "schema".into()])
}

/// What the crate beside the folder would call its program.
fn package(root: &Path) -> Option<Package> {
    let manifest = |folder: &Path| std::fs::read_to_string(folder.join("Cargo.toml")).ok();
    let own = manifest(root)?;
    let inherited = |key| {
        let root = Path::new(".").join(root).canonicalize().ok()?;
        root.ancestors()
            .find_map(|folder| string_at(&manifest(folder)?, &["workspace", "package", key]))
    };
    let get =
        |key| match value_at(&own, &["package", key], |value| value.as_str().map(str::to_owned)) {
            Some(written) => written.or_else(|| inherited(key)),
            None => None,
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
