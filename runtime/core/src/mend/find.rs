//! Finds the values that stand among the prose and the fences of an answer.

use super::ahead::quotes;
use super::closed_early::goes_on;
use super::log::{Log, Mend};
use super::parse::{Parser, Place};
use super::refusal::{Cause, Refusal};
use super::tree::{Kind, Node};

/// Each value is validated, which a flood of `{}` should not be worth.
const MOST_VALUES: usize = 1000;

/// A value that could be the answer.
pub(super) struct Candidate<'a> {
    pub node: Node<'a>,
    pub log: Log,
    /// Whether it could as well be prose, like the `[1]` of a citation. It is then never the
    /// answer, but it can still put another value in doubt.
    pub could_be_prose: bool,
}

/// Every outermost value. One that is cut off or broken could be the real answer, so it refuses all.
pub(super) fn candidates(text: &str) -> Result<Vec<Candidate<'_>>, Refusal> {
    let (body, mut at) = (within_fence(text, 0), 0);
    if quotes(&text[body.clone()]).is_some_and(|it| it.open != '`') {
        // Brackets within an opening string are its text.
        let mut parser = Parser::new(text, body.start);
        let node = parser.value(Place::Alone)?;
        if parser.at >= body.end {
            return Ok(vec![candidate(node, parser, false)]);
        }
        at = parser.at;
    }
    let mut found = Vec::new();
    while let Some(offset) = text[at..].bytes().position(|byte| b"{[]}".contains(&byte)) {
        let start = at + offset;
        if text[start..].starts_with([']', '}']) {
            if !found.is_empty() {
                return Err(Cause::Broken("a bracket closes nothing").at(start));
            }
            at = start + 1;
            continue;
        }
        let mut parser = Parser::new(text, start);
        let node = match parser.value(Place::Alone) {
            Ok(node) => node,
            Err(refusal) => {
                let end = end_of_aside(text, start).filter(|end| parser.at < *end);
                at = end.filter(|_| refusal.cause != Cause::CutOff).ok_or(refusal)?;
                continue;
            }
        };
        at = parser.at;
        let (before, after) = (&text[..start], &text[at..]);
        if follows_key(before) {
            return Err(Cause::Broken("a bracket is missing around the value").at(start));
        }
        let is_plain = is_plain_list(&node);
        let is_index_or_link = before.ends_with(char::is_alphanumeric) || after.starts_with('(');
        if is_plain && is_index_or_link && !before.ends_with("```json") {
            continue;
        }
        if found.len() == MOST_VALUES {
            return Err(Cause::Ambiguous("there are too many values, with one more").at(start));
        }
        let could_be_prose = is_plain && !is_set_apart(&node, before, after);
        // What follows a citation in a sentence is the sentence.
        let is_citation = could_be_prose && !before.trim_end().is_empty();
        if !is_citation && goes_on(&node, after) {
            return Err(Cause::Broken("the value goes on after its closing bracket").at(at - 1));
        }
        found.push(candidate(node, parser, could_be_prose));
    }
    if found.is_empty() {
        found.extend(scalar(text));
    }
    Ok(found)
}

fn candidate<'a>(node: Node<'a>, mut parser: Parser<'a>, could_be_prose: bool) -> Candidate<'a> {
    if node.at > 0 || parser.at < parser.text.len() {
        parser.log.note(Mend::Prose);
    }
    Candidate { node, log: parser.log, could_be_prose }
}

/// The range of `text` from `start` on that is within a fence, closed or not, or all if none opens.
fn within_fence(text: &str, start: usize) -> std::ops::Range<usize> {
    let rest = &text[start..];
    let inside = match rest.split_once('\n') {
        Some((_, inside)) if rest.starts_with("```") => inside.trim_start(),
        _ => return start..text.len(),
    };
    let start = text.len() - inside.len();
    start..start + inside.find("\n```").map_or(inside, |end| &inside[..end]).trim_end().len()
}

/// A value with no brackets is all of the answer or of its only code block. Within a sentence it
/// would be a guess: "not true".
fn scalar(text: &str) -> Option<Candidate<'_>> {
    let body = within_fence(text, text.find("```").unwrap_or(0));
    if body.is_empty() || text[body.end..].matches("```").count() > 1 {
        return None;
    }
    let mut parser = Parser::new(&text[..body.end], body.start);
    let node = if quotes(parser.rest()).is_some() {
        parser.value(Place::Alone).ok().filter(|_| parser.at == body.end)?
    } else {
        parser.at = body.end;
        Node { at: body.start, kind: Kind::of_bare(&text[body]) }
    };
    let could_be_prose = matches!(node.kind, Kind::Word(_));
    Some(candidate(node, parser, could_be_prose))
}

/// The end of brackets that make no claim to be JSON, such as `{name}` or `[note: see below]`.
fn end_of_aside(text: &str, start: usize) -> Option<usize> {
    let (mut in_braces, mut open) = (false, 0_usize);
    for (at, byte) in text.bytes().enumerate().skip(start) {
        match byte {
            b'{' | b'[' => {
                in_braces |= byte == b'{';
                open += 1;
            }
            b'}' | b']' if open == 1 => return Some(at + 1),
            b'}' | b']' => open -= 1,
            b'"' | b'\n' => return None,
            b':' | b'=' if in_braces => return None,
            b',' if !in_braces => return None,
            _ => {}
        }
    }
    None
}

/// Whether a value stands as a property does, in an object that has lost a brace.
fn follows_key(before: &str) -> bool {
    before.trim_end().strip_suffix("\":").is_some_and(|key| {
        let (before_key, _) = key.rsplit_once('"').unwrap_or_default();
        before_key.trim_end().chars().next_back().is_none_or(|c| c == ',')
    })
}

/// Whether it is a list that prose can have: `[1]`, `[ ]`, `[sic]` or `[see above, too]`.
fn is_plain_list(node: &Node<'_>) -> bool {
    let Kind::Array(items) = &node.kind else { return false };
    let is_bare = |it: &Node<'_>| !it.kind.is_container() && !matches!(it.kind, Kind::String(_));
    let has_word = items.iter().any(|it| matches!(it.kind, Kind::Word(_)));
    items.iter().all(is_bare) && (has_word || items.len() < 2)
}

/// Whether a list is presented as a value, by where it stands in its line.
fn is_set_apart(node: &Node<'_>, before: &str, after: &str) -> bool {
    let (before, after) = (before.trim_end_matches([' ', '\t']), after.trim_start_matches(' '));
    let starts_line = before.is_empty() || before.ends_with('\n');
    let is_announced = before.ends_with([':', '`']) || before.ends_with("```json");
    let ends_line = after.is_empty() || after.starts_with(['\n', '\r', '`']);
    let has_several = matches!(&node.kind, Kind::Array(items) if items.len() > 1);
    (starts_line && has_several) || ((starts_line || is_announced) && ends_line)
}
