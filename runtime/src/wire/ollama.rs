//! Ollama's own chat. Its `/v1` cuts a long input short and says nothing.

use include_commands_core::json::Json;
use include_commands_core::spec::Keyword;
use serde::Serialize;
use serde_json::Value;

use super::body::{Body, Slot, Slots};
use super::format::{Fields, Format, Progress, cannot_take, count, filled, stop};
use crate::backend::SentSchema;
use crate::{BackendError, Error, Finish, Part, Request, Usage};

pub(super) struct Ollama;

#[derive(Serialize)]
struct Chat<'a> {
    model: &'a str,
    messages: Vec<Message>,
    stream: bool,
    /// Whether the server may drop some of the input to make it fit.
    truncate: bool,
    /// Whether it may do so once the answer has filled the context.
    shift: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    think: Option<Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    format: Option<Json>,
    options: Options<'a>,
    #[serde(flatten)]
    extra: Fields,
}

#[derive(Serialize)]
struct Message {
    role: &'static str,
    content: Slot,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    images: Vec<Slot>,
}

#[derive(Serialize)]
struct Options<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    temperature: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    num_predict: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    num_ctx: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    top_p: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    seed: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stop: Option<Vec<&'a str>>,
    #[serde(flatten)]
    extra: Fields,
}

impl Format for Ollama {
    fn body<'a>(&self, request: &'a Request<'_>) -> Result<Body<'a>, Error> {
        const BESIDE_OPTIONS: [&str; 4] = ["keep_alive", "logprobs", "tools", "top_logprobs"];
        let (generation, mut slots) = (&request.generation, Slots::default());
        let mut messages = Vec::new();
        for message in &request.messages {
            let mut images = Vec::new();
            for part in &message.parts {
                match part {
                    Part::Text(_) => {}
                    Part::Image(image) => images.push(slots.base64(image.bytes())),
                    Part::Document(_) => return Err(cannot_take("a PDF", request)),
                }
            }
            let content = slots.text(message.text());
            messages.push(Message { role: message.role.word(), content, images });
        }
        let mut extra = Fields::extra(generation);
        let (own_think, own_format) = (extra.take("think"), extra.take("format"));
        let mut options = extra.take_object("options");
        options.0.extend(extra.0.extract_if(.., |(key, _)| !BESIDE_OPTIONS.contains(&&**key)));
        let chat = Chat {
            model: request.backend_model(),
            messages,
            stream: request.asks_for_stream(),
            truncate: false,
            shift: false,
            think: generation.effort.as_deref().map(think).or(own_think),
            format: request.schema.map(|schema| schema.json.clone()).or(own_format),
            options: Options {
                temperature: generation.temperature,
                num_predict: generation.max_tokens,
                num_ctx: generation.context_length,
                top_p: generation.top_p,
                seed: generation.seed,
                stop: stop(generation),
                extra: options,
            },
            extra,
        };
        Ok(slots.into_body(&chat))
    }

    fn schema(&self, json: Json) -> Option<SentSchema> {
        Some(SentSchema { json, is_strict: false, is_wrapped: false })
    }

    fn read(&self, json: &Value, progress: &mut Progress) -> Result<(), BackendError> {
        progress.note_model(json);
        progress.add_content(&json["message"]["content"]);
        progress.has_reasoned |= filled(&json["message"]["thinking"]).is_some();
        progress.note_tool_calls(&json["message"]);
        if json["done"] != true {
            return Ok(());
        }
        let output = json["eval_count"].as_u64();
        progress.answer.usage = output.map(|it| Usage::new(count(&json["prompt_eval_count"]), it));
        match filled(&json["done_reason"]) {
            None | Some("stop") => {}
            Some("length") => progress.answer.finish = Finish::Truncated,
            Some(other) => progress.answer.finish = Finish::Unfinished(other.to_owned()),
        }
        progress.is_over = true;
        Ok(())
    }

    fn streams_lines(&self) -> bool {
        true
    }

    fn advice(&self, words: &str) -> Option<&'static str> {
        if words.starts_with("model ") && words.contains("not found") {
            return Some("download it with `ollama pull`, or name one from `ollama list`");
        }
        (words.contains("context length") || words.contains("context size")).then_some(
            "raise `context_length` under `[generation]` in the command or its model, \
             or OLLAMA_CONTEXT_LENGTH on the server",
        )
    }
}

fn think(effort: &str) -> Json {
    match effort {
        "none" => false.into(),
        "minimal" => "low".into(),
        "xhigh" => "high".into(),
        level => level.into(),
    }
}
