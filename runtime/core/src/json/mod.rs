//! JSON that keeps the order of its keys.
//!
//! `serde_json`'s `preserve_order` would do that too, but it would change the JSON of every crate
//! in the user's build.

mod argument;
#[cfg(any(feature = "parse", feature = "schema"))]
pub(crate) mod compare;
mod convert;
mod exact;
mod field;
mod parse;
mod pointer;
mod print;
mod schema;
mod strict;

use serde_json::Number;

pub use exact::{Exact, Properties, has_wide_number};
pub use field::deserialize;
#[cfg(feature = "parse")]
pub(crate) use parse::OVER_BUDGET;
pub use pointer::{array_index, escape_token, is_pointer, pointer_tokens, unescape_reference};
pub use print::minify;
pub use schema::{FORMATS, NAMERS};
pub(crate) use strict::read_strictly;

/// A JSON value. It displays as compact JSON.
#[derive(Debug, Clone, PartialEq)]
pub enum Json {
    /// `null`.
    Null,
    /// `true` or `false`.
    Bool(bool),
    /// A number.
    Number(Number),
    /// A string.
    String(String),
    /// An array.
    Array(Vec<Json>),
    /// An object.
    Object(Vec<(String, Json)>),
}

impl Json {
    /// An object with these entries.
    pub fn object<'a>(entries: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
        Self::Object(entries.into_iter().map(|(key, value)| (key.to_owned(), value)).collect())
    }

    /// The entries of an object; none for another value.
    pub fn entries(&self) -> &[(String, Self)] {
        if let Self::Object(entries) = self { entries } else { &[] }
    }

    /// The items of an array; none for another value.
    pub fn items(&self) -> &[Self] {
        if let Self::Array(items) = self { items } else { &[] }
    }

    /// The value of `key`. Of a repeated key the last counts.
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries().iter().rev().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    /// Sets `key` in an object.
    pub fn set(&mut self, key: &str, value: Self) {
        let Self::Object(entries) = self else { return };
        match entries.iter_mut().rev().find(|(name, _)| name == key) {
            Some((_, old)) => *old = value,
            None => entries.push((key.to_owned(), value)),
        }
    }

    /// Takes `key` out of an object.
    pub fn remove(&mut self, key: &str) -> Option<Self> {
        let Self::Object(entries) = self else { return None };
        entries.extract_if(.., |(name, _)| name == key).last().map(|(_, value)| value)
    }

    /// The text of a string.
    pub fn as_str(&self) -> Option<&str> {
        if let Self::String(text) = self { Some(text) } else { None }
    }
}

/// `entries` in their order, but of those with the same key only the last.
pub fn last_of_each<'a, T>(
    entries: impl DoubleEndedIterator<Item = &'a T>,
    key: fn(&T) -> &str,
) -> Vec<&'a T> {
    let mut seen = std::collections::HashSet::new();
    let mut kept: Vec<_> = entries.rev().filter(|entry| seen.insert(key(entry))).collect();
    kept.reverse();
    kept
}
