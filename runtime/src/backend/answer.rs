//! What a model said.

use crate::Usage;

/// What a model said, before the contract is applied.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Answer {
    /// Its text.
    pub text: String,
    /// Why it ended.
    pub finish: Finish,
    /// What it cost, if that is known.
    pub usage: Option<Usage>,
    /// The model that gave it, if that is known.
    pub model: Option<String>,
}

impl<T: Into<String>> From<T> for Answer {
    fn from(text: T) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

/// Why an answer ended.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Finish {
    /// It is whole.
    #[default]
    Complete,
    /// A token limit cut it off.
    Truncated,
    /// The model declined, perhaps with these words.
    Refused(String),
    /// A content filter stopped it.
    Filtered,
    /// The model stopped for this reason, such as to call a tool.
    Unfinished(String),
    /// The model reasoned, and gave no text after that.
    OnlyReasoning {
        /// Whether a token limit ended the reasoning.
        truncated: bool,
    },
}
