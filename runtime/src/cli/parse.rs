//! From the words of a command line to what they ask for.

use std::collections::BTreeSet;
use std::ffi::OsString;

use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{Arg, ArgMatches, Command};
use include_commands_core::read::text::harmless;
use include_commands_core::spec::RESERVED_NAMES;

use super::options::{self, Options, Scope};
use super::selection::Selection;
use super::terminal::Stop;
use super::tree::{Extent, Tree, WORDS};
use super::{Cli, builtins, help};
use crate::Error;

pub(super) enum Parsed {
    Command(Selection, Options),
    Builtin(String, ArgMatches, Options),
}

impl Cli {
    pub(super) fn parse(&self, args: &[OsString]) -> Result<Parsed, Stop> {
        let words: BTreeSet<_> = args.iter().skip(1).filter_map(|word| word.to_str()).collect();
        let is_batch = words.iter().any(|word| word.split('=').next() == Some("--batch"));
        let parse = |extent| self.command(extent, is_batch).try_get_matches_from(args);
        // Help and errors need the names that were left out.
        let mut matches = parse(Extent::Reached(&words))
            .or_else(|_| parse(Extent::Listed(&words)))
            .map_err(|error| Stop::Clap(self.with_tip(error, args, &words)))?;
        let options = Options::read(&matches)?;
        if !matches.subcommand_name().is_some_and(|name| RESERVED_NAMES.contains(&name)) {
            return Ok(Parsed::Command(
                Selection::read(&self.set, &matches).map_err(Stop::Clap)?,
                options,
            ));
        }
        let (name, matches) = matches.remove_subcommand().expect("it has a name");
        if name == "help" {
            let path = matches.get_many::<String>(WORDS).into_iter().flatten().map(OsString::from);
            let again: Vec<_> =
                args.iter().take(1).cloned().chain(path).chain(["--help".into()]).collect();
            return self.parse(&again);
        }
        if options.dry_run || options.print || options.batch.is_some() {
            return Err(Error::Config(format!(
                "`{name}` takes no `--dry-run`, `--print` or `--batch`"
            ))
            .into());
        }
        Ok(Parsed::Builtin(name, matches, options))
    }

    /// Says how to pass a word that starts with a dash. Taking any such word for a value would let
    /// `--language --dry-run` send a request.
    fn with_tip(
        &self,
        mut error: clap::Error,
        args: &[OsString],
        words: &BTreeSet<&str>,
    ) -> clap::Error {
        let is_claude = || {
            let matches = self
                .command(Extent::Reached(words), true)
                .ignore_errors(true)
                .try_get_matches_from(args);
            matches
                .and_then(|it| Selection::read(&self.set, &it))
                .is_ok_and(|it| it.spec.claude.is_some())
        };
        let is_dashed = error
            .get(ContextKind::InvalidArg)
            .is_some_and(|word| word.to_string().starts_with('-'));
        let tip = match error.kind() == ErrorKind::UnknownArgument && is_dashed {
            true if is_claude() => "words that start with '-' go after '--'",
            true if error.get(ContextKind::SuggestedArg).is_none() => {
                "a value that starts with '-' is written '--name=-value'"
            }
            _ => return error,
        };
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
        error
    }

    pub(super) fn command(&self, extent: Extent<'_>, is_batch: bool) -> Command {
        let package = &self.set.package;
        let program = Command::new(package.name.to_string())
            .bin_name(package.name.to_string())
            .version(package.version.to_string())
            .about(harmless(&package.about).into_owned())
            .subcommand_required(true)
            .arg_required_else_help(true)
            .disable_help_subcommand(true);
        let program =
            Tree { set: &self.set, extent, is_batch }.add_to(options::add(program, Scope::Above));
        if matches!(extent, Extent::Reached(words) if RESERVED_NAMES.iter().all(|name| !words.contains(name)))
        {
            return program;
        }
        let help = Command::new("help")
            .about("Show the help of a command")
            .arg(Arg::new(WORDS).value_name("COMMAND").num_args(0..));
        let mut builtins = if self.has_builtins { builtins::commands() } else { Vec::new() };
        builtins.push(help);
        if let Extent::Whole(_) = extent {
            return program.subcommands(builtins);
        }
        let template = template(&program, &builtins);
        program
            .term_width(*help::COLUMNS)
            .help_template(template)
            .subcommands(builtins.into_iter().map(|it| it.hide(true)))
    }
}

/// clap has one heading for all subcommands, so the built-ins are hidden from it and listed here.
fn template(program: &Command, builtins: &[Command]) -> String {
    let (header, literal) = (program.get_styles().get_header(), program.get_styles().get_literal());
    let line = |it: &Command| {
        format!(
            "  {literal}{:<8}{literal:#}  {}\n",
            it.get_name(),
            it.get_about().cloned().unwrap_or_default()
        )
    };
    let about = if program.get_about().is_some_and(|about| !about.to_string().is_empty()) {
        "{about}\n\n"
    } else {
        ""
    };
    format!(
        "{about}{{usage-heading}} {{usage}}\n\n{header}Commands:{header:#}\n{{subcommands}}\n\n\
         {header}Built-ins:{header:#}\n{}\n{header}Options:{header:#}\n{{options}}",
        builtins.iter().map(line).collect::<String>()
    )
}
