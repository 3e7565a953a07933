//! The wire protocols: plain functions from a prompt to a request, and from bytes to an answer.

mod anthropic;
mod body;
mod events;
mod openai;
mod transcription;

use std::ops::ControlFlow;

use http::header::{ACCEPT, CONTENT_TYPE, HeaderValue, USER_AGENT};
use include_commands_core::Rendered;
use include_commands_core::json::Json;
use include_commands_core::spec::{BackendKind, Generation, Protocol};
use serde_json::Value;

pub(crate) use body::Body;
pub(super) use events::Events;

use super::access::Access;
use super::target::Target;
use super::{Answer, BackendError, BackendErrorKind as Kind, Usage};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wire {
    OpenAi,
    Anthropic,
    Transcription,
}

/// An answer as far as it has come.
#[derive(Default)]
pub(super) struct Progress {
    pub answer: Answer,
    /// Whether a finish reason or an end marker has come.
    pub is_finished: bool,
}

impl Wire {
    pub fn of(target: &Target) -> Self {
        match (target.backend.kind, target.operation.protocol) {
            (_, Protocol::Transcriptions) => Self::Transcription,
            (BackendKind::Anthropic, _) => Self::Anthropic,
            _ => Self::OpenAi,
        }
    }

    pub(super) fn read_document(
        self,
        bytes: &[u8],
        progress: &mut Progress,
    ) -> Result<(), BackendError> {
        let json = parse(bytes)?;
        let read = match self {
            Self::OpenAi => openai::read_document,
            Self::Anthropic => anthropic::read_document,
            Self::Transcription => transcription::read_document,
        };
        read(&json, progress)?.ok_or_else(|| malformed("the response holds no answer", bytes))
    }

    /// Breaks at the end marker.
    pub(super) fn read_event(
        self,
        data: &[u8],
        progress: &mut Progress,
    ) -> Result<ControlFlow<()>, BackendError> {
        let flow = match self {
            _ if data.trim_ascii() == b"[DONE]" => ControlFlow::Break(()),
            Self::Anthropic => anthropic::read_event(&parse(data)?, progress),
            Self::OpenAi | Self::Transcription => {
                openai::read_event(&parse(data)?, progress).map(ControlFlow::Continue)?
            }
        };
        progress.is_finished |= flow.is_break();
        Ok(flow)
    }
}

pub(crate) fn usual_path(target: &Target, base_url: &str) -> &'static str {
    match Wire::of(target) {
        Wire::OpenAi => "/chat/completions",
        Wire::Transcription => "/audio/transcriptions",
        // Anthropic's SDKs take a base URL without the version, and OpenAI's one with it.
        Wire::Anthropic if base_url.ends_with("/v1") => "/messages",
        Wire::Anthropic => "/v1/messages",
    }
}

/// The JSON body of a request. For an upload, its fields and the file's name and size.
pub(crate) fn json_body<'a>(prompt: &'a Rendered, target: &Target, stream: bool) -> Body<'a> {
    match Wire::of(target) {
        Wire::OpenAi => openai::body(prompt, target, stream),
        Wire::Anthropic => anthropic::body(prompt, target, stream),
        Wire::Transcription => Body::from(transcription::summary(prompt, target).to_string()),
    }
}

pub(super) fn request<'a>(
    prompt: &'a Rendered,
    target: &Target,
    access: &Access,
    stream: bool,
) -> http::Request<Body<'a>> {
    let wire = Wire::of(target);
    let json = HeaderValue::from_static("application/json");
    let (body, content_type) = match wire {
        Wire::Transcription => transcription::form(prompt, target),
        Wire::OpenAi | Wire::Anthropic => (json_body(prompt, target, stream), json.clone()),
    };
    let mut request = http::Request::new(body);
    *request.method_mut() = target.operation.method.parse().unwrap_or(http::Method::POST);
    *request.uri_mut() = access.url.clone();
    let headers = request.headers_mut();
    headers.insert(CONTENT_TYPE, content_type);
    headers.insert(ACCEPT, json);
    headers.insert(
        USER_AGENT,
        HeaderValue::from_static(concat!("include-commands/", env!("CARGO_PKG_VERSION"))),
    );
    if wire == Wire::Anthropic {
        headers.insert(
            "anthropic-version",
            HeaderValue::from_static(anthropic::version(&target.generation)),
        );
    }
    headers.extend(access.headers.clone());
    request
}

fn stop(generation: &Generation) -> Option<Json> {
    generation.stop.as_ref().filter(|stop| !stop.is_empty()).map(|stop| stop.iter().collect())
}

/// The schema to send, if the command has one and the backend takes it.
fn schema(prompt: &Rendered, target: &Target) -> Option<Json> {
    let schema = prompt
        .spec()
        .settings
        .output
        .schema
        .as_ref()
        .filter(|_| target.backend.structured_output)?;
    Json::parse(schema).ok().filter(|schema| matches!(schema, Json::Object(_)))
}

fn malformed(what: &str, bytes: &[u8]) -> BackendError {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(64 << 10)]);
    BackendError::new(Kind::Malformed, format!("{what}: {start}"))
}

/// JSON that reports no error. Some servers send one with status 200.
fn parse(bytes: &[u8]) -> Result<Value, BackendError> {
    let json: Value =
        serde_json::from_slice(bytes).map_err(|_| malformed("the response is not JSON", bytes))?;
    reported(json.get(0).unwrap_or(&json)).map(|()| json)
}

fn reported(json: &Value) -> Result<(), BackendError> {
    let kind = match &json["error"] {
        error
            if error.is_null()
                || *error == false
                || *error == ""
                || *error == serde_json::json!({}) =>
        {
            return Ok(());
        }
        error if error["code"] == 401 || error["type"] == "authentication_error" => {
            Kind::Unauthorized(401)
        }
        _ => Kind::Reported,
    };
    Err(BackendError::new(kind, error_message(json).unwrap_or_else(|| json.to_string())))
}

/// The words of an error, wherever this server puts them. Gemini wraps it all in an array.
pub(super) fn error_message(json: &Value) -> Option<String> {
    let json = json.get(0).unwrap_or(json);
    let places = [&json["error"]["message"], &json["error"], &json["message"], &json["detail"]];
    places.into_iter().find_map(Value::as_str).map(str::to_owned)
}

/// Adds the text of a `content`: a string, or blocks of which only the text ones count.
fn add_text(content: &Value, answer: &mut Answer) {
    let blocks = content.as_array().into_iter().flatten().filter(|block| block["type"] == "text");
    answer.text.extend(
        content.as_str().into_iter().chain(blocks.filter_map(|block| block["text"].as_str())),
    );
}

fn usage(json: &Value, input: &str, output: &str) -> Option<Usage> {
    let tokens = |key| json["usage"][key].as_u64();
    Some(Usage { input_tokens: tokens(input)?, output_tokens: tokens(output)? })
}

fn note_model(json: &Value, answer: &mut Answer) {
    if answer.model.is_none() {
        answer.model = json["model"].as_str().filter(|model| !model.is_empty()).map(str::to_owned);
    }
}
