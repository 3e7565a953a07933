//! The value of a JSON answer that is still arriving.
//!
//! Each character is read once, and one value is changed in place. What is shown here is only a
//! preview: the contract is checked on the whole text.

mod escape;
mod parser;
#[cfg(test)]
mod tests;
mod tree;

use include_commands_core::json::Json;
use include_commands_core::types::Model;
use serde_json::{Map, Value};

use self::parser::Parser;
use crate::backend::SentSchema;

/// The text is not JSON that can be followed.
struct Lost;

enum Phase {
    /// In the prose or the fence before the JSON.
    Seeking,
    /// Within this many brackets that turned out not to be JSON.
    Skipping(usize),
    Reading,
    Over,
}

pub(crate) struct PartialJson {
    /// The characters that the answer can start with.
    openers: Vec<char>,
    is_wrapped: bool,
    phase: Phase,
    parser: Parser,
}

impl PartialJson {
    /// `is_wrapped` tells whether the model was asked to put the answer into a wrapper.
    pub fn new(schema: Option<&str>, is_wrapped: bool) -> Self {
        let model = schema.and_then(|it| Json::parse(it).ok()).map(|it| Model::of(&it));
        let allows = |value| model.as_ref().is_none_or(|it| it.has_kind(it.root, &value));
        let (object, array) = (allows(Map::new().into()), allows(Value::Array(Vec::new())));
        // Prose has quotes too, so a string is followed only where the answer must be one.
        let kinds = [('{', object || is_wrapped), ('[', array), ('"', !object && !array)];
        let openers = kinds.into_iter().filter(|(_, is_allowed)| *is_allowed).map(|(c, _)| c);
        Self {
            openers: openers.collect(),
            is_wrapped,
            phase: Phase::Seeking,
            parser: Parser::default(),
        }
    }

    /// Takes the next part of the text, and gives the value if that has changed it.
    pub fn feed(&mut self, part: &str) -> Option<&Value> {
        part.chars().for_each(|c| self.take(c));
        self.parser.flush();
        let has_changed = self.parser.tree.take_changed();
        self.value().filter(|_| has_changed)
    }

    /// The answer so far, once there is something in it.
    pub fn value(&self) -> Option<&Value> {
        let root = self.parser.tree.root();
        // A server that ignores schemas gives the answer alone.
        let wrapper = root.as_object().filter(|it| self.is_wrapped && it.len() == 1);
        let answer = wrapper.and_then(|it| it.get(SentSchema::WRAPPER)).unwrap_or(root);
        has_content(answer).then_some(answer)
    }

    fn take(&mut self, c: char) {
        match self.phase {
            Phase::Seeking if self.openers.contains(&c) => self.read(c),
            Phase::Reading => self.read(c),
            Phase::Skipping(depth) => self.skip(depth, c),
            Phase::Seeking | Phase::Over => {}
        }
    }

    fn read(&mut self, c: char) {
        let is_lost = self.parser.take(c).is_err();
        if !is_lost && !self.parser.is_done() {
            self.phase = Phase::Reading;
            return;
        }
        self.parser.flush();
        if has_content(self.parser.tree.root()) {
            self.phase = Phase::Over;
        } else {
            // Brackets with no value in them were prose, and the JSON may yet come.
            self.parser = Parser::default();
            self.phase = Phase::Seeking;
            if is_lost {
                self.skip(1, c);
            }
        }
    }

    fn skip(&mut self, depth: usize, c: char) {
        self.phase = match c {
            '{' | '[' => Phase::Skipping(depth + 1),
            '}' | ']' if depth == 1 => Phase::Seeking,
            '}' | ']' => Phase::Skipping(depth - 1),
            _ => Phase::Skipping(depth),
        };
    }
}

fn has_content(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(_) | Value::Number(_) => true,
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(entries) => !entries.is_empty(),
    }
}
