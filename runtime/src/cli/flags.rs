//! The flags and the positional of one command, for clap.

use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{ArgAction, Command, value_parser};
use include_commands_core::Value;
use include_commands_core::read::text::harmless;
use include_commands_core::spec::{Arg, ArgKind, Claude, InputMode, Spec};

use super::help;

/// The ids of the positionals. A command's flags have ids with a colon, and options their names.
pub(super) const FILE: &str = "FILE";
pub(super) const WORDS: &str = "WORDS";

pub(super) fn flag_id(arg: &Arg) -> String {
    format!("arg:{}", arg.name)
}

/// Gives `command` the description and the arguments of `spec`. An enum's values are listed only if
/// `may_list` accepts them.
pub(super) fn add_arguments(
    command: Command,
    spec: &Spec,
    is_lenient: bool,
    may_list: fn(&str) -> bool,
) -> Command {
    let flags =
        spec.args.iter().map(|arg| flag(arg, may_list).required(arg.required && !is_lenient));
    let file = |help| clap::Arg::new(FILE).help(help).value_parser(value_parser!(PathBuf));
    let files = |help| file(help).num_args(1..).action(ArgAction::Append);
    let positional = match (&spec.claude, spec.input.mode) {
        (Some(claude), _) => Some(words(claude)),
        (None, Some(InputMode::File)) => {
            Some(files("The input; - is standard input").required(!is_lenient))
        }
        (None, Some(InputMode::StdinOrFile)) => Some(files("The input [default: standard input]")),
        (None, Some(InputMode::Binary)) => Some(file("The recording [default: standard input]")),
        (None, _) => None,
    };
    let reads_stdin = spec.claude.is_none() && spec.input.mode == Some(InputMode::Stdin);
    let command = if reads_stdin {
        command.after_help("The input is read from standard input.")
    } else {
        command
    };
    command.about(harmless(&spec.description).into_owned()).args(flags).args(positional)
}

fn words(claude: &Claude) -> clap::Arg {
    let help = match &claude.hint {
        Some(hint) => hint.to_string(),
        None if claude.names.is_empty() => "Arguments for the command".to_owned(),
        None => claude.names.iter().map(|name| format!("[{name}]")).collect::<Vec<_>>().join(" "),
    };
    clap::Arg::new(WORDS)
        .value_name("ARGUMENTS")
        .num_args(1..)
        .action(ArgAction::Append)
        .help(harmless(&help).into_owned())
}

fn flag(arg: &Arg, may_list: fn(&str) -> bool) -> clap::Arg {
    let flag = clap::Arg::new(flag_id(arg))
        .long(arg.name.to_string())
        .short(arg.short)
        .value_name(arg.name.to_uppercase())
        .help(help::of_flag(arg))
        .action(if arg.multiple { ArgAction::Append } else { ArgAction::Set });
    let kind = arg.kind.clone();
    let checked = move |text: &str| kind.parse(text).map(|_| text.to_owned());
    match &arg.kind {
        ArgKind::File | ArgKind::Image | ArgKind::Document => {
            flag.value_name("FILE").value_parser(value_parser!(PathBuf))
        }
        ArgKind::Record { .. } => flag.value_name("JSON|@FILE"),
        ArgKind::Integer { .. } | ArgKind::Number { .. } => {
            flag.allow_negative_numbers(true).value_parser(checked)
        }
        ArgKind::Enum(values) => {
            let is_plain = |value: &str| may_list(value) && harmless(value) == value;
            let values = values
                .iter()
                .map(|it| clap::builder::PossibleValue::new(it.to_string()).hide(!is_plain(it)));
            flag.allow_negative_numbers(true).value_parser(PossibleValuesParser::new(values))
        }
        // A switch that is on by default needs a way to be turned off: `--name=false`.
        ArgKind::Boolean if arg.default == Value::Switch(true) => flag
            .value_name("BOOL")
            .num_args(0..=1)
            .require_equals(true)
            .default_missing_value("true")
            .value_parser(checked),
        ArgKind::Boolean => flag.value_name(None).num_args(0).default_missing_value("true"),
        _ => flag,
    }
}
