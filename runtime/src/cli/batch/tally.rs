//! Counts the rows of a batch, and shows its progress.

use std::fmt::Display;
use std::io::IsTerminal;

use indicatif::{ProgressBar, ProgressStyle};

use super::rows::Row;
use crate::cli::failure::explain;
use crate::cli::terminal::{Stop, aside, tell, tell_error};
use crate::{Error, Usage};

#[derive(Default)]
pub(super) struct Tally {
    is_dry_run: bool,
    done_before: u64,
    done: u64,
    failed: u64,
    /// The rows for which `--collect` has no result.
    left: u64,
    exit_code: u8,
    usage: Usage,
    bar: Option<ProgressBar>,
}

impl Tally {
    /// With `count`, which may tell the number of rows, a terminal gets a bar.
    pub fn new(done_before: u64, count: Option<impl FnOnce() -> Option<u64>>) -> Self {
        let bar = count.filter(|_| std::io::stderr().is_terminal()).map(|count| {
            let (bar, template) = match count() {
                Some(rows) => {
                    (ProgressBar::new(rows), "{wide_bar} {pos}/{len} rows, {eta} left{msg}")
                }
                None => (ProgressBar::no_length(), "{spinner} {pos} rows{msg}"),
            };
            let bar = bar
                .with_style(ProgressStyle::with_template(template).expect("the template is valid"))
                .with_position(done_before);
            bar.reset_eta();
            bar.tick();
            bar
        });
        Self { done_before, bar, ..Self::default() }
    }

    pub fn of_dry_run(done_before: u64) -> Self {
        Self { done_before, is_dry_run: true, ..Self::default() }
    }

    /// Counts the tokens of an answer, which were paid for whatever becomes of it.
    pub fn spend(&mut self, usage: Usage) {
        self.usage += usage;
        self.bar.iter().for_each(|bar| bar.set_message(self.tokens()));
    }

    pub fn succeed(&mut self) {
        self.done += 1;
        self.bar.iter().for_each(|bar| bar.inc(1));
    }

    pub fn fail(&mut self, row: &Row, error: &Error) {
        self.failed += 1;
        self.exit_code = self.exit_code.max(error.exit_code());
        let id = Some(row.id()).filter(|id| id != "null").map(|id| format!(", id {id}"));
        self.error(format_args!("{row}{}: {}", id.unwrap_or_default(), explain(error)));
        self.bar.iter().for_each(|bar| bar.inc(1));
    }

    /// Exit code 0 says that every row has its answer, so this one rules it out.
    pub fn leave(&mut self) {
        self.left += 1;
        self.exit_code = self.exit_code.max(1);
        self.bar.iter().for_each(|bar| bar.inc(1));
    }

    pub fn fail_as_a_whole(&mut self, error: &Error) {
        self.exit_code = self.exit_code.max(error.exit_code());
        self.error(error);
    }

    pub fn error(&self, message: impl Display) {
        self.aside(|| tell_error(message));
    }

    pub fn aside(&self, say: impl FnOnce()) {
        aside(self.bar.as_ref(), say);
    }

    fn tokens(&self) -> String {
        if self.usage == Usage::default() { String::new() } else { format!("; {}", self.usage) }
    }

    /// Writes the last line. `end` tells why the batch stopped early, if it did.
    pub fn finish(mut self, end: Result<(), Stop>) -> Result<(), Stop> {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
        match end {
            Err(Stop::Failed(error)) => {
                tell_error(&error);
                self.exit_code = error.exit_code();
            }
            other => other?,
        }
        let good = match (self.is_dry_run, self.done_before, self.done) {
            (true, 0, shown) => format!("{shown} to send"),
            (true, before, shown) => format!("{shown} to send, {before} answered before"),
            (false, 0, done) => format!("{done} done"),
            (false, before, done) => format!("{} done ({before} of them before)", before + done),
        };
        let left = (self.left > 0).then(|| format!(", {} with no result", self.left));
        let left = left.unwrap_or_default();
        tell(format_args!("{good}, {} failed{left}{}", self.failed, self.tokens()));
        if self.exit_code == 0 { Ok(()) } else { Err(Stop::Exit(self.exit_code)) }
    }
}
