//! A JSON Schema that is ready for use: its types, and its validator.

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
                // A whole float, such as `6.02e23`, is a number. An exact integer stays one.
                Type::Integer(width) if overflows(value, width) && value.is_f64() => 4,
                Type::Any => 3,
                Type::Number | Type::Text | Type::FreeForm | Type::Map(_) => 2,
                Type::Integer(width) if overflows(value, width) => 1,
                _ => 0,
            };
            (self.model.lost_properties(id, value), breadth)
        })
    }
}

/// Whether a whole number is beyond a type. The largest of 128 bits are read as the float above them.
fn overflows(number: &Value, width: Width) -> bool {
    let float = number.as_f64().unwrap_or_default();
    match width {
        Width::I64 => !number.is_i64() && float.abs() >= i64::MAX as f64,
        Width::U64 => !number.is_u64() && !(0.0..u64::MAX as f64).contains(&float),
        Width::I128 => float.abs() > i128::MAX as f64,
        Width::U128 => !(0.0..=u128::MAX as f64).contains(&float),
    }
}
