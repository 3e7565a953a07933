//! From specs to clap. Only the part of the tree that a run can reach is built.

use std::collections::BTreeSet;
use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{ArgAction, ArgGroup, Command, value_parser};
use include_commands_core::Value;
use include_commands_core::read::text::harmless;
use include_commands_core::spec::{Arg, ArgKind, CommandSet, InputMode, Spec};

use super::help;
use super::node::Node;
use super::options::{self, Scope};

/// The ids of the positionals. A command's flags have ids with a colon, and options their names.
pub(super) const FILE: &str = "FILE";
pub(super) const WORDS: &str = "WORDS";

pub(super) fn flag_id(arg: &Arg) -> String {
    format!("arg:{}", arg.name)
}

/// How much of the tree to build.
#[derive(Clone, Copy)]
pub(super) enum Extent<'a> {
    /// What these words can reach: enough to parse them, if they are right.
    Reached(&'a BTreeSet<&'a str>),
    /// Also the names beside each step, for help and suggestions.
    Listed(&'a BTreeSet<&'a str>),
    /// Everything whose name this accepts, for completions and man pages.
    Whole(fn(&str) -> bool),
    /// Every name, with arguments that clap adds on demand through this function. It finds the
    /// command by [`spec_of`].
    Deferred(fn(Command) -> Command),
}

/// Commands of a host's own come first in its help.
const FIRST_ORDER: usize = 1000;

/// clap defers to a plain function, which knows nothing but the command. So that carries its slash
/// name as an empty group, which shows nowhere and which a host has no reason to touch.
fn tagged(command: Command, spec: &Spec) -> Command {
    command.group(ArgGroup::new(format!("/{}", spec.slash_name())))
}

/// The spec of a command whose arguments were deferred.
pub(super) fn spec_of<'a>(set: &'a CommandSet, command: &Command) -> &'a Spec {
    let index = command.get_groups().find_map(|group| find_slash(set, group.get_id().as_str()));
    &set.commands[index.expect("a deferred command is tagged")]
}

pub(super) struct Tree<'a> {
    pub set: &'a CommandSet,
    pub extent: Extent<'a>,
    /// Whether rows can stand in for required flags and `FILE`.
    pub is_batch: bool,
}

/// A subcommand that is yet to be built.
struct Entry<'a> {
    name: String,
    own: Option<usize>,
    node: Option<Node<'a>>,
}

impl<'a> Tree<'a> {
    /// Adds the commands to `program`.
    pub fn add_to(&self, program: Command) -> Command {
        let root = Node::root(self.set);
        let (reserved, nodes): (Vec<_>, Vec<_>) =
            self.children(&root).into_iter().partition(Node::is_reserved);
        let slash = |index: usize| Entry {
            name: format!("/{}", self.set.commands[index].slash_name()),
            own: Some(index),
            node: None,
        };
        let shadowed: Vec<_> = reserved.into_iter().flat_map(|node| node.range).collect();
        let listed = nodes.into_iter().map(Entry::from).chain(shadowed.iter().copied().map(slash));
        let listed = listed.collect();
        let has_slash = |words: &BTreeSet<&str>| words.iter().any(|word| word.starts_with('/'));
        let unlisted: BTreeSet<_> = match self.extent {
            Extent::Reached(words) => {
                words.iter().filter_map(|word| find_slash(self.set, word)).collect()
            }
            Extent::Listed(words) if !has_slash(words) => BTreeSet::new(),
            Extent::Whole(_) => BTreeSet::new(),
            Extent::Listed(_) | Extent::Deferred(_) => root.range.collect(),
        };
        let unlisted = unlisted.into_iter().filter(|index| !shadowed.contains(index));
        let unlisted = unlisted.map(|index| self.build(slash(index), 0).hide(true));
        self.add_entries(program, listed).subcommands(unlisted)
    }

    fn children(&self, node: &Node<'a>) -> Vec<Node<'a>> {
        match self.extent {
            Extent::Reached(words) => words.iter().filter_map(|word| node.child(word)).collect(),
            _ => node.children().collect(),
        }
    }

    fn add_entries(&self, parent: Command, mut entries: Vec<Entry<'a>>) -> Command {
        if let Extent::Whole(accepts) = self.extent {
            entries.retain(|entry| accepts(&entry.name));
        }
        let longest = entries.iter().map(|entry| help::width(&entry.name)).max().unwrap_or(0);
        parent.subcommands(entries.into_iter().map(|entry| self.build(entry, longest)))
    }

    fn build(&self, Entry { name, own, node }: Entry<'a>, longest_name: usize) -> Command {
        let spec = own.map(|index| &*self.set.commands[index]);
        let order = FIRST_ORDER + own.or(node.as_ref().map(|node| node.range.start)).unwrap_or(0);
        let mut command = Command::new(name).display_order(order);
        if !matches!(self.extent, Extent::Reached(_)) {
            command = command.about(help::summary(spec, node.as_ref(), longest_name));
        }
        command = match (self.extent, spec) {
            (Extent::Listed(words), _) if !words.contains(command.get_name()) => return command,
            (Extent::Deferred(fill), Some(spec)) => tagged(command, spec).defer(fill),
            (Extent::Deferred(_), None) => command,
            (Extent::Whole(accepts), Some(spec)) => {
                let summary = command.get_about().cloned().unwrap_or_default();
                let command = add_arguments(command, spec, false, accepts).about(summary);
                options::add(
                    command.long_about(harmless(&spec.description).into_owned()),
                    Scope::Command(spec),
                )
            }
            (_, Some(spec)) => options::add(
                add_arguments(command, spec, self.is_batch, |_| true),
                Scope::Command(spec),
            ),
            (_, None) => options::add(command, Scope::Above),
        };
        let children = node.iter().flat_map(|node| self.children(node)).map(Entry::from).collect();
        self.add_entries(command, children)
            .disable_help_subcommand(true)
            .subcommand_negates_reqs(spec.is_some())
            .subcommand_required(spec.is_none())
            .arg_required_else_help(spec.is_none())
    }
}

impl<'a> From<Node<'a>> for Entry<'a> {
    fn from(node: Node<'a>) -> Self {
        Self { name: node.name().to_owned(), own: node.own(), node: Some(node) }
    }
}

/// The index of the command that `word` names as `/git:review`.
pub(super) fn find_slash(set: &CommandSet, word: &str) -> Option<usize> {
    set.position(word.strip_prefix('/').filter(|name| !name.contains('/'))?)
}

/// Gives `command` the description and the arguments of `spec`. An enum's values are listed only if
/// `may_list` accepts them.
pub(super) fn add_arguments(
    command: Command,
    spec: &Spec,
    is_batch: bool,
    may_list: fn(&str) -> bool,
) -> Command {
    let flags = spec.args.iter().map(|arg| flag(arg, may_list).required(arg.required && !is_batch));
    let file = |help| clap::Arg::new(FILE).help(help).value_parser(value_parser!(PathBuf));
    let positional = match (&spec.claude, spec.input.mode) {
        (Some(claude), _) => {
            let names =
                claude.names.iter().map(|name| format!("[{name}]")).collect::<Vec<_>>().join(" ");
            let hint = claude.hint.as_deref().unwrap_or(if names.is_empty() {
                "Words for the command"
            } else {
                &names
            });
            Some(
                clap::Arg::new(WORDS)
                    .value_name("ARGUMENTS")
                    .num_args(1..)
                    .action(ArgAction::Append)
                    .help(harmless(hint).into_owned()),
            )
        }
        (None, Some(InputMode::File)) => {
            Some(file("The input; - is standard input").required(!is_batch))
        }
        (None, Some(InputMode::StdinOrFile)) => Some(file("The input [default: standard input]")),
        (None, Some(InputMode::Binary)) => Some(file("The recording [default: standard input]")),
        (None, Some(InputMode::Stdin) | None) => None,
    };
    let reads_stdin = spec.claude.is_none() && spec.input.mode == Some(InputMode::Stdin);
    let command = if reads_stdin {
        command.after_help("The input is read from standard input.")
    } else {
        command
    };
    command.about(harmless(&spec.description).into_owned()).args(flags).args(positional)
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
        ArgKind::String => flag,
        ArgKind::File => flag.value_name("FILE").value_parser(value_parser!(PathBuf)),
        ArgKind::Integer { .. } => flag.allow_negative_numbers(true).value_parser(checked),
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
    }
}
