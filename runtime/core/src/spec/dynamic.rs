use super::{Piece, Template};
use crate::{List, Text};

/// A shell span or a file mention, as the reader found it in a command's own text.
#[derive(Debug, Clone, PartialEq)]
pub struct Dynamic {
    /// The first piece of the body that spells it.
    pub start: usize,
    /// The piece after its last.
    pub end: usize,
    /// The command or the path, without the marks around it.
    pub inner: Template,
    /// What a shell span runs. A mention has none.
    pub script: Option<Script>,
}

/// A shell span in which a variable of the shell stands for each placeholder.
#[derive(Debug, Clone, PartialEq)]
pub struct Script {
    /// Fixed text, and `Piece::Arguments` where each of the words is a word of the shell.
    pub text: Template,
    /// What each variable holds, and whether that must be a whole number. Text names a folder.
    pub values: List<(Piece, bool)>,
    /// Whether Bash could calculate with a value, and so run what stands in an index such as `a[$(b)]`.
    pub calculates: bool,
    /// Whether it has syntax of Bash, which another `sh` would misread.
    pub needs_bash: bool,
    /// Why it must not be run.
    pub refusal: Option<Text>,
}

impl Script {
    /// The shell's variable for the value at `index`.
    pub(crate) fn variable(index: usize) -> String {
        format!("__argument_{index}")
    }
}
