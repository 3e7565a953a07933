//! Makes the text of a message: it is written once to size the text, and once to fill it.

use std::borrow::Cow;

use crate::Media;

/// Takes the text of a message in order.
pub trait Sink {
    /// Takes the next part.
    fn write(&mut self, text: &str, is_input: bool);

    /// Takes a part that is not the input.
    #[inline]
    fn text(&mut self, text: &str) {
        self.write(text, false);
    }

    /// Takes an image or a PDF.
    fn media(&mut self, media: Media) {
        self.text(media.label());
    }
}

/// A template with its values.
pub trait Writing: Copy {
    /// Gives `sink` the same parts each time.
    fn write(self, input: &str, sink: &mut impl Sink);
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

#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn fill(writing: impl Writing, input: Cow<'_, str>) -> String {
    let mut size = Size::default();
    writing.write(&input, &mut size);
    match input {
        Cow::Owned(input) if size.inputs == 1 && input.len() >= LARGE_INPUT => {
            fill_around(writing, input)
        }
        input => {
            let mut text = String::with_capacity(size.bytes);
            writing.write(&input, &mut text);
            text
        }
    }
}

#[cold]
fn fill_around(writing: impl Writing, mut input: String) -> String {
    let mut frame = Frame::default();
    writing.write(&input, &mut frame);
    let (before, after) = frame.text.split_at(frame.input_at);
    input.reserve_exact(frame.text.len());
    input.insert_str(0, before);
    input + after
}
