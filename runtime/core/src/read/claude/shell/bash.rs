//! What only Bash understands, and where it calculates.

use super::command::{Command, Word};

/// These take a variable's name or a number, in either of which Bash calculates an index.
const CALCULATORS: [&str; 10] =
    ["[[", "declare", "export", "let", "local", "mapfile", "read", "readonly", "typeset", "unset"];
/// Bash calculates what is assigned to these.
const INTEGERS: [&str; 5] = ["HISTCMD=", "OPTIND=", "RANDOM=", "SECONDS=", "SRANDOM="];
const BASH_COMMANDS: [&str; 9] =
    ["[[", "declare", "function", "let", "mapfile", "popd", "pushd", "shopt", "source"];

impl Command {
    fn has(&self, text: &str) -> bool {
        self.words().iter().any(|word| word.text == text)
    }

    /// Whether Bash could take a value of it for a calculation.
    pub fn calculates(&self) -> bool {
        let sets_integer = |word: &Word| INTEGERS.iter().any(|it| word.text.starts_with(it));
        CALCULATORS.iter().any(|name| self.is(name))
            || (["printf", "[", "test"].iter().any(|name| self.is(name)) && self.has("-v"))
            || self.words().iter().any(sets_integer)
    }

    /// Whether another shell would refuse it, or take it in another sense.
    pub fn needs_bash(&self) -> bool {
        const WORDS: [(&str, &str); 4] =
            [("set", "pipefail"), ("echo", "-e"), ("[", "=="), ("test", "==")];
        BASH_COMMANDS.iter().any(|name| self.is(name))
            || WORDS.iter().any(|(name, word)| self.is(name) && self.has(word))
    }
}

/// Whether `text` starts with Bash's `{a,b}` or `{1..3}`.
pub(super) fn starts_with_braces(text: &str) -> bool {
    let Some(inner) = text.strip_prefix('{') else { return false };
    let (list, after) = inner.split_at(inner.find(['{', '}', ' ', '\n']).unwrap_or(0));
    after.starts_with('}') && (list.contains(',') || list.contains(".."))
}
