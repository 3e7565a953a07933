//! Tells more members or items after a closing bracket from prose.

use super::ahead::{is_in_bare_key, quotes, starts_comment, starts_key};
use super::parse::{Parser, Place};
use super::refusal::Cause;
use super::tree::{Kind, Node};

/// How many bytes are looked at, so that reading stays linear.
const FURTHEST: usize = 1024;

/// Whether what comes `after` the bracket of `node` reads as more of it, as in `{"n": 1}, m: 2`.
pub(super) fn goes_on(node: &Node<'_>, after: &str) -> bool {
    let next = past_comments(after);
    if let Some(next) = next.strip_prefix(',') {
        let next = near(past_comments(next));
        return starts_member(next) || starts_item(next, node);
    }
    // With no comma it takes more to tell, as `Note: …` is prose. So is a new paragraph.
    let is_apart = after[..after.len() - after.trim_start().len()].matches('\n').count() > 1;
    let next = near(next);
    // A quote right after the bracket closes one around the value.
    let is_spaced = after.starts_with(char::is_whitespace);
    let is_item = matches!(node.kind, Kind::Array(_)) && is_spaced && is_whole_scalar(next);
    !is_apart && !next.starts_with('`') && (is_item || is_whole_member(next))
}

fn near(text: &str) -> &str {
    (0..=FURTHEST).rev().find_map(|end| text.get(..end.min(text.len()))).unwrap_or_default()
}

fn past_comments(text: &str) -> &str {
    let text = text.trim_start();
    let mut parser = Parser::new(near(text), 0);
    // The error is that nothing follows, which leaves nothing to go on.
    parser.next_token().map_or("", |_| &text[parser.at..])
}

fn starts_member(text: &str) -> bool {
    let is_address = text.trim_start_matches(is_in_bare_key).starts_with("://");
    (starts_key(text) && !is_address) || is_whole_member(text)
}

/// A key, which may be two words, and a value that is no prose.
fn is_whole_member(text: &str) -> bool {
    let Some((key, value)) = text.split_once(':') else { return false };
    let (key, value) = (key.trim_end(), value.trim_start());
    if quotes(key).is_some() {
        return starts_key(text) && (value.starts_with(['{', '[']) || is_whole_scalar(value));
    }
    let is_word = |word: &str| word.chars().all(is_in_bare_key) && !word.ends_with('.');
    let is_key = !key.is_empty() && key.splitn(2, ' ').all(is_word);
    is_key && !value.starts_with('`') && is_whole_scalar(value)
}

fn starts_item(text: &str, node: &Node<'_>) -> bool {
    if text.starts_with(['{', '[']) {
        let mut parser = Parser::new(text, 0);
        return match parser.value(Place::Alone) {
            Ok(_) => ends_value(parser.rest()),
            Err(refusal) => refusal.cause == Cause::CutOff,
        };
    }
    let Kind::Array(items) = &node.kind else { return is_whole_scalar(text) };
    let has_words = items.iter().any(|it| matches!(it.kind, Kind::Word(_)));
    let after_word = text.trim_start_matches(is_in_bare_key);
    let is_word = after_word.len() < text.len() && ends_value(after_word);
    text.starts_with('"') || is_whole_scalar(text) || (has_words && is_word)
}

/// A number, a literal or a string that no sentence goes on from. The string may be cut off.
fn is_whole_scalar(text: &str) -> bool {
    if let Some(quotes) = quotes(text) {
        let inside = &text[quotes.open.len_utf8()..];
        let mut ends = inside.match_indices(quotes.close);
        let end = ends.find(|(at, _)| !inside[..*at].ends_with('\\'));
        let is_fence = text.starts_with("```");
        return !is_fence && end.is_none_or(|(at, close)| ends_value(&inside[at + close.len()..]));
    }
    let rest = text.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "+-.".contains(c));
    let token = &text[..text.len() - rest.len()];
    let kind = Kind::of_bare(token.trim_end_matches('.'));
    let is_numbering = token.ends_with('.') && rest.starts_with(' ');
    !token.is_empty() && !matches!(kind, Kind::Word(_)) && !is_numbering && ends_value(rest)
}

fn ends_value(rest: &str) -> bool {
    let rest = rest.trim_start_matches([' ', '\t']);
    matches!(rest.trim_end(), "" | ".")
        || rest.starts_with([',', ']', '}', '\n', '\r'])
        || rest.starts_with("```")
        || starts_comment(rest)
}
