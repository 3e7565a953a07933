//! A rendered command.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::Arc;

use crate::render::{Scope, is_blank};
use crate::spec::{Piece, Role, Spec};
use crate::{Shared, Text, Turn};

/// A rendered command whose answer is a `T`. It displays as its last user message.
///
/// All but the answer's type is in [`Rendered`], whose methods it has.
pub struct Prompt<T = String> {
    pub(crate) rendered: Rendered,
    output: PhantomData<fn() -> T>,
}

/// The messages of a [`Prompt`], and the command that they came from.
#[derive(Debug, Clone, PartialEq)]
pub struct Rendered {
    pub(crate) spec: Shared<Spec>,
    pub(crate) lead: Box<[Filled]>,
    pub(crate) text: String,
    pub(crate) upload: Option<Arc<Upload>>,
    pub(crate) blank_input: bool,
}

/// A message before the body, which is not copied if it has no hole.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Filled {
    Fixed(Text),
    Made(String),
    /// Of the history, which follows the messages of the command's file.
    Earlier(Turn),
}

/// One message of a prompt.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Message<'a> {
    /// Who says it.
    pub role: Role,
    /// What is said.
    pub content: &'a str,
}

/// A recording for a transcriptions model.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Upload {
    /// The file name. Servers tell the format by its extension; if there is none, one is added.
    pub name: String,
    /// The file's content.
    pub bytes: Vec<u8>,
}

impl Upload {
    /// A recording with this file name and content.
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), bytes: bytes.into() }
    }
}

impl fmt::Debug for Upload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Upload({:?}, {} bytes)", self.name, self.bytes.len())
    }
}

impl Rendered {
    // `spec` and `owner` are one command. The plain reference lets the optimizer see a static's.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn new(
        spec: &Spec,
        owner: Shared<Spec>,
        scope: Scope<'_>,
        input: Cow<'_, str>,
    ) -> Self {
        let blank_input = is_blank(&input);
        let lead =
            if spec.settings.lead.is_empty() { Box::default() } else { fill_lead(spec, scope) };
        Self { lead, text: scope.fill(&spec.body, input), spec: owner, upload: None, blank_input }
    }

    pub(crate) fn with_upload(self, upload: Upload) -> Self {
        Self { blank_input: upload.bytes.is_empty(), upload: Some(Arc::new(upload)), ..self }
    }

    /// The last user message.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The system message, the examples, the history, and then the last user message. A blank system
    /// message or earlier turn is left out, and so is an example with a blank side.
    pub fn messages(&self) -> Vec<Message<'_>> {
        let turns = self.spec.settings.lead.iter().zip(&self.lead);
        let lead = turns.map(|(turn, filled)| Message {
            role: turn.role,
            content: match filled {
                Filled::Fixed(text) => text,
                Filled::Made(text) => text,
                Filled::Earlier(turn) => turn.text(),
            },
        });
        let mut lead = lead.peekable();
        let mut messages = Vec::with_capacity(self.lead.len() + 1);
        while let Some(first) = lead.next() {
            let answer = lead.next_if(|next| next.role == Role::Assistant);
            if !is_blank(first.content) && answer.is_none_or(|it| !is_blank(it.content)) {
                messages.push(first);
                messages.extend(answer);
            }
        }
        let history = self.history().filter(|turn| !is_blank(turn.text()));
        messages.extend(history.map(|turn| Message { role: turn.role(), content: turn.text() }));
        messages.push(Message { role: Role::User, content: &self.text });
        messages
    }

    /// The command, with its model, generation settings and contract.
    pub fn spec(&self) -> &Spec {
        &self.spec
    }

    /// The recording of a `binary` command.
    pub fn upload(&self) -> Option<&Upload> {
        self.upload.as_deref()
    }

    /// Whether the command needs an input and was given a blank one. No client sends such a prompt.
    pub fn lacks_input(&self) -> bool {
        let input = self.spec.input;
        self.blank_input && input.mode.is_some() && !input.allow_empty
    }

    /// The last user message, without a copy.
    pub fn into_text(self) -> String {
        self.text
    }
}

fn fill_lead(spec: &Spec, scope: Scope<'_>) -> Box<[Filled]> {
    let fill = |template: &[Piece]| match template {
        [Piece::Text(text)] => Filled::Fixed(text.clone()),
        template => Filled::Made(scope.fill(template, Cow::Borrowed(""))),
    };
    spec.settings.lead.iter().map(|turn| fill(&turn.template)).collect()
}

impl<T> Prompt<T> {
    /// The last user message, without a copy.
    pub fn into_text(self) -> String {
        self.rendered.text
    }

    /// The same prompt, whose answer is read into a serde type of your own.
    ///
    /// The answer is still checked against the command's contract first. A text answer is read as
    /// a JSON string is, so it can become an enum.
    #[must_use]
    pub fn answer_as<U>(self) -> Prompt<U> {
        self.rendered.into()
    }
}

impl<T> From<Rendered> for Prompt<T> {
    #[inline]
    fn from(rendered: Rendered) -> Self {
        Self { rendered, output: PhantomData }
    }
}

impl<T> Deref for Prompt<T> {
    type Target = Rendered;

    fn deref(&self) -> &Rendered {
        &self.rendered
    }
}

impl<T> Clone for Prompt<T> {
    fn clone(&self) -> Self {
        self.rendered.clone().into()
    }
}

impl<T> PartialEq for Prompt<T> {
    fn eq(&self, other: &Self) -> bool {
        self.rendered == other.rendered
    }
}

impl<T> fmt::Debug for Prompt<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Prompt")
            .field("command", &self.spec.name)
            .field("messages", &self.messages())
            .finish()
    }
}

impl<T> fmt::Display for Prompt<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(f)
    }
}

/// An environment variable that a command reads is not set, or is not Unicode.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct EnvError {
    /// The variable.
    pub name: String,
    unset: bool,
}

impl fmt::Display for EnvError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fault = if self.unset { "is not set" } else { "is not valid Unicode" };
        write!(f, "the environment variable `{}` {fault}", self.name)
    }
}

impl std::error::Error for EnvError {}

impl Spec {
    /// The values of the variables that the templates read.
    pub fn read_env(&self) -> Result<Vec<String>, EnvError> {
        let read = |name: &Text| {
            std::env::var(&**name).map_err(|error| EnvError {
                name: name.to_string(),
                unset: error == std::env::VarError::NotPresent,
            })
        };
        self.settings.env.iter().map(read).collect()
    }
}
