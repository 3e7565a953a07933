//! The start of an answer, to show below a message.

const MOST_CHARACTERS: usize = 400;
const MOST_LINES: usize = 8;

/// Each line comes after a line break and a bar.
pub(crate) fn excerpt(answer: &str) -> String {
    let last_character = answer.char_indices().nth(MOST_CHARACTERS).map(|(at, _)| at);
    let last_line = answer.match_indices('\n').nth(MOST_LINES - 1).map(|(at, _)| at);
    let end = last_character.into_iter().chain(last_line).min();
    let lines = answer[..end.unwrap_or(answer.len())].lines();
    let mut excerpt: String = lines.flat_map(|line| ["\n  | ", line]).collect();
    if end.is_some() {
        excerpt.push('…');
    }
    excerpt
}
