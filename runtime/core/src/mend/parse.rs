//! Reads one value of sloppy JSON, in one pass and with no going back.

use std::borrow::Cow;

use super::ahead::{is_in_bare_key, quotes, starts_comment};
use super::log::{Log, Mend};
use super::refusal::{Cause, Refusal};
use super::tree::{Kind, Node, drop_repeats};

/// As in `serde_json`. It bounds every recursion over a tree.
const DEEPEST: usize = 128;

/// Where a value stands, which tells what can follow it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    Alone,
    Key,
    Property,
    Item,
}

pub(super) struct Parser<'a> {
    pub text: &'a str,
    pub at: usize,
    pub log: Log,
    start: usize,
    depth: usize,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, at: usize) -> Self {
        Self { text, at, log: Log::default(), start: at, depth: 0 }
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    pub fn cut_off(&self) -> Refusal {
        Cause::CutOff.at(self.start)
    }

    pub fn broken(&self, why: &'static str) -> Refusal {
        Cause::Broken(why).at(self.at)
    }

    pub fn value(&mut self, place: Place) -> Result<Node<'a>, Refusal> {
        let first = self.next_token()?;
        let at = self.at;
        let kind = match first {
            b'{' | b'[' if self.depth == DEEPEST => {
                return Err(self.broken("it is nested too deeply"));
            }
            b'{' | b'[' => {
                self.at += 1;
                self.depth += 1;
                let kind = if first == b'{' { self.object()? } else { self.array()? };
                self.depth -= 1;
                kind
            }
            _ => match quotes(self.rest()) {
                Some(quotes) => Kind::String(self.string(quotes, place)?),
                None => self.bare(place)?,
            },
        };
        Ok(Node { at, kind })
    }

    fn array(&mut self) -> Result<Kind<'a>, Refusal> {
        let mut items = Vec::new();
        let mut has_more = !self.take(b']')?;
        while has_more {
            items.push(self.value(Place::Item)?);
            has_more = self.has_more(b']')?;
        }
        Ok(Kind::Array(items))
    }

    fn object(&mut self) -> Result<Kind<'a>, Refusal> {
        let mut entries = Vec::new();
        let mut has_more = !self.take(b'}')?;
        while has_more {
            let key = self.key()?;
            if !self.take(b':')? {
                return Err(self.broken("expected `:`"));
            }
            entries.push((key, self.value(Place::Property)?));
            has_more = self.has_more(b'}')?;
        }
        drop_repeats(&mut entries)?;
        Ok(Kind::Object(entries))
    }

    fn key(&mut self) -> Result<Cow<'a, str>, Refusal> {
        let rest = self.rest();
        if let Some(quotes) = quotes(rest) {
            return self.string(quotes, Place::Key);
        }
        let end = rest.find(|c| !is_in_bare_key(c) && c != ' ').ok_or(self.cut_off())?;
        let key = rest[..end].trim_end();
        if key.is_empty() {
            return Err(self.broken("expected a key"));
        }
        // In `{a: one, two b: 1}` the first words could belong to the value before them.
        if key.contains(' ') {
            return Err(self.broken("a key with spaces needs quotes"));
        }
        self.at += end;
        self.log.note(Mend::BareKey);
        Ok(key.into())
    }

    /// Reads what follows a member of an array or an object, and tells whether another one comes.
    fn has_more(&mut self, closer: u8) -> Result<bool, Refusal> {
        let end = self.at;
        let has_comma = self.take(b',')?;
        if self.take(closer)? {
            if has_comma {
                self.log.note(Mend::TrailingComma);
            }
            return Ok(false);
        }
        if !has_comma {
            let is_bare = quotes(self.rest()).is_none() && !self.rest().starts_with(['{', '[']);
            if is_bare && (self.at == end || self.rest().starts_with(['}', ']'])) {
                return Err(self.broken("expected `,` or the closing bracket"));
            }
            self.log.note(Mend::MissingComma);
        }
        Ok(true)
    }

    fn take(&mut self, byte: u8) -> Result<bool, Refusal> {
        let is_next = self.next_token()? == byte;
        self.at += usize::from(is_next);
        Ok(is_next)
    }

    /// Skips white space and comments, and gives the byte after them.
    pub fn next_token(&mut self) -> Result<u8, Refusal> {
        loop {
            match *self.text.as_bytes().get(self.at).ok_or(self.cut_off())? {
                b' ' | b'\n' | b'\r' | b'\t' => self.at += 1,
                b'/' | b'#' if starts_comment(self.rest()) => self.skip_comment()?,
                byte if byte.is_ascii() => return Ok(byte),
                byte => match self.rest().chars().next().filter(|c| c.is_whitespace()) {
                    Some(space) => self.at += space.len_utf8(),
                    None => return Ok(byte),
                },
            }
        }
    }

    fn skip_comment(&mut self) -> Result<(), Refusal> {
        let (opening, inside) = self.rest().split_at(2);
        let closing = if opening == "/*" { "*/" } else { "\n" };
        self.at += opening.len() + inside.find(closing).ok_or(self.cut_off())? + closing.len();
        self.log.note(Mend::Comment);
        Ok(())
    }
}
