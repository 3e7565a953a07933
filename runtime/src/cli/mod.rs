//! The generated program.

mod agent;
mod batch;
mod builtins;
mod conflicts;
mod consent;
mod conversation;
mod dry_run;
mod failure;
mod files;
mod flags;
mod help;
mod hinted;
mod input;
mod invocation;
mod json_args;
mod json_result;
pub mod layout;
mod lines;
#[cfg(feature = "mcp")]
mod mcp;
mod media;
mod node;
mod options;
mod parse;
mod run;
mod saved_model;
mod selection;
mod session;
mod terminal;
mod tree;
mod variables;

use std::ffi::OsString;
use std::process::ExitCode;

use include_commands_core::spec::CommandSet;

use crate::call::Config;
pub use invocation::Invocation;

/// The config of a run with only this option, or `None` once its errors have been shown.
#[cfg(feature = "test")]
pub(crate) fn user_config(
    set: &CommandSet,
    config_dir: Option<std::path::PathBuf>,
) -> Option<Config> {
    let options = options::Options { config_dir, ..Default::default() };
    options.config(&Config::new(set)).map_err(|stop| terminal::exit_code(Err(stop))).ok()
}

/// A whole command-line program for a folder of commands.
///
/// ```no_run
/// include_commands::include_commands!("commands", allow = ["unwatched"]);
///
/// fn main() -> std::process::ExitCode {
///     include_commands::Cli::new(&COMMANDS).run()
/// }
/// ```
#[derive(Debug, Clone)]
#[must_use = "nothing happens before `run`"]
pub struct Cli {
    config: Config,
    has_builtins: bool,
}

impl Cli {
    /// A program with the name, version and description of the crate that includes the folder.
    pub fn new(commands: &CommandSet) -> Self {
        Self { config: Config::new(commands), has_builtins: true }
    }

    /// Sets the name, which also gives the config folder and the variable `<NAME>_MODEL`.
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.config.routing.set.package.name = name.into().into();
        self
    }

    /// Sets what `--version` prints.
    pub fn version(mut self, version: impl Into<String>) -> Self {
        self.config.routing.set.package.version = version.into().into();
        self
    }

    /// Sets the description at the top of the help.
    pub fn about(mut self, about: impl Into<String>) -> Self {
        self.config.routing.set.package.about = about.into().into();
        self
    }

    /// Leaves out `describe`, `doctor`, `model`, `backend`, `config` and `mcp`.
    pub fn without_builtins(mut self) -> Self {
        self.has_builtins = false;
        self
    }

    crate::client::extensions!();

    fn set(&self) -> &CommandSet {
        &self.config.routing.set
    }

    /// Runs with the arguments of the process.
    #[must_use = "return it from `main`"]
    pub fn run(self) -> ExitCode {
        self.run_from(std::env::args_os())
    }

    /// Runs with these arguments, of which the first is the program's name.
    #[must_use = "return it from `main`"]
    pub fn run_from(self, args: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
        let args = options::with_levels(args.into_iter().map(Into::into).collect());
        let parsed = self.parse(&args);
        self.advise_on_own_options(&args, &parsed);
        let result = parsed.and_then(|parsed| match parsed {
            parse::Parsed::Command(selection, options) => {
                let selection = selection.with_effort(&self.config, &options)?;
                match options.batch_flag() {
                    Some(_) => batch::run(&self.config, &selection, &options),
                    None => {
                        let text = options.text.as_deref().map(Into::into);
                        crate::transport::own_signals();
                        run::run(&self.config, &selection, &options, text)
                    }
                }
            }
            parse::Parsed::Builtin(name, matches, options) => {
                builtins::run(&self, &name, &matches, &options)
            }
        });
        terminal::exit_code(match result {
            Err(stop) if self.asks_for_json(&args) => Err(json_result::report(stop)),
            other => other,
        })
    }
}
