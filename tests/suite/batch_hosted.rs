//! The requests of a batch go to a service as files, and its results come back.

use std::collections::HashSet;

use include_commands_tests::{Folder, Program, Ran, Response, Server};
use serde_json::{Value, json};

use crate::batch_resume::{answers, lines, rows};

const COMMAND: &str = "== commands/x.md\n---\nargs.to.default = 'A'\noutput.extract = '/said'\n\
                       [output.fields]\nsaid = { required = true }\n---\n{{ args.to }} {{ input }}\n\
                       == config/backends/r.toml\ntype = 'openai-responses'\nbase_url = 'http://127.0.0.1:1'";

#[derive(Clone, Copy, PartialEq, Debug)]
enum Service {
    Chat,
    Responses,
    Anthropic,
    Vllm,
}

impl Service {
    /// With no key, and no server.
    fn run(self, folder: &Folder, args: &str) -> Ran {
        let model = match self {
            Self::Chat => "openai/m",
            Self::Responses => "r/m",
            Self::Anthropic => "anthropic/m",
            Self::Vllm => "ollama/m",
        };
        Program::of(folder, "x --config-dir config --batch rows --model")
            .arg(model)
            .args(args)
            .run()
    }

    fn requests(self, file: &str) -> Vec<Value> {
        match self {
            Self::Anthropic => {
                serde_json::from_str::<Value>(file).unwrap()["requests"].as_array().unwrap().clone()
            }
            _ => lines(file),
        }
    }

    fn answer(self, request: &Value, text: &str, is_cut_off: bool) -> Value {
        let (id, pick) = (&request["custom_id"], |whole, cut| if is_cut_off { cut } else { whole });
        let usage = json!({ "input_tokens": 7, "output_tokens": 3 });
        let body = match self {
            Self::Anthropic => {
                let content = json!([{ "type": "text", "text": text }]);
                let message = json!({ "type": "message", "model": "m-1", "content": content, "stop_reason": pick("end_turn", "max_tokens"), "usage": usage });
                return json!({ "custom_id": id, "result": { "type": "succeeded", "message": message } });
            }
            Self::Responses => json!({
                "model": "m-1", "status": pick("completed", "incomplete"), "error": null, "usage": usage,
                "incomplete_details": is_cut_off.then(|| json!({ "reason": "max_output_tokens" })),
                "output": [{ "type": "message", "content": [{ "type": "output_text", "text": text }] }],
            }),
            _ => json!({
                "model": "m-1", "usage": { "prompt_tokens": 7, "completion_tokens": 3 },
                "choices": [{ "index": 0, "message": { "content": text }, "finish_reason": pick("stop", "length") }],
            }),
        };
        json!({ "id": "r", "custom_id": id, "response": { "status_code": 200, "body": body }, "error": null })
    }

    fn said(self, request: &Value, text: &str) -> Value {
        self.answer(request, &json!({ "said": text }).to_string(), false)
    }

    fn refusal(self, request: &Value) -> Value {
        let (id, error) = (
            &request["custom_id"],
            json!({ "type": "invalid_request_error", "message": "too long" }),
        );
        match self {
            Self::Anthropic => {
                json!({ "custom_id": id, "result": { "type": "errored", "error": { "type": "error", "error": error } } })
            }
            Self::Vllm => {
                json!({ "custom_id": id, "response": { "status_code": 400, "body": null }, "error": { "error": error } })
            }
            _ => {
                json!({ "custom_id": id, "response": { "status_code": 400, "body": { "error": error } }, "error": null })
            }
        }
    }

    fn expiry(self, request: &Value) -> Value {
        let id = &request["custom_id"];
        match self {
            Self::Anthropic => json!({ "custom_id": id, "result": { "type": "expired" } }),
            Self::Vllm => json!({ "custom_id": id, "response": null, "error": "it expired" }),
            _ => {
                json!({ "custom_id": id, "response": null, "error": { "code": "batch_expired", "message": "it expired" } })
            }
        }
    }
}

fn file(lines: &[Value]) -> String {
    lines.iter().map(|line| format!("{line}\r\n")).collect()
}

#[test]
fn results_make_the_round_trip_whatever_became_of_them() {
    for service in [Service::Chat, Service::Responses, Service::Anthropic, Service::Vllm] {
        let folder = Folder::new(COMMAND);
        folder.write("rows", rows("a b c d e f g h i j"));
        let sent = service.requests(&service.run(&folder, "--dry-run").ok());
        let other_prompt = service.requests(&service.run(&folder, "--dry-run --to B").ok());
        let (body, url) = match service {
            Service::Anthropic => ("params", Value::Null),
            Service::Responses => ("body", json!("/v1/responses")),
            _ => ("body", json!("/v1/chat/completions")),
        };
        assert!(sent[0]["url"] == url && sent[0][body].to_string().contains("A a"), "{}", sent[0]);
        assert!(sent[0][body]["model"] == "m" && sent[0][body]["stream"] != true);

        let errors =
            [service.refusal(&sent[2]), service.expiry(&sent[3]), service.refusal(&sent[4])];
        let results = file(&[
            service.answer(&sent[6], r#"{"said": "g"}"#, true),
            service.answer(&sent[1], "```json\n{'said': 'b',}\n```", false),
            service.said(&sent[4], "e"),
            service.said(&sent[0], "a"),
            service.said(&sent[0], "a again"),
            service.answer(&sent[5], r#"{"other": 1}"#, false),
            service.said(&other_prompt[7], "wrong"),
            service.said(&json!({ "custom_id": "someone-elses" }), "wrong"),
            service.said(&sent[9], "j"),
        ]);
        folder
            .write("errors", file(&errors))
            .write("results", format!("\u{feff}{}", &results[..results.len() - 20]));
        folder.write("rows", rows("j i h g f e d c b a"));
        let ran = service
            .run(&folder, "--output out --collect errors results")
            .fails(4, "3 done, 4 failed, 3 with no result; 35 tokens in");
        let reports = [
            "answers another prompt",
            "`someone-elses` belongs to no row",
            "line 9: it is truncated",
        ];
        assert!(reports.iter().all(|it| ran.stderr.matches(it).count() == 1), "{}", ran.stderr);
        assert_eq!(answers(&folder, "out"), "6=e, 9=b, 10=a", "{service:?}");
        let failed = lines(&folder.text("out.failed"));
        for (line, words) in failed.iter().zip(["token", "said", "expired", "too long"]) {
            assert!(line["error"].as_str().unwrap().contains(words), "{service:?}: {line}");
        }

        let rest = service.requests(&service.run(&folder, "--dry-run --output out").ok());
        folder.write(
            "rest",
            file(&rest.iter().map(|it| service.said(it, "late")).collect::<Vec<_>>()),
        );
        let ran = service.run(&folder, "--output out --collect rest errors");
        assert!(
            ran.code == 0 && ran.stderr.starts_with("10 done (3 of them before), 0 failed"),
            "{}",
            ran.stderr
        );
    }
}

#[test]
fn equal_rows_have_their_own_ids_and_an_ordinary_run_does_the_rest() {
    let (service, folder) = (Service::Chat, Folder::new(COMMAND));
    folder.write("rows", "{\"id\": \"é 1\", \"input\": \"a\"}\n".repeat(3));
    let sent = service.requests(&service.run(&folder, "--dry-run").ok());
    let ids: HashSet<_> =
        sent.iter().map(|request| request["custom_id"].as_str().unwrap()).collect();
    let is_allowed =
        |id: &&str| id.len() <= 64 && id.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'-');
    assert!(ids.len() == 3 && ids.iter().all(is_allowed));

    folder.write(
        "results",
        file(&[service.said(&sent[2], "third"), service.said(&sent[1], "second")]),
    );
    for _ in 0..2 {
        service.run(&folder, "--output out.csv --collect results").fails(1, "1 with no result");
    }
    let server = Server::answering([Response::chat(r#"{"said": "first"}"#)]);
    Program::of(&folder, "x --batch rows --output out.csv").against(&server).run().ok();
    let table = "\u{feff}id,input,said,error\r\né 1,a,first,\r\né 1,a,second,\r\né 1,a,third,\r\n";
    assert_eq!((&*folder.text("out.csv"), server.requests()), (table, 1));
}

#[test]
fn a_reason_outlasts_the_collecting_of_another_file() {
    let (service, folder) = (Service::Chat, Folder::new(COMMAND));
    let sent = service.requests(&service.run(folder.write("rows", rows("a b")), "--dry-run").ok());
    let failure = json!({ "custom_id": sent[0]["custom_id"], "error": { "message": "too late" } });
    folder.write("errors", file(&[failure])).write("results", file(&[service.said(&sent[1], "b")]));
    service.run(&folder, "--output out.csv --collect errors").fails(3, "too late");
    service.run(&folder, "--output out.csv --collect results").fails(1, "1 with no result");
    assert_eq!(folder.text("out.csv"), "\u{feff}input,said,error\r\na,,too late\r\nb,b,\r\n");
}

#[test]
fn what_is_no_result_of_this_batch_is_not_collected() {
    let (service, folder) = (Service::Chat, Folder::new(COMMAND));
    let requests = service.run(folder.write("rows", rows("a")), "--dry-run").ok();
    folder
        .write("requests", &requests)
        .write("results", file(&[service.said(&lines(&requests)[0], "a")]));
    service.run(&folder, "--output out --collect requests").fails(1, "`requests` holds no result");
    service.run(&folder, "--output out --collect none").fails(1, "`none`");
    service.run(&folder, "--dry-run --collect results").fails(2, "`--collect` cannot");
    assert!(!folder.join("out").exists());
    service.run(&folder, "--set seed=1 --collect results").fails(1, "another prompt or model");
    assert_eq!(service.run(&folder, "--collect results").json()["output"], "a");
}

#[test]
fn an_export_is_split_at_the_limit_of_the_service() {
    let folder = Folder::new("== commands/x.md\n---\ninput.mode = 'stdin'\n---\n{{ input }}");
    let run = |args| Program::of(&folder, "x --batch rows").args(args).run();
    folder.write("rows", "{\"input\":\"a\"}\n".repeat(50_001));
    let ran = run("--model openai/m --export up");
    assert!(
        ran.stderr.ends_with("requests-002.jsonl: 1 to send\n50001 to send, 0 failed\n"),
        "{}",
        ran.stderr
    );
    assert_eq!(folder.text("up/requests-001.jsonl").lines().count(), 50_000);
    assert!(
        lines(&folder.text("up/requests-002.jsonl"))[0]["custom_id"]
            .as_str()
            .unwrap()
            .starts_with("row-50001-")
    );
    run("--model openai/m --export up").fails(2, "has requests already");
    run("--model sonnet --limit 2 --export other").ok();
    assert_eq!(Service::Anthropic.requests(&folder.text("other/requests-001.json")).len(), 2);
}
