use crate::Text;

/// What an answer must be: a command's `[output]`.
#[derive(Debug, Clone, PartialEq)]
pub struct Contract {
    /// Text or JSON.
    pub format: Format,
    /// A JSON Schema that refers to no other file.
    pub schema: Option<Text>,
    /// The most lines with text that a text answer may have.
    pub max_lines: Option<usize>,
    /// A JSON pointer to the part that the command line prints.
    pub extract: Option<Text>,
    /// Whether a sloppy JSON answer is repaired, where only one reading of it is possible.
    pub mend: bool,
    /// How often an answer that breaks this contract goes back to the model. If it is not set, that
    /// is once, or never for a program.
    pub reask: Option<u32>,
    /// Whether an answer that the token limit truncated is accepted.
    pub allow_truncated: bool,
    /// Whether a leading `<think>` block is dropped.
    pub strip_reasoning: bool,
}

impl Contract {
    /// Any whole text.
    #[doc(hidden)]
    pub const EMPTY: Self = Self {
        format: Format::Text,
        schema: None,
        max_lines: None,
        extract: None,
        mend: true,
        reask: None,
        allow_truncated: false,
        strip_reasoning: true,
    };

    /// Whether the answer can be shown before all of it has been checked.
    pub fn streams(&self) -> bool {
        self.format == Format::Text && self.max_lines.is_none()
    }
}

keywords! {
    /// The kind of answer.
    #[non_exhaustive]
    Format {
        /// Any text.
        Text = "text",
        /// One JSON value.
        Json = "json",
    }
}
