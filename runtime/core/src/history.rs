//! The earlier turns of a prompt.
//!
//! They follow the examples in the prompt's lead, so a prompt without them pays nothing.

use crate::prompt::{Files, Filled};
use crate::render::is_blank;
use crate::spec::{Piece, Spec};
use crate::{Prompt, Rendered, Shared, Turn, fill_template};

impl Rendered {
    /// The earlier turns, which stand between the examples and the last user message.
    pub fn history(&self) -> impl Iterator<Item = &Turn> {
        self.lead.iter().filter_map(|filled| match filled {
            Filled::Earlier(turn) => Some(turn),
            _ => None,
        })
    }

    /// The last user message, with its images and PDFs.
    pub fn last_turn(&self) -> Turn {
        Turn::user(self.text()).with_media(self.media().into())
    }

    /// The conversation to store once `answer` has come: the history, the last user message and
    /// the answer, which is a `Reply` or its text.
    pub fn turns(&self, answer: impl AsRef<str>) -> Vec<Turn> {
        let new = [self.last_turn(), Turn::assistant(answer.as_ref())];
        self.history().cloned().chain(new).collect()
    }

    /// The system message and the examples, without the history.
    fn own_lead(&self) -> &[Filled] {
        &self.lead[..self.spec.settings.lead.len()]
    }
}

impl<T> Prompt<T> {
    /// Puts `turns` right after the examples, and so before any turns that it already has.
    #[must_use]
    pub fn with_history(self, turns: impl IntoIterator<Item = Turn>) -> Self {
        let mut rendered = self.rendered;
        let (mut lead, at) = (rendered.lead.into_vec(), rendered.spec.settings.lead.len());
        lead.splice(at..at, turns.into_iter().map(Filled::Earlier));
        rendered.lead = lead.into();
        rendered.into()
    }

    /// The next prompt, in which `text` follows this one's `answer`: a `Reply` or its text.
    ///
    /// It has the same system message, examples, contract and type. No template is applied to `text`.
    #[must_use]
    pub fn follow_up(&self, answer: impl AsRef<str>, text: impl Into<String>) -> Self {
        self.resume(self.turns(answer), text)
    }

    /// As [`Self::follow_up`], for a conversation that was stored. `turns` and `text` take the place
    /// of this prompt's history and last message.
    #[must_use]
    pub fn resume(&self, turns: impl IntoIterator<Item = Turn>, text: impl Into<String>) -> Self {
        let text = text.into();
        let next = Rendered {
            spec: self.spec.clone(),
            lead: self.own_lead().into(),
            blank_input: is_blank(&text),
            text,
            files: self.files.as_deref().and_then(Files::kept),
        };
        Self::from(next).with_history(turns)
    }
}

/// A prompt to [resume](Prompt::resume), if the system message and the examples are fixed text.
/// It needs no arguments, as it has no last message.
pub fn fixed_lead(spec: &Shared<Spec>) -> Option<Rendered> {
    let mut lead = Vec::new();
    for turn in spec.settings.lead.iter() {
        if !turn.template.iter().all(|piece| matches!(piece, Piece::Text(_))) {
            return None;
        }
        lead.push(Filled::Made(fill_template(&turn.template, &[], &[]), Box::default()));
    }
    let (spec, lead) = (spec.clone(), lead.into());
    Some(Rendered { spec, lead, text: String::new(), files: None, blank_input: true })
}
