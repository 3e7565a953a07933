//! Text for a person. All that goes into it is made harmless for the terminal.

use std::io::Write;

use clap::builder::styling::{AnsiColor, Style};
use include_commands::__private::testing::layout::wrap;
use include_commands_core::read::text::harmless;

use crate::{Failure, written};

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();

#[derive(Default)]
pub struct Page(String);

impl Page {
    /// Starts a paragraph.
    pub fn gap(&mut self) {
        if !self.0.is_empty() {
            self.0.push('\n');
        }
    }

    /// As it is, such as a row of a table or a command to copy.
    pub fn line(&mut self, style: Style, text: &str) {
        self.0 += &format!("{style}{}{style:#}\n", harmless(text));
    }

    /// Each line of `text` after `start`, broken to fit.
    pub fn wrapped(&mut self, style: Style, start: &str, text: &str) {
        for line in harmless(text).split('\n') {
            let words = line.trim_start_matches(' ');
            let start = format!("{start}{}", &line[..line.len() - words.len()]);
            self.line(style, &wrap(&start, words, (start.len() + 2).min(20)));
        }
    }

    pub fn print(self) -> Result<(), Failure> {
        written(anstream::stdout().write_all(self.0.as_bytes()))
    }
}
