//! The renderer, which walks a template and gives its parts to a sink.

mod fill;
mod item;
mod place;
mod print;

use std::borrow::Cow;

pub(crate) use fill::fill;
pub use fill::{Sink, Writing};
pub use item::Item;
pub use print::value as print_value;

use crate::spec::{Block, Path, Piece};
use crate::{Place, Value, ValueRef, Words};

/// What the holes of a template are filled from, apart from the input.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    pub args: &'a [ValueRef<'a>],
    pub env: &'a [String],
    pub call: Option<(&'a Words<'a>, Place<'a>)>,
}

impl Writing for (Scope<'_>, &[Piece]) {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write(self, input: &str, sink: &mut impl Sink) {
        self.0.walk(self.1, input, &Item::NONE, sink);
    }
}

impl Scope<'_> {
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
            Piece::If(block) => {
                let passes = self.find(&block.subject, input, item).passes(&block.equals);
                self.walk(if passes { &block.then } else { &block.otherwise }, input, item, sink);
            }
            Piece::Each(block) => self.walk_items(block, input, item, sink),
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
    fn walk_items(&self, block: &Block, input: &str, outer: &Item<'_>, sink: &mut impl Sink) {
        let list = self.find(&block.subject, input, outer);
        let count = Item::count(list);
        if count == 0 {
            self.walk(&block.otherwise, input, outer, sink);
        }
        for index in 0..count {
            let item = Item::at(list, index, count);
            for piece in block.then.iter() {
                match piece {
                    Piece::Text(text) => sink.text(text),
                    Piece::Value(path) => print::value(self.find(path, input, &item), sink),
                    other => self.walk(std::slice::from_ref(other), input, &item, sink),
                }
            }
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn find<'v>(&'v self, path: &Path, input: &'v str, item: &Item<'v>) -> ValueRef<'v> {
        path.keys.iter().fold(item.root(path.root, self.args, input), |value, key| value.field(key))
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
    fill((Scope { args, env, call: None }, template), Cow::Borrowed(""))
}
