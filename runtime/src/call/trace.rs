//! A span for each call, with the field names of OpenTelemetry's conventions for generative AI.
//!
//! It holds no text of a prompt or an answer, and no error's message, which can repeat them.

use include_commands_core::spec::{Keyword, Protocol};
use tracing::Span;
use tracing::field::Empty;

use super::event::Event;
use crate::{BackendError, Error, Request, Usage};

#[derive(Default)]
pub(super) struct Trace(Option<Span>);

impl Trace {
    pub fn record(&mut self, event: &Event<'_>) {
        if let Event::Try { request, .. } = event {
            self.0.get_or_insert_with(|| open(request));
        }
        let Some(span) = &self.0 else { return };
        match *event {
            Event::Answer(answer) => {
                _ = span.record("gen_ai.response.model", answer.model.as_deref())
            }
            Event::Retry { after, cause } => {
                let (wait_ms, error_type) = (after.as_millis(), kind(cause));
                tracing::info!(target: "include_commands", parent: span, wait_ms, "error.type" = error_type, "retry");
            }
            Event::Reask { .. } => {
                tracing::info!(target: "include_commands", parent: span, { "error.type" = "Contract" }, "reask");
            }
            Event::Fallback { model, cause } => {
                tracing::warn!(target: "include_commands", parent: span, model, "error.type" = kind(cause), "fallback");
            }
            Event::Done { usage, error, .. } => {
                usage.inspect(|usage| record_usage(span, usage));
                span.record("error.type", error.map(error_type));
                span.record("otel.status_code", error.map(|_| "ERROR"));
                self.0 = None;
            }
            Event::Try { .. }
            | Event::Text(_)
            | Event::Partial(_)
            | Event::Stderr(_)
            | Event::Warning(_) => {}
        }
    }
}

fn open(request: &Request<'_>) -> Span {
    let spec = request.prompt.spec();
    let operation = if spec.input.is_binary() { Protocol::Transcriptions } else { Protocol::Chat };
    tracing::info_span!(
        target: "include_commands",
        "gen_ai.call",
        otel.name = format!("{} {}", operation.word(), request.backend_model()).trim_end(),
        otel.kind = "client",
        otel.status_code = Empty,
        gen_ai.operation.name = operation.word(),
        gen_ai.prompt.name = &*spec.name,
        "gen_ai.output.type" = spec.settings.output.format.word(),
        gen_ai.provider.name = provider(request),
        gen_ai.request.model = request.backend_model(),
        gen_ai.request.temperature = request.generation.temperature,
        gen_ai.request.top_p = request.generation.top_p,
        gen_ai.request.max_tokens = request.generation.max_tokens,
        gen_ai.request.seed = request.generation.seed,
        gen_ai.response.model = Empty,
        gen_ai.usage.input_tokens = Empty,
        gen_ai.usage.output_tokens = Empty,
        gen_ai.usage.cache_read.input_tokens = Empty,
        gen_ai.usage.cache_creation.input_tokens = Empty,
        gen_ai.usage.reasoning.output_tokens = Empty,
        "error.type" = Empty,
    )
}

fn provider<'a>(request: &'a Request<'_>) -> &'a str {
    request.target.provider.map_or(request.backend(), |provider| provider.telemetry_name)
}

fn record_usage(span: &Span, usage: &Usage) {
    let counts = [
        ("gen_ai.usage.input_tokens", usage.input_tokens),
        ("gen_ai.usage.output_tokens", usage.output_tokens),
        ("gen_ai.usage.cache_read.input_tokens", usage.cached_tokens),
        ("gen_ai.usage.cache_creation.input_tokens", usage.cache_write_tokens),
        ("gen_ai.usage.reasoning.output_tokens", usage.reasoning_tokens),
    ];
    for (field, count) in counts.into_iter().filter(|(_, count)| *count > 0) {
        // OpenTelemetry's integers are signed, and its bridge makes a string of any other.
        span.record(field, i64::try_from(count).ok());
    }
}

fn kind(error: &BackendError) -> String {
    format!("{:?}", error.kind)
}

fn error_type(error: &Error) -> String {
    match error {
        Error::Input(_) => "Input".to_owned(),
        Error::Config(_) => "Config".to_owned(),
        Error::Backend(error) => kind(error),
        Error::Contract(_) => "Contract".to_owned(),
    }
}
