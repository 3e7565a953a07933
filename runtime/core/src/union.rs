//! How a generated union reads a value.

use std::sync::OnceLock;

use serde_core::de::{Deserialize, Deserializer, Error};
use serde_json::Value;

use crate::json::{Exact, read_strictly};
use crate::rounding;
use crate::schema::Schema;
use crate::types::Id;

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

    /// Reads a value of the union at `id`. Gives its variant, the value, and its exact text.
    pub fn variant<'de, D: Deserializer<'de>>(
        &self,
        id: Id,
        from: D,
    ) -> Result<(usize, Value, Exact), D::Error> {
        let schema = self.compiled.get_or_init(|| Schema::new(self.text));
        let schema = schema.as_ref().map_err(D::Error::custom)?;
        let exact = Exact::deserialize(from)?;
        let (value, _) = read_strictly(exact.0.get()).map_err(D::Error::custom)?;
        let variant = schema.variant_of(id, &value).ok_or_else(no_variant)?;
        rounding::check(schema, id, &value, exact.0.get()).map_err(D::Error::custom)?;
        Ok((variant, value, exact))
    }
}

/// The error for a value that is none of a union's variants.
pub fn no_variant<E: Error>() -> E {
    E::custom("the value matches no variant of the union")
}
