//! `--json`: the results as one object.

use std::time::Duration;

use include_commands::__private::testing::{Run, Verdict};
use include_commands::Usage;
use include_commands_core::json::Json;
use include_commands_core::read::text::is_harmful;
use include_commands_core::spec::Keyword;

use super::status::{self, OfModel, by_model};

pub fn report(verdicts: &[Verdict<'_>], shows_prompt: bool) -> String {
    let passed = verdicts.iter().filter(|verdict| verdict.passed()).count();
    let report = Json::object([
        ("passed", number(passed)),
        ("failed", number(verdicts.len() - passed)),
        ("models", by_model(verdicts).iter().map(model).collect()),
        ("results", verdicts.iter().map(|it| result(it, shows_prompt)).collect()),
    ]);
    // JSON lets a string hold some characters that a terminal would act on.
    let mut text = String::new();
    for c in report.to_string().chars() {
        if is_harmful(c) { text += &format!("\\u{:04x}", u32::from(c)) } else { text.push(c) }
    }
    text
}

fn model(model: &OfModel<'_>) -> Json {
    Json::object([
        ("model", name(model.name)),
        ("passed", number(model.passed())),
        ("failed", number(model.verdicts.len() - model.passed())),
        ("usage", usage(model.usage())),
        ("milliseconds", milliseconds(model.time())),
    ])
}

fn result(verdict: &Verdict<'_>, shows_prompt: bool) -> Json {
    let mut result = Json::object([
        ("case", verdict.case.name.as_str().into()),
        ("path", verdict.case.path.display().to_string().into()),
        ("model", name(&verdict.model)),
        ("status", status::word(verdict).into()),
        ("passes", number(verdict.passes())),
        ("distinct_outputs", number(verdict.distinct_outputs())),
        ("stored", Json::Bool(verdict.is_stored)),
        ("repeats", verdict.runs.iter().map(repeat).collect()),
    ]);
    if let Some(prompt) = verdict.prompt.as_ref().filter(|_| shows_prompt) {
        let messages = prompt.messages().into_iter().map(|it| {
            Json::object([("role", it.role.word().into()), ("content", it.content.into())])
        });
        result.set("prompt", messages.collect());
    }
    result
}

fn repeat(run: &Run) -> Json {
    let failures = run.failures.iter().map(|it| {
        let texts = [("what", &it.what), ("expected", &it.expected), ("got", &it.got)];
        Json::object(texts.map(|(key, text)| (key, text.as_str().into())))
    });
    Json::object([
        ("passed", Json::Bool(run.passed())),
        ("error", run.problem.as_ref().map(|problem| problem.message.as_str()).into()),
        ("failures", failures.collect()),
        ("output", run.output.as_deref().into()),
        ("previous", run.previous.as_deref().into()),
        ("reason", run.reason.as_deref().into()),
        ("fallback", run.fallback.as_deref().into()),
        ("usage", usage(run.usage)),
        ("milliseconds", milliseconds(run.time)),
    ])
}

fn name(model: &str) -> Json {
    Some(model).filter(|name| !name.is_empty()).into()
}

fn number(count: usize) -> Json {
    (count as u64).into()
}

fn usage(usage: Option<Usage>) -> Json {
    let tokens = |it: Usage| {
        [("input_tokens", it.input_tokens.into()), ("output_tokens", it.output_tokens.into())]
    };
    usage.map(|it| Json::object(tokens(it))).into()
}

fn milliseconds(time: Option<Duration>) -> Json {
    time.map(|it| it.as_millis() as u64).into()
}
