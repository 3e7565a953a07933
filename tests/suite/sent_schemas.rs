//! The form in which each service is sent an output schema.

use include_commands::Prompt;
use include_commands_core::Call;
use include_commands_tests::{Folder, Program, Response, Server};
use serde_json::{Value, json};

use crate::clients::{BOTH, BackendFile, anthropic, ollama, openai, responses, set};
use crate::fixture::Classify;

fn folder(schema: &Value) -> Folder {
    Folder::new(&format!(
        "== commands/x.md\n---\noutput = {{ format = 'json', schema = 's' }}\n---\nx\n== schemas/s.json\n{schema}"
    ))
}

fn prompt(schema: &Value) -> Prompt<Value> {
    let call = Call::new(&folder(schema).read().set.commands[0], Vec::new()).unwrap();
    call.render(&[], "".into()).into()
}

fn structured(url: &str) -> String {
    openai(url) + "structured_output = true"
}

/// The body that each client sends.
fn request(schema: &Value, backend: BackendFile) -> Value {
    let (server, prompt) = (Server::answering([Response::status(404, "")]), prompt(schema));
    for driver in BOTH {
        driver.send(&set(&backend(&server.url), "", ""), &prompt).unwrap_err();
    }
    let [blocking, other] = [0, 1].map(|number| server.received()[number].json());
    assert_eq!(blocking, other);
    blocking
}

fn closed(property: Value) -> Value {
    json!({ "type": "object", "properties": { "a": property }, "required": ["a"], "additionalProperties": false })
}

#[test]
fn openai_gets_strict_mode_unless_it_would_refuse_the_schema() {
    let string = json!({ "type": "string" });
    let cases = [
        (json!({ "type": "integer", "minimum": 1 }), true),
        (json!({ "type": "array", "items": { "$ref": "#" } }), true),
        (json!({ "type": "string", "format": "date" }), true),
        (json!({ "type": "string", "pattern": "^a+$" }), true),
        (json!({ "type": "string", "pattern": "^(?!a)" }), false),
        (json!({ "type": "array", "items": true }), false),
        (json!(true), false),
        (
            json!({ "type": "object", "properties": { "b": string }, "additionalProperties": false }),
            false,
        ),
        (json!({ "type": "object", "additionalProperties": string }), false),
        (json!({ "allOf": [string] }), false),
        (json!({ "enum": [{ "b": 1 }] }), false),
    ];
    for (property, strict) in cases {
        let named = json!({ "name": "answer", "strict": strict, "schema": closed(property) });
        let sent = request(&named["schema"], structured);
        assert_eq!(sent["response_format"], json!({ "type": "json_schema", "json_schema": named }));
        let mut format = request(&named["schema"], responses)["text"]["format"].take();
        assert_eq!(format.as_object_mut().unwrap().remove("type").unwrap(), "json_schema");
        assert_eq!(format, named);
    }
    let reworded = [
        (
            json!({ "oneOf": [string, { "const": "b" }] }),
            json!({ "anyOf": [string, { "const": "b", "type": "string" }] }),
        ),
        (
            json!({ "type": "string", "format": "uri", "default": "" }),
            json!({ "type": "string", "description": "(format: \"uri\")" }),
        ),
    ];
    for (written, sent) in reworded {
        let named = request(&closed(written), structured)["response_format"]["json_schema"].take();
        assert_eq!((&named["strict"], &named["schema"]), (&json!(true), &closed(sent)));
    }
}

#[test]
fn a_root_that_is_no_object_is_wrapped_for_openai_and_unwrapped_again() {
    let lists = json!({ "type": "array", "items": { "anyOf": [{ "$ref": "#" }, { "$ref": "#/$defs/n" }] }, "$defs": { "n": { "type": "number" } } });
    let named = request(&lists, structured)["response_format"]["json_schema"].take();
    let sent = jsonschema::validator_for(&named["schema"]).unwrap();
    assert!(named["strict"] == true && named["schema"]["type"] == "object");
    assert!(
        sent.is_valid(&json!({ "result": [1, [2]] }))
            && !sent.is_valid(&json!({ "result": [[""]] }))
    );
    let answers = [
        r#"{"result": [1.10, [2]]}"#,
        "[1.10, [2]]",
        r#"<think>Not {"result": []}.</think>{"result": [1.10, [2]]}"#,
        "Not [3].\n</think>\n{\"result\": [1.10, [2]]}",
        "```json\n{\"result\": [1.10, [2]]}\n```",
    ];
    for answer in answers {
        let server = Server::saying(answer);
        assert_eq!(Program::of(&folder(&lists), "x").against(&server).run().ok(), "[1.10,[2]]\n");
        for driver in BOTH {
            let reply = driver.send(&set(&structured(&server.url), "", ""), &prompt(&lists));
            assert_eq!(reply.unwrap().text, "[1.10,[2]]");
        }
    }
    let (any, bare) = (folder(&json!({ "type": "array" })), r#"[{"result":1}]"#);
    assert_eq!(Program::of(&any, "x").against(&Server::saying(bare)).run().ok().trim(), bare);
}

#[test]
fn anthropic_is_sent_only_the_part_of_a_schema_that_it_takes() {
    let string = json!({ "type": "string" });
    let object = |count: usize, property: &Value, is_required: bool| {
        let names: Vec<_> = (0..count).map(|number| format!("p{number}")).collect();
        let properties: serde_json::Map<_, _> =
            names.iter().map(|name| (name.clone(), property.clone())).collect();
        json!({ "type": "object", "properties": properties, "required": if is_required { names } else { Vec::new() }, "additionalProperties": false })
    };
    let nullable = json!({ "type": ["string", "null"] });
    let same = |schema: Value| (schema.clone(), Some(schema));
    let cases = [
        (
            json!({ "type": "integer", "minimum": 1 }),
            Some(json!({ "type": "integer", "description": "(minimum: 1)" })),
        ),
        same(
            json!({ "type": "object", "properties": { "minimum": string }, "additionalProperties": false }),
        ),
        same(json!({ "type": "string", "pattern": "^a+$" })),
        (
            json!({ "type": "string", "anyOf": [{ "const": "a" }] }),
            Some(json!({ "anyOf": [{ "const": "a" }] })),
        ),
        same(object(24, &string, false)),
        (object(25, &string, false), None),
        same(object(16, &nullable, true)),
        (object(17, &nullable, true), None),
        (json!({ "enum": [{ "b": 1 }] }), None),
        (json!({ "type": "array", "items": true }), None),
        (json!({ "type": "object", "additionalProperties": string }), None),
        (json!({ "type": "array", "items": { "$ref": "#" } }), None),
        (
            json!({ "allOf": [closed(string.clone()), { "type": "object", "properties": {} }] }),
            None,
        ),
    ];
    for (written, sent) in cases {
        let request = request(&closed(written.clone()), anthropic);
        // What the service is not sent, the model is shown.
        assert_eq!(request["system"].is_string(), sent.is_none(), "{written}");
        assert_eq!(request["output_config"]["format"]["schema"], sent.map_or(Value::Null, closed));
    }
}

#[test]
fn ollama_gets_the_schema_as_it_is_and_a_plain_server_gets_it_in_the_prompt() {
    let schema = json!({ "items": { "minLength": 2, "type": "string" }, "type": "array" });
    assert_eq!(request(&schema, ollama)["format"], schema);
    let plain = request(&schema, openai);
    assert!(plain.get("response_format").is_none() && plain["messages"][0]["role"] == "system");
    assert!(plain["messages"][0]["content"].as_str().unwrap().ends_with(&schema.to_string()));
}

#[test]
fn a_schema_that_is_refused_goes_in_the_prompt_once() {
    let refusal = json!({ "error": { "message": "Invalid schema for response_format 'answer'" } });
    for driver in BOTH {
        let answer = Response::chat(r#"{"category": "bug", "votes": 1}"#);
        let server = Server::answering([
            Response::status(400, &refusal),
            answer,
            Response::status(400, &refusal),
        ]);
        let set = set(&structured(&server.url), "", "");
        let reply = driver.send(&set, &Classify.render("a")).unwrap();
        assert!(reply.warnings[0].contains("refuses the schema, so it goes in the prompt"));
        let [first, second] = [0, 1].map(|number| server.received()[number].json());
        assert!(first.get("response_format").is_some() && second.get("response_format").is_none());
        assert!(second["messages"].to_string().contains("votes"));
        assert!(driver.send(&set, &Classify.render("a")).is_err() && server.requests() == 4);
    }
}
