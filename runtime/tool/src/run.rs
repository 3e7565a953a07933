//! `run`: the compiled program, without compiling it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::ArgMatches;
use include_commands::Cli;
use include_commands_core::read::{Options, read_folders};

use crate::manifest::program;
use crate::{Failure, folders, report, trust};

pub fn run(matches: &ArgMatches, options: &Options) -> Result<ExitCode, Failure> {
    // The folder stands where a program has its own name.
    let mut args: Vec<_> = matches.get_many::<OsString>("WORDS").into_iter().flatten().collect();
    let more = args[1..].iter().take_while(|word| folders::is_another(Path::new(word))).count();
    let mut paths = vec![PathBuf::from(args[0])];
    paths.extend(args.drain(1..=more).map(PathBuf::from));
    paths.extend(folders::given(matches, "folder"));
    let mut folder = read_folders(Path::new(""), &paths, options);
    // Warnings belong to the build, and a compiled program would not repeat them.
    folder.diagnostics.retain(|diagnostic| diagnostic.is_error());
    // An editor needs the schema most while a file is broken.
    if asks_for_a_schema(&args[1..]) {
        folder.set.commands = Default::default();
    } else {
        report(&folder)?;
    }
    if !matches.get_flag("trust") {
        trust::withhold_backends(&mut folder);
    }
    folder.set.commands =
        folder.set.commands.iter().filter(|spec| spec.is_user_invocable()).cloned().collect();
    folder.set.package = program(&folder.main);
    Ok(Cli::new(&folder.set).run_from(args))
}

/// Whether the words are `config schema …`, with any options between. Each option of a built-in
/// has a value, which `-v` may lack.
fn asks_for_a_schema(args: &[&OsString]) -> bool {
    let mut words = args.iter().map(|word| word.to_string_lossy()).peekable();
    let mut names = Vec::new();
    while let Some(word) = words.next() {
        if !word.starts_with('-') {
            names.push(word);
        } else if word == "-v" {
            words
                .next_if(|level| level != "config" && level != "schema" && !level.starts_with('-'));
        } else if word == "-m" || (word.starts_with("--") && !word.contains('=')) {
            words.next();
        }
    }
    names.starts_with(&["config".into(), "schema".into()])
}
