//! A command as an MCP tool, and as a prompt.

use include_commands_core::contract::Checked;
use include_commands_core::json::Json;
use include_commands_core::spec::{Arg, ArgKind, Spec};
use serde_json::{Value, json};

use super::rpc::Object;
use crate::cli::help::of_flag;
use crate::cli::json_args::{ARGUMENTS, input_key};

const INPUT_DESCRIPTION: &str = "The text to work on";
/// Before 2026-07-28, structured content had to be an object, so any other answer goes under this.
const RESULT: &str = "result";

pub(super) fn tool(spec: &Spec) -> Value {
    let input = input_key(spec)
        .map(|key| (key.to_owned(), json!({ "type": "string", "description": INPUT_DESCRIPTION })));
    let properties: Object =
        spec.args.iter().map(|arg| (arg.name.to_string(), property(arg))).chain(input).collect();
    let required = spec.args.iter().filter(|arg| arg.required).map(|arg| &*arg.name);
    let required: Vec<_> =
        required.chain(input_key(spec).filter(|_| !spec.input.allow_empty)).collect();
    let schema = json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false });
    let mut tool = json!({ "name": spec.mcp_name(), "title": spec.slash_name(), "description": *spec.description, "inputSchema": schema });
    if let Some((schema, _)) = output_schema(spec) {
        tool["outputSchema"] = schema;
    }
    tool
}

fn property(arg: &Arg) -> Value {
    let mut schema = embedded(json!(arg.kind.schema()), &format!("argument:{}", arg.name));
    if arg.multiple {
        schema = json!({ "type": "array", "items": schema, "minItems": u8::from(arg.required) });
    }
    if let Some(description) = description(&arg.description, arg) {
        schema["description"] = description.into();
    }
    if arg.default != include_commands_core::Value::Absent {
        schema["default"] = json!(Json::from(&arg.default));
    }
    schema
}

fn is_record(arg: &Arg) -> bool {
    matches!(arg.kind, ArgKind::Record { .. })
}

fn description(text: &str, arg: &Arg) -> Option<String> {
    let note = match arg.kind {
        ArgKind::File => " (the content itself, not a path)",
        ArgKind::Image | ArgKind::Document => {
            " (the content in base64 or as a data: URL, not a path)"
        }
        _ => "",
    };
    Some(format!("{text}{note}").trim().to_owned()).filter(|text| !text.is_empty())
}

/// The schema of the structured content, and whether it puts the answer under [`RESULT`].
fn output_schema(spec: &Spec) -> Option<(Value, bool)> {
    let text = spec.settings.output.schema.as_ref()?;
    let schema: Value = serde_json::from_str(text).ok()?;
    if schema["type"] == "object" {
        return Some((schema, false));
    }
    let inner = embedded(schema, "answer");
    Some((json!({ "type": "object", "properties": { RESULT: inner }, "required": [RESULT] }), true))
}

/// `schema` as a part of another. With an id of its own, its references stay relative to it.
fn embedded(mut schema: Value, name: &str) -> Value {
    let has_references = schema.to_string().contains("\"$ref\"");
    match &mut schema {
        Value::Object(entries) if has_references => {
            entries.entry("$id").or_insert(format!("urn:include-commands:{name}").into());
        }
        Value::Bool(_) => return json!({ "allOf": [schema] }),
        _ => {}
    }
    schema
}

/// The structured content of a JSON answer, as JSON text.
pub(super) fn structured(spec: &Spec, answer: &Checked) -> Option<String> {
    let is_object = answer.json.as_ref()?.is_object();
    match output_schema(spec) {
        Some((_, true)) => Some(format!("{{\"{RESULT}\":{}}}", answer.text)),
        _ => is_object.then(|| answer.text.clone()),
    }
}

pub(super) fn prompt(spec: &Spec) -> Value {
    let argument = |name: &str, description: Option<String>, required: bool| {
        let mut argument = json!({ "name": name, "required": required });
        if let Some(description) = description {
            argument["description"] = description.into();
        }
        argument
    };
    let flag = |arg: &Arg| {
        let values = if let ArgKind::Enum(values) = &arg.kind {
            format!(" {}", values.iter().collect::<Json>())
        } else {
            String::new()
        };
        let many = if is_record(arg) { "[or an array of them]" } else { "[one a line]" };
        let help = of_flag(arg).replace("[repeatable]", many) + &values;
        argument(&arg.name, description(&help, arg), arg.required)
    };
    let arguments: Vec<_> = match spec.claude.as_deref() {
        Some(claude) if claude.names.is_empty() => {
            vec![argument(ARGUMENTS, claude.hint.as_deref().map(str::to_owned), false)]
        }
        Some(claude) => claude.names.iter().map(|name| argument(name, None, false)).collect(),
        None => {
            let input = input_key(spec).map(|key| {
                argument(key, Some(INPUT_DESCRIPTION.to_owned()), !spec.input.allow_empty)
            });
            spec.args.iter().map(flag).chain(input).collect()
        }
    };
    json!({ "name": spec.mcp_name(), "description": *spec.description, "arguments": arguments })
}

/// A prompt's arguments come from a form of text fields: an optional one that is left empty is not
/// given, and a list has an item on each line.
pub(super) fn from_form(spec: &Spec, mut arguments: Object) -> Object {
    for arg in spec.args.iter() {
        let Some(field) = arguments.get_mut(&*arg.name) else { continue };
        match field.as_str() {
            Some("") if !arg.required => *field = Value::Null,
            Some(text) if arg.multiple && arg.kind != ArgKind::File && !is_record(arg) => {
                *field = text.lines().collect()
            }
            _ => {}
        }
    }
    arguments
}
