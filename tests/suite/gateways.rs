//! What open models and gateways do to an answer, through both clients.

use std::io::Write;

use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};
use include_commands::{AsyncClient, BackendErrorKind as Kind, Client, ContractErrorKind};
use include_commands_tests::{Response, Server};
use serde_json::{Value, json};

use crate::clients::{
    BOTH, BackendFile, anthropic, assert_fails, broken, each, each_of, ollama, openai, prompt,
    responses, runtime, set,
};
use crate::fixture::{Classify, Translate};

#[test]
fn reasoning_is_dropped_in_each_form_and_is_never_streamed() {
    let answers = [
        "<think>Hmm.</think>Paris",
        "\n<thinking>\nHmm.\n</thinking>\nParis",
        "<thought>Hmm.</thought>Paris",
        "<seed:think>Hmm.</seed:think>Paris",
        "[THINK]Hmm.[/THINK]Paris",
        "◁think▷Hmm.◁/think▷Paris",
        "<|channel>thought\nHmm.<channel|>Paris",
        "<|channel|>analysis<|message|>Hmm.<|end|><|start|>assistant<|channel|>final<|message|>Paris",
    ];
    for (answer, driver) in answers.into_iter().flat_map(|it| BOTH.map(|driver| (it, driver))) {
        let characters: Vec<_> = answer.split_inclusive(|_| true).collect();
        let server = Server::answering([Response::deltas(&characters)]);
        let (parts, reply) = driver.stream(&set(&openai(&server.url), "", ""));
        assert_eq!([parts.concat(), reply.unwrap().output], ["Paris"; 2], "{answer}");
    }
}

#[test]
fn reasoning_that_the_template_opened_is_dropped_and_then_expected() {
    for answer in [
        "Hmm.\n</think>\n\nParis",
        "Hmm.</think>Paris",
        "</think> Paris",
        "analysisHmm.assistantfinalParis",
    ] {
        each(&[Response::chat(answer)], |result, _| assert_eq!(result.unwrap().output, "Paris"));
    }
    let server = Server::answering([Response::Stream(
        ["Hmm.", "\n</thi", "nk>\n", "Par", "is"]
            .map(|part| Response::delta(part).into())
            .into_iter()
            .chain(["data: [DONE]\n\n".into()])
            .collect(),
    )]);
    let client = Client::new(&set(&openai(&server.url), "", "")).ignore_env();
    assert_eq!(client.stream(&prompt(), |_| {}).unwrap().output, "Paris");
    let mut shown = String::new();
    let reply = client.stream(&prompt(), |part| shown += part).unwrap();
    assert!(shown == "Paris" && reply.warnings.is_empty());

    let client = AsyncClient::new(&set(&openai(&server.url), "", "")).ignore_env();
    let (runtime, mut shown) = (runtime(), String::new());
    assert_eq!(runtime.block_on(client.stream(&prompt(), |_| {})).unwrap().output, "Paris");
    let reply = runtime.block_on(client.stream(&prompt(), |part| shown += part)).unwrap();
    assert!(shown == "Paris" && reply.warnings.is_empty());
}

#[test]
fn expected_reasoning_that_is_cut_off_is_no_answer() {
    let server = Server::answering([
        Response::chat("Hmm.</think>Paris"),
        Response::finished("Hm", "length"),
    ]);
    let client = Client::new(&set(&openai(&server.url), "", "")).ignore_env();
    client.send(&prompt()).unwrap();
    assert_eq!(
        broken(client.send(&prompt())),
        ContractErrorKind::OnlyReasoning { truncated: true }
    );
}

#[test]
fn an_answer_that_is_about_the_tag_keeps_it() {
    for answer in [
        "End it with `</think>`.",
        "The tag </think> ends it.",
        "```\n</think>\n```",
        "A <think>b</think> c",
    ] {
        each(&[Response::chat(answer)], |result, _| assert_eq!(result.unwrap().output, answer));
    }
    let (server, json) = (
        Server::echo(),
        Server::saying(r#"{"category": "bug", "votes": 1, "anything": "a</think>b"}"#),
    );
    for driver in BOTH {
        let quoting = Translate::new("x").render("a\n</think>\nb");
        assert_eq!(
            driver.send(&set(&openai(&server.url), "", ""), &quoting).unwrap().output,
            quoting.text()
        );
        let reply = driver.send(&set(&openai(&json.url), "", ""), &Classify.render("a")).unwrap();
        assert!(reply.text.contains("a</think>b"));
    }
}

#[test]
fn an_empty_answer_beside_reasoning_says_so() {
    for (key, reason, truncated) in
        [("reasoning_content", "stop", false), ("reasoning", "length", true)]
    {
        let answer = json!({ "choices": [{ "message": { "content": null, key: "Hmm." }, "finish_reason": reason }] });
        each(&[Response::status(200, answer)], |result, _| {
            assert!(result.as_ref().unwrap_err().to_string().contains("reasoning"));
            assert_eq!(broken(result), ContractErrorKind::OnlyReasoning { truncated });
        });
    }
    let answer = json!({ "message": { "content": "", "thinking": "Hmm." }, "done": true });
    each_of(ollama, "", &[Response::status(200, answer)], |result, _| {
        assert_eq!(broken(result), ContractErrorKind::OnlyReasoning { truncated: false });
    });
}

#[test]
fn only_a_finish_reason_that_means_whole_counts_as_whole() {
    for reason in ["repetition", "OTHER", "time_limit"] {
        each(&[Response::finished("par", reason)], |result, _| {
            assert_eq!(broken(result), ContractErrorKind::Unfinished(reason.to_owned()));
        });
    }
    each(&[Response::finished("par", "abort")], |result, _| {
        assert_fails(result, Kind::Reported, "abort")
    });
    for reason in ["STOP", "eos", "end_turn"] {
        each(&[Response::finished("ok", reason)], |result, _| {
            assert_eq!(result.unwrap().output, "ok")
        });
    }
}

fn stream(text: &str) -> Response {
    let [a, b] = ["a", "b"].map(|part| Response::delta(part).trim_end().replace("data: ", ""));
    let stop = json!({ "choices": [{ "delta": {}, "finish_reason": "stop" }] }).to_string();
    Response::Stream(vec![
        text.replace("<A>", &a).replace("<B>", &b).replace("<STOP>", &stop).into(),
    ])
}

#[test]
fn what_a_gateway_does_to_a_stream_loses_no_whole_answer() {
    let between = [
        "data: : keepalive\n\n",
        ": OPENROUTER PROCESSING\n\n",
        "data: ping\n\n",
        "data: \"ping\"\n\ndata: 1799000000\n\n",
        "data: {\"error\": {\"code\": 0, \"message\": \"\"}, \"base_resp\": {\"status_code\": 0}}\n\n",
        "data:\n\ndata: {}\n\ndata: null\n\n",
        "event: ping\ndata: 2027-01-01 10:00\n\n",
        "id: 7\nretry: 100\n\n",
        "data: {\"error\": null, \"choices\": null}\n\n",
    ];
    let mut streams: Vec<_> = between
        .iter()
        .map(|odd| format!("{odd}data: <A>\n\n{odd}data: <B>\n\ndata: [DONE]\n\n"))
        .collect();
    streams.extend(
        [
            "data: <A>\ndata: <B>\ndata: [DONE]\n",
            "\u{feff}data:<A>\r\rdata:<B><STOP>",
            "data: data: <A>\n\n data: <B>\n\ndata: data: [DONE]\n\n",
            "<A>\n<B>\n<STOP>\n",
            "data: <A>\n\ndata: [<B>, <STOP>]\n\ndata: [DONE]\n\n",
            "data: <A>\n\ndata: <B>\n\ndata: <STOP>\n\ndata: {\"usage\": {\"pro\n\n",
            "data: <A>\n\ndata: {\"choices\": [{\"message\": {\"content\": \"ab\"}, \"finish_reason\": \"stop\"}]}\n\n",
        ]
        .map(str::to_owned),
    );
    for (text, driver) in streams.iter().flat_map(|it| BOTH.map(|driver| (it, driver))) {
        let server = Server::answering([stream(text)]);
        let set = set(&openai(&server.url), "", "");
        let (parts, reply) = driver.stream(&set);
        assert_eq!([parts.concat(), reply.expect(text).output], ["ab"; 2], "{text}");
        assert_eq!(driver.send(&set, &prompt()).unwrap().output, "ab");
    }
    let halves =
        ["a\\ud83d", "\\ude00b"].map(|half| Response::delta("HALF").replace("HALF", half)).concat();
    each(&[stream(&format!("{halves}data: [DONE]\n\n"))], |result, _| {
        assert_eq!(result.unwrap().output, "a😀b")
    });
}

#[test]
fn a_damaged_event_that_may_hold_text_fails() {
    let half = Response::delta("HALF").replace("HALF", "\\ude00");
    for damaged in [
        "data: {\"choices\": [{\"del\n\n",
        "data: some words\n\n",
        "data: \"words\"\n\n",
        "tent\": \"x\"}}]}\n\n",
        &half,
    ] {
        each(
            &[stream(&format!("data: <A>\n\n{damaged}data: <B>\n\ndata: [DONE]\n\n"))],
            |result, _| {
                assert_fails(result, Kind::Malformed, "not JSON");
            },
        );
    }
}

#[test]
fn a_compressed_body_is_read_within_the_limit() {
    let gzip = |bytes: &[u8]| {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(bytes).and_then(|()| encoder.finish()).unwrap()
    };
    let text = "é".repeat(100_000);
    let answer = json!({ "choices": [{ "message": { "content": text } }] }).to_string();
    let mut deflate = ZlibEncoder::new(Vec::new(), Compression::fast());
    deflate.write_all(answer.as_bytes()).unwrap();
    let streamed = Response::delta(&text) + "data: [DONE]\n\n";
    let bodies = [
        ("gzip", gzip(answer.as_bytes())),
        ("deflate", deflate.finish().unwrap()),
        ("gzip", gzip(streamed.as_bytes())),
        // A gateway can lose the header, or decode the body and pass the header on.
        ("identity", gzip(answer.as_bytes())),
        ("gzip", answer.clone().into()),
        ("br", streamed.into()),
    ];
    for (encoding, body) in bodies {
        each(&[Response::Encoded(encoding, body)], |result, _| {
            assert!(result.unwrap().output == text)
        });
    }
    let failures = [
        ("gzip", gzip(br#"{"error": "no credit"}"#), Kind::Reported, "no credit"),
        ("gzip", gzip(&[b'x'; 1 << 20]).repeat(65), Kind::TooLarge, "64 MiB"),
        ("gzip", b"\x1f and then not what it says".to_vec(), Kind::Malformed, "damaged"),
        ("br", vec![1], Kind::Malformed, "`br`"),
    ];
    for (encoding, body, kind, words) in failures {
        each(&[Response::Encoded(encoding, body)], |result, _| assert_fails(result, kind, words));
    }
}

#[test]
fn an_error_in_any_dialect_ends_a_stream_with_its_words() {
    let errors = [
        ("event: error\ndata: {\"message\": \"No GPU\"}", Kind::Reported),
        ("event: error\ndata: {\ndata: \"message\": \"No GPU\"\ndata: }", Kind::Reported),
        ("event: error\ndata: No GPU", Kind::Reported),
        ("error: No GPU", Kind::Reported),
        ("error: {\"code\": 400, \"message\": \"No GPU\"}", Kind::Status(400)),
        (r#"data: {"code": 400, "message": "No GPU"}"#, Kind::Status(400)),
        (r#"data: {"statusCode": 400, "message": "No GPU"}"#, Kind::Status(400)),
        (r#"data: {"detail": "No GPU"}"#, Kind::Reported),
        (r#"data: {"error": "Failed", "detail": "No GPU"}"#, Kind::Reported),
        (r#"data: {"errors": [{"message": "No GPU"}]}"#, Kind::Reported),
        (r#"data: {"base_resp": {"status_code": 1013, "status_msg": "No GPU"}}"#, Kind::Reported),
        (r#"data: {"modelStreamErrorException": {"message": "No GPU"}}"#, Kind::Reported),
    ];
    for (error, kind) in errors {
        let response = stream(&format!("data: <A>\n\n{error}\n\ndata: [DONE]\n\n"));
        each(&[response], |result, _| assert_fails(result, kind, "No GPU"));
    }
}

#[test]
fn plain_words_with_status_200_are_shown() {
    for words in ["invalid key", "request blocked\n", "down for repairs", "reason: no credit"] {
        each(&[Response::status(200, words)], |result, requests| {
            assert_fails(result, Kind::Malformed, words.trim());
            assert_eq!(requests, 1);
        });
    }
}

fn choice(choice: Value) -> Value {
    json!({ "choices": [choice] })
}

#[test]
fn the_text_is_found_wherever_a_gateway_puts_it() {
    let [a, b, ab] = ["a", "b", "ab"].map(|text| json!({ "content": text }));
    let blocks = json!([{ "type": "text", "text": "ab" }]);
    let stop = choice(json!({ "finish_reason": "stop" }));
    let delta = json!({ "type": "response.output_text.delta", "delta": "ab" });
    let emptied = json!({ "output": [{ "type": "message", "content": [] }] });
    let cases: [(BackendFile, Response); 8] = [
        (
            openai,
            Response::status(200, choice(json!({ "message": ab, "delta": { "content": "" } }))),
        ),
        (openai, Response::events(&[choice(json!({ "message": ab, "delta": {} })), stop.clone()])),
        (
            openai,
            Response::events(&[
                choice(json!({ "index": 0, "delta": a })),
                choice(json!({ "index": 1, "delta": b })),
                stop.clone(),
            ]),
        ),
        (
            openai,
            Response::events(&[
                choice(json!({ "delta": ab })),
                choice(json!({ "message": { "content": blocks } })),
                stop.clone(),
            ]),
        ),
        (
            openai,
            Response::events(&[
                choice(json!({ "message": a })),
                choice(json!({ "message": ab })),
                stop.clone(),
            ]),
        ),
        (
            responses,
            Response::events(&[
                delta,
                json!({ "type": "response.completed", "response": emptied }),
            ]),
        ),
        (anthropic, Response::status(200, json!({ "content": blocks, "stop_reason": "stop" }))),
        (anthropic, Response::status(200, json!({ "content": blocks, "stop_reason": "" }))),
    ];
    for (backend, response) in cases {
        each_of(backend, "", &[response], |result, _| assert_eq!(result.unwrap().output, "ab"));
    }

    let two = [json!({ "index": 1, "delta": b }), json!({ "index": 0, "delta": a })].map(choice);
    let two = Response::events(&[&two[..], std::slice::from_ref(&stop)].concat());
    each_of(openai, "generation.extra.n = 2", &[two], |result, _| {
        assert_eq!(result.unwrap().output, "a")
    });
    let parts = [choice(json!({ "message": a })), choice(json!({ "message": b })), stop];
    each(&[Response::events(&parts)], |result, _| {
        assert_fails(result, Kind::Malformed, "contradict")
    });
}

#[test]
fn a_stop_that_the_rest_of_the_response_belies_is_no_whole_answer() {
    let stopped = |more: &str, value: Value| {
        let message = json!({ "content": "a" });
        let choice = choice(json!({ "message": message, "finish_reason": "stop", more: value }));
        Response::status(200, choice)
    };
    let calling = json!({ "content": "Let me look.", "tool_calls": [{ "id": "1" }] });
    let delta = json!({ "type": "response.output_text.delta", "delta": "a" });
    let ended = |name: &str| Response::events(&[delta.clone(), json!({ "type": name })]);
    let unfinished = |why: &str| ContractErrorKind::Unfinished(why.to_owned());
    let cases: [(BackendFile, Response, ContractErrorKind); 5] = [
        (
            openai,
            stopped("native_finish_reason", "MAX_TOKENS".into()),
            ContractErrorKind::Truncated,
        ),
        (openai, stopped("native_finish_reason", "RECITATION".into()), ContractErrorKind::Filtered),
        (openai, stopped("message", calling), unfinished("tool_calls")),
        (responses, ended("response.incomplete"), unfinished("incomplete")),
        (responses, ended("response.failed"), unfinished("failed")),
    ];
    for (backend, response, expected) in cases {
        each_of(backend, "", &[response], |result, _| assert_eq!(broken(result), expected));
    }
}

#[test]
fn a_finish_reason_on_every_event_does_not_hide_a_failure() {
    let part = choice(json!({ "delta": { "content": "a" }, "finish_reason": "stop" }));
    let parts = format!("data: {part}\n\n").repeat(2);
    each(&[stream(&parts)], |result, _| assert_eq!(result.unwrap().output, "aa"));
    each(&[stream(&format!("{parts}data: {{\"error\": \"No GPU\"}}\n\n"))], |result, _| {
        assert_fails(result, Kind::Reported, "No GPU")
    });
    let damaged = format!("data: {part}\n\ndata: {{\"choi\n\n{parts}data: [DONE]\n\n");
    each(&[stream(&damaged)], |result, _| assert_fails(result, Kind::Malformed, "not JSON"));
    let cut = format!("HTTP/1.1 200 OK\r\ncontent-length: 9999\r\n\r\n{parts}");
    each(&[Response::Cut(cut), Response::chat("ok")], |result, _| {
        assert_eq!(result.unwrap().output, "ok")
    });
}

#[test]
fn what_came_whole_counts_though_the_response_never_ends() {
    let impatient: BackendFile = |url| openai(url) + "timeouts.request_secs = 1";
    let head = |status| format!("HTTP/1.1 {status} X\r\ncontent-length: 9999\r\n\r\n");
    let whole = choice(json!({ "message": { "content": "ok" }, "finish_reason": "stop" }));
    let responses = [
        Response::Stall(format!("{}data: {whole}\n\n", head(200))),
        Response::Cut(format!("{}{whole}", head(200))),
    ];
    for response in responses {
        each_of(impatient, "", &[response], |result, server| {
            assert_eq!((&*result.unwrap().output, server.requests()), ("ok", 1));
        });
    }
    each_of(impatient, "", &[Response::Stall(head(401) + "Wrong key")], |result, _| {
        assert_fails(result, Kind::Unauthorized(401), "Wrong key")
    });
}
