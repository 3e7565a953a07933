//! An answer that met its contract.

use include_commands_core::contract::{Checked, Mend};

use crate::Usage;

/// An answer that met its command's contract.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Reply<T> {
    /// The trimmed text, or the value of a JSON answer.
    pub output: T,
    /// The trimmed text, or the compact JSON with its key order and numbers as they came.
    pub text: String,
    /// What was repaired in a JSON answer, with each kind once. Empty if it came clean.
    pub mended: Vec<Mend>,
    /// The model that answered. Empty if a backend of your own names none.
    pub model: String,
    /// The tokens of all tries, if the backend counted them.
    pub usage: Option<Usage>,
    /// Whether it came from the cache, so that nothing was sent.
    pub cached: bool,
    /// What the generated program would warn of, such as the use of a fallback.
    pub warnings: Vec<String>,
}

/// Its [`text`](Reply::text), which is what a follow-up shows the model.
impl<T> AsRef<str> for Reply<T> {
    fn as_ref(&self) -> &str {
        &self.text
    }
}

/// A reply that has no type yet.
pub(crate) struct Outcome {
    pub checked: Checked,
    pub model: String,
    pub usage: Option<Usage>,
    pub cached: bool,
    pub warnings: Vec<String>,
}

impl Outcome {
    pub fn into_reply<T>(self, output: T) -> Reply<T> {
        let Self { checked: Checked { text, mended, .. }, model, usage, cached, warnings } = self;
        Reply { output, text, mended, model, usage, cached, warnings }
    }
}
