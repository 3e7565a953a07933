//! `new`: a crate that builds as it is.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::ArgMatches;
use include_commands_core::case::RECORDED;
use include_commands_core::json::Json;
use include_commands_core::read::{Folder, Lint, Options, normal_path, read_cases, read_folder};
use include_commands_core::spec::Package;

use crate::{Failure, print, report, say};

const TEMPLATES: [(&str, &str); 9] = [
    ("Cargo.toml", include_str!("../templates/manifest.toml")),
    ("build.rs", include_str!("../templates/build.rs.txt")),
    ("src/main.rs", include_str!("../templates/main.rs.txt")),
    ("tests/commands.rs", "include_commands::test_commands!(\"commands\"@OPTIONS@);\n"),
    ("README.md", include_str!("../templates/readme.md")),
    (".github/workflows/release.yml", include_str!("../templates/release.yml")),
    (".gitignore", "/target\n"),
    ("models/.gitkeep", ""),
    ("backends/.gitkeep", ""),
];

/// What a crate starts with if it is not copied from a folder.
const EXAMPLE: [(&str, &str); 2] = [
    ("commands/translate.md", include_str!("../templates/translate.md")),
    ("tests/translate/french.toml", include_str!("../templates/case.toml")),
];

/// The content of each file, by its path in the new crate.
type Files = BTreeMap<PathBuf, Vec<u8>>;

pub fn run(matches: &ArgMatches, options: &Options) -> Result<(), Failure> {
    let root = matches.get_one::<PathBuf>("NAME").expect("clap requires it");
    let name = root.file_name().and_then(|name| name.to_str()).filter(|name| is_crate_name(name));
    let name = name.ok_or_else(|| {
        let rule = "use ASCII letters, digits, `-` and `_`, start with a letter, and avoid cargo's own names";
        Failure::Message(format!("`{}` cannot be a program's name; {rule}", root.display()))
    })?;
    if root.symlink_metadata().is_ok()
        && !root.read_dir().is_ok_and(|mut entries| entries.next().is_none())
    {
        return Err(Failure::Message(format!(
            "`{}` already exists, and nothing is ever overwritten",
            root.display()
        )));
    }
    let from = matches.get_one::<PathBuf>("from");
    let mut options = options.clone();
    if from.is_some_and(|folder| needs_one_based(folder, &options)) {
        options.one_based = true;
        say(io::stderr(), "note: these commands count `$N` from 1, so the crate sets `one_based`");
    }
    let mut files = match from {
        Some(folder) => copy(folder, &options)?,
        None => EXAMPLE.into_iter().map(|(path, text)| (path.into(), text.into())).collect(),
    };
    let [runtime, build] = sources(matches)?;
    let values = [
        ("@NAME@", name.to_owned()),
        ("@MODEL_VARIABLE@", Package { name: name.into(), ..Package::default() }.model_variable()),
        ("@OPTIONS@", macro_options(&options)),
        ("@RUNTIME@", runtime),
        ("@BUILD@", build),
    ];
    for (path, template) in TEMPLATES {
        let text = values
            .iter()
            .fold(template.to_owned(), |text, (hole, value)| text.replace(hole, value));
        files.insert(path.into(), text.into());
    }
    for (path, content) in files {
        let path = root.join(path);
        write(&path, &content).map_err(|why| failed("write", &path, &why))?;
    }
    print(format_args!(
        "Wrote `{0}`. To try it:\n\n  cd {0}\n  cargo run -- --help",
        root.display()
    ))
}

fn is_crate_name(name: &str) -> bool {
    const TAKEN: [&str; 6] =
        ["build", "deps", "examples", "incremental", "include-commands", "include_commands"];
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(is_allowed)
        && !TAKEN.contains(&name)
}

fn failed(verb: &str, path: &Path, why: &io::Error) -> Failure {
    Failure::Message(format!("cannot {verb} `{}`: {why}", path.display()))
}

fn write(path: &Path, content: &[u8]) -> io::Result<()> {
    path.parent().map(std::fs::create_dir_all).transpose()?;
    std::fs::File::create_new(path)?.write_all(content)
}

/// Whether a command would lose its first word without that option.
fn needs_one_based(from: &Path, options: &Options) -> bool {
    let mut options = options.clone();
    options.deny_warnings = false;
    let found = read_folder(Path::new(""), from, &options).diagnostics;
    !options.one_based && found.iter().any(|it| it.is_error() && it.lint == Some(Lint::OneBased))
}

/// Every file that a build or a test of `from` reads, unchanged.
fn copy(from: &Path, options: &Options) -> Result<Files, Failure> {
    let folder = read_folder(Path::new(""), from, options);
    report(&folder)?;
    let whole = |path: &Path| {
        normal_path(&std::path::absolute(Path::new(".").join(path)).unwrap_or_default())
    };
    let (commands, scope_root) = (whole(from), whole(&Folder::scope_root(from)));
    let partials = folder.set.commands.iter().flat_map(|spec| spec.settings.partials.iter());
    let partials: BTreeSet<_> =
        partials.map(|partial| normal_path(Path::new(&*partial.path))).collect();
    let mut files = Files::new();
    for file in folder.files.iter().chain(&test_files(from, &folder, options)?) {
        let content = std::fs::read(file).map_err(|why| failed("read", file, &why))?;
        let path = whole(file);
        let Ok(in_scope) = path.strip_prefix(&scope_root) else {
            let message = format!(
                "`{}` is outside the scope root; move it into `partials/` or `schemas/`",
                file.display()
            );
            return Err(Failure::Message(message));
        };
        // The folder gets a new name, but what a command names by its path must stay at that path.
        let is_markdown = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("md"));
        let command = path.strip_prefix(&commands).ok().filter(|_| is_markdown);
        files.extend(command.map(|name| (Path::new("commands").join(name), content.clone())));
        if command.is_none() || partials.contains(in_scope) {
            files.insert(in_scope.to_owned(), content);
        }
    }
    Ok(files)
}

/// The cases, the files that they name, and their recordings. A broken case stops no build, so it is
/// copied too.
fn test_files(from: &Path, folder: &Folder, options: &Options) -> Result<Vec<PathBuf>, Failure> {
    let cases = read_cases(Path::new(""), from, folder, options);
    if cases.has_errors() {
        say(io::stderr(), "note: some cases have errors, which `include-commands check` shows");
    }
    let paths = cases.cases.iter().map(|it| &it.path).chain(cases.broken.iter().map(|it| &it.path));
    let mut open: Vec<_> = paths.map(|case| case.with_extension(RECORDED)).collect();
    let mut files = cases.files;
    while let Some(path) = open.pop() {
        // No link is followed, so nothing from outside is copied.
        match path.symlink_metadata() {
            Ok(found) if found.is_file() => files.push(path),
            Ok(found) if found.is_dir() => {
                for entry in path.read_dir().map_err(|why| failed("read", &path, &why))? {
                    open.push(entry.map_err(|why| failed("read", &path, &why))?.path());
                }
            }
            _ => {}
        }
    }
    files.retain(|file| file.is_file());
    Ok(files)
}

/// Where the runtime and the build crate come from, as the inside of a TOML table.
fn sources(matches: &ArgMatches) -> Result<[String; 2], Failure> {
    const CRATES: [&str; 2] = ["runtime", "build-support"];
    // A JSON string is a TOML string too.
    let entry = |key: &str, value: &str| format!("{key} = {}", Json::from(value));
    let in_checkout = |checkout: &Path| {
        let checkout = std::path::absolute(checkout).ok()?;
        let is_checkout = CRATES.iter().all(|it| checkout.join(it).join("Cargo.toml").is_file());
        is_checkout.then(|| CRATES.map(|it| entry("path", &checkout.join(it).to_string_lossy())))
    };
    match (matches.get_one::<String>("git"), matches.get_one::<PathBuf>("path")) {
        (Some(url), _) => Ok(CRATES.map(|_| entry("git", url))),
        (_, Some(path)) => in_checkout(path).ok_or_else(|| Failure::Message(format!("`{}` is not a checkout of include-commands", path.display()))),
        // The sources that this program was installed from, if they are still there.
        _ => Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).and_then(in_checkout).ok_or_else(|| {
            Failure::Message("say where the crates of include-commands are, with `--path DIR` or `--git URL`".to_owned())
        }),
    }
}

fn macro_options(options: &Options) -> String {
    let list =
        |name, items: &[String]| (!items.is_empty()).then(|| format!(", {name} = {items:?}"));
    let switch = |name, is_on: bool| is_on.then(|| format!(", {name}"));
    let all = [
        list("exclude", &options.exclude),
        switch("one_based", options.one_based),
        list("allow", &options.allow),
        switch("deny_warnings", options.deny_warnings),
    ];
    all.into_iter().flatten().collect()
}
