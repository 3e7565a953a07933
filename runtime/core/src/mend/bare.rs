//! Reads a value that has no quotes: a number, a literal or a word.

use super::ahead::{quotes, starts_comment, starts_key};
use super::parse::{Parser, Place};
use super::refusal::{Cause, Refusal};
use super::tree::Kind;

impl<'a> Parser<'a> {
    pub fn bare(&mut self, place: Place) -> Result<Kind<'a>, Refusal> {
        let token = first_token(self.rest());
        let kind = Kind::of_bare(token);
        if matches!(kind, Kind::Word(_)) || !ends_literal(&self.rest()[token.len()..], place) {
            return self.word(place);
        }
        self.at += token.len();
        Ok(kind)
    }

    /// A word runs to a comma, a closing bracket, a comment or the end of its line.
    fn word(&mut self, place: Place) -> Result<Kind<'a>, Refusal> {
        let (start, bytes) = (self.at, self.text.as_bytes());
        let ambiguous = |why| Cause::Ambiguous(why).at(start);
        let mut open = 0_usize;
        loop {
            let byte = *bytes.get(self.at).ok_or(self.cut_off())?;
            let before = bytes[self.at.saturating_sub(1)];
            match byte {
                b'(' | b'[' => open += 1,
                b')' | b']' if open > 0 => open -= 1,
                b',' if open > 0 => {}
                b',' | b']' | b'}' | b'\n' | b'\r' => break,
                b'/' if before == b' ' && starts_comment(self.rest()) => break,
                b'#' if before == b' ' && starts_comment(self.rest()) => {
                    return Err(ambiguous("a comment could be a part of the text without quotes"));
                }
                b':' if open == 0 && ends_key(before, bytes.get(self.at + 1)) => {
                    return Err(ambiguous("a key could be a part of the text without quotes"));
                }
                b'"' | b'{' | b'\\' => return Err(self.broken("expected `,` or a closing bracket")),
                _ => {}
            }
            self.at += 1;
        }
        let word = self.text[start..self.at].trim_end();
        if word.is_empty() || open > 0 {
            return Err(Cause::Broken("expected a value").at(start));
        }
        self.at = start + word.len();
        if word.split(' ').any(|part| quotes(part).is_some()) {
            return Err(ambiguous("a string could be a part of the text without quotes"));
        }
        if place == Place::Item && !self.is_lone_item(start) {
            return Err(Cause::Broken("an item needs quotes, or a comma beside it,").at(start));
        }
        Ok(Kind::of_bare(word))
    }

    /// With no comma beside it, a word could go on from its neighbour. `1,000` is one number.
    fn is_lone_item(&self, start: usize) -> bool {
        let (before, after) = (&self.text[..start], self.rest().trim_start());
        let is_thousands = matches!(before.as_bytes(), [.., b'0'..=b'9', b','])
            && self.text[start..].starts_with('0');
        let line_before = before.trim_end_matches([' ', '\t']);
        let is_opened = line_before.ends_with(['[', ',', '\n', '/']);
        let is_closed = after.is_empty() || after.starts_with([',', ']']) || starts_comment(after);
        is_opened && is_closed && !is_thousands
    }
}

fn first_token(text: &str) -> &str {
    let is_in_token = |byte: &u8| byte.is_ascii_alphanumeric() || b"+-.".contains(byte);
    &text[..text.bytes().take_while(is_in_token).count()]
}

/// Whether a number or a literal before `rest` is the whole value, unlike that of `3 apples`.
fn ends_literal(rest: &str, place: Place) -> bool {
    let next = rest.trim_start_matches([' ', '\t']);
    if next.is_empty() || next.starts_with([',', ']', '}', '\n', '\r']) || starts_comment(next) {
        return true;
    }
    let starts_member = || match place {
        Place::Item => {
            quotes(next).is_some()
                || next.starts_with(['{', '['])
                || !matches!(Kind::of_bare(first_token(next)), Kind::Word(_))
        }
        _ => starts_key(next),
    };
    next.len() < rest.len() && starts_member()
}

/// Whether a colon between these bytes could be a key's, unlike those of `12:30` and `https://`.
fn ends_key(before: u8, after: Option<&u8>) -> bool {
    let is_time = before.is_ascii_digit() && after.is_some_and(u8::is_ascii_digit);
    before != b')' && !is_time && after != Some(&b'/')
}
