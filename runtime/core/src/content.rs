//! Text with images and PDFs at places in it.
//!
//! A label such as `[image]` stands in the text for each, so whoever reads only the text sees that
//! something is there. Offsets alone tell which labels are real, so no text can forge one.

use std::borrow::Cow;
use std::ops::Range;

use crate::{Document, Image, Media};

/// An image or a PDF, and its place in a message.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Placed {
    /// The bytes of the message's text that it replaces: `[image]` or `[document]`.
    pub range: Range<usize>,
    /// What is sent there.
    pub media: Media,
}

impl Placed {
    pub(crate) fn at(start: usize, media: Media) -> Self {
        Self { range: start..start + media.label().len(), media }
    }

    /// The same, after `offset` more bytes of text.
    pub(crate) fn moved(&self, offset: usize) -> Self {
        Self::at(self.range.start + offset, self.media.clone())
    }
}

/// The input of a command.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Content<'a> {
    pub(crate) text: Cow<'a, str>,
    pub(crate) media: Vec<Placed>,
}

impl Content<'_> {
    /// Its text, with a label for each of [`Self::media`].
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Its images and PDFs, in their order.
    pub fn media(&self) -> &[Placed] {
        &self.media
    }

    /// Adds `more` at the end.
    pub fn push<'b>(&mut self, more: impl IntoInput<'b>) {
        let more = more.into_input();
        self.media.extend(more.media.iter().map(|placed| placed.moved(self.text.len())));
        self.text.to_mut().push_str(&more.text);
    }
}

/// What `render` takes as the input: any text, an [`Image`], a [`Document`] or a [`Media`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the input of a command",
    label = "expected text, an `Image` or a `Document`"
)]
pub trait IntoInput<'a> {
    /// Users cannot name what this gives, which seals the trait.
    #[doc(hidden)]
    fn into_input(self) -> Content<'a>;
}

impl<'a, T: Into<Cow<'a, str>>> IntoInput<'a> for T {
    #[inline]
    fn into_input(self) -> Content<'a> {
        Content { text: self.into(), media: Vec::new() }
    }
}

impl<'a> IntoInput<'a> for Content<'a> {
    fn into_input(self) -> Self {
        self
    }
}

impl<'a> IntoInput<'a> for Media {
    fn into_input(self) -> Content<'a> {
        Content { text: self.label().into(), media: vec![Placed::at(0, self)] }
    }
}

impl<'a> IntoInput<'a> for Image {
    fn into_input(self) -> Content<'a> {
        Media::from(self).into_input()
    }
}

impl<'a> IntoInput<'a> for Document {
    fn into_input(self) -> Content<'a> {
        Media::from(self).into_input()
    }
}
