//! Writes a tree, with its changes, as compact JSON.

use std::fmt::Write;

use super::change::{Change, Member};
use super::log::{Log, Mend};
use super::refusal::Refusal;
use super::scalar::literal;
use super::tree::{Kind, Node};

pub(super) fn print(
    node: &Node<'_>,
    change: &Change<'_>,
    log: &mut Log,
) -> Result<String, Refusal> {
    let mut printer = Printer { json: String::new(), log };
    printer.value(node, change).map(|()| printer.json)
}

struct Printer<'a> {
    json: String,
    log: &'a mut Log,
}

impl Printer<'_> {
    fn value(&mut self, node: &Node<'_>, change: &Change<'_>) -> Result<(), Refusal> {
        match change {
            Change::Keep | Change::Omit => return self.written(node, &[]),
            Change::Members(changed) => return self.written(node, changed),
            Change::Refuse(cause) => return Err(cause.at(node.at)),
            Change::String(text, mend) => {
                self.log.note(*mend);
                self.string(text);
            }
            Change::Literal(text, mend) => {
                self.log.note(*mend);
                self.json += text;
            }
        }
        Ok(())
    }

    fn written(&mut self, node: &Node<'_>, changed: &[Member<'_>]) -> Result<(), Refusal> {
        match &node.kind {
            Kind::Null(written) => self.literal("null", written),
            Kind::Boolean(value, written) => self.literal(literal(*value), written),
            Kind::Number(digits) => self.json += digits,
            Kind::String(text) => self.string(text),
            Kind::Word(word) => {
                self.log.note(Mend::BareWord);
                self.string(word);
            }
            Kind::Array(items) => {
                self.json.push('[');
                self.members(items.iter().map(|item| (None, item)), changed)?;
                self.json.push(']');
            }
            Kind::Object(entries) => {
                self.json.push('{');
                self.members(entries.iter().map(|(key, value)| (Some(&**key), value)), changed)?;
                self.json.push('}');
            }
        }
        Ok(())
    }

    fn members<'n>(
        &mut self,
        members: impl Iterator<Item = (Option<&'n str>, &'n Node<'n>)>,
        changed: &[Member<'_>],
    ) -> Result<(), Refusal> {
        let (start, mut changed) = (self.json.len(), changed.iter().peekable());
        for (index, (key, value)) in members.enumerate() {
            let member = changed.next_if(|it| it.index == index);
            let (new_key, change) = member.map_or((None, &Change::Keep), |it| (it.key, &it.change));
            if matches!(change, Change::Omit) {
                self.log.note(Mend::NullProperty);
                continue;
            }
            if self.json.len() > start {
                self.json.push(',');
            }
            if new_key.is_some() {
                self.log.note(Mend::KeySpelling);
            }
            if let Some(key) = new_key.or(key) {
                self.string(key);
                self.json.push(':');
            }
            self.value(value, change)?;
        }
        Ok(())
    }

    fn literal(&mut self, literal: &str, written: &str) {
        if literal != written {
            self.log.note(Mend::Literal);
        }
        self.json += literal;
    }

    fn string(&mut self, mut text: &str) {
        self.json.push('"');
        while let Some(at) = text.bytes().position(|it| it < b' ' || it == b'"' || it == b'\\') {
            self.json += &text[..at];
            match text.as_bytes()[at] {
                b'"' => self.json += "\\\"",
                b'\\' => self.json += "\\\\",
                b'\n' => self.json += "\\n",
                b'\r' => self.json += "\\r",
                b'\t' => self.json += "\\t",
                control => _ = write!(self.json, "\\u{control:04x}"),
            }
            text = &text[at + 1..];
        }
        self.json += text;
        self.json.push('"');
    }
}
