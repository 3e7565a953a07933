//! `--json`: the result of a run, or its error, as one object.

use std::io::Write;

use serde::Serialize;
use serde_json::value::RawValue;

use super::terminal::Stop;
use crate::call::Outcome;
use crate::{Error, Usage};

#[derive(Serialize)]
struct Success<'a> {
    output: Box<RawValue>,
    model: &'a str,
    usage: Option<Tokens>,
    mended: Vec<String>,
    warnings: &'a [String],
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    cached: bool,
}

#[derive(Serialize)]
struct Failure<'a> {
    error: String,
    kind: &'static str,
    /// What the model said, if that broke the contract.
    #[serde(skip_serializing_if = "Option::is_none")]
    answer: Option<&'a str>,
    usage: Option<Tokens>,
}

#[derive(Serialize)]
struct Tokens {
    input_tokens: u64,
    output_tokens: u64,
    cached_tokens: u64,
    cache_write_tokens: u64,
    reasoning_tokens: u64,
    cost: Option<f64>,
}

impl From<Usage> for Tokens {
    fn from(usage: Usage) -> Self {
        Self {
            input_tokens: usage.input_tokens,
            output_tokens: usage.output_tokens,
            cached_tokens: usage.cached_tokens,
            cache_write_tokens: usage.cache_write_tokens,
            reasoning_tokens: usage.reasoning_tokens,
            cost: usage.cost,
        }
    }
}

fn to_json(object: &impl Serialize) -> String {
    serde_json::to_string(object).expect("its keys are strings")
}

/// The answer as JSON text: the part at `extract`, the whole JSON, or the text as a string.
pub(super) fn output(outcome: &Outcome) -> String {
    let checked = &outcome.checked;
    match (&checked.extracted, &checked.json) {
        (Some(part), _) => part.clone(),
        (None, Some(_)) => checked.text.clone(),
        (None, None) => to_json(&checked.text),
    }
}

pub(super) fn success(outcome: &Outcome) -> String {
    to_json(&Success {
        output: RawValue::from_string(output(outcome)).expect("it has been parsed"),
        model: &outcome.model,
        usage: outcome.usage.map(Tokens::from),
        mended: outcome.checked.mended.iter().map(ToString::to_string).collect(),
        warnings: &outcome.warnings,
        cached: outcome.cached,
    })
}

/// Writes an error as an object on standard error, and leaves only its exit code.
pub(super) fn report(stop: Stop) -> Stop {
    let error = match stop {
        Stop::Failed(error) => error,
        Stop::Clap(misuse) if misuse.use_stderr() => {
            let text = misuse.to_string();
            let message = text.split("\n\nUsage:").next().unwrap_or_default();
            let message = message.split("\n\nFor more information").next().unwrap_or_default();
            Error::Config(message.trim_start_matches("error: ").trim_end().to_owned())
        }
        other => return other,
    };
    let (kind, answer) = match &error {
        Error::Input(_) => ("input", None),
        Error::Config(_) => ("config", None),
        Error::Backend(_) => ("backend", None),
        Error::Contract(error) => ("contract", Some(&*error.text)),
    };
    let usage = error.usage().map(Tokens::from);
    let failure = Failure { error: error.to_string(), kind, answer, usage };
    let _ = writeln!(std::io::stderr(), "{}", escape_controls(&to_json(&failure)));
    Stop::Exit(error.exit_code())
}

/// JSON lets a string hold some control characters that a terminal would act on.
fn escape_controls(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        if character.is_control() {
            escaped += &format!("\\u{:04x}", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    escaped
}
