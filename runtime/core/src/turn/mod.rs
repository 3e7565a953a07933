//! One earlier message of a conversation.

#[cfg(feature = "json")]
mod stored;

use crate::spec::Role;
use crate::{Message, Placed};

/// What the user or the model said earlier. A turn is never a system message.
///
/// With any feature that brings serde in, it serializes as `{"role": "user", "content": "…"}`.
/// Images and PDFs are listed under `media`, in base64.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Turn {
    role: Role,
    text: String,
    media: Box<[Placed]>,
}

impl Turn {
    /// What the user said.
    pub fn user(text: impl Into<String>) -> Self {
        Self { role: Role::User, text: text.into(), media: Box::default() }
    }

    /// What the model said.
    pub fn assistant(text: impl Into<String>) -> Self {
        Self { role: Role::Assistant, text: text.into(), media: Box::default() }
    }

    /// Who said it.
    pub fn role(&self) -> Role {
        self.role
    }

    /// What was said. `[image]` or `[document]` stands for each of [`Self::media`].
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Its images and PDFs, in their order.
    pub fn media(&self) -> &[Placed] {
        &self.media
    }

    pub(crate) fn with_media(self, media: Box<[Placed]>) -> Self {
        Self { media, ..self }
    }

    pub(crate) fn message(&self) -> Message<'_> {
        Message { role: self.role, content: &self.text, media: &self.media }
    }
}
