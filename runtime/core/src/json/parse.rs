//! Reads [`Json`] from any format that serde knows, within a size limit.

use std::cell::Cell;
use std::fmt;

use serde_core::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::Json;

impl Json {
    /// Parses JSON text.
    pub fn parse(text: &str) -> serde_json::Result<Self> {
        let mut deserializer = serde_json::Deserializer::from_str(text);
        let json = Self::read(&mut deserializer, usize::MAX)?;
        deserializer.end().map(|()| json)
    }

    /// Reads any format, and fails once about `budget` bytes were made, as YAML aliases can cause.
    pub(crate) fn read<'de, D: Deserializer<'de>>(
        from: D,
        budget: usize,
    ) -> Result<Self, D::Error> {
        Budget(&Cell::new(budget)).deserialize(from)
    }
}

/// How a value past the budget of [`Json::read`] is reported.
pub(crate) const OVER_BUDGET: &str = "size limit exceeded";

/// Builds values while it has bytes left.
#[derive(Clone, Copy)]
struct Budget<'a>(&'a Cell<usize>);

impl Budget<'_> {
    fn spend<E: de::Error>(self, bytes: usize) -> Result<(), E> {
        self.0.set(self.0.get().checked_sub(bytes).ok_or_else(|| E::custom(OVER_BUDGET))?);
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Budget<'_> {
    type Value = Json;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Json, D::Error> {
        self.spend(size_of::<Json>())?;
        from.deserialize_any(self)
    }
}

macro_rules! visit_scalars {
    ($($visit:ident($scalar:ty))*) => {$(
        fn $visit<E: de::Error>(self, value: $scalar) -> Result<Json, E> {
            Ok(value.into())
        }
    )*};
}

impl<'de> Visitor<'de> for Budget<'_> {
    type Value = Json;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a plain value")
    }

    visit_scalars!(visit_bool(bool) visit_i64(i64) visit_u64(u64) visit_f64(f64));

    fn visit_unit<E: de::Error>(self) -> Result<Json, E> {
        Ok(Json::Null)
    }

    fn visit_none<E: de::Error>(self) -> Result<Json, E> {
        Ok(Json::Null)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Json, E> {
        self.spend(text.len()).map(|()| text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut from: A) -> Result<Json, A::Error> {
        std::iter::from_fn(|| from.next_element_seed(self).transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut from: A) -> Result<Json, A::Error> {
        let mut entries = Vec::new();
        while let Some(key) = from.next_key::<String>()? {
            self.spend(key.len())?;
            entries.push((key, from.next_value_seed(self)?));
        }
        // With `arbitrary_precision` on anywhere in the build, numbers arrive in this disguise.
        if let [(key, Json::String(digits))] = &entries[..]
            && key == "$serde_json::private::Number"
        {
            return digits.parse().map(Json::Number).map_err(de::Error::custom);
        }
        Ok(Json::Object(entries))
    }
}
