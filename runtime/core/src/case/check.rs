//! One check of one value. A value of a kind that the check does not apply to fails it.

use std::borrow::Cow;
use std::fmt;

use serde_json::Value;

use super::accents::composed;
use super::pattern::Pattern;
use crate::json::compare::compare;

#[derive(Debug, Clone)]
pub(crate) enum Check {
    Equals(Value),
    OneOf(Vec<Value>),
    Min(Value),
    Max(Value),
    /// The characters of a string, or the items of an array.
    Length(Count),
    /// The lines that have text.
    Lines(Count),
    /// A part of a string, or an item of an array of strings.
    Contains(String),
    NotContains(String),
    Matches(Pattern),
}

/// The counts from `min` to `max`.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Count {
    pub min: u64,
    pub max: Option<u64>,
}

impl Check {
    pub fn holds(&self, value: &Value, ignore_case: bool) -> bool {
        match self {
            Self::Equals(expected) => is_same(expected, value, ignore_case),
            Self::OneOf(choices) => choices.iter().any(|it| is_same(it, value, ignore_case)),
            Self::Min(min) => value.is_number() && compare(value, min).is_ge(),
            Self::Max(max) => value.is_number() && compare(value, max).is_le(),
            Self::Length(count) => length(value).is_some_and(|it| count.admits(it)),
            Self::Lines(count) => lines(value).is_some_and(|it| count.admits(it)),
            Self::Contains(part) => contains(value, part, ignore_case) == Some(true),
            Self::NotContains(part) => contains(value, part, ignore_case) == Some(false),
            Self::Matches(pattern) => {
                value.as_str().is_some_and(|text| pattern.is_in(&composed(text)))
            }
        }
    }

    /// Whether `ignore_case` bears on it.
    pub fn compares_text(&self) -> bool {
        match self {
            Self::Equals(value) => has_text(value),
            Self::OneOf(choices) => choices.iter().any(has_text),
            Self::Min(_) | Self::Max(_) | Self::Length(_) | Self::Lines(_) => false,
            Self::Contains(_) | Self::NotContains(_) | Self::Matches(_) => true,
        }
    }

    /// What the check saw in a value that failed it.
    pub fn seen(&self, value: &Value) -> String {
        let counted = match self {
            Self::Length(_) => length(value).map(|length| format!("a length of {length}")),
            Self::Lines(_) => lines(value).map(|lines| format!("{lines} {}", line_word(lines))),
            _ => None,
        };
        counted.unwrap_or_else(|| value.to_string())
    }
}

impl Count {
    fn admits(self, count: u64) -> bool {
        self.min <= count && self.max.is_none_or(|max| count <= max)
    }
}

/// `text` as it is compared.
fn folded(text: &str, ignore_case: bool) -> Cow<'_, str> {
    let text = composed(text);
    // By way of capitals, so that `ß` is `ss`, and a letter at a time, so that `ς` is `σ`.
    let fold = || text.to_uppercase().chars().flat_map(char::to_lowercase).collect();
    if ignore_case { fold() } else { text }
}

fn is_same(a: &Value, b: &Value, ignore_case: bool) -> bool {
    let is_same = |a, b| is_same(a, b, ignore_case);
    match (a, b) {
        (Value::String(a), Value::String(b)) => folded(a, ignore_case) == folded(b, ignore_case),
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| is_same(a, b)))
        }
        _ => compare(a, b).is_eq(),
    }
}

fn has_text(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(has_text),
        Value::Object(entries) => entries.values().any(has_text),
        _ => value.is_string(),
    }
}

fn contains(value: &Value, part: &str, ignore_case: bool) -> Option<bool> {
    let part = folded(part, ignore_case);
    if let Some(text) = value.as_str() {
        return Some(folded(text, ignore_case).contains(&*part));
    }
    let items: Vec<_> = value.as_array()?.iter().map(Value::as_str).collect::<Option<_>>()?;
    Some(items.iter().any(|item| folded(item, ignore_case) == part))
}

fn length(value: &Value) -> Option<u64> {
    match value {
        Value::String(text) => Some(composed(text).chars().count() as u64),
        Value::Array(items) => Some(items.len() as u64),
        _ => None,
    }
}

fn lines(value: &Value) -> Option<u64> {
    Some(value.as_str()?.lines().filter(|line| !line.trim().is_empty()).count() as u64)
}

fn line_word(count: u64) -> &'static str {
    if count == 1 { "line" } else { "lines" }
}

/// What is expected, in words that follow `expected`.
impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Equals(value) => write!(f, "{value}"),
            Self::OneOf(choices) => {
                let choices: Vec<_> = choices.iter().map(Value::to_string).collect();
                write!(f, "one of {}", choices.join(", "))
            }
            Self::Min(min) => write!(f, "at least {min}"),
            Self::Max(max) => write!(f, "at most {max}"),
            Self::Length(count) => write!(f, "a length of {count}"),
            Self::Lines(count) => {
                write!(f, "{count} {}", line_word(count.max.unwrap_or(count.min)))
            }
            Self::Contains(part) => write!(f, "to contain {}", Value::from(part.as_str())),
            Self::NotContains(part) => write!(f, "not to contain {}", Value::from(part.as_str())),
            Self::Matches(pattern) => write!(f, "to match `{}`", pattern.source),
        }
    }
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.min, self.max) {
            (min, None) => write!(f, "at least {min}"),
            (min, Some(max)) if min == max => write!(f, "{min}"),
            (0, Some(max)) => write!(f, "at most {max}"),
            (min, Some(max)) => write!(f, "{min} to {max}"),
        }
    }
}
