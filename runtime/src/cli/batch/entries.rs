//! The top level of a JSON object, with nothing in it rounded or put in another order.

use std::fmt;

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

/// Each key with the text of its value, if `json` is an object.
pub(super) fn entries(json: &str) -> Option<Vec<(String, &str)>> {
    serde_json::Deserializer::from_str(json).deserialize_map(Entries).ok()
}

struct Entries;

impl<'a> Visitor<'a> for Entries {
    type Value = Vec<(String, &'a str)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut entries = Vec::new();
        while let Some((key, json)) = map.next_entry::<String, &RawValue>()? {
            entries.push((key, json.get()));
        }
        Ok(entries)
    }
}
