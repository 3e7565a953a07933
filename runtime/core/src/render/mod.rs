//! The one renderer: a template is walked once to size the text, and once to fill it.

mod place;
mod print;

use std::borrow::Cow;

use crate::spec::{Block, Path, Piece, Root, Template};
use crate::{Items, Media, Place, Value, ValueRef, Words};

/// What the holes of a template are filled from, apart from the input.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    pub args: &'a [ValueRef<'a>],
    pub env: &'a [String],
    pub call: Option<(&'a Words<'a>, Place<'a>)>,
}

/// Where the innermost `#each` is in its list.
struct Item<'a> {
    value: ValueRef<'a>,
    index: usize,
    count: usize,
}

impl Item<'_> {
    const NONE: Self = Self { value: ValueRef::Absent, index: 0, count: 0 };
}

/// Takes the text of a template in order.
trait Sink {
    fn write(&mut self, text: &str, is_input: bool);

    fn text(&mut self, text: &str) {
        self.write(text, false);
    }

    fn media(&mut self, media: Media) {
        self.text(media.label());
    }
}

#[derive(Default)]
struct Size {
    bytes: usize,
    inputs: usize,
}

impl Sink for Size {
    #[inline]
    fn write(&mut self, text: &str, is_input: bool) {
        self.bytes += text.len();
        self.inputs += usize::from(is_input);
    }
}

impl Sink for String {
    #[inline]
    fn write(&mut self, text: &str, _: bool) {
        self.push_str(text);
    }
}

/// The text on both sides of an input that is used once.
#[derive(Default)]
struct Frame {
    text: String,
    input_at: usize,
}

impl Sink for Frame {
    fn write(&mut self, text: &str, is_input: bool) {
        if is_input { self.input_at = self.text.len() } else { self.text.push_str(text) }
    }
}

/// From this size, an owned input is moved within its buffer rather than held twice.
const LARGE_INPUT: usize = 64 * 1024;

impl Scope<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn fill(&self, template: &[Piece], input: Cow<'_, str>) -> String {
        let mut size = Size::default();
        self.walk(template, &input, &Item::NONE, &mut size);
        match input {
            Cow::Owned(input) if size.inputs == 1 && input.len() >= LARGE_INPUT => {
                self.fill_around(template, input)
            }
            input => {
                let mut text = String::with_capacity(size.bytes);
                self.walk(template, &input, &Item::NONE, &mut text);
                text
            }
        }
    }

    #[cold]
    fn fill_around(&self, template: &[Piece], mut input: String) -> String {
        let mut frame = Frame::default();
        self.walk(template, &input, &Item::NONE, &mut frame);
        let (before, after) = frame.text.split_at(frame.input_at);
        input.reserve_exact(frame.text.len());
        input.insert_str(0, before);
        input + after
    }

    // Inlined and small, so that the optimizer unrolls it over a compiled template.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn walk(&self, template: &[Piece], input: &str, item: &Item<'_>, sink: &mut impl Sink) {
        for piece in template {
            let text = match piece {
                Piece::Text(text) => Some(&**text),
                Piece::Input => Some(input),
                Piece::Arg(index) => self.args.get(*index).and_then(|value| value.as_text()),
                _ => None,
            };
            match text {
                Some(text) => sink.write(text, matches!(piece, Piece::Input)),
                None => self.walk_other(piece, input, item, sink),
            }
        }
    }

    #[inline(never)]
    fn walk_other(&self, piece: &Piece, input: &str, item: &Item<'_>, sink: &mut impl Sink) {
        let line = || self.call.map_or("", |(words, _)| &words.line);
        let word = |position: u32| self.call?.0.each.get(position as usize);
        match piece {
            Piece::Text(_) | Piece::Input => unreachable!("taken by `walk`"),
            Piece::Arg(index) => print::value(self.args[*index], sink),
            Piece::Env(index) => sink.text(&self.env[*index]),
            Piece::Value(path) => print::value(self.find(path, input, item), sink),
            Piece::If(block) => self.walk(self.branch(block, input, item), input, item, sink),
            Piece::Each(block) => match self.find(&block.subject, input, item) {
                ValueRef::List(items) if items.count() > 0 => {
                    self.walk_items(&block.then, items, input, sink)
                }
                _ => self.walk(&block.otherwise, input, item, sink),
            },
            Piece::Arguments => sink.text(line()),
            Piece::Word(position, written) => sink.text(word(*position).map_or(written, |it| it)),
            Piece::Variable(variable, written) => {
                sink.text(self.call.and_then(|(_, place)| place.get(*variable)).unwrap_or(written));
            }
            Piece::Unclaimed(first) if word(*first).is_none() && !line().is_empty() => {
                sink.text("\n\nARGUMENTS: ");
                sink.text(line());
            }
            Piece::Piped if !is_blank(input) => {
                sink.text("\n\n");
                sink.write(input, true);
            }
            Piece::Unclaimed(_) | Piece::Piped => {}
        }
    }

    /// What is repeated is nearly all text and values, which are written here without a further call.
    #[inline(never)]
    fn walk_items(&self, template: &[Piece], items: &dyn Items, input: &str, sink: &mut impl Sink) {
        let count = items.count();
        for index in 0..count {
            let item = Item { value: items.item(index), index, count };
            for piece in template {
                match piece {
                    Piece::Text(text) => sink.text(text),
                    Piece::Value(path) => print::value(self.find(path, input, &item), sink),
                    other => self.walk(std::slice::from_ref(other), input, &item, sink),
                }
            }
        }
    }

    #[inline]
    fn branch<'b>(&self, block: &'b Block, input: &str, item: &Item<'_>) -> &'b Template {
        let subject = self.find(&block.subject, input, item);
        let passes = match &block.equals {
            Value::Absent => subject.is_set(),
            literal => subject.equals(literal),
        };
        if passes { &block.then } else { &block.otherwise }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn find<'v>(&'v self, path: &Path, input: &'v str, item: &Item<'v>) -> ValueRef<'v> {
        let mut value = match path.root {
            Root::Arg(index) => self.args[index],
            Root::Input if is_blank(input) => ValueRef::Absent,
            Root::Input => ValueRef::Text(input.trim()),
            Root::This => item.value,
            Root::Index => ValueRef::Integer(item.index as i64),
            Root::Number => ValueRef::Integer(item.index as i64 + 1),
            Root::First => ValueRef::Switch(item.index == 0),
            Root::Last => ValueRef::Switch(item.index + 1 == item.count),
        };
        for key in path.keys.iter() {
            let ValueRef::Record(record) = value else { return ValueRef::Absent };
            value = record.get(key);
        }
        value
    }
}

impl Value {
    /// The value as compact JSON.
    pub fn to_json(&self) -> String {
        let mut text = String::new();
        print::json(crate::Field::value(self), &mut text);
        text
    }
}

#[inline]
pub(crate) fn is_blank(text: &str) -> bool {
    !text.as_bytes().first().is_some_and(u8::is_ascii_graphic) && text.trim_start().is_empty()
}

/// Fills a template that has no input, such as a backend's.
///
/// Not a method, which users could call on a spec's template with too few values.
pub fn fill_template(template: &[Piece], args: &[ValueRef<'_>], env: &[String]) -> String {
    Scope { args, env, call: None }.fill(template, Cow::Borrowed(""))
}
