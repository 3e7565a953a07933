//! OpenAI's transcriptions: a multipart form with the recording.

use http::HeaderValue;
use include_commands_core::json::Json;
use include_commands_core::{Rendered, Upload};
use serde_json::Value;

use super::{Body, Progress, usage};
use crate::send::BackendError;
use crate::send::target::Target;

fn fields(prompt: &Rendered, target: &Target) -> Vec<(String, Json)> {
    let text = |text: &str| Some(text).filter(|text| !text.trim().is_empty()).into();
    let own = [
        ("model", text(&target.model)),
        ("prompt", text(prompt.text())),
        ("response_format", "json".into()),
        ("temperature", target.generation.temperature.into()),
    ];
    let extra =
        target.generation.extra.iter().map(|(key, json)| (&**key, Json::parse(json).ok().into()));
    own.into_iter()
        .chain(extra)
        .filter(|(_, value)| *value != Json::Null)
        .map(|(key, value)| (key.to_owned(), value))
        .collect()
}

/// Servers go by the extension, which standard input does not have.
fn name_and_type(upload: &Upload) -> (String, &'static str) {
    let kind = infer::get(&upload.bytes);
    let name = match kind.filter(|_| !upload.name.contains('.')) {
        Some(kind) => format!("{}.{}", upload.name, kind.extension()),
        None => upload.name.clone(),
    };
    (name, kind.map_or("application/octet-stream", |kind| kind.mime_type()))
}

pub(super) fn summary(prompt: &Rendered, target: &Target) -> Json {
    let file = prompt.upload().map(|it| {
        Json::object([
            ("name", name_and_type(it).0.into()),
            ("bytes", (it.bytes.len() as u64).into()),
        ])
    });
    Json::Object(
        fields(prompt, target).into_iter().chain([("file".to_owned(), file.into())]).collect(),
    )
}

pub(super) fn form<'a>(prompt: &'a Rendered, target: &Target) -> (Body<'a>, HeaderValue) {
    let boundary = format!("{:032x}", fastrand::u128(..));
    let opening = |name: &str| {
        format!("--{boundary}\r\nContent-Disposition: form-data; name=\"{}\"", escaped(name))
    };
    let mut body = Body::default();
    for (name, text) in
        fields(prompt, target).into_iter().flat_map(|(name, value)| flatten(name, value))
    {
        body.push(&format!("{}\r\n\r\n{text}\r\n", opening(&name)));
    }
    if let Some(upload) = prompt.upload() {
        let (name, content_type) = name_and_type(upload);
        body.push(&format!(
            "{}; filename=\"{}\"\r\nContent-Type: {content_type}\r\n\r\n",
            opening("file"),
            escaped(&name)
        ));
        body.borrow(&upload.bytes);
        body.push("\r\n");
    }
    body.push(&format!("--{boundary}--\r\n"));
    let content_type = HeaderValue::try_from(format!("multipart/form-data; boundary={boundary}"));
    (body, content_type.expect("hexadecimal digits fit a header"))
}

/// Arrays and tables as OpenAI's SDKs put them in a form: `name[]` and `name[key]`.
fn flatten(name: String, value: Json) -> Vec<(String, String)> {
    match value {
        Json::Array(items) => {
            items.into_iter().flat_map(|item| flatten(format!("{name}[]"), item)).collect()
        }
        Json::Object(entries) => entries
            .into_iter()
            .flat_map(|(key, value)| flatten(format!("{name}[{key}]"), value))
            .collect(),
        Json::String(text) => vec![(name, text)],
        other => vec![(name, other.to_string())],
    }
}

/// As browsers escape a name, so that it cannot end its header.
fn escaped(name: &str) -> String {
    let escape = |c: char| {
        if c.is_ascii_control() || matches!(c, '"' | '\\') {
            format!("%{:02X}", u32::from(c))
        } else {
            c.into()
        }
    };
    name.chars().map(escape).collect()
}

pub(super) fn read_document(
    json: &Value,
    progress: &mut Progress,
) -> Result<Option<()>, BackendError> {
    progress.answer.usage = usage(json, "input_tokens", "output_tokens");
    Ok(json["text"].as_str().map(|text| progress.answer.text = text.to_owned()))
}
