//! JSON that generated types keep as text until they know its type. A `Value`, like serde's own
//! buffer, holds an integer beyond 64 bits as a float.

use std::collections::BTreeMap;
use std::fmt;

use serde_core::de::value::SeqAccessDeserializer;
use serde_core::de::{
    Deserialize, DeserializeOwned, Deserializer, Error, MapAccess, SeqAccess, Visitor,
};
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

use super::strict::RAW_VALUE;

/// The text of a value. Unlike a `RawValue`, it can be read from any deserializer, such as the one
/// under a user's `#[serde(flatten)]`.
#[derive(Debug)]
pub struct Exact(pub(crate) Box<RawValue>);

impl Exact {
    /// The value as a `T`.
    pub fn read<T: DeserializeOwned, E: Error>(&self) -> Result<T, E> {
        serde_json::from_str(self.0.get()).map_err(E::custom)
    }

    fn of<E: Error>(value: impl Into<Value>) -> Result<Self, E> {
        to_raw_value(&value.into()).map(Self).map_err(E::custom)
    }
}

/// Whether `value` has a number so large that a float cannot tell it from the next integer.
pub fn has_wide_number(value: &Value) -> bool {
    const EXACT: f64 = 9_007_199_254_740_992.0;
    match value {
        Value::Array(items) => items.iter().any(has_wide_number),
        Value::Object(entries) => entries.values().any(has_wide_number),
        _ => value.as_f64().is_some_and(|number| number.abs() >= EXACT),
    }
}

/// The properties of an object that has a map for those with no field.
#[derive(Debug)]
pub struct Properties(BTreeMap<String, Exact>);

impl Properties {
    /// Reads an object.
    pub fn read<'de, D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        BTreeMap::deserialize(from).map(Self)
    }

    /// Takes a property that must be there.
    pub fn required<T: DeserializeOwned, E: Error>(&mut self, key: &'static str) -> Result<T, E> {
        self.0.remove(key).ok_or_else(|| E::missing_field(key))?.read()
    }

    /// Takes a property that may be left out.
    pub fn optional<T: DeserializeOwned + Default, E: Error>(&mut self, key: &str) -> Result<T, E> {
        self.0.remove(key).map_or_else(|| Ok(T::default()), |it| it.read())
    }

    /// Those that were not taken.
    pub fn others<T: DeserializeOwned, E: Error>(&mut self) -> Result<BTreeMap<String, T>, E> {
        std::mem::take(&mut self.0)
            .into_iter()
            .map(|(key, value)| Ok((key, value.read()?)))
            .collect()
    }
}

impl<'de> Deserialize<'de> for Exact {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        // `serde_json` answers this name with a map from it to the text. Others give the value.
        from.deserialize_newtype_struct(RAW_VALUE, ExactVisitor)
    }
}

struct ExactVisitor;

macro_rules! visit_scalars {
    ($($visit:ident($scalar:ty))*) => {$(
        fn $visit<E: Error>(self, value: $scalar) -> Result<Exact, E> {
            to_raw_value(&value).map(Exact).map_err(E::custom)
        }
    )*};
}

impl<'de> Visitor<'de> for ExactVisitor {
    type Value = Exact;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    visit_scalars!(visit_bool(bool) visit_i64(i64) visit_u64(u64) visit_f64(f64) visit_str(&str));
    visit_scalars!(visit_i128(i128) visit_u128(u128));

    fn visit_unit<E: Error>(self) -> Result<Exact, E> {
        Exact::of(())
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, from: D) -> Result<Exact, D::Error> {
        Exact::of(Value::deserialize(from)?)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, from: A) -> Result<Exact, A::Error> {
        self.visit_newtype_struct(SeqAccessDeserializer::new(from))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut from: A) -> Result<Exact, A::Error> {
        let mut entries = serde_json::Map::new();
        while let Some(key) = from.next_key::<String>()? {
            if key == RAW_VALUE {
                return RawValue::from_string(from.next_value()?).map(Exact).map_err(Error::custom);
            }
            entries.insert(key, from.next_value()?);
        }
        Exact::of(entries)
    }
}
