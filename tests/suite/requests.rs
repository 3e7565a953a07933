//! What is sent, and where.

use include_commands::{Client, Prompt, Upload};
use include_commands_core::Call;
use include_commands_tests::{Folder, Program, Response, Server};
use serde_json::json;

use crate::clients::{BOTH, KEY, anthropic, openai, set};
use crate::fixture::{COMMANDS, Kinds, Migrate, Transcribe, Translate};

const SETTINGS: &str = "
== commands/x.md
---
system = 'S'
examples = [{ user = 'U', assistant = 'A' }]
generation = { temperature = 0.5, stop = 'END', extra.top_k = 5 }
---
B
== models/default.toml
backend = 'openai'
model = 'm'
generation = { temperature = 1, max_tokens = 9, top_p = 0.9, seed = -1, effort = 'low', extra = { top_k = 1, user = 'u' } }
";

#[test]
fn a_commands_settings_replace_the_models_one_by_one() {
    let messages = [("system", "S"), ("user", "U"), ("assistant", "A"), ("user", "B")]
        .map(|(role, content)| json!({ "role": role, "content": content }));
    let folder = Folder::new(SETTINGS);
    let expected = json!({
        "model": "m", "messages": messages, "temperature": 0.5, "max_completion_tokens": 9, "top_p": 0.9, "seed": -1, "stop": ["END"],
        "reasoning_effort": "low", "top_k": 5, "user": "u", "stream": true, "stream_options": { "include_usage": true },
    });
    assert_eq!(Program::of(&folder, "x --dry-run --stream").run().json(), expected);
    assert_eq!(
        Program::of(&folder, "x --dry-run")
            .env("OPENAI_BASE_URL", "http://localhost/v1")
            .run()
            .json()["max_tokens"],
        9
    );

    let folder = Folder::new(&SETTINGS.replace("'openai'", "'anthropic'"));
    let expected = json!({
        "model": "m", "system": "S", "messages": messages[1..], "temperature": 0.5, "max_tokens": 9, "top_p": 0.9,
        "stop_sequences": ["END"], "output_config": { "effort": "low" }, "top_k": 5, "user": "u",
    });
    assert_eq!(Program::of(&folder, "x --dry-run").run().json(), expected);
}

#[test]
fn the_model_is_the_flag_the_variable_the_commands_or_the_default() {
    let folder = Folder::new(
        "== commands/own.md\n---\nmodel: haiku\n---\nx\n== commands/none.md\nx\n== models/default.toml\nbackend = 'ollama'\nmodel = 'd'",
    );
    let model = |args, variable, value| {
        Program::of(&folder, args).arg("--dry-run").env(variable, value).run().json()["model"]
            .clone()
    };
    assert_eq!(
        model("own --model openrouter/a/b:free", "INCLUDE_COMMANDS_MODEL", "gemini/v"),
        "a/b:free"
    );
    assert_eq!(model("own", "INCLUDE_COMMANDS_MODEL", "claude-next"), "claude-next");
    assert_eq!(model("own", "INCLUDE_COMMANDS_MODEL", ""), "claude-haiku-5-5");
    assert_eq!(model("own", "ANTHROPIC_DEFAULT_HAIKU_MODEL", "mine"), "mine");
    assert_eq!(model("none", "OTHER_MODEL", "gemini/v"), "d");
    Program::quill("transcribe").env("QUILL_MODEL", "openai/m").run().fails(2, "no model is named");
    Program::quill("transcribe --model sonnet").run().fails(2, "needs a transcriptions model");
}

#[test]
fn each_provider_has_its_variables_and_is_sent_only_its_own_key() {
    let server = Server::answering([Response::status(400, "")]);
    let (origin, host) = (server.url.trim_end_matches("/v1"), format!("0.0.0.0:{}", server.port));
    let providers = [
        ("openai", "OPENAI_BASE_URL", &*server.url, "authorization", "/v1/chat/completions"),
        (
            "gemini",
            "GEMINI_BASE_URL",
            &format!("{}/?v=1", server.url),
            "authorization",
            "/v1/chat/completions?v=1",
        ),
        ("openrouter", "OPENROUTER_BASE_URL", &server.url, "authorization", "/v1/chat/completions"),
        ("ollama", "OLLAMA_HOST", &host, "authorization", "/api/chat"),
        ("ollama", "OLLAMA_HOST", origin, "authorization", "/api/chat"),
        ("anthropic", "ANTHROPIC_BASE_URL", origin, "x-api-key", "/v1/messages"),
        ("anthropic", "ANTHROPIC_BASE_URL", &server.url, "x-api-key", "/v1/messages"),
    ];
    for (id, variable, url, header, path) in providers {
        let with_keys = providers.iter().fold(Program::quill("summarize"), |it, (id, ..)| {
            it.env(&format!("{}_API_KEY", id.to_uppercase()), id)
        });
        with_keys.arg(format!("--model={id}/m")).env(variable, url).pipe("x").fails(3, "400");
        let request = server.received().pop().unwrap();
        assert_eq!(
            (request.line, request.headers[header].trim_start_matches("Bearer ")),
            (format!("POST {path}"), id)
        );
    }
}

#[test]
fn anthropic_gets_one_version_and_gives_only_text_blocks() {
    let blocks = json!([{ "type": "thinking", "thinking": "hm" }, { "type": "text", "text": "a" }, { "type": "text", "text": "b" }]);
    let server = Server::answering([Response::status(
        200,
        json!({ "content": blocks, "stop_reason": "end_turn" }),
    )]);
    for (driver, model) in BOTH.into_iter().zip(["", "generation.temperature = 0"]) {
        assert_eq!(
            driver
                .send(
                    &set(&anthropic(&server.url), model, ""),
                    &Migrate::new("1", "b", "/").render()
                )
                .unwrap()
                .output,
            "ab"
        );
        let request = server.received().pop().unwrap();
        assert_eq!(
            (&*request.headers["anthropic-version"], &*request.headers["x-api-key"]),
            ("2026-10-21", KEY)
        );
        assert_eq!(
            (&request.json()["max_tokens"], &request.json()["output_config"]),
            (&json!(32000), &json!({ "effort": "high" }))
        );
    }
}

#[test]
fn a_large_text_arrives_whole_with_its_length() {
    let (server, input) =
        (Server::answering([Response::chat("ok")]), "é\"\\\n\u{1}東x".repeat(30_000));
    for driver in BOTH {
        driver
            .send(&set(&openai(&server.url), "", ""), &Translate::new("x").render(&input))
            .unwrap();
        assert_eq!(server.received().pop().unwrap().text(), format!("Translate into x: {input}"));
    }
}

#[test]
fn a_backend_can_name_its_operations_and_headers() {
    let server = Server::echo();
    let backend = openai(&server.url)
        + "max_tokens_field = 'n_predict'\nheaders.X-Team = 'a'\noperations.talk = { method = 'PUT', path = '/talk' }";
    for driver in BOTH {
        driver
            .send(
                &set(&backend, "operation = 'talk'\ngeneration.max_tokens = 4", ""),
                &Kinds::new().render(),
            )
            .unwrap();
        let request = server.received().pop().unwrap();
        assert_eq!(
            (&*request.line, &*request.headers["x-team"], &request.json()["n_predict"]),
            ("PUT /v1/talk", "a", &json!(4))
        );
    }
}

#[test]
fn a_recording_is_uploaded_as_a_form_with_an_escaped_name() {
    let server = Server::answering([Response::status(200, json!({ "text": " Hello\n" }))]);
    let client = Client::new(&COMMANDS).ignore_env().base_url("local", &server.url);
    assert_eq!(
        client
            .send(&Transcribe.render(Upload::new("a\"\r\nb", *b"RIFF\0\0\0\0WAVEdata")))
            .unwrap()
            .output,
        "Hello"
    );
    let request = &server.received()[0];
    let boundary =
        request.headers["content-type"].strip_prefix("multipart/form-data; boundary=").unwrap();
    let part = |name: &str, rest: &str| {
        format!("--{boundary}\r\nContent-Disposition: form-data; name=\"{name}\"{rest}\r\n")
    };
    let fields = [
        ("model", "whisper"),
        ("prompt", "Names: Ada"),
        ("response_format", "json"),
        ("temperature", "0.0"),
        ("language", "en"),
    ];
    let file = part(
        "file",
        "; filename=\"a%22%0D%0Ab.wav\"\r\nContent-Type: audio/x-wav\r\n\r\nRIFF\0\0\0\0WAVEdata",
    );
    let expected = fields.map(|(name, value)| part(name, &format!("\r\n\r\n{value}"))).concat()
        + &file
        + &format!("--{boundary}--\r\n");
    assert_eq!(
        (&*request.line, &*String::from_utf8_lossy(&request.body)),
        ("POST /v1/audio/transcriptions", &*expected)
    );
}

#[test]
fn a_list_of_languages_is_one_field_of_the_form_for_each() {
    let server = Server::answering([Response::status(200, json!({ "text": "Hello" }))]);
    let folder = Folder::new(
        "== commands/x.md\n---\ninput.mode = 'binary'\ngeneration.extra.languages = ['en', 'de']\n---",
    );
    let call = Call::new(&folder.read().set.commands[0], Vec::new()).unwrap();
    let prompt: Prompt = call.render_upload(&[], Upload::new("a.wav", *b"RIFF")).into();
    for driver in BOTH {
        let set = set(&openai(&server.url), "operation = 'transcriptions'", "");
        assert_eq!(driver.send(&set, &prompt).unwrap().output, "Hello");
        let form = String::from_utf8_lossy(&server.received().pop().unwrap().body).into_owned();
        for language in ["en", "de"] {
            assert!(
                form.contains(&format!("name=\"languages[]\"\r\n\r\n{language}\r\n")),
                "{form}"
            );
        }
    }
}

#[test]
fn a_client_takes_a_model_an_address_and_a_key_from_code() {
    let server = Server::echo();
    let client = Client::new(&COMMANDS)
        .ignore_env()
        .default_model("openai/a")
        .base_url("openai", &server.url)
        .api_key("openai", KEY);
    let prompt = Translate::new("x").render("y");
    [client.send(&prompt), client.with_model("openai/b").send(&prompt)]
        .into_iter()
        .for_each(|reply| _ = reply.unwrap());
    assert_eq!(
        server.received().iter().map(|it| it.json()["model"].clone()).collect::<Vec<_>>(),
        ["a", "b"]
    );
    assert_eq!(server.connections(), 1);
    let elsewhere = client.send(&Migrate::new("1", "b", "/").render()).unwrap_err();
    assert!(elsewhere.to_string().contains("ANTHROPIC_API_KEY"), "{elsewhere}");
}
