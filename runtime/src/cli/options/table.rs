//! The one table of options, which feeds the parser, the help, completions and man pages.

use std::ffi::OsString;
use std::num::{NonZeroU16, NonZeroU64};
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgAction, Command, ValueHint, value_parser};
use include_commands_core::read::read_setting;
use include_commands_core::read::text::Encoding;
use include_commands_core::spec::Spec;

use crate::cli::terminal::Level;

const LEVELS: [&str; 3] = ["error", "warn", "info"];

/// Gives each bare `-v` its level. To clap, the word after it would be one, whatever it is.
pub(in crate::cli) fn with_levels(mut args: Vec<OsString>) -> Vec<OsString> {
    let end = args.iter().position(|word| word == "--").unwrap_or(args.len());
    for at in 1..end {
        let has_level = args.get(at + 1).is_some_and(|next| LEVELS.iter().any(|it| next == it));
        if args[at] == "-v" && !has_level {
            args[at] = "-v=info".into();
        }
    }
    args
}

/// Which of the options a level of the command line takes.
#[derive(Clone, Copy)]
pub(in crate::cli) enum Scope<'a> {
    /// The program or a folder: all of them.
    Above,
    /// A command, whose own arguments win over options of the same name.
    Command(&'a Spec),
    Builtin,
}

/// Gives `command` a copy of the options. A clap global would collide with a command's argument.
pub(in crate::cli) fn add(command: Command, scope: Scope<'_>) -> Command {
    let option = |name: &'static str, help: &'static str| {
        Arg::new(name).long(name).help(help).help_heading("Run options")
    };
    let switch = |name, help| option(name, help).action(ArgAction::SetTrue);
    let path =
        |name, what, help| option(name, help).value_name(what).value_parser(value_parser!(PathBuf));
    let levels = PossibleValuesParser::new(LEVELS).map(|level| match &*level {
        "error" => Level::Error,
        "warn" => Level::Warn,
        _ => Level::Info,
    });
    let encoding = |label: &str| {
        Encoding::for_label_no_replacement(label.as_bytes())
            .ok_or("expected a name such as `utf-16le` or `windows-1252`")
    };
    let has_own_m =
        matches!(scope, Scope::Command(spec) if spec.args.iter().any(|arg| arg.short == Some('m')));
    let everywhere = [
        option("model", "The model: an id, PROVIDER/MODEL or an alias")
            .short((!has_own_m).then_some('m'))
            .value_name("MODEL"),
        path("config-dir", "DIR", "Where your own models/ and backends/ are")
            .value_hint(ValueHint::DirPath),
        option("verbose", "The log level: error, warn (default) or info, which a bare -v means")
            .short('v')
            .value_name("LEVEL")
            .value_parser(levels)
            .hide_possible_values(true),
    ];
    let for_commands = [
        option("text", "The input itself").value_name("TEXT"),
        option("set", "A generation key, such as temperature=0.2")
            .value_name("KEY=VALUE")
            .action(ArgAction::Append)
            .value_parser(read_setting),
        switch("json", "Print the answer or the error as a JSON object"),
        path("session", "FILE", "Continue the conversation in this file, and add to it"),
        option("reply", "Send only this as the session's next turn").value_name("TEXT"),
        cache(),
        dynamic_context(),
        switch("dry-run", "Print the request, and send nothing"),
        switch("print", "Print the last message, and send nothing"),
        switch("stream", "Stream the answer, even into a pipe"),
        switch("no-input", "Do not read standard input"),
        option("encoding", "The encoding of input without a BOM")
            .value_name("NAME")
            .value_parser(encoding),
        switch("lossy", "Replace bytes of the input that are not text"),
        path("attach", "FILE", "Add an image or a PDF to the prompt [repeatable]")
            .action(ArgAction::Append),
        path("batch", "ROWS", "Run once for each row of a CSV, TSV, JSON or JSON Lines file"),
        path("each", "FILE", "Run once for each file, or each file in a folder")
            .num_args(1..)
            .action(ArgAction::Append),
        option("column", "The column of a batch that gives an argument [repeatable]")
            .value_name("ARG=HEADER")
            .action(ArgAction::Append)
            .value_parser(read_column),
        option("limit", "Run only the first rows of a batch")
            .value_name("N")
            .value_parser(value_parser!(NonZeroU64)),
        option("jobs", "Rows of a batch to run concurrently (default 4)")
            .value_name("N")
            .value_parser(value_parser!(NonZeroU16)),
        path("output", "FILE", "A batch's answers as .csv, .tsv or JSON Lines; a rerun resumes"),
        switch("retry-failed", "Finish a batch with another model, and keep its answers"),
        switch("redo", "Pay for a batch's rows again, after a change of prompt or model"),
        path("export", "DIR", "Write a batch's requests as files for a hosted batch service")
            .value_hint(ValueHint::DirPath),
        path("collect", "FILE", "Take a batch's answers from such a service's results")
            .num_args(1..)
            .action(ArgAction::Append),
    ];
    let is_free = |option: &Arg| match scope {
        Scope::Command(spec) => spec.args.iter().all(|arg| Some(&*arg.name) != option.get_long()),
        Scope::Above | Scope::Builtin => true,
    };
    let for_commands = for_commands.into_iter().filter(|_| !matches!(scope, Scope::Builtin));
    command.args(everywhere.into_iter().chain(for_commands).filter(is_free))
}

fn read_column(text: &str) -> Result<(String, String), &'static str> {
    let (arg, header) = text.split_once('=').ok_or("expected ARG=HEADER, such as `input=Body`")?;
    Ok((arg.trim().to_owned(), header.trim().to_owned()))
}

/// `--cache`, which `mcp serve` takes too.
pub(in crate::cli) fn cache() -> Arg {
    let help = "Cache answers, and do not send the same request twice";
    Arg::new("cache")
        .long("cache")
        .help(help)
        .help_heading("Run options")
        .action(ArgAction::SetTrue)
}

/// `--dynamic-context`, which `mcp serve` takes too.
pub(in crate::cli) fn dynamic_context() -> Arg {
    Arg::new("dynamic-context")
        .long("dynamic-context")
        .help("Run a Claude command's shell spans, and read its @files")
        .help_heading("Run options")
        .action(ArgAction::SetTrue)
}
