//! A recording as TOML. Every later release must read this version.

use toml::de::{DeTable, DeValue};
use toml_writer::ToTomlValue;

use super::recording::{Judgement, Recording, Repeat, Unusable};
use crate::call::Said;
use crate::digest::Digest;
use crate::{Answer, Finish, Usage};

const VERSION: u64 = 1;

struct Printer(String);

impl Printer {
    fn table(&mut self, header: &str) {
        self.0 += &format!("\n{header}\n");
    }

    fn key(&mut self, key: &str, value: impl ToTomlValue) {
        self.0 += &format!("{key} = {}\n", value.to_toml_value());
    }

    fn optional(&mut self, key: &str, value: Option<impl ToTomlValue>) {
        value.into_iter().for_each(|value| self.key(key, value));
    }

    fn answers(&mut self, header: &str, answers: &[Said]) {
        for Said { answer, fallback, is_program, is_wrapped } in answers {
            let (finish, detail) = finish_words(&answer.finish);
            self.table(header);
            self.key("text", &answer.text);
            self.optional("finish", finish);
            self.optional("detail", detail);
            self.optional("fallback", fallback.as_ref());
            self.optional("program", is_program.then_some(true));
            self.optional("wrapped", is_wrapped.then_some(true));
            // TOML's integers are signed.
            let counts =
                |it: Usage| [it.input_tokens, it.output_tokens].map(|n| n.min(i64::MAX as u64));
            self.optional("tokens", answer.usage.map(counts));
        }
    }
}

pub(super) fn print(recording: &Recording) -> String {
    let mut out = Printer("# Written by `include-commands test --record`.\n".to_owned());
    out.key("recording", VERSION);
    out.key("model", &recording.model);
    out.key("sent_to", &recording.sent_to);
    out.optional("default_for", recording.default_for.as_ref());
    out.key("request", recording.request.to_string());
    out.optional("prompt", recording.by_folder.map(|digest| digest.to_string()));
    out.key("repeats", recording.wanted as u64);
    for repeat in &recording.repeats {
        out.table("[[repeat]]");
        out.answers("[[repeat.answer]]", &repeat.answers);
        if let Some(judgement) = &repeat.judgement {
            out.table("[repeat.judge]");
            out.key("model", &judgement.model);
            out.key("question", judgement.question.to_string());
            out.answers("[[repeat.judge.answer]]", &judgement.answers);
        }
    }
    out.0
}

fn finish_words(finish: &Finish) -> (Option<&str>, Option<&String>) {
    match finish {
        Finish::Complete => (None, None),
        Finish::Truncated => (Some("truncated"), None),
        Finish::Refused(why) => (Some("refused"), Some(why)),
        Finish::Filtered => (Some("filtered"), None),
        Finish::Unfinished(why) => (Some("unfinished"), Some(why)),
        Finish::OnlyReasoning { truncated: false } => (Some("reasoning"), None),
        Finish::OnlyReasoning { truncated: true } => (Some("truncated-reasoning"), None),
    }
}

pub(super) fn parse(text: &str) -> Result<Recording, Unusable> {
    let root = DeTable::parse(text).map_err(|why| {
        let line = why.span().map_or(0, |at| text[..at.start].matches('\n').count()) + 1;
        Unusable::Damaged(format!("its line {line} is not TOML"))
    })?;
    let root = DeValue::Table(root.into_inner());
    match get(&root, "recording").and_then(number) {
        Some(version) if version > VERSION => Err(Unusable::Newer),
        version => version
            .and_then(|_| recording(&root))
            .ok_or_else(|| Unusable::Damaged("a key is missing or wrong".to_owned())),
    }
}

fn recording(root: &DeValue<'_>) -> Option<Recording> {
    let repeats = list(root, "repeat", repeat)?;
    Some(Recording {
        model: string(root, "model")?,
        sent_to: string(root, "sent_to")?,
        default_for: string(root, "default_for"),
        request: digest(root, "request")?,
        by_folder: digest(root, "prompt"),
        wanted: repeats.len().max(u16::try_from(number(get(root, "repeats")?)?).ok()?.into()),
        repeats,
    })
}

fn repeat(table: &DeValue<'_>) -> Option<Repeat> {
    let judgement = match get(table, "judge") {
        Some(judge) => Some(Judgement {
            model: string(judge, "model")?,
            question: digest(judge, "question")?,
            answers: list(judge, "answer", said)?,
        }),
        None => None,
    };
    Some(Repeat { answers: list(table, "answer", said)?, judgement })
}

fn said(table: &DeValue<'_>) -> Option<Said> {
    let finish = match string(table, "finish").as_deref() {
        None => Finish::Complete,
        Some("truncated") => Finish::Truncated,
        Some("refused") => Finish::Refused(string(table, "detail")?),
        Some("filtered") => Finish::Filtered,
        Some("unfinished") => Finish::Unfinished(string(table, "detail")?),
        Some("reasoning") => Finish::OnlyReasoning { truncated: false },
        Some("truncated-reasoning") => Finish::OnlyReasoning { truncated: true },
        Some(_) => return None,
    };
    let usage = match list(table, "tokens", number).as_deref() {
        Some(&[input, output]) => Some(Usage::new(input, output)),
        _ => None,
    };
    let is_on = |key| get(table, key).and_then(DeValue::as_bool) == Some(true);
    Some(Said {
        answer: Answer { text: string(table, "text")?, finish, usage, model: None },
        fallback: string(table, "fallback"),
        is_program: is_on("program"),
        is_wrapped: is_on("wrapped"),
    })
}

fn get<'a, 'i>(table: &'a DeValue<'i>, key: &str) -> Option<&'a DeValue<'i>> {
    Some(table.get(key)?.get_ref())
}

fn string(table: &DeValue<'_>, key: &str) -> Option<String> {
    get(table, key)?.as_str().map(str::to_owned)
}

fn digest(table: &DeValue<'_>, key: &str) -> Option<Digest> {
    Digest::parse(get(table, key)?.as_str()?)
}

fn number(value: &DeValue<'_>) -> Option<u64> {
    value.as_integer().and_then(|it| u64::from_str_radix(it.as_str(), it.radix()).ok())
}

/// The items of an array that has any.
fn list<T>(table: &DeValue<'_>, key: &str, read: fn(&DeValue<'_>) -> Option<T>) -> Option<Vec<T>> {
    let items = get(table, key)?.as_array().filter(|items| !items.is_empty())?;
    items.iter().map(|item| read(item.get_ref())).collect()
}
