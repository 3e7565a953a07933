//! OpenAI's chat completions, which most servers speak.

use include_commands_core::Rendered;
use include_commands_core::json::Json;
use serde_json::Value;

use super::{Body, Progress, add_text, note_model, reported, usage};
use crate::send::target::Target;
use crate::send::{BackendError, BackendErrorKind, Finish};

pub(super) fn body<'a>(prompt: &'a Rendered, target: &Target, stream: bool) -> Body<'a> {
    let generation = &target.generation;
    let mut body = Body::chat(&target.model, &prompt.messages());
    body.field("temperature", generation.temperature);
    body.field(
        target.backend.max_tokens_field.as_deref().unwrap_or("max_tokens"),
        generation.max_tokens,
    );
    body.field("top_p", generation.top_p);
    body.field("seed", generation.seed);
    body.field("stop", super::stop(generation));
    body.field("reasoning_effort", generation.effort.as_ref());
    body.field("response_format", super::schema(prompt, target).map(response_format));
    if stream {
        body.field("stream", true);
        body.field("stream_options", Json::object([("include_usage", true.into())]));
    }
    body.close(generation)
}

fn response_format(mut schema: Json) -> Json {
    let strict = schema.schema_types() == ["object"]
        && schema.get("anyOf").is_none()
        && is_strict(&mut schema);
    let named =
        Json::object([("name", "answer".into()), ("strict", strict.into()), ("schema", schema)]);
    Json::object([("type", "json_schema".into()), ("json_schema", named)])
}

/// Whether strict mode takes the schema as it is. It refuses the whole request otherwise.
fn is_strict(schema: &mut Json) -> bool {
    const TAKEN: [&str; 24] = [
        "$defs",
        "$id",
        "$ref",
        "$schema",
        "additionalProperties",
        "anyOf",
        "const",
        "definitions",
        "description",
        "enum",
        "exclusiveMaximum",
        "exclusiveMinimum",
        "items",
        "maxItems",
        "maxLength",
        "maximum",
        "minItems",
        "minLength",
        "minimum",
        "multipleOf",
        "pattern",
        "properties",
        "required",
        "title",
    ];
    let has = |key| schema.get(key).is_some();
    let types = schema.schema_types();
    let required = schema.get("required").map_or(&[][..], Json::items);
    let is_required =
        |(name, _): &(String, Json)| required.iter().any(|it| it.as_str() == Some(name));
    let is_closed = schema.get("additionalProperties") == Some(&Json::Bool(false))
        && schema.get("properties").is_some_and(|it| it.entries().iter().all(is_required));
    let fits =
        schema.entries().iter().all(|(key, _)| key == "type" || TAKEN.contains(&key.as_str()))
            && (has("type") || has("anyOf") || (has("$ref") && schema.entries().len() == 1))
            && (is_closed || !types.contains(&"object"))
            && (has("items") || !types.contains(&"array"));
    fits && schema.subschemas_mut().into_iter().all(is_strict)
}

pub(super) fn read_document(
    json: &Value,
    progress: &mut Progress,
) -> Result<Option<()>, BackendError> {
    read(json, "message", progress)?;
    Ok((json["choices"][0]["message"].is_object() || progress.answer.finish != Finish::Complete)
        .then_some(()))
}

pub(super) fn read_event(json: &Value, progress: &mut Progress) -> Result<(), BackendError> {
    read(json, "delta", progress)
}

fn read(json: &Value, key: &str, progress: &mut Progress) -> Result<(), BackendError> {
    let answer = &mut progress.answer;
    note_model(json, answer);
    answer.usage = usage(json, "prompt_tokens", "completion_tokens").or(answer.usage);
    let mut choices = json["choices"].as_array().into_iter().flatten();
    let Some(choice) = choices.find(|choice| choice["index"].as_u64().unwrap_or(0) == 0) else {
        return Ok(());
    };
    reported(choice)?;
    add_text(&choice[key]["content"], answer);
    match (choice[key]["refusal"].as_str(), &mut answer.finish) {
        (None | Some(""), _) => {}
        (Some(more), Finish::Refused(words)) => words.push_str(more),
        (Some(words), finish) => *finish = Finish::Refused(words.to_owned()),
    }
    let Some(reason) = choice["finish_reason"].as_str().filter(|reason| !reason.is_empty()) else {
        return Ok(());
    };
    progress.is_finished = true;
    // Gateways pass on the words of the service behind them.
    let reason = &*reason.to_ascii_lowercase();
    answer.finish = match reason {
        "length" | "model_length" | "max_tokens" | "model_context_window_exceeded" => {
            Finish::Truncated
        }
        "safety"
        | "recitation"
        | "blocklist"
        | "prohibited_content"
        | "spii"
        | "sensitive"
        | "guardrail_intervened" => Finish::Filtered,
        "refusal" if answer.finish == Finish::Complete => Finish::Refused(String::new()),
        _ if reason.starts_with("content_filter") => Finish::Filtered,
        "tool_calls" | "function_call" | "tool_use" | "malformed_function_call" => {
            Finish::Unfinished(reason.to_owned())
        }
        "error" | "abort" | "insufficient_system_resource" => {
            return Err(BackendError::new(
                BackendErrorKind::Reported,
                format!("the answer ended with `{reason}`"),
            ));
        }
        _ => return Ok(()),
    };
    Ok(())
}
