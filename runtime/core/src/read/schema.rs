//! A checked schema, and what it says of an answer.

use crate::Text;
use crate::json::{Json, array_index, pointer_tokens};

/// A valid schema that refers to no other file.
pub(super) struct Schema {
    pub text: Text,
    pub json: Json,
}

impl Schema {
    /// The step of `pointer` that no valid answer can have, and the keys that could stand there.
    pub fn rules_out(&self, pointer: &str) -> Option<(String, Vec<&str>)> {
        const MOST_HOPS: usize = 32;
        let mut schema = &self.json;
        for token in pointer_tokens(pointer) {
            let hops = std::iter::successors(Some(schema), |schema| self.json.referred_by(schema));
            schema = hops.take(MOST_HOPS).last()?;
            let types = schema.schema_types();
            let can_be = |name| types.is_empty() || types.contains(&name);
            let properties = schema.get("properties").map_or(&[][..], Json::entries);
            let is_closed = schema.get("additionalProperties") == Some(&Json::Bool(false))
                && schema.get("patternProperties").is_none();
            schema = match properties.iter().find(|(name, _)| *name == token) {
                Some((_, property)) => property,
                None if array_index(&token).is_some() && can_be("array") => {
                    schema.get("items").filter(|_| schema.get("prefixItems").is_none())?
                }
                None if can_be("object") && !is_closed => return None,
                None => return Some((token, properties.iter().map(|(name, _)| &**name).collect())),
            };
        }
        None
    }
}
