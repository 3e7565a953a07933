//! The free-form part of a record argument.

use serde_json::{Map, Value as Json};

use crate::{Entries, Field, Value, ValueRef};

impl Field for Json {
    fn value(&self) -> ValueRef<'_> {
        match self {
            Self::Null => ValueRef::Absent,
            Self::Bool(on) => ValueRef::Switch(*on),
            Self::Number(number) => {
                number.as_i64().map_or(ValueRef::Digits(number), ValueRef::Integer)
            }
            Self::String(text) => ValueRef::Text(text),
            Self::Array(items) => ValueRef::List(items),
            Self::Object(entries) => ValueRef::Record(entries),
        }
    }

    fn from_value(value: &Value) -> Option<Self> {
        deserialize(value)
    }
}

impl Entries for Map<String, Json> {
    fn get(&self, key: &str) -> ValueRef<'_> {
        Self::get(self, key).map_or(ValueRef::Absent, Json::value)
    }

    fn each_entry(&self, visit: &mut dyn FnMut(&str, ValueRef<'_>)) {
        self.iter().for_each(|(key, value)| visit(key, value.value()));
    }
}

/// A schema's type for a value that was bound to that schema.
pub fn deserialize<T: serde_core::de::DeserializeOwned>(value: &Value) -> Option<T> {
    serde_json::from_str(&value.to_json()).ok()
}
