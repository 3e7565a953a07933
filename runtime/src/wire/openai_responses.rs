//! OpenAI's Responses, the only endpoint of some of its models.

use include_commands_core::json::Json;
use include_commands_core::spec::Keyword;
use serde::Serialize;
use serde_json::Value;

use super::body::{Body, Slot, Slots};
use super::format::{Fields, Format, Progress, count, filled};
use super::{failure, schema};
use crate::backend::SentSchema;
use crate::{BackendError, ChatMessage, Error, Finish, Part, Request, Usage};

pub(super) struct OpenAiResponses;

#[derive(Serialize)]
struct Create<'a> {
    model: &'a str,
    input: Vec<Message<'a>>,
    /// Left out, the service keeps the prompt for 30 days.
    store: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    temperature: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_output_tokens: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    top_p: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning: Option<Reasoning<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<Text<'a>>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    stream: bool,
    #[serde(flatten)]
    extra: Fields,
}

/// OpenAI does without the `type`, but llama.cpp does not.
#[derive(Serialize)]
#[serde(tag = "type", rename = "message")]
struct Message<'a> {
    role: &'static str,
    content: Content<'a>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Content<'a> {
    Text(Slot),
    Parts(Vec<ContentPart<'a>>),
}

#[derive(Serialize)]
#[serde(tag = "type")]
enum ContentPart<'a> {
    #[serde(rename = "input_text")]
    Text { text: Slot },
    #[serde(rename = "input_image")]
    Image { image_url: Slot, detail: &'static str },
    #[serde(rename = "input_file")]
    File { filename: &'a str, file_data: Slot },
}

#[derive(Serialize)]
struct Reasoning<'a> {
    effort: &'a str,
    #[serde(flatten)]
    extra: Fields,
}

#[derive(Serialize)]
struct Text<'a> {
    format: TextFormat<'a>,
    #[serde(flatten)]
    extra: Fields,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "json_schema")]
struct TextFormat<'a> {
    #[serde(flatten)]
    schema: schema::Named<'a>,
}

impl Format for OpenAiResponses {
    fn body<'a>(&self, request: &'a Request<'_>) -> Result<Body<'a>, Error> {
        let (generation, mut slots) = (&request.generation, Slots::default());
        let mut extra = Fields::extra(generation);
        for own in ["input", "store"] {
            if extra.take(own).is_some_and(|value| value != Json::Bool(false)) {
                return Err(Error::Config(format!("`extra` cannot set `{own}` for Responses")));
            }
        }
        let effort = generation.effort.as_deref();
        let create = Create {
            model: request.backend_model(),
            input: request.messages.iter().map(|it| message(it, &mut slots)).collect(),
            store: false,
            temperature: generation.temperature,
            max_output_tokens: generation.max_tokens,
            top_p: generation.top_p,
            reasoning: effort
                .map(|it| Reasoning { effort: it, extra: extra.take_object("reasoning") }),
            text: request.schema.map(|schema| Text {
                format: TextFormat { schema: schema.into() },
                extra: extra.take_object("text"),
            }),
            stream: request.asks_for_stream(),
            extra,
        };
        Ok(slots.into_body(&create))
    }

    fn takes_stop(&self) -> bool {
        false
    }

    fn schema(&self, schema: Json) -> Option<SentSchema> {
        Some(schema::for_openai(schema))
    }

    fn read(&self, json: &Value, progress: &mut Progress) -> Result<(), BackendError> {
        match json["type"].as_str().unwrap_or_default() {
            "response.output_item.added" => {
                progress.is_commentary = json["item"]["phase"] == "commentary";
            }
            "response.output_text.delta" if !progress.is_commentary => {
                progress.add_content(&json["delta"]);
            }
            name @ ("response.completed" | "response.incomplete" | "response.failed") => {
                progress.is_over = true;
                read_response(&json["response"], name.strip_prefix("response."), progress)?;
            }
            _ if json["output"].is_array() => read_response(json, None, progress)?,
            _ => {}
        }
        Ok(())
    }
}

fn message<'a>(message: &'a ChatMessage<'_>, slots: &mut Slots<'a>) -> Message<'a> {
    let content = if message.parts.iter().all(|part| part.as_text().is_some()) {
        Content::Text(slots.text(message.text()))
    } else {
        Content::Parts(message.parts.iter().map(|it| part(it, slots)).collect())
    };
    Message { role: message.role.word(), content }
}

fn part<'a>(part: &'a Part<'_>, slots: &mut Slots<'a>) -> ContentPart<'a> {
    match part {
        Part::Text(text) => ContentPart::Text { text: slots.text(&**text) },
        Part::Image(image) => ContentPart::Image {
            image_url: slots.data_url(image.media_type(), image.bytes()),
            detail: "auto",
        },
        Part::Document(document) => ContentPart::File {
            filename: document.name(),
            file_data: slots.data_url(document.media_type(), document.bytes()),
        },
    }
}

/// `status` is the one in the name of the event, if this is one.
fn read_response(
    response: &Value,
    status: Option<&str>,
    progress: &mut Progress,
) -> Result<(), BackendError> {
    progress.note_model(response);
    progress.answer.usage = usage(&response["usage"]);
    failure::check(response)?;
    let items = response["output"].as_array().map_or(&[][..], Vec::as_slice);
    let streamed = std::mem::take(&mut progress.answer.text);
    let mut finish = Finish::Complete;
    for item in items {
        match item["type"].as_str().unwrap_or_default() {
            "message" if item["phase"] == "commentary" => {}
            "message" => {
                for part in item["content"].as_array().into_iter().flatten() {
                    match (part["type"].as_str(), filled(&part["refusal"])) {
                        (_, Some(words)) => finish = Finish::Refused(words.to_owned()),
                        (Some("output_text"), _) => progress.add_content(&part["text"]),
                        _ => {}
                    }
                }
            }
            "reasoning" => progress.has_reasoned = true,
            "function_call" => finish = Finish::Unfinished("function_call".to_owned()),
            _ => {}
        }
    }
    // Some gateways leave out of the last event what they have streamed.
    let has_commentary = items.iter().any(|item| item["phase"] == "commentary");
    if progress.answer.text.is_empty() && !has_commentary {
        progress.answer.text = streamed;
    }
    // llama.cpp calls an answer completed even if the limit cut it off.
    let spent = progress.answer.usage.map(|usage| usage.output_tokens);
    let is_at_limit = spent.zip(progress.max_tokens).is_some_and(|(spent, limit)| spent >= limit);
    let reason = filled(&response["incomplete_details"]["reason"]);
    progress.answer.finish = match reason.or(filled(&response["status"])).or(status) {
        None | Some("completed") if is_at_limit => Finish::Truncated,
        None | Some("completed") => finish,
        Some("max_output_tokens" | "max_tokens") => Finish::Truncated,
        Some("content_filter") => Finish::Filtered,
        Some(other) => Finish::Unfinished(other.to_owned()),
    };
    progress.is_finished = true;
    Ok(())
}

fn usage(json: &Value) -> Option<Usage> {
    let details = &json["input_tokens_details"];
    Some(Usage {
        cached_tokens: count(&details["cached_tokens"]),
        cache_write_tokens: count(&details["cache_write_tokens"]),
        reasoning_tokens: count(&json["output_tokens_details"]["reasoning_tokens"]),
        cost: json["cost"].as_f64(),
        ..Usage::new(json["input_tokens"].as_u64()?, count(&json["output_tokens"]))
    })
}
