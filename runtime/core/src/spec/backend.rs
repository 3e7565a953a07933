use std::fmt;

use super::{Keyword, Template};
use crate::Shared::Static;
use crate::{List, Text};

/// A file in `backends/`.
#[derive(Clone, PartialEq)]
pub struct BackendSpec {
    /// The name that models use.
    pub id: Text,
    /// How it is spoken to.
    pub kind: BackendKind,
    /// What the operations' paths are added to.
    pub base_url: Template,
    /// The variable that holds the key.
    pub api_key_env: Option<Text>,
    /// A program that prints the key. Empty if there is none.
    pub api_key_command: List<Text>,
    /// More request headers.
    pub headers: List<(Text, Template)>,
    /// The environment variables that `base_url` and `headers` read.
    pub env: List<Text>,
    /// Whether the server takes a JSON Schema.
    pub structured_output: bool,
    /// The name of the token limit in a request, if it is not the usual one.
    pub max_tokens_field: Option<Text>,
    /// The operations, if they are not the usual ones.
    pub operations: List<Operation>,
    /// A program's arguments, over the values named in [`Self::PROGRAM_VALUES`].
    pub command: List<Template>,
    /// Whether the program is handed the terminal.
    pub interactive: bool,
    /// How often a transient error is tried again.
    pub retries: u32,
    /// The seconds allowed for connecting.
    pub connect_secs: u64,
    /// The timeout of one request in seconds, if the file sets them.
    pub request_secs: Option<u64>,
    /// The file that defines it.
    pub path: Text,
    /// Why no request may use it, if it is from a folder that the user has not trusted.
    pub untrusted: Option<Text>,
}

impl BackendSpec {
    /// Every default.
    pub const EMPTY: Self = Self {
        id: Static(""),
        kind: BackendKind::OpenAi,
        base_url: Static(&[]),
        api_key_env: None,
        api_key_command: Static(&[]),
        headers: Static(&[]),
        env: Static(&[]),
        structured_output: false,
        max_tokens_field: None,
        operations: Static(&[]),
        command: Static(&[]),
        interactive: false,
        retries: 2,
        connect_secs: 10,
        request_secs: None,
        path: Static(""),
        untrusted: None,
    };

    /// The timeout, in seconds, of a request that sets no token limit.
    pub const USUAL_REQUEST_SECS: u64 = 600;

    /// What a program's arguments can use, in the order of their indices.
    pub const PROGRAM_VALUES: [&str; 7] =
        ["model", "effort", "allowed_tools", "disallowed_tools", "system", "schema", "prompt"];

    /// The operations that it declares, or else those of its kind.
    pub fn effective_operations(&self) -> Vec<Operation> {
        if !self.operations.is_empty() {
            return self.operations.to_vec();
        }
        let protocols = self.kind.protocols().iter();
        protocols.map(|&protocol| Operation::usual(protocol)).collect()
    }
}

/// Leaves out the address and the headers, which can hold secrets.
impl fmt::Debug for BackendSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BackendSpec")
            .field("id", &self.id)
            .field("kind", &self.kind)
            .field("path", &self.path)
            .finish_non_exhaustive()
    }
}

keywords! {
    /// The interface of a backend.
    BackendKind {
        /// OpenAI's HTTP interface, which most servers have.
        OpenAi = "openai-compatible",
        /// OpenAI's Responses.
        OpenAiResponses = "openai-responses",
        /// Ollama's own interface.
        Ollama = "ollama",
        /// Anthropic's Messages.
        Anthropic = "anthropic",
        /// A local program.
        Program = "program",
    }
}

impl BackendKind {
    /// What such a backend can do.
    pub fn protocols(self) -> &'static [Protocol] {
        match self {
            Self::OpenAi | Self::OpenAiResponses | Self::Ollama => Protocol::ALL,
            Self::Anthropic | Self::Program => &[Protocol::Chat],
        }
    }

    /// What follows the base URL, unless the backend says otherwise.
    pub fn usual_path(self, protocol: Protocol) -> &'static str {
        match (self, protocol) {
            (Self::Ollama, Protocol::Transcriptions) => "/v1/audio/transcriptions",
            (_, Protocol::Transcriptions) => "/audio/transcriptions",
            (Self::OpenAi | Self::Program, Protocol::Chat) => "/chat/completions",
            (Self::OpenAiResponses, Protocol::Chat) => "/responses",
            (Self::Anthropic, Protocol::Chat) => "/v1/messages",
            (Self::Ollama, Protocol::Chat) => "/api/chat",
        }
    }

    /// How its key is sent.
    pub fn key_header(self) -> KeyHeader {
        if self == Self::Anthropic { KeyHeader::ApiKey } else { KeyHeader::Bearer }
    }

    /// Anthropic needs a limit. This one leaves room for reasoning, and its current models allow it.
    pub fn default_max_tokens(self) -> Option<u64> {
        (self == Self::Anthropic).then_some(32_000)
    }
}

/// The header that carries a key.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum KeyHeader {
    /// `Authorization: Bearer …`.
    Bearer,
    /// `x-api-key`.
    ApiKey,
}

/// An endpoint of a backend.
#[derive(Debug, Clone, PartialEq)]
pub struct Operation {
    /// The name that models use.
    pub name: Text,
    /// The HTTP method.
    pub method: Text,
    /// What follows the base URL, if it is not the protocol's usual path.
    pub path: Option<Text>,
    /// What is sent.
    pub protocol: Protocol,
}

impl Operation {
    /// The endpoint that a backend has for `protocol` unless it says otherwise.
    pub fn usual(protocol: Protocol) -> Self {
        Self { name: Static(protocol.word()), method: Static("POST"), path: None, protocol }
    }
}

keywords! {
    /// What an operation takes.
    Protocol {
        /// Messages.
        Chat = "chat",
        /// A recording.
        Transcriptions = "transcriptions",
    }
}
