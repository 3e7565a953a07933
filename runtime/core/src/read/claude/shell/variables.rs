//! Follows an argument through the script's own variables.

use super::command::Command;
use super::lexer::Lexer;

/// The name of a variable that `text` starts with, which may be empty.
pub(super) fn name_at(text: &str) -> &str {
    let end = text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    &text[..end.unwrap_or(text.len())]
}

impl Lexer {
    /// Counts the variable whose name comes next as an argument, if it may hold one.
    pub fn use_variable(&mut self) {
        let name = name_at(self.rest());
        let name = if self.rest().starts_with(['@', '*']) || name.parse::<u32>().is_ok() {
            POSITIONS
        } else {
            name
        };
        self.shell.arguments += usize::from(self.holders.contains(name));
    }

    /// Notes the variables that `command` may put an argument in.
    pub fn note_holders(&mut self, command: &Command) {
        let given = command.words().iter().filter(|word| word.has_argument);
        let assigned = given.clone().filter(|word| word.is_assignment());
        let mut names: Vec<_> = assigned.map(|word| name_at(&word.text)).collect();
        let has_argument = given.count() > 0;
        if let Some((name, rest)) = command.named().split_first() {
            let rest = rest.iter().map(|word| &*word.text);
            match &*name.text {
                "for" if has_argument => names.extend(rest.take(1)),
                "set" if has_argument => names.push(POSITIONS),
                // What it reads can come from any earlier command.
                "read" if self.shell.arguments > 0 => names.extend(rest),
                _ => {}
            }
        }
        self.holders.extend(names.into_iter().filter(|it| !it.is_empty()).map(str::to_owned));
    }
}

/// Stands for `$@`, `$*` and each `$N`.
const POSITIONS: &str = "@";
