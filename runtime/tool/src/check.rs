//! `check`: the diagnostics of the build, and those of the cases.

use std::path::Path;

use clap::ArgMatches;
use include_commands_core::json::Json;
use include_commands_core::read::{Diagnostic, Options, read_cases, read_folders};
use include_commands_core::spec::Keyword;

use crate::{Failure, count, folders, print, report};

pub fn run(matches: &ArgMatches, options: &Options) -> Result<(), Failure> {
    let given = Some(folders::given(matches, "FOLDER")).filter(|given| !given.is_empty());
    let mut folder = read_folders(Path::new(""), &given.unwrap_or_else(folders::usual), options);
    let cases = read_cases(Path::new(""), &folder, options);
    folder.diagnostics.extend(cases.diagnostics);
    if matches.get_flag("json") {
        print(folder.diagnostics.iter().map(to_json).collect::<Json>())?;
        return if folder.has_errors() { Err(Failure::Reported) } else { Ok(()) };
    }
    report(&folder)?;
    let (commands, warnings) =
        (count(folder.set.commands.len(), "command"), count(folder.diagnostics.len(), "warning"));
    match cases.cases.len() {
        0 => print(format_args!("{commands}, {warnings}")),
        cases => print(format_args!("{commands}, {}, {warnings}", count(cases, "case"))),
    }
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
