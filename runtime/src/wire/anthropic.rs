//! Anthropic's Messages.

use include_commands_core::json::Json;
use include_commands_core::spec::{Keyword, Role};
use serde::Serialize;
use serde_json::Value;

use super::body::{Body, Slot, Slots};
use super::format::{Fields, Format, Progress, count, finish, stop};
use super::schema;
use crate::backend::SentSchema;
use crate::{BackendError, ChatMessage, Error, Finish, Part, Request};

pub(super) struct Anthropic;

#[derive(Serialize)]
struct Create<'a> {
    model: &'a str,
    messages: Vec<Message>,
    #[serde(skip_serializing_if = "Option::is_none")]
    system: Option<Content>,
    max_tokens: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    temperature: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    top_p: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stop_sequences: Option<Vec<&'a str>>,
    #[serde(skip_serializing_if = "OutputConfig::is_empty")]
    output_config: OutputConfig<'a>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    stream: bool,
    #[serde(flatten)]
    extra: Fields,
}

#[derive(Serialize)]
struct Message {
    role: &'static str,
    content: Content,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Content {
    Text(Slot),
    Blocks(Vec<Block>),
}

#[derive(Serialize)]
struct Block {
    #[serde(flatten)]
    data: Data,
    #[serde(skip_serializing_if = "Option::is_none")]
    cache_control: Option<Ephemeral>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Data {
    Text { text: Slot },
    Image { source: Source },
    Document { source: Source },
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "base64")]
struct Source {
    media_type: &'static str,
    data: Slot,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "ephemeral")]
struct Ephemeral {}

#[derive(Serialize)]
struct OutputConfig<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    effort: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    format: Option<OutputFormat<'a>>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "json_schema")]
struct OutputFormat<'a> {
    schema: &'a Json,
}

impl OutputConfig<'_> {
    fn is_empty(&self) -> bool {
        self.effort.is_none() && self.format.is_none()
    }
}

impl Format for Anthropic {
    fn body<'a>(&self, request: &'a Request<'_>) -> Result<Body<'a>, Error> {
        let (generation, mut slots) = (&request.generation, Slots::default());
        let (mut system, mut messages) = (Vec::new(), Vec::new());
        for (index, message) in request.messages.iter().enumerate() {
            let blocks = blocks(message, index + 1 == request.cached_messages, &mut slots);
            match message.role {
                Role::System => system.extend(blocks),
                role => messages.push(Message { role: role.word(), content: blocks.into() }),
            }
        }
        let effort = generation.effort.as_deref();
        let create = Create {
            model: request.backend_model(),
            messages,
            system: (!system.is_empty()).then(|| system.into()),
            max_tokens: request.max_tokens(),
            temperature: generation.temperature,
            top_p: generation.top_p,
            stop_sequences: stop(generation),
            output_config: OutputConfig {
                // Its least effort is `low`.
                effort: effort.map(|it| if matches!(it, "none" | "minimal") { "low" } else { it }),
                format: request.schema.map(|schema| OutputFormat { schema: &schema.json }),
            },
            stream: request.asks_for_stream(),
            extra: Fields::extra(generation),
        };
        Ok(slots.into_body(&create))
    }

    fn headers(&self) -> &'static [(&'static str, &'static str)] {
        &[("anthropic-version", "2026-10-21")]
    }

    fn schema(&self, schema: Json) -> Option<SentSchema> {
        schema::for_anthropic(schema)
    }

    fn read(&self, json: &Value, progress: &mut Progress) -> Result<(), BackendError> {
        let (block, delta) = (&json["content_block"], &json["delta"]);
        match json["type"].as_str().unwrap_or_default() {
            "message_start" => read_message(&json["message"], progress)?,
            "content_block_start" if block["type"] == "text" => {
                progress.add_content(&block["text"])
            }
            "content_block_start" => progress.has_reasoned |= block["type"] == "thinking",
            "content_block_delta" if delta["type"] == "text_delta" => {
                progress.add_content(&delta["text"]);
            }
            "message_delta" => {
                read_usage(&json["usage"], progress);
                read_message(delta, progress)?;
            }
            "message_stop" => progress.is_over = true,
            _ if json["content"].is_array() => {
                read_message(json, progress)?;
                progress.is_finished = true;
            }
            _ => {}
        }
        Ok(())
    }
}

fn blocks<'a>(message: &'a ChatMessage<'_>, is_cached: bool, slots: &mut Slots<'a>) -> Vec<Block> {
    let mut blocks = Vec::new();
    for part in &message.parts {
        let mut source = |media_type, bytes| Source { media_type, data: slots.base64(bytes) };
        let data = match part {
            Part::Image(it) => Data::Image { source: source(it.media_type(), it.bytes()) },
            Part::Document(it) => Data::Document { source: source(it.media_type(), it.bytes()) },
            // The API refuses a block of white space, as stands between two images.
            Part::Text(text) if message.parts.len() > 1 && text.trim().is_empty() => continue,
            Part::Text(text) => Data::Text { text: slots.text(&**text) },
        };
        blocks.push(Block { data, cache_control: None });
    }
    if let Some(last) = blocks.last_mut().filter(|_| is_cached) {
        last.cache_control = Some(Ephemeral {});
    }
    blocks
}

impl From<Vec<Block>> for Content {
    fn from(blocks: Vec<Block>) -> Self {
        match <[Block; 1]>::try_from(blocks) {
            Ok([Block { data: Data::Text { text }, cache_control: None }]) => Self::Text(text),
            Ok(one) => Self::Blocks(one.into()),
            Err(blocks) => Self::Blocks(blocks),
        }
    }
}

fn read_message(message: &Value, progress: &mut Progress) -> Result<(), BackendError> {
    progress.note_model(message);
    progress.add_content(&message["content"]);
    read_usage(&message["usage"], progress);
    let Some(finish) = finish(message["stop_reason"].as_str().unwrap_or_default())? else {
        return Ok(());
    };
    let explanation = message["stop_details"]["explanation"].as_str().unwrap_or_default();
    progress.is_finished = true;
    progress.answer.finish = match finish {
        Finish::Refused(_) => Finish::Refused(explanation.to_owned()),
        other => other,
    };
    Ok(())
}

/// Each count is a total so far, and a later event may leave some out.
fn read_usage(json: &Value, progress: &mut Progress) {
    if !json.is_object() {
        return;
    }
    let usage = progress.answer.usage.get_or_insert_default();
    let cached_before = usage.cached_tokens.saturating_add(usage.cache_write_tokens);
    let mut uncached = usage.input_tokens.saturating_sub(cached_before);
    let totals = [
        (&mut uncached, &json["input_tokens"]),
        (&mut usage.cached_tokens, &json["cache_read_input_tokens"]),
        (&mut usage.cache_write_tokens, &json["cache_creation_input_tokens"]),
        (&mut usage.output_tokens, &json["output_tokens"]),
        (&mut usage.reasoning_tokens, &json["output_tokens_details"]["thinking_tokens"]),
    ];
    for (total, given) in totals {
        *total = count(given).max(*total);
    }
    usage.input_tokens =
        uncached.saturating_add(usage.cached_tokens).saturating_add(usage.cache_write_tokens);
    usage.cost = json["cost"].as_f64().or(usage.cost);
}
