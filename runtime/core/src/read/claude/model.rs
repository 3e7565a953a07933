//! `model` and `effort`, in the spellings that Claude Code takes.

use super::field::YamlField;
use crate::Shared::Static;
use crate::Text;
use crate::providers::is_claude_model;
use crate::read::Lint;
use crate::read::config::Effort;
use crate::read::report::{Report, brief, either};
use crate::spec::{Keyword, OwnedSet};

/// What Claude's models work with when they are told none.
pub(super) const USUAL_EFFORT: Text = Static("high");

/// The model as we spell it, or `None` for `inherit`. `set` has the folder's models and backends.
pub(super) fn name(written: &str, set: Option<&OwnedSet>) -> Option<Text> {
    const LONG_CONTEXT: &str = "[1m]";
    let no_files = OwnedSet::default();
    let set = set.unwrap_or(&no_files);
    let mut name = written.trim();
    if name.to_ascii_lowercase().ends_with(LONG_CONTEXT) {
        name = name[..name.len() - LONG_CONTEXT.len()].trim_end();
    }
    // What follows a `/` is the service's own name, where case can matter.
    let (start, rest) = name.split_at(name.find('/').unwrap_or(name.len()));
    let lower = start.to_ascii_lowercase() + rest;
    if lower.is_empty() || lower == "inherit" {
        return None;
    }
    let is_defined =
        set.model(start).is_some() || (!rest.is_empty() && set.backend(start).is_some());
    let is_known = is_claude_model(&lower) || lower == "default" || set.resolve(&lower).is_some();
    Some(if is_known && !is_defined { lower.into() } else { name.into() })
}

/// The level that `written` names, if it is one.
pub(super) fn effort(
    written: &str,
    field: &YamlField<'_>,
    report: &mut Report<'_>,
) -> Option<Text> {
    let word = written.trim().to_ascii_lowercase();
    let level = Effort::from_word(&word);
    if level.is_none() && !matches!(&*word, "inherit" | "auto") {
        let message =
            format!("the effort `{}` is not a known level, so it is not sent", brief(written));
        report
            .warn(Lint::UnsupportedKey, field.span.clone(), message)
            .help(format!("use {}", either(Effort::ALL.iter().map(|it| it.word()))));
    }
    level.map(|level| Static(level.word()))
}
