//! What open models and gateways do to an answer, through both clients.

use std::io::Write;

use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};
use include_commands::{BackendErrorKind as Kind, Client, ContractErrorKind};
use include_commands_tests::{Response, Server};
use serde_json::json;

use crate::clients::{BOTH, assert_fails, broken, each, each_of, ollama, openai, prompt, set};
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
            assert_eq!(broken(result), ContractErrorKind::Unfinished(reason.to_lowercase()));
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
    for damaged in
        ["data: {\"choices\": [{\"del\n\n", "data: some words\n\n", "tent\": \"x\"}}]}\n\n", &half]
    {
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
    ];
    for (encoding, body) in bodies {
        each(&[Response::Encoded(encoding, body)], |result, _| {
            assert!(result.unwrap().output == text)
        });
    }
    let failures = [
        ("gzip", gzip(br#"{"error": "no credit"}"#), Kind::Reported, "no credit"),
        ("gzip", gzip(&[b'x'; 1 << 20]).repeat(65), Kind::TooLarge, "64 MiB"),
        ("gzip", b"not what it says it is".to_vec(), Kind::Malformed, "damaged"),
        ("br", vec![1], Kind::Malformed, "`br`"),
    ];
    for (encoding, body, kind, words) in failures {
        each(&[Response::Encoded(encoding, body)], |result, _| assert_fails(result, kind, words));
    }
}
