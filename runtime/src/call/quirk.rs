//! What a model turns out not to take. We learn it from its errors, as a table of models would be
//! out of date within weeks.

use std::collections::HashMap;
use std::sync::Mutex;

use crate::routing::Target;
use crate::{BackendError, BackendErrorKind as Kind, lock};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Quirk {
    /// It refuses this generation key, or this field of `extra`.
    Setting(&'static str),
    /// It refuses the schema with this hash.
    Schema(u64),
    /// It wants the token limit under OpenAI's newer name.
    OldLimitName,
    /// It refuses to count the tokens of a stream.
    StreamUsage,
    /// It refuses to stream.
    Stream,
    /// Its template opens the reasoning, so the answer has only this closing tag.
    UnopenedReasoning(&'static str),
}

/// The settings that an answer can do without, each with what else servers call it.
pub(super) const SAMPLING: [(&str, &[&str]); 11] = [
    ("temperature", &[]),
    ("top_p", &["topp"]),
    ("top_k", &["topk"]),
    ("min_p", &[]),
    ("frequency_penalty", &["frequencypenalty"]),
    ("presence_penalty", &["presencepenalty"]),
    ("repetition_penalty", &[]),
    ("logit_bias", &[]),
    ("seed", &["random_seed"]),
    ("stop", &["stop_sequences", "stopsequences"]),
    ("effort", &["reasoning_effort", "reasoningeffort", "reasoning", "think", "thinking"]),
];

impl Quirk {
    /// The first of `candidates` that `error` blames.
    pub(super) fn blamed_by(error: &BackendError, candidates: &[Self]) -> Option<Self> {
        let words =
            if error.details.words.is_empty() { &error.message } else { &error.details.words };
        let words = words.to_ascii_lowercase();
        let is_refusal = match error.kind {
            Kind::Status(400 | 422) => true,
            // Ollama and llama.cpp fail on a schema that they cannot turn into a grammar.
            Kind::Status(500) => words.contains("json schema"),
            _ => false,
        };
        let find = |text: &str| candidates.iter().copied().find(|quirk| quirk.is_named_in(text));
        let by_parameter = error.details.parameter.as_ref().and_then(|it| find(&format!("`{it}`")));
        by_parameter.or_else(|| find(&words)).filter(|_| is_refusal)
    }

    fn is_named_in(self, text: &str) -> bool {
        let names = |names: &[&str]| names.iter().any(|name| names_field(text, name));
        match self {
            Self::Setting(key) => {
                names(&[key]) || SAMPLING.iter().any(|(own, others)| *own == key && names(others))
            }
            Self::Schema(_) => {
                let parts =
                    ["schema", "response_format", ".format", "grammar", "structured output"];
                parts.iter().any(|part| text.contains(part))
            }
            Self::OldLimitName => names(&["max_tokens"]) && names(&["max_completion_tokens"]),
            Self::StreamUsage => names(&["stream_options", "include_usage"]),
            Self::Stream => names(&["stream", "streaming"]),
            Self::UnopenedReasoning(_) => false,
        }
    }
}

/// A name that is also an everyday word counts only in quotes, or beside a word of refusal.
fn names_field(text: &str, name: &str) -> bool {
    const REFUSALS: [&str; 10] = [
        "deprecated",
        "extra input",
        "invalid think",
        "not allowed",
        "not permitted",
        "support",
        "unexpected",
        "unknown",
        "unrecognized",
        "verified",
    ];
    let is_everyday = !name.contains('_') && name != "temperature";
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    text.match_indices(name).any(|(at, _)| {
        let (before, after) = (&text[..at], &text[at + name.len()..]);
        let is_quoted =
            before.ends_with(['\'', '"', '`', '.']) && after.starts_with(['\'', '"', '`', ':']);
        !before.ends_with(is_word)
            && !after.starts_with(is_word)
            && (!is_everyday || is_quoted || REFUSALS.iter().any(|word| text.contains(word)))
    })
}

/// The quirks that a client has met, by backend and model.
#[derive(Default)]
pub(crate) struct KnownQuirks(Mutex<HashMap<(String, String), Vec<Quirk>>>);

impl KnownQuirks {
    fn key(target: &Target) -> (String, String) {
        (target.backend.id.to_string(), target.model.clone())
    }

    pub(super) fn of(&self, target: &Target) -> Vec<Quirk> {
        let known = lock(&self.0);
        if known.is_empty() {
            Vec::new()
        } else {
            known.get(&Self::key(target)).cloned().unwrap_or_default()
        }
    }

    pub(super) fn remember(&self, target: &Target, quirk: Quirk) {
        let mut known = lock(&self.0);
        let quirks = known.entry(Self::key(target)).or_default();
        if !quirks.contains(&quirk) {
            quirks.push(quirk);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Quirk::{OldLimitName, Schema, Setting, Stream, StreamUsage};
    use super::*;

    #[test]
    fn an_error_blames_only_what_it_names() {
        let settings = SAMPLING.map(|(key, _)| Setting(key));
        let sent = [&[Schema(0), OldLimitName, StreamUsage][..], &settings, &[Stream]].concat();
        let cases = [
            (400, "`temperature` is deprecated for this model.", Some(Setting("temperature"))),
            (400, "Unsupported parameter: 'stop' is not supported", Some(Setting("stop"))),
            (400, "This model doesn't support the stopSequences field", Some(Setting("stop"))),
            (422, "`seed`: Extra inputs are not permitted", Some(Setting("seed"))),
            (400, "top_k: Extra inputs are not permitted", Some(Setting("top_k"))),
            (400, "\"smol\" does not support thinking", Some(Setting("effort"))),
            (400, "output_config.effort: not for this model", Some(Setting("effort"))),
            (400, "Invalid schema for response_format: 'temperature' has no type", Some(Schema(0))),
            (400, "The compiled grammar is too large", Some(Schema(0))),
            (500, "invalid JSON schema in format", Some(Schema(0))),
            (400, "'max_tokens' is not supported. Use 'max_completion_tokens'", Some(OldLimitName)),
            (400, "Unrecognized request argument: stream_options", Some(StreamUsage)),
            (400, "Your organization must be verified to stream this model", Some(Stream)),
            (400, "Please stop and think before you send this again", None),
            (400, "The upstream is nonstop", None),
            (400, "max_tokens is too large", None),
            (500, "The GPU's temperature is too high", None),
            (404, "unknown model temperature", None),
        ];
        for (status, words, expected) in cases {
            let error = BackendError::new(Kind::Status(status), words);
            assert_eq!(Quirk::blamed_by(&error, &sent), expected, "{words}");
            assert_eq!(Quirk::blamed_by(&error, &[]), None);
        }
    }
}
