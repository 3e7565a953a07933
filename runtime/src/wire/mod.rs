//! The wire formats: from a request to a body, and from bytes to an answer. None does I/O.

mod anthropic;
mod arguments;
mod body;
mod encoding;
mod failure;
mod format;
mod ollama;
mod openai_chat;
mod openai_responses;
mod program;
mod response;
mod schema;
mod sse;
mod transcription;

use include_commands_core::spec::{BackendKind, Protocol};

pub(crate) use arguments::Arguments;
pub(crate) use body::Body;
pub(crate) use format::Format;
pub(crate) use program::{Launch, ProgramOutput};
pub(crate) use response::Response;

use crate::routing::Target;

/// The format that `target` speaks, unless it is a program.
pub(crate) fn format_of(target: &Target) -> Option<&'static dyn Format> {
    Some(match (target.backend.kind, target.operation.protocol) {
        (BackendKind::Program, _) => return None,
        (_, Protocol::Transcriptions) => &transcription::Transcription,
        (BackendKind::OpenAi, _) => &openai_chat::OpenAiChat,
        (BackendKind::OpenAiResponses, _) => &openai_responses::OpenAiResponses,
        (BackendKind::Anthropic, _) => &anthropic::Anthropic,
        (BackendKind::Ollama, _) => &ollama::Ollama,
    })
}
