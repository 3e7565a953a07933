//! The commands as subcommands of a program of the user's own.

use std::borrow::Cow;
use std::marker::PhantomData;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{ArgMatches, Command, FromArgMatches, Subcommand};
use include_commands_core::Prompt;
use include_commands_core::spec::Spec;
use include_commands_core::typed::CommandEnum;

use super::flags::add_arguments;
use super::node::Node;
use super::options::Options;
use super::selection::Selection;
use super::tree::{Extent, Tree, find_slash, spec_of};
use super::variables::Variables;
use super::{hinted, run, terminal};
use crate::call::Config;
use crate::{Error, Json};

/// One of a folder's commands as a command line gave it. It is a [`clap::Subcommand`], so it can be
/// flattened in beside your own, and it adds no option or built-in. As clap allows no name
/// twice, no command may have that of one of yours.
///
/// ```
/// use clap::{FromArgMatches, Subcommand};
/// use include_commands::Invocation;
/// # include_commands::include_commands!("commands", allow = ["unwatched"]);
///
/// let program = Invocation::<Commands>::augment_subcommands(clap::Command::new("tool"));
/// let matches = program.get_matches_from(["tool", "translate", "--language", "Dutch"]);
/// let invocation = Invocation::<Commands>::from_arg_matches(&matches)?;
/// assert_eq!(invocation.command()?, Commands::Translate(Translate::new("Dutch")));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
pub struct Invocation<C> {
    selection: Selection,
    commands: PhantomData<fn() -> C>,
}

impl<C: CommandEnum> Invocation<C> {
    /// The command that was named.
    pub fn spec(&self) -> &Spec {
        &self.selection.spec
    }

    /// The words after a Claude command's name.
    pub fn words(&self) -> &[String] {
        &self.selection.words
    }

    /// The positional `FILE`, or the first of several.
    pub fn file(&self) -> Option<&Path> {
        self.files().first().map(PathBuf::as_path)
    }

    /// Every positional `FILE`.
    pub fn files(&self) -> &[PathBuf] {
        &self.selection.files
    }

    /// The typed value, for which file arguments are read.
    pub fn command(&self) -> Result<C, Error> {
        let variables = Variables::of(self.spec());
        Ok(self
            .selection
            .call(&variables, &Options::default())?
            .typed(C::VARIANTS[self.selection.index]))
    }

    /// Renders it, with the input from `FILE` or standard input. A text answer is a JSON string.
    pub fn render(&self) -> Result<Prompt<Json>, Error> {
        self.render_from(None)
    }

    /// Renders it with this input.
    pub fn render_with<'a>(&self, input: impl Into<Cow<'a, str>>) -> Result<Prompt<Json>, Error> {
        self.render_from(Some(input.into()))
    }

    fn render_from(&self, input: Option<Cow<'_, str>>) -> Result<Prompt<Json>, Error> {
        Ok(self.selection.render(&self.spec().read_env()?, &Options::default(), input)?.into())
    }

    /// Does what the generated program would: reads the input and the user's config, sends, and
    /// prints the answer or the error.
    #[must_use = "return it from `main`"]
    pub fn run(&self) -> ExitCode {
        self.run_from(None)
    }

    /// As [`Self::run`], with this input.
    #[must_use = "return it from `main`"]
    pub fn run_with<'a>(&self, input: impl Into<Cow<'a, str>>) -> ExitCode {
        self.run_from(Some(input.into()))
    }

    fn run_from(&self, input: Option<Cow<'_, str>>) -> ExitCode {
        let (config, options) = (Config::new(C::SET), Options::default());
        let selection = self.selection.clone().with_effort(&config, &options);
        terminal::exit_code(selection.and_then(|it| run::run(&config, &it, &options, input)))
    }
}

impl<C: CommandEnum> FromArgMatches for Invocation<C> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self { selection: Selection::read(C::SET, matches)?, commands: PhantomData })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|updated| *self = updated)
    }
}

impl<C: CommandEnum> Subcommand for Invocation<C> {
    fn augment_subcommands(program: Command) -> Command {
        let fill = |command: Command| {
            let spec = spec_of(C::SET, &command);
            hinted::add(add_arguments(command, spec, false, |_| true), spec)
        };
        Tree { set: C::SET, extent: Extent::Deferred(fill), is_lenient: false }.add_to(program)
    }

    fn augment_subcommands_for_update(program: Command) -> Command {
        Self::augment_subcommands(program)
    }

    fn has_subcommand(name: &str) -> bool {
        Node::root(C::SET).child(name).is_some_and(|node| !node.is_reserved())
            || find_slash(C::SET, name).is_some()
    }
}
