//! The flags that a Claude command's `argument-hint` shows, which are words like any other.

use std::collections::BTreeSet;

use clap::{Arg, ArgAction, ArgMatches, Command};
use include_commands_core::spec::Spec;

use super::flags::WORDS;

/// The value of a flag without `=`. No argument of a process can hold it.
const BARE: &str = "\0";

/// Each `--name` and `-n` in the hint.
pub(super) fn flags(spec: &Spec) -> BTreeSet<String> {
    let hint = spec.claude.as_ref().and_then(|it| it.hint.as_deref()).unwrap_or_default();
    let is_flag = |word: &&str| match word.strip_prefix("--") {
        Some(name) => name.starts_with(char::is_alphanumeric),
        None => matches!(word.as_bytes(), [b'-', letter] if letter.is_ascii_alphabetic()),
    };
    let spelled_out = format!("{} {}", hint.replace("[no-]", ""), hint.replace("[no-]", "no-"));
    let words = spelled_out.split(|c: char| !c.is_alphanumeric() && c != '-' && c != '_');
    words.filter(is_flag).map(str::to_owned).collect()
}

/// Whether `flag` is one of the options of `command`.
pub(super) fn is_option(command: &Command, flag: &str) -> bool {
    let names = |arg: &Arg| {
        let longs = arg.get_long().into_iter().chain(arg.get_all_aliases().unwrap_or_default());
        let shorts =
            arg.get_short().into_iter().chain(arg.get_all_short_aliases().unwrap_or_default());
        longs
            .map(|it| format!("--{it}"))
            .chain(shorts.map(|it| format!("-{it}")))
            .any(|it| it == flag)
    };
    matches!(flag, "--help" | "-h")
        || (matches!(flag, "--version" | "-V") && command.get_version().is_some())
        || command.get_arguments().any(names)
}

pub(super) fn advice(flag: &str) -> String {
    format!("`{flag}` is this program's option; to pass it on, write `-- {flag}`")
}

/// Has `command`, which has all its options by now, take the flags that are not among them.
pub(super) fn add(command: Command, spec: &Spec) -> Command {
    let (taken, free): (Vec<_>, Vec<_>) =
        flags(spec).into_iter().partition(|flag| is_option(&command, flag));
    let command = command.args(free.into_iter().map(word));
    let advice: Vec<_> = taken.iter().map(|flag| advice(flag)).collect();
    if advice.is_empty() { command } else { command.after_help(advice.join("\n")) }
}

/// The flag is its own id, which no other argument's starts like.
fn word(flag: String) -> Arg {
    let arg = match flag.strip_prefix("--") {
        Some(name) => Arg::new(flag.clone()).long(name.to_owned()),
        None => Arg::new(flag.clone()).short(flag.chars().nth(1)),
    };
    arg.action(ArgAction::Append)
        .num_args(0..=1)
        .require_equals(true)
        .default_missing_value(BARE)
        .hide(true)
}

/// The words and the flags among them, in the order in which they were typed.
pub(super) fn words(spec: &Spec, matches: &ArgMatches) -> Vec<String> {
    let mut words = Vec::new();
    for id in flags(spec).into_iter().chain([WORDS.to_owned()]) {
        let Ok(Some(values)) = matches.try_get_many::<String>(&id) else { continue };
        let typed = values.map(|value| match &**value {
            _ if id == WORDS => value.clone(),
            BARE => id.clone(),
            _ => format!("{id}={value}"),
        });
        words.extend(matches.indices_of(&id).into_iter().flatten().zip(typed));
    }
    words.sort();
    words.into_iter().map(|(_, word)| word).collect()
}
