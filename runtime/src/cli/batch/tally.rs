//! Counts the rows of a batch, and shows its progress.

use std::io::IsTerminal;

use indicatif::{ProgressBar, ProgressStyle};

use super::rows::Row;
use crate::cli::terminal::{Stop, aside, tell, tell_error};
use crate::{Error, Usage};

pub(super) struct Tally {
    done_before: u64,
    done: u64,
    failed: u64,
    exit_code: u8,
    usage: Usage,
    bar: Option<ProgressBar>,
}

impl Tally {
    /// With `count`, which may tell the number of rows, a terminal gets a bar.
    pub fn new(done_before: u64, count: Option<Box<dyn FnOnce() -> Option<u64>>>) -> Self {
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
        Self { done_before, done: 0, failed: 0, exit_code: 0, usage: Usage::default(), bar }
    }

    pub fn succeed(&mut self, usage: Option<Usage>) {
        let usage = usage.unwrap_or_default();
        self.done += 1;
        self.usage.input_tokens = self.usage.input_tokens.saturating_add(usage.input_tokens);
        self.usage.output_tokens = self.usage.output_tokens.saturating_add(usage.output_tokens);
        if let Some(bar) = &self.bar {
            bar.set_message(self.tokens());
            bar.inc(1);
        }
    }

    pub fn fail(&mut self, row: &Row, error: &Error) {
        self.failed += 1;
        self.exit_code = self.exit_code.max(error.exit_code());
        self.aside(|| tell_error(format_args!("{row}: {error}")));
        self.bar.iter().for_each(|bar| bar.inc(1));
    }

    pub fn aside(&self, say: impl FnOnce()) {
        aside(self.bar.as_ref(), say);
    }

    fn tokens(&self) -> String {
        let Usage { input_tokens, output_tokens } = self.usage;
        if self.usage == Usage::default() {
            String::new()
        } else {
            format!("; {input_tokens} tokens in, {output_tokens} out")
        }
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
        let before = if self.done_before > 0 {
            format!(" ({} of them before)", self.done_before)
        } else {
            String::new()
        };
        tell(format_args!(
            "{} done{before}, {} failed{}",
            self.done_before + self.done,
            self.failed,
            self.tokens()
        ));
        if self.exit_code == 0 { Ok(()) } else { Err(Stop::Exit(self.exit_code)) }
    }
}
