//! `check`: the build's own diagnostics.

use std::path::{Path, PathBuf};

use clap::ArgMatches;
use include_commands_core::json::Json;
use include_commands_core::read::{Diagnostic, Options, read_folder};
use include_commands_core::spec::Keyword;

use crate::{Failure, print, report};

pub fn run(matches: &ArgMatches, options: &Options) -> Result<(), Failure> {
    let usual = ["commands", ".claude/commands"].map(Path::new);
    let given = matches.get_one::<PathBuf>("FOLDER").map(PathBuf::as_path);
    let path = given.or_else(|| usual.into_iter().find(|it| it.is_dir())).unwrap_or(usual[0]);
    let folder = read_folder(Path::new(""), path, options);
    if matches.get_flag("json") {
        print(folder.diagnostics.iter().map(to_json).collect::<Json>())?;
        return if folder.has_errors() { Err(Failure::Reported) } else { Ok(()) };
    }
    report(&folder)?;
    let count =
        |number: usize, what| format!("{number} {what}{}", if number == 1 { "" } else { "s" });
    let (commands, warnings) =
        (count(folder.set.commands.len(), "command"), count(folder.diagnostics.len(), "warning"));
    print(format_args!("{commands}, {warnings}"))
}

fn to_json(diagnostic: &Diagnostic) -> Json {
    let location = diagnostic.location.as_ref();
    Json::object([
        ("severity", diagnostic.severity.word().into()),
        ("name", diagnostic.lint.map(Keyword::word).into()),
        ("message", diagnostic.message.as_str().into()),
        ("path", diagnostic.path.as_str().into()),
        ("line", location.map(|at| at.line as u64).into()),
        ("column", location.map(|at| at.column as u64).into()),
        ("help", diagnostic.help.as_deref().into()),
        ("rendered", diagnostic.to_string().into()),
    ])
}
