//! What the model services require, through both clients.

use std::time::Duration;

use include_commands::{
    AsyncClient, BackendErrorKind as Kind, Client, ContractErrorKind, Error, Turn, Usage,
};
use include_commands_tests::{Folder, Program, Project, Response, Server, wait_until};
use serde_json::{Value, json};

use crate::clients::{
    BOTH, BackendFile, Driver, anthropic, assert_fails, broken, busy, each, each_of, ollama,
    openai, prompt, responses, runtime, set,
};
use crate::fixture::Kinds;

const ALL: [BackendFile; 4] = [openai, responses, anthropic, ollama];

fn refusal(words: &str) -> Response {
    Response::status(400, json!({ "error": { "message": words } }))
}

/// The body that each client sends for a command with a system message and an example.
fn sent(backend: BackendFile, model: &str) -> Value {
    let server = Server::saying("ok");
    for driver in BOTH {
        driver.send(&set(&backend(&server.url), model, ""), &Kinds::new().render()).unwrap();
    }
    let [blocking, other] = [0, 1].map(|number| server.received()[number].json());
    assert_eq!(blocking, other);
    blocking
}

#[test]
fn ollama_may_not_cut_the_input_and_its_refusal_names_the_way_out() {
    let model = "generation = { context_length = 9000, max_tokens = 9, seed = 1, effort = 'none', extra = { top_k = 5, keep_alive = '1m' } }";
    let mut body = sent(ollama, model);
    body.as_object_mut().unwrap().remove("messages");
    let options = json!({ "num_ctx": 9000, "num_predict": 9, "seed": 1, "top_k": 5 });
    let expected = json!({ "model": "m", "stream": false, "truncate": false, "shift": false, "think": false, "keep_alive": "1m", "options": options });
    assert_eq!(body, expected);

    let too_long = json!({ "error": "the input length exceeds the context length" });
    each_of(ollama, "", &[Response::status(400, too_long)], |result, server| {
        assert_fails(result, Kind::Status(400), "raise `context_length` under `[generation]`");
        assert_eq!(server.received()[0].line, "POST /api/chat");
    });
    let disguised = Program::quill("summarize --model openai/m --dry-run")
        .env("OPENAI_BASE_URL", "http://localhost:11434/v1");
    assert_eq!(disguised.pipe("x").json()["truncate"], false);
}

#[test]
fn an_ollama_that_is_stopped_or_lacks_the_model_says_what_to_run() {
    let ask = |url: &str| Program::quill("summarize -m ollama/m").env("OLLAMA_HOST", url).pipe("x");
    let missing = Response::status(404, json!({ "error": "model 'm' not found" }));
    ask(&Server::answering([missing]).url).fails(3, "download it with `ollama pull`");
    let (closed, _guard) = include_commands_tests::closed_port();
    ask(&closed).fails(3, "start it with `ollama serve`");
}

#[test]
fn a_refused_setting_is_left_out_with_a_warning_and_remembered() {
    let cases: [(BackendFile, &str, &str, &str); 6] = [
        (
            anthropic,
            "temperature = 0.2",
            "temperature",
            "`temperature` is deprecated for this model.",
        ),
        (anthropic, "extra.top_k = 2", "top_k", "top_k: Extra inputs are not permitted"),
        (openai, "seed = 1", "seed", "Unsupported parameter: 'seed'"),
        (
            openai,
            "stop = 'END'",
            "stop",
            "Unsupported parameter: 'stop' is not supported with this model.",
        ),
        (responses, "effort = 'low'", "reasoning", "Unsupported parameter: 'reasoning.effort'"),
        (ollama, "effort = 'low'", "think", "\"m\" does not support thinking"),
    ];
    for (backend, setting, field, words) in cases {
        let server = Server::new(move |request| match request.json().get(field) {
            Some(_) => refusal(words),
            None => Response::to(request, "ok END"),
        });
        let set = set(&backend(&server.url), &format!("generation.{setting}"), "");
        let (blocking, other) =
            (Client::new(&set).ignore_env(), AsyncClient::new(&set).ignore_env());
        let runtime = runtime();
        let replies = [
            [blocking.send(&prompt()), blocking.clone().send(&prompt())],
            [runtime.block_on(other.send(&prompt())), runtime.block_on(other.send(&prompt()))],
        ];
        for [first, second] in replies.map(|pair| pair.map(Result::unwrap)) {
            assert!(first.warnings[0].contains(words) && second.warnings.is_empty(), "{first:?}");
            // The answer ends where it would have, had the service taken `stop`.
            assert_eq!(second.output, if field == "stop" { "ok" } else { "ok END" });
        }
        assert_eq!(server.requests(), 6);
    }
}

#[test]
fn each_setting_is_dropped_once_and_only_if_it_was_sent() {
    let both = [refusal("no temperature"), refusal("no top_p"), refusal("no temperature")];
    each_of(openai, "generation = { temperature = 1, top_p = 1 }", &both, |result, server| {
        assert!(result.is_err() && server.requests() == 3);
    });
    each(&both, |result, requests| assert!(result.is_err() && requests == 1));
    let renamed = [refusal("Use 'max_completion_tokens', not 'max_tokens'"), Response::chat("ok")];
    each_of(openai, "generation.max_tokens = 9", &renamed, |result, server| {
        assert!(result.is_ok() && server.received()[1].json()["max_completion_tokens"] == 9);
    });
}

#[test]
fn an_error_inside_a_200_is_retried_like_its_status() {
    let start = json!({ "type": "message_start", "message": { "usage": { "input_tokens": 7 } } });
    let overloaded = json!({ "type": "error", "error": { "type": "overloaded_error", "message": "Overloaded" } });
    let failed = json!({ "type": "response.failed", "response": { "error": { "code": "server_error", "message": "Oops" } } });
    let cases: [(BackendFile, Response, u64); 4] = [
        (anthropic, Response::events(&[start, overloaded]), 14),
        (
            openai,
            Response::status(200, json!({ "error": { "code": 429, "message": "Slow down" } })),
            7,
        ),
        (openai, Response::events(&[json!({ "choices": [{ "error": { "code": "502" } }] })]), 7),
        (responses, Response::events(&[failed]), 7),
    ];
    for ((backend, failure, input_tokens), driver) in
        cases.iter().flat_map(|it| BOTH.map(|driver| (it.clone(), driver)))
    {
        let server = Server::new(move |request| match request.number {
            0 => failure.clone(),
            _ => Response::to(request, "ok"),
        });
        let (parts, reply) = driver.stream(&set(&backend(&server.url), "", ""));
        assert_eq!(
            (parts.concat(), reply.unwrap().usage),
            ("ok".to_owned(), Some(Usage::new(input_tokens, 3)))
        );
    }
}

#[test]
fn a_used_up_quota_is_final_and_stops_a_batch_at_once() {
    let errors = [
        json!({ "error": { "code": "insufficient_quota", "message": "Pay up" } }),
        json!({ "error": { "type": "rate_limit_error", "message": "Pay up", "details": { "error_code": "enforced_spend_limit_reached" } } }),
        json!({ "error": { "code": "INSUFFICIENT_BALANCE", "message": "Pay up" } }),
        json!({ "error": { "type": "invalid_request_error", "message": "Your credit balance is too low. Pay up" } }),
    ];
    for error in errors {
        each(&[Response::status(429, &error)], |result, requests| {
            assert_fails(result, Kind::QuotaExceeded, "Pay up");
            assert_eq!(requests, 1);
        });
        let server = Server::answering([Response::status(429, &error)]);
        let batch = Program::quill("summarize --batch - --jobs 1").against(&server);
        batch.pipe("{\"input\": \"a\"}\n".repeat(30)).fails(3, "the batch stops here");
        assert_eq!(server.requests(), 1);
    }
}

#[test]
fn only_a_402_for_the_whole_account_is_a_used_up_quota() {
    let cases = [
        (402, "Insufficient Balance", Kind::QuotaExceeded),
        (402, "This request requires more credits, or fewer max_tokens", Kind::Status(402)),
        (400, "Flagged input: my card says insufficient balance", Kind::Status(400)),
    ];
    for (status, words, kind) in cases {
        let response = Response::status(status, json!({ "error": { "message": words } }));
        each(&[response], |result, _| assert_fails(result, kind, words));
    }
}

#[test]
fn the_wait_in_geminis_error_is_heeded() {
    let error = json!([{ "error": { "code": 429, "details": [{}, { "retryDelay": "90.5s" }] } }]);
    each(&[Response::status(429, error)], |result, requests| {
        let Err(Error::Backend(error)) = result else { panic!("{result:?}") };
        assert_eq!((error.retry_after, requests), (Some(Duration::from_millis(90_500)), 1));
    });
}

#[test]
fn x_should_retry_is_obeyed() {
    each(&[busy(500, "x-should-retry: false")], |result, requests| {
        assert!(result.is_err() && requests == 1)
    });
    for header in ["x-should-retry: false\r\n", "retry-after: 3600\r\n"] {
        let body = json!({ "error": { "code": 429 } }).to_string();
        each(&[Response::Whole(200, header.to_owned(), body)], |result, requests| {
            assert!(result.is_err() && requests == 1)
        });
    }
    let again = busy(400, "x-should-retry: true\r\nretry-after-ms: 1");
    each(&[again, Response::chat("ok")], |result, requests| {
        assert!(result.is_ok() && requests == 2)
    });
}

#[test]
fn the_cause_behind_a_gateways_error_is_shown() {
    let causes = [
        json!("No such region"),
        json!(r#"{"error": {"message": "No such region"}}"#),
        json!({ "message": "No such region" }),
    ];
    for raw in causes {
        let error = json!({ "error": { "message": "Provider returned error", "metadata": { "raw": raw } } });
        each(&[Response::status(400, error)], |result, _| {
            assert_fails(result, Kind::Status(400), "Provider returned error: No such region");
        });
    }
}

#[test]
fn a_long_answer_is_streamed_inside_and_its_connection_is_kept() {
    assert_eq!(sent(anthropic, "")["stream"], true);
    assert_eq!(sent(anthropic, "generation.max_tokens = 900").get("stream"), None);
    for backend in ALL {
        assert_eq!(sent(backend, "generation.max_tokens = 30000")["stream"], true);
    }
    let unverified = [refusal("You must be verified to stream this model"), Response::chat("ok")];
    each_of(openai, "generation.effort = 'high'", &unverified, |result, server| {
        assert!(result.is_ok() && server.received()[1].json().get("stream").is_none());
    });

    let server = Server::answering([Response::deltas(&["ok"])]);
    let client = Client::new(&set(&openai(&server.url), "", "")).ignore_env();
    wait_until("a connection serves two calls", || {
        assert!(client.send(&prompt()).is_ok() && server.requests() < 500);
        server.requests() > server.connections()
    });
}

/// Each client, in a process that sends all it can through `proxy`.
fn through(proxy: &str, model: &str) -> [Program; 2] {
    ["blocking", "async"].map(|driver| {
        let program = Program::new(env!("CARGO_BIN_EXE_ask")).arg(driver).arg(model);
        program.env("ALL_PROXY", proxy.trim_end_matches("/v1"))
    })
}

#[test]
fn azure_gets_the_newer_name_of_the_token_limit() {
    let proxy = Server::saying("ok");
    for (domain, name) in [
        // Were the proxy gone around, the test would end here, before it names a real host.
        ("azure.invalid", "max_tokens"),
        ("openai.azure.com", "max_completion_tokens"),
        ("services.ai.azure.com", "max_completion_tokens"),
        ("cognitiveservices.azure.com", "max_completion_tokens"),
        ("openai.azure.us", "max_completion_tokens"),
    ] {
        for program in through(&proxy.url, "brief") {
            program.env("OPENAI_BASE_URL", format!("http://a.{domain}/openai/v1")).run().ok();
            assert_eq!(proxy.received().pop().unwrap().json()[name], 9, "{domain}");
        }
    }
}

#[test]
fn the_host_ollama_com_means_https() {
    let cases = [
        // As above, this comes first.
        ("https://ollama.invalid", "ollama.invalid"),
        ("ollama.com", "ollama.com"),
        ("\"ollama.com\"", "ollama.com"),
    ];
    for (written, host) in cases {
        let proxy = Server::new(|_| Response::status(403, ""));
        for program in through(&proxy.url, "ollama/m") {
            program.env("OLLAMA_HOST", written).run().fails(3, &format!("at https://{host}"));
        }
        let lines: Vec<_> = proxy.received().into_iter().map(|request| request.line).collect();
        assert_eq!(lines, vec![format!("CONNECT {host}:443"); 2]);
    }
}

#[test]
fn an_address_that_only_looks_numeric_cannot_be_reached_by_the_async_client() {
    let set = set(&openai("http://1.2.3.4.5/v1"), "", "");
    assert_fails(Driver::Async.send(&set, &prompt()), Kind::Unreachable, "invalid IPv4 address");
}

/// With no roots and an unusable proxy, both ways end before any connection, each with its own error.
#[test]
fn no_proxy_with_the_default_port_covers_an_address_that_has_none() {
    for (port, code, words) in [(443, 3, "no certificate"), (80, 2, "ALL_PROXY is not")] {
        for program in through("ftp://127.0.0.1:1", "openai/m") {
            let program = program.env("OPENAI_BASE_URL", "https://model.invalid/v1");
            let program = program.env("SSL_CERT_FILE", "/nonexistent.pem");
            program.env("NO_PROXY", format!("model.invalid:{port}")).run().fails(code, words);
        }
    }
}

#[test]
fn the_variables_of_the_vendors_sdks_are_read() {
    let server = Server::saying("ok");
    let origin = server.url.trim_end_matches("/v1");
    let cases = [
        ("openai", "OPENAI_ORG_ID", "org-1", "openai-organization", "org-1"),
        ("openai", "OPENAI_PROJECT_ID", "proj-1", "openai-project", "proj-1"),
        ("openai", "OPENAI_CUSTOM_HEADERS", "X-A: 1", "x-a", "1"),
        ("anthropic", "ANTHROPIC_CUSTOM_HEADERS", "X-A: 1\r\nnothing\nX-B:a:b", "x-b", "a:b"),
        ("gemini", "GOOGLE_API_KEY", "google", "authorization", "Bearer google"),
        ("ollama", "OLLAMA_HOST", &format!("\"{origin}\""), "host", &origin["http://".len()..]),
    ];
    for (provider, variable, value, header, expected) in cases {
        for driver in ["blocking", "async"] {
            let program =
                Program::new(env!("CARGO_BIN_EXE_ask")).arg(driver).arg(format!("{provider}/m"));
            let program = program.env(&format!("{}_BASE_URL", provider.to_uppercase()), origin);
            program.env("GEMINI_API_KEY", "gemini").env(variable, value).run().ok();
            assert_eq!(server.received().pop().unwrap().headers[header], expected);
        }
    }
}

#[test]
fn each_client_gives_one_span_without_the_prompt_or_the_answer() {
    let server = Server::saying("Hallo");
    crate::network::each(&server.url, &[("SHOW_SPANS", "1")], |ran| {
        let output = ran.ok();
        let (span, rest) = output.split_once('\n').unwrap();
        assert!(
            span.contains("gen_ai.call{") && span.contains("gen_ai.request.model=\"m\""),
            "{span}"
        );
        assert!(!span.contains("Dutch") && !span.contains("Hallo"), "{span}");
        assert_eq!(rest, "Hallo\n");
    });
}

#[test]
fn responses_are_not_stored_and_only_the_final_message_is_the_answer() {
    let body = sent(
        responses,
        "generation = { max_tokens = 9, effort = 'low', seed = 1, extra.reasoning.summary = 'auto' }",
    );
    let keys: Vec<_> = body.as_object().unwrap().keys().collect();
    assert_eq!(keys, ["input", "max_output_tokens", "model", "reasoning", "store"]);
    assert_eq!(
        (&body["store"], &body["reasoning"]),
        (&json!(false), &json!({ "effort": "low", "summary": "auto" }))
    );
    assert_eq!(body["input"][2], json!({ "type": "message", "role": "assistant", "content": "1" }));

    let message = |phase, text| json!({ "type": "message", "phase": phase, "content": [{ "type": "output_text", "text": text }] });
    let output = json!([{ "type": "reasoning" }, message("commentary", "Wait."), message("final_answer", "Paris. More")]);
    let whole = json!({ "status": "completed", "error": null, "output": output, "usage": { "input_tokens": 1, "output_tokens": 9 } });
    each_of(
        responses,
        "generation.stop = '.'",
        &[Response::status(200, &whole)],
        |result, server| {
            assert_eq!(
                (&*result.unwrap().output, &*server.received()[0].line),
                ("Paris", "POST /v1/responses")
            );
        },
    );
    each_of(
        responses,
        "generation.max_tokens = 9",
        &[Response::status(200, &whole)],
        |result, _| {
            assert_eq!(broken(result), ContractErrorKind::Truncated);
        },
    );
    let reasons = [
        ("max_output_tokens", ContractErrorKind::Truncated),
        ("content_filter", ContractErrorKind::Filtered),
        ("max_messages", ContractErrorKind::Unfinished("max_messages".into())),
    ];
    for (reason, expected) in reasons {
        let cut = json!({ "status": "incomplete", "incomplete_details": { "reason": reason }, "output": output });
        let event = json!({ "type": "response.incomplete", "response": cut });
        for response in [Response::status(200, &cut), Response::events(&[event])] {
            each_of(responses, "", &[response], |result, _| assert_eq!(broken(result), expected));
        }
    }
}

/// Which of the system message and the others are marked for Anthropic's cache.
fn marks(body: &Value) -> Vec<bool> {
    let messages = body["messages"].as_array().unwrap().iter().map(|message| &message["content"]);
    let all = [&body["system"]].into_iter().chain(messages);
    all.map(|content| content[0]["cache_control"] == json!({ "type": "ephemeral" })).collect()
}

#[test]
fn a_follow_up_asks_anthropic_to_cache_the_system_message_and_the_examples() {
    let earlier = [Turn::user("Q"), Turn::assistant(" "), Turn::user("Q"), Turn::assistant("A")];
    let follow_up = Kinds::new().render().resume(earlier, "And?");
    for (model, marked) in [("", Some(2)), ("generation.cache = false", None)] {
        for driver in BOTH {
            let server = Server::saying("ok");
            driver.send(&set(&anthropic(&server.url), model, ""), &follow_up).unwrap();
            let marks = marks(&server.received()[0].json());
            assert_eq!(marks, (0..7).map(|at| Some(at) == marked).collect::<Vec<_>>());
        }
    }
}

#[test]
fn a_prompt_test_asks_anthropic_to_cache_the_system_message_and_the_examples() {
    let server = Server::saying("ok");
    let project = Project::new(
        "== commands/x.md\n---\nsystem = 'S'\nexamples = [{ user = 'U', assistant = 'A' }]\n---\nx\n\
         == tests/x/a.toml\nexpect.contains = 'ok'",
    );
    let test = project.test(&server, "--record --model sonnet");
    test.env("ANTHROPIC_BASE_URL", &server.url).run().ok();
    assert_eq!(marks(&server.received()[0].json()), [false, false, true, false]);
}

#[test]
fn anthropic_is_asked_to_cache_what_calls_share() {
    assert_eq!(marks(&sent(anthropic, "")), [false; 4]);
    assert_eq!(marks(&sent(anthropic, "generation.cache = true")), [false, false, true, false]);

    let server = Server::saying("ok");
    let folder = Folder::new(
        "== commands/x.md\n---\nsystem = 'S'\nexamples = [{ user = '{{ args.a }}', assistant = 'A' }]\nargs.a.required = true\n---\nx",
    );
    let batch = Program::of(&folder, "x --model sonnet --batch - --jobs 1")
        .env("ANTHROPIC_BASE_URL", &server.url);
    batch.pipe("{\"a\": \"1\"}\n{\"a\": \"1\"}\n{\"a\": \"2\"}").ok();
    let found: Vec<_> = server.received().iter().map(|request| marks(&request.json())).collect();
    assert_eq!(
        found,
        [[false, false, true, false], [false, false, true, false], [true, false, false, false]]
    );
}

#[test]
fn usage_has_cached_and_reasoning_tokens_and_is_there_on_an_error() {
    let (cached, reasoning) =
        (json!({ "cached_tokens": 4, "cache_write_tokens": 2 }), json!({ "reasoning_tokens": 1 }));
    let cases: [(BackendFile, Value); 3] = [
        (
            openai,
            json!({ "choices": [{ "message": { "content": "a" }, "finish_reason": "length" }], "usage": {
            "prompt_tokens": 9, "completion_tokens": 3, "prompt_tokens_details": cached, "completion_tokens_details": reasoning, "cost": 0.5 } }),
        ),
        (
            responses,
            json!({ "status": "incomplete", "output": [{ "type": "message", "content": [{ "type": "output_text", "text": "a" }] }], "usage": {
            "input_tokens": 9, "output_tokens": 3, "input_tokens_details": cached, "output_tokens_details": reasoning, "cost": 0.5 } }),
        ),
        (
            anthropic,
            json!({ "content": [{ "type": "text", "text": "a" }], "stop_reason": "max_tokens", "usage": {
            "input_tokens": 3, "cache_read_input_tokens": 4, "cache_creation_input_tokens": 2, "output_tokens": 3,
            "output_tokens_details": { "thinking_tokens": 1 }, "cost": 0.5 } }),
        ),
    ];
    for (backend, answer) in cases {
        each_of(backend, "", &[Response::status(200, answer)], |result, _| {
            assert_eq!(
                result.unwrap_err().usage().unwrap().to_string(),
                "9 tokens in, 3 out, 4 cached, 2 written to the cache, 1 for reasoning, cost 0.500000"
            );
        });
    }
    let start = json!({ "type": "message_start", "message": { "usage": { "input_tokens": 7 } } });
    each_of(
        anthropic,
        "",
        &[Response::events(&[start]), Response::status(404, "")],
        |result, _| {
            assert_eq!(result.unwrap_err().usage(), Some(Usage::new(7, 0)));
        },
    );
}
