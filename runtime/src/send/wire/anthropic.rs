//! Anthropic's Messages.

use std::ops::ControlFlow;

use include_commands_core::Rendered;
use include_commands_core::json::Json;
use include_commands_core::spec::{Generation, Role};
use serde_json::Value;

use super::{Body, Progress, add_text, note_model};
use crate::send::target::Target;
use crate::send::{BackendError, Finish};

/// The API needs a limit. This one leaves room for reasoning, and every current model allows it.
const DEFAULT_MAX_TOKENS: u64 = 16_384;

/// The current version has no sampling settings.
pub(super) fn version(generation: &Generation) -> &'static str {
    let has_top_k = generation.extra.iter().any(|(key, _)| &**key == "top_k");
    if has_top_k || generation.temperature.or(generation.top_p).is_some() {
        "2023-06-01"
    } else {
        "2026-10-21"
    }
}

pub(super) fn body<'a>(prompt: &'a Rendered, target: &Target, stream: bool) -> Body<'a> {
    let generation = &target.generation;
    let (system, messages): (Vec<_>, Vec<_>) =
        prompt.messages().into_iter().partition(|it| it.role == Role::System);
    let mut body = Body::chat(&target.model, &messages);
    for message in system {
        body.push(",\"system\":");
        body.string(message.content);
    }
    body.field("max_tokens", generation.max_tokens.unwrap_or(DEFAULT_MAX_TOKENS));
    body.field("temperature", generation.temperature);
    body.field("top_p", generation.top_p);
    body.field("stop_sequences", super::stop(generation));
    // Its least effort is `low`.
    let effort = generation
        .effort
        .as_deref()
        .map(|it| if matches!(it, "none" | "minimal") { "low" } else { it });
    let effort = effort.map(|effort| ("effort", effort.into()));
    let format = super::schema(prompt, target).and_then(format).map(|format| ("format", format));
    let config: Vec<_> = effort.into_iter().chain(format).collect();
    body.field("output_config", (!config.is_empty()).then(|| Json::object(config)));
    body.field("stream", stream.then_some(true));
    body.close(generation)
}

/// `None` for a schema that the API's subset cannot say. The answer is checked here in any case.
fn format(mut schema: Json) -> Option<Json> {
    let is_recursive = refers_to_itself(&schema, &mut schema.clone(), 0, &mut 10_000);
    (!is_recursive && narrow(&mut schema))
        .then(|| Json::object([("type", "json_schema".into()), ("schema", schema)]))
}

/// Also true of references too deep or too many to follow.
fn refers_to_itself(root: &Json, part: &mut Json, hops: usize, budget: &mut usize) -> bool {
    const MOST_HOPS: usize = 32;
    let Some(left) = budget.checked_sub(1).filter(|_| hops < MOST_HOPS) else { return true };
    *budget = left;
    root.referred_by(part)
        .is_some_and(|target| refers_to_itself(root, &mut target.clone(), hops + 1, budget))
        || part
            .subschemas_mut()
            .into_iter()
            .any(|inner| refers_to_itself(root, inner, hops, budget))
}

/// Moves the keywords that the API refuses into the description, where the model still sees them.
fn narrow(schema: &mut Json) -> bool {
    const TAKEN: [&str; 13] = [
        "$defs",
        "$ref",
        "allOf",
        "anyOf",
        "const",
        "definitions",
        "description",
        "enum",
        "items",
        "properties",
        "required",
        "title",
        "type",
    ];
    const FORMATS: [&str; 10] = [
        "date",
        "date-time",
        "duration",
        "email",
        "hostname",
        "ipv4",
        "ipv6",
        "time",
        "uri",
        "uuid",
    ];
    let has = |key| schema.get(key).is_some();
    let is_object = schema.schema_types().contains(&"object");
    // Every object must be closed, which would leave a map, or one that is open on purpose, empty.
    let is_open = has("patternProperties")
        || schema
            .get("additionalProperties")
            .map_or(!has("properties"), |it| *it != Json::Bool(false));
    // Closed parts could not all hold at once.
    let is_merged = schema.get("allOf").is_some_and(|parts| is_object || parts.items().len() > 1);
    let is_typed =
        ["type", "$ref", "allOf", "anyOf", "oneOf", "const", "enum"].into_iter().any(has);
    if (is_object && is_open)
        || !is_typed
        || has("prefixItems")
        || is_merged
        || (has("anyOf") && has("oneOf"))
    {
        return false;
    }
    let Json::Object(entries) = schema else { return false };
    let mut refused = Vec::new();
    for (key, value) in std::mem::take(entries) {
        match key.as_str() {
            "oneOf" => entries.push(("anyOf".to_owned(), value)),
            "format" if value.as_str().is_some_and(|it| FORMATS.contains(&it)) => {
                entries.push((key, value))
            }
            "minItems" if matches!(&*value.to_string(), "0" | "1") => entries.push((key, value)),
            "$schema" | "$id" | "$comment" | "additionalProperties" => {}
            taken if TAKEN.contains(&taken) => entries.push((key, value)),
            _ => refused.push(format!("{key}: {value}")),
        }
    }
    if !refused.is_empty() {
        let written = schema.get("description").and_then(Json::as_str).unwrap_or_default();
        schema
            .set("description", format!("{written} ({})", refused.join(", ")).trim_start().into());
    }
    if is_object {
        schema.set("additionalProperties", false.into());
    }
    schema.subschemas_mut().into_iter().all(narrow)
}

pub(super) fn read_document(
    json: &Value,
    progress: &mut Progress,
) -> Result<Option<()>, BackendError> {
    read_message(json, progress);
    Ok(json["content"].is_array().then_some(()))
}

pub(super) fn read_event(json: &Value, progress: &mut Progress) -> ControlFlow<()> {
    let (block, delta) = (&json["content_block"], &json["delta"]);
    match json["type"].as_str().unwrap_or_default() {
        "message_start" => read_message(&json["message"], progress),
        "content_block_start" if block["type"] == "text" => {
            add_text(&block["text"], &mut progress.answer)
        }
        "content_block_delta" if delta["type"] == "text_delta" => {
            add_text(&delta["text"], &mut progress.answer)
        }
        "message_delta" => {
            read_message(delta, progress);
            read_usage(&json["usage"], progress);
        }
        "message_stop" => return ControlFlow::Break(()),
        _ => {}
    }
    ControlFlow::Continue(())
}

fn read_message(message: &Value, progress: &mut Progress) {
    note_model(message, &mut progress.answer);
    add_text(&message["content"], &mut progress.answer);
    read_usage(&message["usage"], progress);
    let Some(reason) = message["stop_reason"].as_str() else { return };
    progress.is_finished = true;
    progress.answer.finish = match reason {
        "end_turn" | "stop_sequence" => Finish::Complete,
        "max_tokens" | "model_context_window_exceeded" => Finish::Truncated,
        "refusal" => Finish::Refused(
            message["stop_details"]["explanation"].as_str().unwrap_or_default().to_owned(),
        ),
        other => Finish::Unfinished(other.to_owned()),
    };
}

/// Each count is a total so far, and a later event may leave some out.
fn read_usage(json: &Value, progress: &mut Progress) {
    let Some(output_tokens) = json["output_tokens"].as_u64() else { return };
    let inputs = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
    let input_tokens =
        inputs.iter().filter_map(|key| json[key].as_u64()).fold(0, u64::saturating_add);
    let usage = progress.answer.usage.get_or_insert_default();
    (usage.input_tokens, usage.output_tokens) =
        (usage.input_tokens.max(input_tokens), output_tokens);
}
