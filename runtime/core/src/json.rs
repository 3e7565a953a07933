//! JSON that keeps the order of its keys.
//!
//! `serde_json`'s `preserve_order` would do that too, but it would change the JSON of every crate
//! in the user's build.

use std::cell::Cell;
use std::fmt;

use serde_core::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_core::ser::{Serialize, Serializer};
use serde_json::Number;

/// A JSON value. It displays as compact JSON.
#[derive(Debug, Clone, PartialEq)]
pub enum Json {
    /// `null`.
    Null,
    /// `true` or `false`.
    Bool(bool),
    /// A number.
    Number(Number),
    /// A string.
    String(String),
    /// An array.
    Array(Vec<Json>),
    /// An object.
    Object(Vec<(String, Json)>),
}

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
        Reader(&Cell::new(budget)).deserialize(from)
    }

    /// An object with these entries.
    pub fn object<'a>(entries: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
        Self::Object(entries.into_iter().map(|(key, value)| (key.to_owned(), value)).collect())
    }

    /// The entries of an object; none for another value.
    pub fn entries(&self) -> &[(String, Self)] {
        if let Self::Object(entries) = self { entries } else { &[] }
    }

    /// The items of an array; none for another value.
    pub fn items(&self) -> &[Self] {
        if let Self::Array(items) = self { items } else { &[] }
    }

    /// The value of `key`. Of a repeated key the last counts.
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries().iter().rev().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    /// Sets `key` in an object.
    pub fn set(&mut self, key: &str, value: Self) {
        let Self::Object(entries) = self else { return };
        match entries.iter_mut().rev().find(|(name, _)| name == key) {
            Some((_, old)) => *old = value,
            None => entries.push((key.to_owned(), value)),
        }
    }

    /// The text of a string.
    pub fn as_str(&self) -> Option<&str> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    /// The value that a JSON pointer leads to.
    pub fn pointer(&self, pointer: &str) -> Option<&Self> {
        pointer_tokens(pointer).try_fold(self, |json, token| match json {
            Self::Array(items) => items.get(array_index(&token)?),
            object => object.get(&token),
        })
    }

    /// The names under a schema's `type`.
    pub fn schema_types(&self) -> Vec<&str> {
        match self.get("type") {
            Some(Self::String(name)) => vec![name],
            Some(names) => names.items().iter().filter_map(Self::as_str).collect(),
            None => Vec::new(),
        }
    }

    /// The schemas that stand directly within this one.
    pub fn subschemas_mut(&mut self) -> Vec<&mut Self> {
        const DATA: [&str; 4] = ["const", "default", "enum", "examples"];
        const NAMED: [&str; 6] = [
            "$defs",
            "definitions",
            "dependencies",
            "dependentSchemas",
            "patternProperties",
            "properties",
        ];
        let mut found = Vec::new();
        let Self::Object(entries) = self else { return found };
        for (key, value) in entries.iter_mut().filter(|(key, _)| !DATA.contains(&key.as_str())) {
            match (NAMED.contains(&key.as_str()), value) {
                (true, Self::Object(named)) => found.extend(named.iter_mut().map(|(_, it)| it)),
                (false, Self::Array(items)) => found.extend(items),
                (_, value) => found.push(value),
            }
        }
        found.retain(|schema| matches!(schema, Self::Object(_)));
        found
    }

    /// The part of this schema that the `$ref` of `part` points to.
    pub fn referred_by(&self, part: &Self) -> Option<&Self> {
        let pointer = part.get("$ref")?.as_str()?.strip_prefix('#')?;
        (pointer.is_empty() || pointer.starts_with('/'))
            .then(|| self.pointer(&unescape_reference(pointer)))?
    }
}

/// `entries` in their order, but of those with the same key only the last.
pub fn last_of_each<'a, T>(
    entries: impl DoubleEndedIterator<Item = &'a T>,
    key: fn(&T) -> &str,
) -> Vec<&'a T> {
    let mut seen = std::collections::HashSet::new();
    let mut kept: Vec<_> = entries.rev().filter(|entry| seen.insert(key(entry))).collect();
    kept.reverse();
    kept
}

/// A part of a `$ref` without its `%` escapes.
pub fn unescape_reference(text: &str) -> String {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned()
}

/// The unescaped steps of a JSON pointer.
pub fn pointer_tokens(pointer: &str) -> impl Iterator<Item = String> {
    pointer.split('/').skip(1).map(|token| token.replace("~1", "/").replace("~0", "~"))
}

/// The index that a step of a JSON pointer spells.
pub fn array_index(token: &str) -> Option<usize> {
    token.parse().ok().filter(|index: &usize| index.to_string() == token)
}

/// Valid JSON without the white space between its tokens. Unlike a round trip through values, this
/// keeps `1.10` and large integers as they are.
pub fn minify(json: &str) -> String {
    let (mut in_string, mut escaped) = (false, false);
    let mut compact = json.to_owned();
    compact.retain(|c| {
        let keep = in_string || !c.is_ascii_whitespace();
        in_string ^= c == '"' && !escaped;
        escaped = c == '\\' && !escaped;
        keep
    });
    compact
}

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

impl From<&crate::Value> for Json {
    fn from(value: &crate::Value) -> Self {
        match value {
            crate::Value::Absent => Self::Null,
            crate::Value::Text(text) => text.into(),
            crate::Value::Integer(number) => (*number).into(),
            crate::Value::Switch(on) => (*on).into(),
            crate::Value::List(items) => items.iter().collect(),
        }
    }
}

/// The alternate form, `{:#}`, is indented.
impl fmt::Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let write =
            if f.alternate() { serde_json::to_string_pretty } else { serde_json::to_string };
        f.write_str(&write(self).map_err(|_| fmt::Error)?)
    }
}

impl Serialize for Json {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => to.serialize_unit(),
            Self::Bool(on) => to.serialize_bool(*on),
            Self::Number(number) => number.serialize(to),
            Self::String(text) => to.serialize_str(text),
            Self::Array(items) => to.collect_seq(items),
            Self::Object(entries) => {
                to.collect_map(entries.iter().map(|(key, value)| (key, value)))
            }
        }
    }
}

/// How a value past the budget of [`Json::read`] is reported.
pub(crate) const OVER_BUDGET: &str = "size limit exceeded";

#[derive(Clone, Copy)]
struct Reader<'a>(&'a Cell<usize>);

impl Reader<'_> {
    fn spend<E: de::Error>(self, bytes: usize) -> Result<(), E> {
        self.0.set(self.0.get().checked_sub(bytes).ok_or_else(|| E::custom(OVER_BUDGET))?);
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Reader<'_> {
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

impl<'de> Visitor<'de> for Reader<'_> {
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
