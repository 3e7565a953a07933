//! [`Json`] that is a JSON Schema.

use super::{Json, unescape_reference};

/// The values of `format` that are checked.
pub const FORMATS: [&str; 18] = [
    "date",
    "date-time",
    "duration",
    "email",
    "hostname",
    "idn-email",
    "ipv4",
    "ipv6",
    "iri",
    "iri-reference",
    "json-pointer",
    "regex",
    "relative-json-pointer",
    "time",
    "uri",
    "uri-reference",
    "uri-template",
    "uuid",
];

/// The keywords whose value gives schemas names.
pub const NAMERS: [&str; 6] =
    ["$defs", "definitions", "dependencies", "dependentSchemas", "patternProperties", "properties"];

impl Json {
    /// The names under a schema's `type`.
    pub fn schema_types(&self) -> Vec<&str> {
        match self.get("type") {
            Some(Self::String(name)) => vec![name],
            Some(names) => names.items().iter().filter_map(Self::as_str).collect(),
            None => Vec::new(),
        }
    }

    /// The schemas that stand directly within this one.
    pub fn subschemas_mut(&mut self) -> Vec<&mut Self> {
        const DATA: [&str; 4] = ["const", "default", "enum", "examples"];
        let mut found = Vec::new();
        let Self::Object(entries) = self else { return found };
        for (key, value) in entries.iter_mut().filter(|(key, _)| !DATA.contains(&key.as_str())) {
            match (NAMERS.contains(&key.as_str()), value) {
                (true, Self::Object(named)) => found.extend(named.iter_mut().map(|(_, it)| it)),
                (false, Self::Array(items)) => found.extend(items),
                (_, value) => found.push(value),
            }
        }
        found.retain(|schema| matches!(schema, Self::Object(_)));
        found
    }

    /// The part of this schema that the `$ref` of `part` points to.
    pub fn referred_by(&self, part: &Self) -> Option<&Self> {
        let pointer = part.get("$ref")?.as_str()?.strip_prefix('#')?;
        let is_anchor = !pointer.is_empty() && !pointer.starts_with('/');
        if is_anchor { None } else { self.pointer(&unescape_reference(pointer)) }
    }
}
