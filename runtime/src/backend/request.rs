//! What a backend is asked.

use std::borrow::Cow;
use std::fmt;

use include_commands_core::json::Json;
use include_commands_core::spec::{BackendSpec, Generation, Role};
use include_commands_core::{Document, Image, Media, Message, Rendered};

use crate::routing::Target;

/// One try of a call, by what it means. It holds no address and no key.
#[derive(Clone)]
pub struct Request<'a> {
    /// The prompt as it was rendered, and by `spec()` its command.
    pub prompt: &'a Rendered,
    /// The name by which the model was chosen, if one was.
    pub model: Option<&'a str>,
    /// What is sent: the messages of the prompt, and any that the call has added.
    pub messages: Vec<ChatMessage<'a>>,
    /// The settings of the command and its model, without those that the model refuses.
    pub generation: Generation,
    /// Whether the caller is shown the text as it arrives.
    pub stream: bool,
    pub(crate) target: &'a Target,
    pub(crate) schema: Option<&'a SentSchema>,
    pub(crate) streaming: Streaming,
    /// How many of the messages the service should cache.
    pub(crate) cached_messages: usize,
}

/// A role and what it says.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ChatMessage<'a> {
    /// Who says it.
    pub role: Role,
    /// What is said, in order.
    pub parts: Vec<Part<'a>>,
}

/// A part of a message.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Part<'a> {
    /// Text.
    Text(Cow<'a, str>),
    /// A picture.
    Image(Image),
    /// A PDF.
    Document(Document),
}

/// An output schema in a form that a service takes.
pub(crate) struct SentSchema {
    pub json: Json,
    /// Whether OpenAI's strict mode takes it.
    pub is_strict: bool,
    /// Whether the answer stands under [`Self::WRAPPER`], since the root must be an object.
    pub is_wrapped: bool,
}

impl SentSchema {
    pub const WRAPPER: &str = "result";
}

/// How much of streaming a server takes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Streaming {
    Full,
    WithoutUsage,
    Never,
}

impl<'a> ChatMessage<'a> {
    /// A message that is one text.
    pub fn new(role: Role, text: impl Into<Cow<'a, str>>) -> Self {
        Self { role, parts: vec![Part::Text(text.into())] }
    }

    /// Its text, without the other parts.
    pub fn text(&self) -> Cow<'_, str> {
        match &self.parts[..] {
            [Part::Text(only)] => Cow::Borrowed(only),
            parts => parts.iter().filter_map(Part::as_text).collect(),
        }
    }
}

impl<'a> From<Message<'a>> for ChatMessage<'a> {
    /// Cuts the text where its images and PDFs stand.
    fn from(Message { role, content, media, .. }: Message<'a>) -> Self {
        if media.is_empty() {
            return Self::new(role, content);
        }
        let (mut parts, mut start) = (Vec::new(), 0);
        for placed in media {
            parts.push(Part::Text(content[start..placed.range.start].into()));
            parts.push(placed.media.clone().into());
            start = placed.range.end;
        }
        parts.push(Part::Text(content[start..].into()));
        parts.retain(|part| part.as_text() != Some(""));
        Self { role, parts }
    }
}

impl From<Media> for Part<'_> {
    fn from(media: Media) -> Self {
        match media {
            Media::Image(image) => Self::Image(image),
            Media::Document(document) => Self::Document(document),
            other => unreachable!("{other:?} has no part"),
        }
    }
}

impl Part<'_> {
    /// The text, if this is one.
    pub fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

impl Request<'_> {
    /// The id of the backend or provider, such as `openai`. Empty if the model's name has none.
    pub fn backend(&self) -> &str {
        &self.target.backend.id
    }

    /// The name that the backend knows the model by.
    pub fn backend_model(&self) -> &str {
        &self.target.model
    }

    /// The JSON Schema that the answer must meet, if the command has one.
    pub fn schema(&self) -> Option<&str> {
        self.prompt.spec().settings.output.schema.as_deref()
    }

    /// Whether the answer is asked for in parts. A long one is, even if nobody watches, since
    /// gateways drop a connection that stays silent for minutes.
    pub(crate) fn asks_for_stream(&self) -> bool {
        const LONG_ANSWER: u64 = 16_384;
        let may_be_long = self.max_tokens().is_some_and(|tokens| tokens > LONG_ANSWER)
            || matches!(self.generation.effort.as_deref(), Some("high" | "xhigh" | "max"));
        self.streaming != Streaming::Never && (self.stream || may_be_long)
    }

    pub(crate) fn max_tokens(&self) -> Option<u64> {
        self.generation.max_tokens.or(self.target.backend.kind.default_max_tokens())
    }

    /// Unless the backend sets it, the limit grows with the answer, as in Anthropic's SDK.
    pub(crate) fn timeout_secs(&self) -> u64 {
        const TOKENS_A_SECOND: u64 = 35;
        const MOST_SECS: u64 = 4 * 3600;
        let writing = self.max_tokens().unwrap_or(0) / TOKENS_A_SECOND;
        let usual = (BackendSpec::USUAL_REQUEST_SECS + writing).min(MOST_SECS);
        self.target.backend.request_secs.unwrap_or(usual)
    }
}

impl fmt::Debug for Request<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Request")
            .field("command", &self.prompt.spec().name)
            .field("model", &self.model)
            .field("messages", &self.messages)
            .field("generation", &self.generation)
            .field("stream", &self.stream)
            .finish_non_exhaustive()
    }
}
