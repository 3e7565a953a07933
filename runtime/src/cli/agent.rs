//! What a `program` backend gets of the terminal, and what we show there of it.

use std::io::{self, Write};

use include_commands_core::read::text::harmless;
use include_commands_core::spec::Spec;

use super::options::Options;
use super::terminal::{self, Level};
use crate::routing::Handover;
use crate::transport::has_terminal;

/// What a single run can hand an interactive program. An answer that is checked, kept or piped
/// must pass through us.
pub(super) fn handover(spec: &Spec, options: &Options) -> Option<Handover> {
    let is_only_shown = terminal::is_terminal()
        && spec.settings.output.streams()
        && !options.json
        && options.session.is_none();
    has_terminal().then_some(if is_only_shown { Handover::Whole } else { Handover::ExceptOutput })
}

/// Shows a program's standard error on ours, where warnings are shown.
pub(super) struct Relay {
    level: Level,
    is_within_line: bool,
}

impl Relay {
    pub fn new(level: Level) -> Self {
        Self { level, is_within_line: false }
    }

    pub fn write(&mut self, text: &str) {
        let text = harmless(text);
        if self.level >= Level::Warn && !text.is_empty() {
            let _ = io::stderr().write_all(text.as_bytes());
            self.is_within_line = !text.ends_with('\n');
        }
    }

    /// So that what comes next starts a line of its own.
    pub fn end_line(&mut self) {
        if self.is_within_line {
            self.write("\n");
        }
    }
}
