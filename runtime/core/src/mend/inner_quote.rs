//! Whether an unescaped quote ends its string.
//!
//! A quote belongs to the text if it is an apostrophe or an inch mark, or if it is one of a pair,
//! and if the JSON could not go on after it.

use super::ahead::{quotes, starts_comment, starts_key};
use super::parse::Place;

pub(super) enum Reading {
    /// It ends the string.
    End,
    /// It stands alone, as in `it's` or `a 5" nail`.
    Mark,
    /// It opens or closes a quotation within the string.
    Pair,
    /// It can be read in two ways.
    Unclear,
}

/// Reads the quote between `before`, which is the string so far, and `after`.
pub(super) fn reading(before: &str, after: &str, is_in_pair: bool, place: Place) -> Reading {
    let Some(next) = after.chars().next() else {
        return if is_in_pair { Reading::Unclear } else { Reading::End };
    };
    if !is_in_pair && matches!(next, ',' | ':' | '}' | ']' | '\n') {
        return Reading::End;
    }
    let previous = before.chars().next_back().unwrap_or(' ');
    if previous.is_alphanumeric() && next.is_alphanumeric() {
        return Reading::Mark;
    }
    if is_in_pair {
        let is_clear = !previous.is_whitespace() && !could_go_on(after, place);
        return if is_clear { Reading::Pair } else { Reading::Unclear };
    }
    if matches!(place, Place::Key | Place::Alone) {
        return Reading::End;
    }
    if next.is_whitespace() {
        let word = after.trim_start_matches(' ');
        let is_inches = place == Place::Property
            && previous.is_ascii_digit()
            && word.starts_with(char::is_alphabetic)
            && !starts_key(word);
        return if is_inches { Reading::Mark } else { Reading::End };
    }
    if quotes(after).is_some() && place == Place::Property && starts_key(after) {
        return Reading::End;
    }
    // After `href="`, two slashes start an address.
    if after.starts_with("/*") || after.starts_with("// ") {
        return Reading::End;
    }
    let can_open = !previous.is_alphanumeric() && quotes(after).is_none();
    if can_open { Reading::Pair } else { Reading::Unclear }
}

/// Whether `after` could be the JSON that follows a string.
fn could_go_on(after: &str, place: Place) -> bool {
    let next = after.trim_start();
    let closer = if place == Place::Item { ']' } else { '}' };
    let member = match next.strip_prefix(',') {
        Some(member) => member.trim_start(),
        // With nothing between them, the next quote is the string's own.
        None if next.len() == after.len() => return next.starts_with([closer, ':']),
        None => next,
    };
    let starts_member = match place {
        Place::Item => {
            quotes(member).is_some()
                || member.starts_with(|c: char| c.is_ascii_digit() || "{[-".contains(c))
        }
        _ => starts_key(member),
    };
    starts_member || member.starts_with([closer, ':']) || starts_comment(member)
}
