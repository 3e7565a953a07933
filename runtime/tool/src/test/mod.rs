//! `test`: runs the cases of a folder, and reports how they fared.

mod args;
mod changes;
mod json;
mod junit;
mod last_failures;
mod page;
mod report;
mod selection;
mod status;
mod tables;
mod workers;

use std::num::NonZeroU16;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::ArgMatches;
use include_commands::__private::testing::{Mode, Runner, Verdict};
use include_commands_core::read::{Options, read_cases, read_folders};

use crate::manifest::program;
use crate::{Failure, print, say, trust};
pub use args::command;
use last_failures::LastFailures;

pub fn run(matches: &ArgMatches, options: &Options) -> Result<ExitCode, Failure> {
    let (paths, filters) = args::folders_and_filters(matches);
    let settings = args::settings(matches, &paths, options);
    let mut folder = read_folders(Path::new(""), &paths, options);
    folder.diagnostics.retain(|diagnostic| diagnostic.is_error());
    crate::report(&folder)?;
    let all = read_cases(Path::new(""), &folder, options);
    let last_failures = LastFailures::of(&folder.main);
    let only = matches.get_flag("failed").then_some(&last_failures.names);
    let cases = selection::select(&all, &filters, only)?;

    if !matches.get_flag("trust") {
        trust::withhold_backends(&mut folder);
    }
    folder.set.package = program(&folder.main);
    let mut runner = Runner::new(Path::new(""), &folder.set, settings);
    if runner.settings.mode != Mode::Replay {
        let config_dir = matches.get_one::<PathBuf>("config-dir").cloned();
        runner = runner.with_user_config(config_dir).ok_or(Failure::Reported)?;
    }
    let junit =
        matches.get_one::<PathBuf>("junit").map(|path| junit::File::create(path)).transpose()?;
    let trials: Vec<_> = cases.iter().flat_map(|case| runner.trials(case)).collect();
    let jobs = matches.get_one::<NonZeroU16>("jobs").expect("it has a default");
    let verdicts = workers::run(&runner, &trials, jobs.get().into());

    let (settings, shows_prompt) = (&runner.settings, matches.get_flag("show-prompt"));
    let report = report::Report { verdicts: &verdicts, settings, filters: &filters, shows_prompt };
    if settings.is_dry_run {
        report.dry_run().print()?;
        let lacks_setup = verdicts.iter().any(|verdict| status::exit_code(verdict) == 2);
        return Ok(ExitCode::from(if lacks_setup { 2 } else { 0 }));
    }
    warn(&verdicts);
    last_failures.update(&all, &verdicts);
    let stored = junit.map(|file| file.write(&verdicts, settings)).transpose();
    match matches.get_flag("json") {
        true => print(json::report(&verdicts, shows_prompt))?,
        false => report.whole().print()?,
    }
    stored?;
    // A wrong set-up comes before a backend that failed, and that before an answer that did.
    let codes = verdicts.iter().map(status::exit_code);
    Ok(ExitCode::from(codes.filter(|code| *code != 0).min().unwrap_or(0)))
}

/// Says each warning once, whatever its cause, which follows a colon.
fn warn(verdicts: &[Verdict<'_>]) {
    let mut said = std::collections::HashSet::new();
    for warning in verdicts.iter().flat_map(|it| &it.runs).flat_map(|run| &run.warnings) {
        if said.insert(warning.split(": ").next()) {
            say(std::io::stderr(), format_args!("warning: {warning}"));
        }
    }
}
