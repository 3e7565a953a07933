//! The program's own options. One table feeds the parser, the help, completions and man pages.

use std::ffi::OsString;
use std::num::{NonZeroU16, NonZeroU64};
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, Command, ValueHint, value_parser};
use etcetera::BaseStrategy;
use include_commands_core::Text;
use include_commands_core::json::Json;
use include_commands_core::read::text::Encoding;
use include_commands_core::read::{read_config, read_setting};
use include_commands_core::spec::{CommandSet, Generation, Input, Spec};

use super::saved_model;
use super::terminal::{Level, Stop, tell};
use crate::Error;
use crate::call::Config;

#[derive(Debug, Default)]
pub(super) struct Options {
    pub level: Level,
    pub dry_run: bool,
    pub print: bool,
    pub model: Option<String>,
    pub config_dir: Option<PathBuf>,
    pub encoding: Option<&'static Encoding>,
    pub lossy: bool,
    pub attach: Vec<PathBuf>,
    pub no_input: bool,
    pub stream: bool,
    pub batch: Option<PathBuf>,
    pub each: Vec<PathBuf>,
    /// Each `--column`: an argument, and its header.
    pub columns: Vec<(String, String)>,
    pub limit: Option<NonZeroU64>,
    pub jobs: Option<NonZeroU16>,
    pub output: Option<PathBuf>,
    pub redo: bool,
    pub retry_failed: bool,
    pub export: Option<PathBuf>,
    pub collect: Vec<PathBuf>,
    pub text: Option<String>,
    /// Whether the program has `--text`. One that only flattens the commands in does not.
    pub offers_text: bool,
    /// What `--set` sets.
    pub generation: Option<Generation>,
    pub json: bool,
    pub cache: bool,
    pub dynamic_context: bool,
    pub session: Option<PathBuf>,
    pub reply: Option<String>,
}

const LEVELS: [&str; 3] = ["error", "warn", "info"];

/// Gives each bare `-v` its level. To clap, the word after it would be one, whatever it is.
pub(super) fn with_levels(mut args: Vec<OsString>) -> Vec<OsString> {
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
pub(super) enum Scope<'a> {
    /// The program or a folder: all of them.
    Above,
    /// A command, whose own arguments win over options of the same name.
    Command(&'a Spec),
    Builtin,
}

/// Gives `command` a copy of the options. A clap global would collide with a command's argument.
pub(super) fn add(command: Command, scope: Scope<'_>) -> Command {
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
pub(super) fn cache() -> Arg {
    let help = "Cache answers, and do not send the same request twice";
    Arg::new("cache")
        .long("cache")
        .help(help)
        .help_heading("Run options")
        .action(ArgAction::SetTrue)
}

/// `--dynamic-context`, which `mcp serve` takes too.
pub(super) fn dynamic_context() -> Arg {
    Arg::new("dynamic-context")
        .long("dynamic-context")
        .help("Run a Claude command's shell spans, and read its @files")
        .help_heading("Run options")
        .action(ArgAction::SetTrue)
}

/// Where `--cache` keeps its answers.
pub(super) fn cache_folder(set: &CommandSet) -> Result<PathBuf, Error> {
    match user_folder("XDG_CACHE_HOME", |folders| folders.cache_dir()) {
        Some(folder) => Ok(folder.join(&*set.package.name).join("answers")),
        None => Err(Error::Config("there is no folder for the cache; set XDG_CACHE_HOME".into())),
    }
}

/// The folder that `variable` names, or else the system's own.
fn user_folder(variable: &str, native: fn(&dyn BaseStrategy) -> PathBuf) -> Option<PathBuf> {
    let named = std::env::var_os(variable).map(PathBuf::from).filter(|it| it.is_absolute());
    let native = || Some(native(&etcetera::base_strategy::choose_native_strategy().ok()?));
    named.or_else(native).filter(|it| it.is_absolute())
}

/// Of an option that is given at several levels, the last counts.
fn last<T: Clone + Send + Sync + 'static>(matches: &ArgMatches, name: &str) -> Option<T> {
    let deeper = matches.subcommand().and_then(|(_, matches)| last(matches, name));
    deeper.or_else(|| {
        let value = matches.try_get_one(name).ok()??;
        (matches.value_source(name) == Some(clap::parser::ValueSource::CommandLine))
            .then(|| T::clone(value))
    })
}

/// Whether `word` names an option that can stand in for required flags or `FILE`.
pub(super) fn looks_like_stand_in(word: &str) -> bool {
    matches!(word.split('=').next(), Some("--batch" | "--each" | "--text" | "--reply"))
}

/// Whether such an option is given, and not only a command's argument of that name.
pub(super) fn has_stand_in(matches: &ArgMatches) -> bool {
    ["batch", "each"].iter().any(|name| last::<PathBuf>(matches, name).is_some())
        || ["text", "reply"].iter().any(|name| last::<String>(matches, name).is_some())
}

pub(super) fn has_json(matches: &ArgMatches) -> bool {
    last::<bool>(matches, "json").is_some()
}

/// The values of an option that repeats, from every level.
fn all<T: Clone + Send + Sync + 'static>(matches: &ArgMatches, name: &str) -> Vec<T> {
    let levels = std::iter::successors(Some(matches), |it| Some(it.subcommand()?.1));
    levels.filter_map(|it| it.try_get_many(name).ok()?).flatten().cloned().collect()
}

/// Each `--set`, over those before it.
fn generation(matches: &ArgMatches) -> Option<Generation> {
    all::<Generation>(matches, "set").into_iter().reduce(|earlier, later| {
        // `extra.a.b=1` and `extra.a.c=2` fill one table.
        let joined = |(key, value): &(Text, Text)| {
            let before = earlier.extra.iter().find(|(name, _)| name == key);
            match (before.map(|(_, it)| Json::parse(it)), Json::parse(value)) {
                (Some(Ok(before)), Ok(now)) => {
                    (key.clone(), merged(&before, now).to_string().into())
                }
                _ => (key.clone(), value.clone()),
            }
        };
        Generation { extra: later.extra.iter().map(joined).collect(), ..later }.over(&earlier)
    })
}

/// `later`, and if both are objects, also what only `earlier` has, to any depth.
fn merged(earlier: &Json, later: Json) -> Json {
    let Json::Object(later) = later else { return later };
    let mut entries = earlier.entries().to_vec();
    for (key, value) in later {
        match entries.iter_mut().find(|(name, _)| *name == key) {
            Some((_, before)) => *before = merged(before, value),
            None => entries.push((key, value)),
        }
    }
    Json::Object(entries)
}

impl Options {
    pub fn read(matches: &ArgMatches) -> Result<Self, Error> {
        let switch = |name| last::<bool>(matches, name).is_some();
        let (json, export) = (has_json(matches), last(matches, "export"));
        // With `--json`, warnings are in the result, and standard error is kept for the error.
        let usual_level = if json { Level::Error } else { Level::default() };
        let options = Self {
            level: last(matches, "verbose").unwrap_or(usual_level),
            dry_run: switch("dry-run") || export.is_some(),
            print: switch("print"),
            model: last(matches, "model"),
            config_dir: last(matches, "config-dir"),
            encoding: last(matches, "encoding"),
            lossy: switch("lossy"),
            attach: all(matches, "attach"),
            no_input: switch("no-input"),
            stream: switch("stream"),
            batch: last(matches, "batch"),
            each: all(matches, "each"),
            columns: all(matches, "column"),
            limit: last(matches, "limit"),
            jobs: last(matches, "jobs"),
            output: last(matches, "output"),
            redo: switch("redo"),
            retry_failed: switch("retry-failed"),
            export,
            collect: all(matches, "collect"),
            text: last(matches, "text"),
            offers_text: true,
            generation: generation(matches),
            json,
            cache: switch("cache"),
            dynamic_context: switch("dynamic-context"),
            session: last(matches, "session"),
            reply: last(matches, "reply"),
        };
        let misuse = match options.batch_flag() {
            Some(_) if options.batch.is_some() && !options.each.is_empty() => {
                "`--batch` cannot be used with `--each`: each gives the rows"
            }
            None if options.limit.is_some() || !options.columns.is_empty() => {
                "`--column` and `--limit` need `--batch` or `--each`"
            }
            None if options.jobs.is_some() || options.output.is_some() => {
                "`--jobs` and `--output` need `--batch` or `--each`"
            }
            None if options.export.is_some() || !options.collect.is_empty() => {
                "`--export` and `--collect` need `--batch` or `--each`"
            }
            _ if options.redo && options.retry_failed => {
                "`--redo` cannot be used with `--retry-failed`, which keeps the answers"
            }
            _ if (options.redo || options.retry_failed) && options.output.is_none() => {
                "`--redo` and `--retry-failed` need the `--output` of a batch"
            }
            _ if options.dry_run && !options.collect.is_empty() => {
                "`--collect` cannot be used with `--dry-run` or `--export`"
            }
            Some(flag) if options.print || options.stream => {
                &format!("`{flag}` cannot be used with `--print` or `--stream`")
            }
            _ => return Ok(options),
        };
        Err(Error::Config(misuse.to_owned()))
    }

    /// The option that makes this run a batch.
    pub fn batch_flag(&self) -> Option<&'static str> {
        self.batch.as_ref().map(|_| "--batch").or(self.each.first().map(|_| "--each"))
    }

    /// A command's rules for input, with `--lossy`.
    pub fn applied_to(&self, input: Input) -> Input {
        Input { lossy: input.lossy || self.lossy, ..input }
    }

    /// The user's config folder. It is never the working directory, unless `--config-dir` says so.
    pub fn config_folder(&self, set: &CommandSet) -> Option<PathBuf> {
        // On macOS, etcetera's config folder is the one for property lists.
        let native = |folders: &dyn BaseStrategy| {
            if cfg!(target_os = "macos") { folders.data_dir() } else { folders.config_dir() }
        };
        let usual = || Some(user_folder("XDG_CONFIG_HOME", native)?.join(&*set.package.name));
        self.config_dir.clone().or_else(usual)
    }

    /// The compiled models and backends, with the user's own over them.
    pub fn config(&self, compiled: &Config) -> Result<Config, Stop> {
        let mut config = compiled.clone();
        let set = &compiled.routing.set;
        let set = match self.config_folder(set) {
            Some(folder) if folder.is_dir() => {
                config.routing.saved_model = saved_model::read(&folder)?;
                read_config(&folder, set).map_err(|diagnostics| {
                    if self.json {
                        let all: Vec<_> = diagnostics.iter().map(ToString::to_string).collect();
                        return Error::Config(all.join("\n")).into();
                    }
                    diagnostics.iter().for_each(tell);
                    Stop::Exit(2)
                })?
            }
            Some(folder) if self.config_dir.is_some() => {
                return Err(Error::Config(format!(
                    "`--config-dir`: there is no folder `{}`",
                    folder.display()
                ))
                .into());
            }
            _ => set.clone(),
        };
        config.cache = self.cache.then(|| cache_folder(&set)).transpose()?;
        config.routing.generation = self.generation.clone();
        (config.routing.set, config.routing.model) = (set, self.model.clone());
        Ok(config)
    }
}
