//! Rewrites a shell span so that a variable stands for each placeholder.
//!
//! No value ever becomes script text. So where this misreads the quoting, a value can be split into
//! words, and still cannot be run.

mod bash;
mod command;
mod here_document;
mod lexer;
mod quoting;
mod variables;

use crate::spec::{Piece, ToolRule};
use command::Command;
use lexer::Lexer;

/// What a span runs.
#[derive(Default)]
pub(super) struct Shell {
    /// As [`crate::spec::Script::text`].
    pub text: Vec<Piece>,
    /// As [`crate::spec::Script::values`].
    pub values: Vec<(Piece, bool)>,
    /// As [`crate::spec::Script::calculates`].
    pub calculates: bool,
    /// As [`crate::spec::Script::needs_bash`].
    pub needs_bash: bool,
    /// Every simple command, at any depth.
    commands: Vec<Command>,
    /// How many placeholders and variables give what the caller typed.
    arguments: usize,
    /// Why its quoting could not be followed.
    obstacle: Option<&'static str>,
}

pub(super) fn read(pieces: &[Piece]) -> Shell {
    Lexer::new(pieces).finish()
}

impl Shell {
    /// Why an argument could become code.
    pub fn hazard(&self) -> Option<String> {
        if self.arguments == 0 {
            return None;
        }
        self.obstacle.map(str::to_owned).or_else(|| self.commands.iter().find_map(Command::hazard))
    }

    /// Whether `rule`, of `disallowed-tools`, may forbid one of its commands.
    pub fn breaks(&self, rule: &ToolRule) -> bool {
        let matches = |pattern| self.commands.iter().any(|command| command.may_match(pattern));
        &*rule.tool == "*"
            || (rule.tool.eq_ignore_ascii_case("Bash")
                && rule.pattern.as_deref().is_none_or(matches))
    }
}
