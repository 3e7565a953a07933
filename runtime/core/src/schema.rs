//! A JSON Schema that is ready for use: its types, and its validator.

use std::sync::OnceLock;

use serde_core::de::{Deserialize, DeserializeOwned, Deserializer, Error};
use serde_json::Value;

use crate::json::Json;
use crate::types::{Id, Model, Type, Variant, Width};
use crate::validator::Validator;

/// A schema that has been compiled.
#[derive(Debug)]
pub struct Schema {
    /// Its types.
    pub model: Model,
    validator: Validator,
}

impl Schema {
    /// Compiles a schema that refers to no other document, or says what is wrong with it.
    pub fn new(text: &str) -> Result<Self, String> {
        let model = Model::of(&Json::parse(text).map_err(|why| why.to_string())?);
        let mut value: Value = serde_json::from_str(text).map_err(|why| why.to_string())?;
        for (pointer, kind) in &model.implied_types {
            if let Some(Value::Object(part)) = value.pointer_mut(pointer) {
                part.entry("type").or_insert((*kind).into());
            }
        }
        Ok(Self { validator: Validator::new(&value)?, model })
    }

    /// The ways in which `value` breaks the schema.
    pub fn violations(&self, value: &Value) -> Vec<String> {
        self.validator.violations(value)
    }

    /// As [`Self::violations`], but an echo of the schema is no answer. An open object can pass it
    /// as valid, if its properties are optional or have names such as `title`.
    pub(crate) fn violations_of_answer(&self, value: &Value) -> Vec<String> {
        let mut violations = self.violations(value);
        if let Type::Record(record) = &self.model[self.model.without_null(self.model.root)]
            && let Some(Value::Object(listed)) = value.get("properties")
            && record.property("properties").is_none()
            && !listed.is_empty()
            && listed.keys().all(|key| record.property(key).is_some())
        {
            let why = "it repeats the form of the schema: the values belong at the top, not under `properties`";
            violations.push(why.to_owned());
        }
        violations
    }

    /// Whether `value` is valid as this variant of a union.
    pub fn meets(&self, variant: &Variant, value: &Value) -> bool {
        let mut branches = variant.branches.iter();
        self.model.has_kind(variant.r#type, value)
            && (variant.branches.is_empty() || branches.any(|it| self.validator.meets(it, value)))
    }

    /// Which variant of the union at `id` holds `value`: of those that it meets, the one that loses
    /// the least of it, and then the narrowest.
    pub fn variant_of(&self, id: Id, value: &Value) -> Option<usize> {
        let Type::Union(variants) = &self.model[id] else { return None };
        let met: Vec<_> =
            (0..variants.len()).filter(|&at| self.meets(&variants[at], value)).collect();
        if let [only] = met[..] {
            return Some(only);
        }
        met.into_iter().min_by_key(|&at| {
            let id = variants[at].r#type;
            let breadth = match self.model[id] {
                Type::Integer(width) if overflows(value, width) => 3,
                Type::Any => 2,
                Type::Number | Type::Text | Type::FreeForm | Type::Map(_) => 1,
                _ => 0,
            };
            (self.model.lost_properties(id, value), breadth)
        })
    }
}

/// Whether a whole float, such as `6.02e23`, is beyond a 64-bit type. An integer that was read
/// exactly, or whose variant has 128 bits, is never rounded to make it fit another variant.
fn overflows(number: &Value, width: Width) -> bool {
    let limit = match width {
        Width::I64 => i64::MAX as f64,
        Width::U64 => u64::MAX as f64,
        Width::I128 | Width::U128 => return false,
    };
    number.is_f64() && number.as_f64().is_some_and(|it| it.abs() >= limit)
}

/// The schema that a generated union chooses its variant by.
#[derive(Debug)]
pub struct LazySchema {
    text: &'static str,
    compiled: OnceLock<Result<Schema, String>>,
}

impl LazySchema {
    /// A schema that is compiled when it is first used.
    pub const fn new(text: &'static str) -> Self {
        Self { text, compiled: OnceLock::new() }
    }

    /// Reads a value of the union at `id`, and tells its variant.
    pub fn variant<'de, D: Deserializer<'de>>(
        &self,
        id: Id,
        from: D,
    ) -> Result<(usize, Value), D::Error> {
        let schema = self.compiled.get_or_init(|| Schema::new(self.text));
        let value = Value::deserialize(from)?;
        let variant = schema.as_ref().map_err(D::Error::custom)?.variant_of(id, &value);
        Ok((variant.ok_or_else(no_variant)?, value))
    }
}

/// The content of a variant.
pub fn from_json<T: DeserializeOwned, E: Error>(value: Value) -> Result<T, E> {
    T::deserialize(value).map_err(E::custom)
}

/// The error for a value that is none of a union's variants.
pub fn no_variant<E: Error>() -> E {
    E::custom("the value meets no variant of the union")
}
