//! Follows half-typed TOML to its end, which a parser would refuse.

use std::ops::Range;

const MOST_LEVELS: usize = 64;

/// Where a text ends.
pub struct End {
    /// The keys that lead there. Arrays add none.
    pub keys: Vec<String>,
    pub is_value: bool,
    /// Where the last word or the content of the open string starts.
    pub start: usize,
    /// The quote of the open string.
    pub quote: Option<char>,
}

pub fn is_bare(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '-'
}

#[derive(Default)]
struct State {
    table: Vec<String>,
    /// Each open bracket or brace, with the keys that lead to it.
    open: Vec<(char, Vec<String>)>,
    dotted: Vec<String>,
    is_value: bool,
}

impl State {
    fn keys(&self) -> Vec<String> {
        [&self.open.last().map_or(&self.table, |(_, keys)| keys)[..], &self.dotted].concat()
    }

    fn mark(&mut self, c: char) {
        let inner = self.open.last().map(|(bracket, _)| *bracket);
        match c {
            '=' => return self.is_value = true,
            '[' if !self.is_value && inner.is_none() => self.table.clear(),
            ']' if inner.is_none() => self.table.append(&mut self.dotted),
            '[' | '{' => {
                self.open.push((c, self.keys()));
                self.is_value = c == '[';
            }
            ']' | '}' => self.is_value = self.open.pop().is_some(),
            ',' | '\n' => self.is_value = inner == Some('['),
            _ => return,
        }
        self.dotted.clear();
    }
}

/// Calls `on_key` with the path and the place of each key. `None` if the text ends in a comment.
pub fn follow(text: &str, mut on_key: impl FnMut(&[String], Range<usize>)) -> Option<End> {
    let (mut state, mut at) = (State::default(), 0);
    let end = |state: &State, start, quote| End {
        keys: state.keys(),
        is_value: state.is_value,
        start,
        quote,
    };
    while let Some(c) = text[at..].chars().next() {
        let (span, next) = match c {
            _ if state.open.len() + state.dotted.len() > MOST_LEVELS => return None,
            '#' => {
                at += text[at..].find('\n')?;
                continue;
            }
            '"' | '\'' => match string(text, at, c) {
                (span, Some(next)) => (span, next),
                (span, None) => return Some(end(&state, span.start, Some(c))),
            },
            _ if is_bare(c) => match text[at..].find(|c| !is_bare(c)) {
                Some(length) => (at..at + length, at + length),
                None => return Some(end(&state, at, None)),
            },
            _ => {
                state.mark(c);
                at += c.len_utf8();
                continue;
            }
        };
        if !state.is_value {
            state.dotted.push(text[span.clone()].to_owned());
            on_key(&state.keys(), span);
        }
        at = next;
    }
    Some(end(&state, at, None))
}

/// The content of the string that opens `at`, and where the text goes on if the string ends.
fn string(text: &str, at: usize, quote: char) -> (Range<usize>, Option<usize>) {
    let triple = quote.to_string().repeat(3);
    let fence = if text[at..].starts_with(&triple) { &triple[..] } else { &triple[..1] };
    let start = at + fence.len();
    let mut rest = text[start..].char_indices().map(|(at, c)| (start + at, c));
    while let Some((at, c)) = rest.next() {
        match c {
            '\\' if quote == '"' => _ = rest.next(),
            '\n' if fence.len() == 1 => return (start..at, Some(at)),
            _ if text[at..].starts_with(fence) => return (start..at, Some(at + fence.len())),
            _ => {}
        }
    }
    (start..text.len(), None)
}
