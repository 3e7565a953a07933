//! An error in the words that the command line, batches and MCP give it.

use crate::Error;

const MOST_CHARACTERS: usize = 400;
const MOST_LINES: usize = 8;

/// The error's message, and below it the start of the answer that broke its contract.
pub(super) fn explain(error: &Error) -> String {
    let mut message = error.to_string();
    let Error::Contract(error) = error else { return message };
    let answer = error.text.trim();
    if answer.is_empty() {
        return message;
    }
    let last_character = answer.char_indices().nth(MOST_CHARACTERS).map(|(at, _)| at);
    let last_line = answer.match_indices('\n').nth(MOST_LINES - 1).map(|(at, _)| at);
    let end = last_character.into_iter().chain(last_line).min();
    message += "\nthe model said:";
    for line in answer[..end.unwrap_or(answer.len())].lines() {
        message.extend(["\n  | ", line]);
    }
    if end.is_some() {
        message.push('…');
    }
    message
}
