//! Finds an integer whose digits its type would change.

use std::collections::BTreeMap;

use serde_json::Value;
use serde_json::value::RawValue;

use crate::json::has_wide_number;
use crate::schema::Schema;
use crate::types::{Id, Others, Type};

/// Refuses `text`, which reads as `value`, if the type at `id` would round an integer in it.
pub(crate) fn check(schema: &Schema, id: Id, value: &Value, text: &str) -> Result<(), String> {
    match has_wide_number(value).then(|| rounded(schema, Some(id), value, text)).flatten() {
        Some(digits) => Err(format!("{digits} is too large to be read exactly")),
        None => Ok(()),
    }
}

/// With no `id`, the value is within free-form JSON.
fn rounded<'t>(schema: &Schema, id: Option<Id>, value: &Value, text: &'t str) -> Option<&'t str> {
    let id = id.map(|id| schema.model.without_null(id));
    let r#type = id.map_or(&Type::Any, |id| &schema.model[id]);
    match (value, r#type) {
        (_, Type::Union(variants)) => {
            rounded(schema, Some(variants[schema.variant_of(id?, value)?].r#type), value, text)
        }
        // One that is out of range is an error when it is read.
        (_, Type::Integer(_)) => None,
        (Value::Number(number), _) if number.is_f64() || *r#type == Type::Number => {
            let (text, float) = (text.trim(), number.as_f64()?);
            (!text.contains(['.', 'e', 'E']) && float.to_string() != text).then_some(text)
        }
        (Value::Array(items), _) => {
            let texts: Vec<&RawValue> = serde_json::from_str(text).ok()?;
            items
                .iter()
                .zip(texts)
                .enumerate()
                .find_map(|(at, (item, text))| rounded(schema, r#type.item(at), item, text.get()))
        }
        (Value::Object(entries), _) => {
            let texts: BTreeMap<String, &RawValue> = serde_json::from_str(text).ok()?;
            texts.into_iter().find_map(|(key, text)| {
                let id = match r#type {
                    Type::Map(id) => Some(*id),
                    Type::Record(record) => match (record.property(&key), record.others) {
                        (Some(property), _) => Some(property.r#type),
                        (None, Others::Kept(id)) => Some(id),
                        (None, _) => return None,
                    },
                    _ => None,
                };
                rounded(schema, id, entries.get(&key)?, text.get())
            })
        }
        _ => None,
    }
}
