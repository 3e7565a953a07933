//! JSON's grammar, one character at a time and without recursion.

use std::mem::take;

use serde_json::{Map, Value};

use super::Lost;
use super::escape::Escape;
use super::tree::Tree;

#[derive(Default, Clone, Copy, PartialEq)]
enum State {
    #[default]
    BeforeValue,
    InString,
    /// In a number, `true`, `false` or `null`.
    InWord,
    AfterValue,
    BeforeKey,
    InKey,
    AfterKey,
}

/// It lets a trailing comma and a raw line break in a string pass, as neither changes the value.
#[derive(Default)]
pub(super) struct Parser {
    pub tree: Tree,
    state: State,
    /// The key of the value that comes next.
    key: Option<String>,
    /// The part of a key, a word or a string that is not in the tree yet.
    text: String,
    escape: Escape,
}

impl Parser {
    pub fn is_done(&self) -> bool {
        self.state == State::AfterValue && self.tree.closer().is_none()
    }

    /// Puts what has come of a string into the tree.
    pub fn flush(&mut self) {
        if self.state == State::InString && !self.text.is_empty() {
            self.tree.append(&self.text);
            self.text.clear();
        }
    }

    pub fn take(&mut self, c: char) -> Result<(), Lost> {
        use State::*;
        let closer = self.tree.closer();
        self.state = match (self.state, c) {
            (InString | InKey, _) if c == '\\' || self.escape.is_open() => {
                self.text.extend(self.escape.take(c)?);
                self.state
            }
            (InString, '"') => self.close(),
            (InKey, '"') => {
                self.key = Some(take(&mut self.text));
                AfterKey
            }
            (InString | InKey, _) => self.keep(c, self.state),
            (BeforeValue | InWord, _) if is_in_word(c) => self.keep(c, InWord),
            (InWord, _) => return self.end_word(c),
            _ if c.is_ascii_whitespace() => self.state,
            (BeforeValue, '"') => self.open(String::new().into(), InString)?,
            (BeforeValue, '[') => self.open(Value::Array(Vec::new()), BeforeValue)?,
            (BeforeValue, '{') => self.open(Map::new().into(), BeforeKey)?,
            (BeforeKey, '"') => InKey,
            (AfterKey, ':') => BeforeValue,
            (AfterValue, ',') if closer == Some('}') => BeforeKey,
            (AfterValue, ',') => BeforeValue,
            _ if closer == Some(c) && self.key.is_none() => self.close(),
            _ => return Err(Lost),
        };
        Ok(())
    }

    fn keep(&mut self, c: char, next: State) -> State {
        self.text.push(c);
        next
    }

    fn open(&mut self, empty: Value, next: State) -> Result<State, Lost> {
        self.tree.open(self.key.take(), empty).map(|()| next)
    }

    fn close(&mut self) -> State {
        self.flush();
        self.tree.close();
        State::AfterValue
    }

    /// Only the character after a number tells that it is whole.
    fn end_word(&mut self, next: char) -> Result<(), Lost> {
        let value = serde_json::from_str(&self.text).map_err(|_| Lost)?;
        self.text.clear();
        self.tree.add(self.key.take(), value)?;
        self.state = State::AfterValue;
        self.take(next)
    }
}

fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '-' | '+' | '.')
}
