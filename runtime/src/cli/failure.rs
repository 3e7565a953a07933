//! An error in the words that the command line, batches and MCP give it.

use crate::Error;
use crate::excerpt::excerpt;

/// The error's message, and below it the start of the answer that broke its contract.
pub(super) fn explain(error: &Error) -> String {
    match error {
        Error::Contract(fault) if !fault.text.trim().is_empty() => {
            format!("{error}\nthe model said:{}", excerpt(fault.text.trim()))
        }
        _ => error.to_string(),
    }
}
