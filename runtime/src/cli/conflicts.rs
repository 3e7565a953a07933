//! Options that make no sense together, or with what they are given to.

use include_commands_core::spec::InputMode;

use super::options::Options;
use super::selection::Selection;
use crate::Error;

/// An option's name, and whether it is given.
type Flag = (&'static str, bool);

fn first_given(flags: &[Flag]) -> Option<&'static str> {
    flags.iter().find(|(_, is_given)| *is_given).map(|(name, _)| *name)
}

/// The options that have a conflict.
struct Flags {
    attach: Flag,
    batch: Flag,
    dry_run: Flag,
    json: Flag,
    print: Flag,
    reply: Flag,
    session: Flag,
    set: Flag,
    stream: Flag,
    text: Flag,
}

impl Flags {
    fn of(options: &Options) -> Self {
        Self {
            attach: ("--attach", !options.attach.is_empty()),
            batch: (options.batch_flag().unwrap_or("--batch"), options.batch_flag().is_some()),
            dry_run: ("--dry-run", options.dry_run),
            json: ("--json", options.json),
            print: ("--print", options.print),
            reply: ("--reply", options.reply.is_some()),
            session: ("--session", options.session.is_some()),
            set: ("--set", options.generation.is_some()),
            stream: ("--stream", options.stream),
            text: ("--text", options.text.is_some()),
        }
    }
}

pub(super) fn check_command(selection: &Selection, options: &Options) -> Result<(), Error> {
    let Flags { batch, dry_run, json, print, reply, session, set, stream, text, .. } =
        Flags::of(options);
    let file = ("FILE", !selection.files.is_empty());
    let words = ("ARGUMENTS", !selection.words.is_empty());
    let rules: [(Flag, &[Flag], &str); 6] = [
        (batch, &[text, session, reply], "each row is a conversation with its own input"),
        (json, &[batch], "a batch already writes JSON Lines"),
        (json, &[stream, print, dry_run], "it prints a whole answer, as one object"),
        (set, &[print], "no setting is printed; `--dry-run` shows them"),
        (reply, &[text, file, words], "it sends only its own text"),
        (text, &[file], "each gives the input"),
    ];
    for ((name, is_given), others, why) in rules {
        if let Some(other) = first_given(others).filter(|_| is_given) {
            return Err(Error::Config(format!("`{name}` cannot be used with `{other}`: {why}")));
        }
    }
    let mode = selection.spec.input.mode;
    let (name, is_binary) = (selection.spec.slash_name(), mode == Some(InputMode::Binary));
    Err(Error::Config(match options.session.as_deref() {
        None if options.reply.is_some() => "`--reply` needs `--session`".to_owned(),
        Some(path) if path.as_os_str() == "-" => "`--session` needs a file, not `-`".to_owned(),
        Some(_) if is_binary => format!("`{name}` transcribes, so it takes no `--session`"),
        _ if options.text.is_some() && (mode.is_none() || is_binary) => {
            format!("`{name}` takes no text as its input, so it takes no `--text`")
        }
        _ => return Ok(()),
    }))
}

pub(super) fn check_builtin(name: &str, options: &Options) -> Result<(), Error> {
    let Flags { attach, batch, dry_run, json, print, reply, session, set, text, .. } =
        Flags::of(options);
    if first_given(&[dry_run, print, batch]).is_some() {
        return Err(Error::Config(format!(
            "`{name}` takes no `--dry-run`, `--print` or `{}`",
            batch.0
        )));
    }
    let json = (json.0, options.json && name != "describe");
    let cache = ("--cache", options.cache && name != "mcp");
    match first_given(&[attach, cache, json, reply, session, set, text]) {
        Some(flag) => Err(Error::Config(format!("`{name}` takes no `{flag}`"))),
        None => Ok(()),
    }
}
