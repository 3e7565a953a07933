//! JSON as text.

use std::fmt;

use serde_core::ser::{Serialize, Serializer};

use super::Json;

/// The alternate form, `{:#}`, is indented.
impl fmt::Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let write =
            if f.alternate() { serde_json::to_string_pretty } else { serde_json::to_string };
        f.write_str(&write(self).map_err(|_| fmt::Error)?)
    }
}

impl Serialize for Json {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => to.serialize_unit(),
            Self::Bool(on) => to.serialize_bool(*on),
            Self::Number(number) => number.serialize(to),
            Self::String(text) => to.serialize_str(text),
            Self::Array(items) => to.collect_seq(items),
            Self::Object(entries) => {
                to.collect_map(entries.iter().map(|(key, value)| (key, value)))
            }
        }
    }
}

/// Valid JSON without the white space between its tokens. Unlike a round trip through values, this
/// keeps `1.10` and large integers as they are.
pub fn minify(json: &str) -> String {
    let bytes = json.as_bytes();
    let mut compact = String::with_capacity(json.len());
    let (mut kept_from, mut at) = (0, 0);
    while let Some(&byte) = bytes.get(at) {
        at += 1;
        if byte == b'"' {
            at = end_of_string(bytes, at);
        } else if byte.is_ascii_whitespace() {
            if kept_from < at - 1 {
                compact.push_str(&json[kept_from..at - 1]);
            }
            kept_from = at;
        }
    }
    compact + &json[kept_from..]
}

/// The place after the closing quote of the string that `at` is within.
fn end_of_string(bytes: &[u8], mut at: usize) -> usize {
    while let Some(&byte) = bytes.get(at) {
        at += if byte == b'\\' { 2 } else { 1 };
        if byte == b'"' {
            break;
        }
    }
    at
}
