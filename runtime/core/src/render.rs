//! The one renderer: a template is walked once to size the text, and once to fill it.

use std::borrow::Cow;

use crate::spec::{Block, Piece, Template};
use crate::{Place, ValueRef, Words};

/// What the holes of a template are filled from, apart from the input.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    pub args: &'a [ValueRef<'a>],
    pub env: &'a [String],
    pub call: Option<(&'a Words<'a>, Place<'a>)>,
}

/// Takes the text of a template in order.
trait Sink {
    fn write(&mut self, text: &str, is_input: bool);

    fn text(&mut self, text: &str) {
        self.write(text, false);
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
        self.walk(template, &input, ValueRef::Absent, &mut size);
        match input {
            Cow::Owned(input) if size.inputs == 1 && input.len() >= LARGE_INPUT => {
                self.fill_around(template, input)
            }
            input => {
                let mut text = String::with_capacity(size.bytes);
                self.walk(template, &input, ValueRef::Absent, &mut text);
                text
            }
        }
    }

    #[cold]
    fn fill_around(&self, template: &[Piece], mut input: String) -> String {
        let mut frame = Frame::default();
        self.walk(template, &input, ValueRef::Absent, &mut frame);
        let (before, after) = frame.text.split_at(frame.input_at);
        input.reserve_exact(frame.text.len());
        input.insert_str(0, before);
        input + after
    }

    // Inlined and small, so that the optimizer unrolls it over a compiled template.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn walk(&self, template: &[Piece], input: &str, this: ValueRef<'_>, sink: &mut impl Sink) {
        for piece in template {
            let text = match piece {
                Piece::Text(text) => Some(&**text),
                Piece::Input => Some(input),
                Piece::Arg(index) => self.args.get(*index).and_then(|value| value.as_text()),
                _ => None,
            };
            match text {
                Some(text) => sink.write(text, matches!(piece, Piece::Input)),
                None => self.walk_other(piece, input, this, sink),
            }
        }
    }

    #[inline(never)]
    fn walk_other(&self, piece: &Piece, input: &str, this: ValueRef<'_>, sink: &mut impl Sink) {
        let line = || self.call.map_or("", |(words, _)| &words.line);
        let word = |position: u32| self.call?.0.each.get(position as usize);
        match piece {
            Piece::Text(_) | Piece::Input => unreachable!("taken by `walk`"),
            Piece::Arg(index) => write_value(self.args[*index], sink),
            Piece::Env(index) => sink.text(&self.env[*index]),
            Piece::This => write_value(this, sink),
            Piece::If(block) => self.walk(self.branch(block), input, this, sink),
            Piece::Each(block) => match self.args[block.arg] {
                ValueRef::List(items) if items.item(0).is_some() => {
                    for item in (0..).map_while(|index| items.item(index)) {
                        self.walk(&block.then, input, item, sink);
                    }
                }
                _ => self.walk(&block.otherwise, input, this, sink),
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

    fn branch<'b>(&self, block: &'b Block) -> &'b Template {
        if self.args[block.arg].is_set() { &block.then } else { &block.otherwise }
    }
}

fn write_value(value: ValueRef<'_>, sink: &mut impl Sink) {
    match value {
        ValueRef::Text(text) => sink.text(text),
        ValueRef::Integer(number) => write_integer(number, sink),
        ValueRef::Switch(on) => sink.text(if on { "true" } else { "false" }),
        // The reader lets no template print these.
        ValueRef::Absent | ValueRef::List(_) => {}
    }
}

fn write_integer(number: i64, sink: &mut impl Sink) {
    struct Digits<'a, S>(&'a mut S);

    impl<S: Sink> std::fmt::Write for Digits<'_, S> {
        fn write_str(&mut self, digits: &str) -> std::fmt::Result {
            self.0.text(digits);
            Ok(())
        }
    }

    // A sink cannot fail.
    let _ = std::fmt::write(&mut Digits(sink), format_args!("{number}"));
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
