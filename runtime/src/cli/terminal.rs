//! Standard output and standard error.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::time::Duration;

use clap::builder::styling::{AnsiColor, Style};
use include_commands_core::read::text::harmless;
use indicatif::{ProgressBar, ProgressStyle};

use super::failure::explain;
use crate::Error;

/// Why a run ends before its result is out.
pub(super) enum Stop {
    Failed(Error),
    /// Help, the version or a usage error.
    Clap(clap::Error),
    /// All has been said, and this is the exit code.
    Exit(u8),
}

impl<E: Into<Error>> From<E> for Stop {
    fn from(error: E) -> Self {
        Self::Failed(error.into())
    }
}

pub(super) fn exit_code(result: Result<(), Stop>) -> ExitCode {
    ExitCode::from(match result {
        Ok(()) => 0,
        Err(Stop::Exit(code)) => code,
        Err(Stop::Clap(error)) if error.use_stderr() => {
            let _ = error.print();
            2
        }
        Err(Stop::Clap(help)) => return exit_code(write_help(&help)),
        Err(Stop::Failed(error)) => {
            tell_error(explain(&error));
            error.exit_code()
        }
    })
}

fn write_help(help: &clap::Error) -> Result<(), Stop> {
    match anstream::AutoStream::choice(&io::stdout()) {
        // To leave out the colors, clap would make a system call for each line.
        anstream::ColorChoice::Never => write_bytes(help.to_string().as_bytes()),
        _ => help.print().map_err(unwritten),
    }
}

/// How much is said on standard error.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
pub(super) enum Level {
    Error,
    #[default]
    Warn,
    Info,
}

impl Level {
    /// Says `message` if its `level` is within this one.
    pub fn say(self, level: Self, message: impl Display) {
        let (label, color) = match level {
            _ if level > self => return,
            Self::Error => ("error", AnsiColor::Red),
            Self::Warn => ("warning", AnsiColor::Yellow),
            Self::Info => ("info", AnsiColor::Cyan),
        };
        labelled(label, color, message);
    }

    pub fn hint(self, message: impl Display) {
        if self >= Self::Warn {
            labelled("hint", AnsiColor::Cyan, message);
        }
    }
}

pub(super) fn tell_error(message: impl Display) {
    Level::Error.say(Level::Error, message);
}

fn labelled(label: &str, color: AnsiColor, message: impl Display) {
    let style = Style::new().bold().fg_color(Some(color.into()));
    let line = format!("{style}{label}:{style:#} {}\n", harmless(&message.to_string()));
    let _ = anstream::stderr().write_all(line.as_bytes());
}

/// Writes a line on standard error, where a failure to write has nowhere to be reported.
pub(super) fn tell(message: impl Display) {
    let _ = writeln!(io::stderr(), "{}", harmless(&message.to_string()));
}

pub(super) fn is_terminal() -> bool {
    io::stdout().is_terminal()
}

/// Writes on standard output: as it is into a pipe, and made harmless on a terminal.
pub(super) fn write(text: &str) -> Result<(), Stop> {
    write_bytes(if is_terminal() { harmless(text) } else { text.into() }.as_bytes())
}

pub(super) fn write_bytes(bytes: &[u8]) -> Result<(), Stop> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(bytes).and_then(|()| stdout.flush()).map_err(unwritten)
}

/// What a failure to write on standard output means.
pub(super) fn unwritten(error: io::Error) -> Stop {
    match error.kind() {
        io::ErrorKind::BrokenPipe => Stop::Exit(0),
        _ => Error::Input(format!("cannot write the result: {error}")).into(),
    }
}

pub(super) fn write_line(text: &str) -> Result<(), Stop> {
    write(text).and_then(|()| write("\n"))
}

/// Clears the line of `bar` while `say` writes.
pub(super) fn aside(bar: Option<&ProgressBar>, say: impl FnOnce()) {
    match bar {
        Some(bar) => bar.suspend(say),
        None => say(),
    }
}

/// Turns on standard error until it is dropped, if both streams are a terminal.
pub(super) struct Spinner(Option<ProgressBar>);

impl Spinner {
    pub fn start(model: &str) -> Self {
        Self((is_terminal() && io::stderr().is_terminal()).then(|| {
            let style = ProgressStyle::with_template("{spinner} {wide_msg}")
                .expect("the template is valid");
            let bar = ProgressBar::new_spinner()
                .with_style(style)
                .with_message(format!("waiting for {}", harmless(model)));
            bar.enable_steady_tick(Duration::from_millis(100));
            bar
        }))
    }

    pub fn aside(&self, say: impl FnOnce()) {
        aside(self.0.as_ref(), say);
    }

    pub fn stop(&mut self) {
        self.0.take().inspect(|bar| bar.finish_and_clear());
    }
}

impl Drop for Spinner {
    fn drop(&mut self) {
        self.stop();
    }
}
