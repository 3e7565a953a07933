//! Rust values as [`Json`].

use serde_json::Number;

use super::Json;

macro_rules! json_from {
    ($($from:ty => |$value:ident| $json:expr;)*) => {$(
        impl From<$from> for Json {
            fn from($value: $from) -> Self {
                $json
            }
        }
    )*};
}

json_from! {
    bool => |on| Self::Bool(on);
    i64 => |number| Self::Number(number.into());
    u64 => |number| Self::Number(number.into());
    f64 => |number| Number::from_f64(number).map_or(Self::Null, Self::Number);
    &str => |text| Self::String(text.to_owned());
    String => |text| Self::String(text);
    &crate::Text => |text| Self::String(text.to_string());
}

impl<T: Into<Self>> From<Option<T>> for Json {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, T::into)
    }
}

impl<T: Into<Self>> FromIterator<T> for Json {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::Array(items.into_iter().map(T::into).collect())
    }
}

impl From<&Json> for serde_json::Value {
    fn from(json: &Json) -> Self {
        match json {
            Json::Null => Self::Null,
            Json::Bool(on) => Self::Bool(*on),
            Json::Number(number) => Self::Number(number.clone()),
            Json::String(text) => Self::String(text.clone()),
            Json::Array(items) => items.iter().map(Self::from).collect(),
            Json::Object(entries) => {
                entries.iter().map(|(key, value)| (key.clone(), Self::from(value))).collect()
            }
        }
    }
}

impl From<&crate::Value> for Json {
    fn from(value: &crate::Value) -> Self {
        match value {
            crate::Value::Absent | crate::Value::Media(_) => Self::Null,
            crate::Value::Text(text) => text.into(),
            crate::Value::Integer(number) => (*number).into(),
            crate::Value::Number(number) => (*number).into(),
            crate::Value::Digits(digits) => digits.parse().map_or(Self::Null, Self::Number),
            crate::Value::Record(entries) => {
                Self::object(entries.iter().map(|(key, value)| (&**key, value.into())))
            }
            crate::Value::Switch(on) => (*on).into(),
            crate::Value::List(items) => items.iter().collect(),
        }
    }
}
