//! OpenAI's chat completions, which most servers speak.

use include_commands_core::json::Json;
use include_commands_core::spec::Keyword;
use serde::Serialize;
use serde_json::Value;

use super::body::{Body, Slot, Slots};
use super::format::{Fields, Format, Progress, count, filled, finish, stop};
use super::{failure, schema};
use crate::backend::{SentSchema, Streaming};
use crate::{BackendError, BackendErrorKind, ChatMessage, Error, Finish, Part, Request, Usage};

pub(super) struct OpenAiChat;

#[derive(Serialize)]
struct Chat<'a> {
    #[serde(skip_serializing_if = "str::is_empty")]
    model: &'a str,
    messages: Vec<Message<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    temperature: Option<f64>,
    /// The token limit, whose name depends on the backend.
    #[serde(flatten)]
    limit: Fields,
    #[serde(skip_serializing_if = "Option::is_none")]
    top_p: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    seed: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stop: Option<Vec<&'a str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning_effort: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    response_format: Option<ResponseFormat<'a>>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    stream: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    stream_options: Option<StreamOptions>,
    #[serde(flatten)]
    extra: Fields,
}

#[derive(Serialize)]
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
#[serde(tag = "type", rename_all = "snake_case")]
enum ContentPart<'a> {
    Text { text: Slot },
    ImageUrl { image_url: Url },
    File { file: File<'a> },
}

#[derive(Serialize)]
struct Url {
    url: Slot,
}

#[derive(Serialize)]
struct File<'a> {
    filename: &'a str,
    file_data: Slot,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "json_schema")]
struct ResponseFormat<'a> {
    json_schema: schema::Named<'a>,
}

#[derive(Serialize)]
struct StreamOptions {
    include_usage: bool,
}

impl Format for OpenAiChat {
    fn body<'a>(&self, request: &'a Request<'_>) -> Result<Body<'a>, Error> {
        let (generation, mut slots) = (&request.generation, Slots::default());
        let limit_name = request.target.backend.max_tokens_field.as_deref().unwrap_or("max_tokens");
        let limit = generation.max_tokens.map(|tokens| (limit_name.to_owned(), tokens.into()));
        let stream = request.asks_for_stream();
        let chat = Chat {
            model: request.backend_model(),
            messages: request.messages.iter().map(|it| message(it, &mut slots)).collect(),
            temperature: generation.temperature,
            limit: Fields(limit.into_iter().collect()),
            top_p: generation.top_p,
            seed: generation.seed,
            stop: stop(generation),
            reasoning_effort: generation.effort.as_deref(),
            response_format: request.schema.map(|it| ResponseFormat { json_schema: it.into() }),
            stream,
            stream_options: (stream && request.streaming == Streaming::Full)
                .then_some(StreamOptions { include_usage: true }),
            extra: Fields::extra(generation),
        };
        Ok(slots.into_body(&chat))
    }

    fn schema(&self, schema: Json) -> Option<SentSchema> {
        Some(schema::for_openai(schema))
    }

    fn read(&self, json: &Value, progress: &mut Progress) -> Result<(), BackendError> {
        progress.note_model(json);
        progress.answer.usage = usage(&json["usage"]).or(progress.answer.usage);
        let choices = json["choices"].as_array().map_or(&[][..], Vec::as_slice);
        // Some gateways number the blocks of one answer as if they were choices.
        let lone = choices.first().filter(|_| !progress.has_rivals);
        let Some(choice) = choices.iter().find(|it| count(&it["index"]) == 0).or(lone) else {
            return Ok(());
        };
        failure::check(choice)?;
        let (delta, message) = (&choice["delta"], &choice["message"]);
        // Perplexity sends both, streamed or not.
        let has_delta = filled(&delta["content"]).is_some()
            && (progress.is_stream || filled(&message["content"]).is_none());
        if has_delta || !message.is_object() {
            read_message(delta, progress);
        } else {
            read_whole_message(message, progress)?;
        }
        let Some(reason) = filled(&choice["finish_reason"]) else { return Ok(()) };
        // OpenRouter says `stop` for the reasons that it has no word for.
        let native = finish(choice["native_finish_reason"].as_str().unwrap_or_default());
        let native =
            native.ok().flatten().filter(|it| matches!(it, Finish::Truncated | Finish::Filtered));
        match native.or(finish(reason)?) {
            None => return Ok(()),
            Some(Finish::Complete) => {}
            Some(Finish::Refused(_)) if matches!(progress.answer.finish, Finish::Refused(_)) => {}
            Some(finish) => progress.answer.finish = finish,
        }
        progress.is_finished = true;
        Ok(())
    }
}

fn message<'a>(message: &'a ChatMessage<'_>, slots: &mut Slots<'a>) -> Message<'a> {
    let content = match &message.parts[..] {
        [Part::Text(text)] => Content::Text(slots.text(&**text)),
        parts => Content::Parts(parts.iter().map(|it| part(it, slots)).collect()),
    };
    Message { role: message.role.word(), content }
}

fn part<'a>(part: &'a Part<'_>, slots: &mut Slots<'a>) -> ContentPart<'a> {
    match part {
        Part::Text(text) => ContentPart::Text { text: slots.text(&**text) },
        Part::Image(image) => {
            let url = slots.data_url(image.media_type(), image.bytes());
            ContentPart::ImageUrl { image_url: Url { url } }
        }
        Part::Document(document) => {
            let file_data = slots.data_url(document.media_type(), document.bytes());
            ContentPart::File { file: File { filename: document.name(), file_data } }
        }
    }
}

/// Within a stream, a whole message repeats what came before it.
fn read_whole_message(message: &Value, progress: &mut Progress) -> Result<(), BackendError> {
    let before = std::mem::take(&mut progress.answer.text);
    read_message(message, progress);
    progress.is_finished |= !progress.is_stream;
    if progress.answer.text.is_empty() {
        progress.answer.text = before;
    } else if std::mem::replace(&mut progress.has_message, true)
        && !progress.answer.text.starts_with(&before)
    {
        let problem = "the response has whole messages that contradict each other";
        return Err(BackendError::new(BackendErrorKind::Malformed, problem));
    }
    Ok(())
}

fn read_message(message: &Value, progress: &mut Progress) {
    progress.add_content(&message["content"]);
    progress.has_reasoned |=
        filled(&message["reasoning_content"]).or(filled(&message["reasoning"])).is_some();
    progress.note_tool_calls(message);
    match (filled(&message["refusal"]), &mut progress.answer.finish) {
        (None, _) => {}
        (Some(more), Finish::Refused(words)) => words.push_str(more),
        (Some(words), finish) => *finish = Finish::Refused(words.to_owned()),
    }
}

fn usage(json: &Value) -> Option<Usage> {
    let details = &json["prompt_tokens_details"];
    Some(Usage {
        // DeepSeek has a name of its own for the cached ones.
        cached_tokens: count(&details["cached_tokens"])
            .max(count(&json["prompt_cache_hit_tokens"])),
        cache_write_tokens: count(&details["cache_write_tokens"]),
        reasoning_tokens: count(&json["completion_tokens_details"]["reasoning_tokens"]),
        cost: json["cost"].as_f64(),
        ..Usage::new(json["prompt_tokens"].as_u64()?, count(&json["completion_tokens"]))
    })
}
