//! Finds where images and PDFs stand in a filled template. Only a prompt that can have one pays for
//! this walk.

use super::{Item, Scope, Sink};
use crate::spec::Piece;
use crate::{Media, Placed};

struct Places<'a> {
    bytes: usize,
    in_input: &'a [Placed],
    found: Vec<Placed>,
}

impl Sink for Places<'_> {
    fn write(&mut self, text: &str, is_input: bool) {
        if is_input {
            self.found.extend(self.in_input.iter().map(|placed| placed.moved(self.bytes)));
        }
        self.bytes += text.len();
    }

    fn media(&mut self, media: Media) {
        let placed = Placed::at(self.bytes, media);
        self.bytes = placed.range.end;
        self.found.push(placed);
    }
}

impl Scope<'_> {
    /// The images and PDFs in the text that `fill` gives, in their order.
    #[cold]
    pub fn place(self, template: &[Piece], input: &str, in_input: &[Placed]) -> Vec<Placed> {
        let mut places = Places { bytes: 0, in_input, found: Vec::new() };
        self.walk(template, input, &Item::NONE, &mut places);
        places.found
    }
}
