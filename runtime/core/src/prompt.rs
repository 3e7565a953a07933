//! A rendered command.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, Range};
use std::sync::Arc;

use crate::render::{Scope, Writing, fill, is_blank};
use crate::spec::{Piece, Role, Spec};
use crate::{Content, DynamicContext, Media, Placed, Shared, Text, Turn};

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
    pub(crate) files: Option<Arc<Files>>,
    pub(crate) blank_input: bool,
}

/// What goes with the last user message. Few prompts have any, so it is kept behind one pointer.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Files {
    pub(crate) media: Vec<Placed>,
    upload: Option<Arc<Upload>>,
    /// Where a command that comes with files names their folder.
    pub(crate) folder_marks: Option<Vec<Range<usize>>>,
    pub(crate) context: DynamicContext,
}

impl Files {
    /// What a follow-up keeps. The images and PDFs stay with their turn.
    pub(crate) fn kept(&self) -> Option<Arc<Self>> {
        Some(Arc::new(Self { upload: Some(self.upload.clone()?), ..Self::default() }))
    }
}

/// A message before the body, which is not copied if it has no hole.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Filled {
    Fixed(Text),
    Made(String, Box<[Placed]>),
    /// Of the history, which follows the messages of the command's file.
    Earlier(Turn),
}

/// One message of a prompt.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Message<'a> {
    /// Who says it.
    pub role: Role,
    /// What is said. `[image]` or `[document]` stands for each of `media`.
    pub content: &'a str,
    /// Its images and PDFs, in their order.
    pub media: &'a [Placed],
}

/// A recording for a transcriptions model.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Upload {
    /// The file name. Servers detect the format by its extension; if there is none, one is added.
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
        input: Content<'_>,
    ) -> Self {
        Self::with_body(spec, owner, scope, (scope, &spec.body[..]), input)
    }

    /// `body` writes what the spec's body does in `scope`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn with_body(
        spec: &Spec,
        owner: Shared<Spec>,
        scope: Scope<'_>,
        body: impl Writing,
        input: Content<'_>,
    ) -> Self {
        let Content { text: input, media: in_input } = input;
        let has_media = spec.has_media_arguments() || !in_input.is_empty();
        let mut files = (has_media || !spec.dynamic().is_empty()).then(|| {
            let media = scope.place(&spec.body, &input, &in_input);
            let context = scope.dynamic_context(&spec.body, spec.dynamic());
            Arc::new(Files { media, context, ..Files::default() })
        });
        if spec.resources().is_some() {
            let marks = Some(scope.folder_marks(&spec.body));
            Arc::make_mut(files.get_or_insert_default()).folder_marks = marks;
        }
        let blank_input = is_blank(&input);
        let lead =
            if spec.settings.lead.is_empty() { Box::default() } else { fill_lead(spec, scope) };
        Self { lead, files, text: fill(body, input), spec: owner, blank_input }
    }

    pub(crate) fn with_upload(self, upload: Upload) -> Self {
        let blank_input = upload.bytes.is_empty();
        let files = Files { upload: Some(Arc::new(upload)), ..Files::default() };
        Self { blank_input, files: Some(Arc::new(files)), ..self }
    }

    /// The last user message. `[image]` or `[document]` stands for each of [`Self::media`].
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The images and PDFs of the last user message, in their order.
    pub fn media(&self) -> &[Placed] {
        self.files.as_deref().map_or(&[], |files| &files.media)
    }

    /// Adds an image or a PDF to the end of the last user message. The input may then be blank.
    #[must_use]
    pub fn attach(mut self, media: impl Into<Media>) -> Self {
        if !self.text.is_empty() {
            self.text.push_str("\n\n");
        }
        let placed = Placed::at(self.text.len(), media.into());
        self.text.push_str(placed.media.label());
        Arc::make_mut(self.files.get_or_insert_default()).media.push(placed);
        Self { blank_input: false, ..self }
    }

    /// The system message, the examples, the history, and then the last user message. A blank system
    /// message or earlier turn is left out, and so is an example with a blank side.
    pub fn messages(&self) -> Vec<Message<'_>> {
        let turns = self.spec.settings.lead.iter().zip(&self.lead);
        let lead = turns.map(|(turn, filled)| match filled {
            Filled::Fixed(content) => Message { role: turn.role, content, media: &[] },
            Filled::Made(content, media) => Message { role: turn.role, content, media },
            Filled::Earlier(turn) => turn.message(),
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
        messages.extend(history.map(Turn::message));
        messages.push(Message { role: Role::User, content: &self.text, media: self.media() });
        messages
    }

    /// The command, with its model, generation settings and contract.
    pub fn spec(&self) -> &Spec {
        &self.spec
    }

    /// The recording of a `binary` command.
    pub fn upload(&self) -> Option<&Upload> {
        self.files.as_ref()?.upload.as_deref()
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
    let filled = |template: &[Piece]| match template {
        [Piece::Text(text)] => Filled::Fixed(text.clone()),
        template => {
            let media = spec.has_media_arguments().then(|| scope.place(template, "", &[]));
            Filled::Made(
                fill((scope, template), Cow::Borrowed("")),
                media.unwrap_or_default().into(),
            )
        }
    };
    spec.settings.lead.iter().map(|turn| filled(&turn.template)).collect()
}

impl<T> Prompt<T> {
    /// The last user message, without a copy.
    pub fn into_text(self) -> String {
        self.rendered.text
    }

    /// Adds an image or a PDF to the end of the last user message. The input may then be blank.
    #[must_use]
    pub fn attach(self, media: impl Into<Media>) -> Self {
        self.rendered.attach(media).into()
    }

    /// The same prompt, whose answer is read into a serde type of your own.
    ///
    /// The answer is still validated against the command's contract first. A text answer is read as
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
