//! TOML tables, declared once for the parser and for their JSON Schema.
//!
//! A serde derive stops at the first error. This goes on, so one build reports every key.

use std::collections::HashSet;
use std::ops::Deref;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::report::{Problem, Report, Span, brief};
use crate::json::Json;
use crate::read::help::Help;
use crate::spec::Keyword;

/// A value with its place in the file.
pub(super) struct At<T> {
    pub value: T,
    pub key: Span,
    pub span: Span,
    /// Whether all of it could be read. If not, checks of what it says would only mislead.
    pub is_whole: bool,
}

impl<T> Deref for At<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl At<String> {
    pub fn text(&self) -> crate::Text {
        self.value.as_str().into()
    }
}

/// The value of a key that may be left out.
pub(super) fn value_of<T: Copy>(key: &Option<At<T>>) -> Option<T> {
    key.as_deref().copied()
}

/// A TOML value on its way to a type.
pub(super) struct Node<'n, 'r, 't> {
    pub name: &'n str,
    pub key: Span,
    pub toml: &'n Spanned<DeValue<'t>>,
    /// Where the TOML starts in the file.
    pub offset: usize,
    pub report: &'n mut Report<'r>,
}

impl<'n, 'r, 't> Node<'n, 'r, 't> {
    fn shift(&self, span: Span) -> Span {
        span.start + self.offset..span.end + self.offset
    }

    fn error(&mut self, message: String) -> &mut Problem {
        self.report.error(self.shift(self.toml.span()), message)
    }

    pub fn mismatch<T>(&mut self, expected: &str) -> Option<T> {
        let found = self.toml.get_ref().type_str();
        let article = if found.starts_with(['a', 'i']) { "an" } else { "a" };
        self.error(format!("`{}` must be {expected}, not {article} {found}", brief(self.name)));
        None
    }

    pub fn read<T: FromToml>(mut self) -> Option<At<T>> {
        let errors = self.report.errors();
        let value = T::read(&mut self)?;
        let span = self.shift(self.toml.span());
        Some(At { value, span, key: self.key, is_whole: self.report.errors() == errors })
    }

    /// Visits the entries of a table in the order of the file.
    pub fn entries(&mut self, mut visit: impl FnMut(Node<'_, 'r, 't>)) -> Option<()> {
        let Some(table) = self.toml.get_ref().as_table() else { return self.mismatch("a table") };
        let mut entries: Vec<_> = table.iter().collect();
        entries.sort_by_key(|(key, _)| key.span().start);
        let mut suggested = HashSet::new();
        for (key, toml) in entries {
            let (name, key) = (key.get_ref(), self.shift(key.span()));
            visit(Node { name, key: key.clone(), toml, offset: self.offset, report: self.report });
            // A table cannot have a key twice.
            if let Some(problem) = self.report.latest_at(&key) {
                problem.doubt_if(|meant| {
                    table.contains_key(meant) || !suggested.insert(meant.to_owned())
                });
            }
        }
        Some(())
    }

    pub fn unknown_key(self, known: &[&str]) {
        self.report
            .error(self.key, format!("unknown key `{}`", brief(self.name)))
            .help(Help::keyword(self.name, known));
    }
}

pub(super) trait FromToml: Sized {
    /// `None` comes with an error in the report.
    fn read(node: &mut Node<'_, '_, '_>) -> Option<Self>;
    fn schema() -> Json;
}

/// Parses the TOML at `span` of the report's file.
pub(super) fn parse<T: FromToml>(span: Span, report: &mut Report<'_>) -> Option<At<T>> {
    let offset = span.start;
    let toml = document(span, report)?;
    Node { name: "", key: offset..offset, toml: &toml, offset, report }.read()
}

/// The same, with no regard to what its keys mean.
pub(super) fn document<'t>(span: Span, report: &mut Report<'t>) -> Option<Spanned<DeValue<'t>>> {
    let offset = span.start;
    // After a syntax error, what the parser recovers is a guess, and so are its later errors.
    let table = DeTable::parse(&report.text[span]).map_err(|error| {
        let at = error.span().unwrap_or(0..0);
        report.error(
            at.start + offset..at.end + offset,
            format!("invalid TOML: {}", error.message()),
        );
    });
    Some(Spanned::new(0..0, DeValue::Table(table.ok()?.into_inner())))
}

/// Declares a table: each key is optional, and its doc comment is its description in the schema.
macro_rules! table {
    ($(struct $name:ident { $(#[doc = $doc:literal] $key:ident: $type:ty,)* })*) => {$(
        #[derive(Default)]
        pub(in crate::read) struct $name { $(pub $key: Option<$crate::read::table::At<$type>>,)* }

        impl $name {
            pub const KEYS: &[&str] = &[$($crate::read::table::key_name(stringify!($key))),*];

            /// Reads one entry into its field.
            pub fn take(&mut self, entry: $crate::read::table::Node<'_, '_, '_>) {
                use $crate::read::table::key_name;
                match entry.name {
                    $(name if name == const { key_name(stringify!($key)) } => self.$key = entry.read(),)*
                    _ => entry.unknown_key(Self::KEYS),
                }
            }
        }

        impl $crate::read::table::FromToml for $name {
            fn read(node: &mut $crate::read::table::Node<'_, '_, '_>) -> Option<Self> {
                let mut table = Self::default();
                node.entries(|entry| table.take(entry))?;
                Some(table)
            }

            fn schema() -> $crate::json::Json {
                use $crate::read::table::{key_name, table_schema};
                table_schema([$((key_name(stringify!($key)), $doc, <$type>::schema())),*], false)
            }
        }
    )*};
}
pub(super) use table;

/// The key for a field, which may be a raw identifier.
pub(super) const fn key_name(field: &'static str) -> &'static str {
    if let [b'r', b'#', ..] = field.as_bytes() { field.split_at(2).1 } else { field }
}

pub(super) fn table_schema<'a>(
    keys: impl IntoIterator<Item = (&'a str, &'a str, Json)>,
    open: bool,
) -> Json {
    let properties = keys.into_iter().map(|(key, doc, mut schema)| {
        schema.set("description", doc.trim().into());
        (key, schema)
    });
    let mut schema = typed("object");
    schema.set("properties", Json::object(properties));
    schema.set("additionalProperties", open.into());
    schema
}

fn typed(name: &str) -> Json {
    Json::object([("type", name.into())])
}

macro_rules! scalars {
    ($($type:ty: $schema:literal, $expected:literal, $read:expr;)*) => {$(
        impl FromToml for $type {
            fn read(node: &mut Node<'_, '_, '_>) -> Option<Self> {
                let read: fn(&DeValue<'_>) -> Option<Self> = $read;
                read(node.toml.get_ref()).or_else(|| node.mismatch($expected))
            }

            fn schema() -> Json {
                typed($schema)
            }
        }
    )*};
}

scalars! {
    String: "string", "a string", |toml| toml.as_str().map(str::to_owned);
    bool: "boolean", "`true` or `false`", |toml| toml.as_bool();
    f64: "number", "a number", |toml| match toml.as_float() {
        Some(float) => float.as_str().parse().ok(),
        None => integer(toml).map(|number| number as f64),
    };
}

/// An integer, or a float that is finite.
impl FromToml for serde_json::Number {
    fn read(node: &mut Node<'_, '_, '_>) -> Option<Self> {
        if node.toml.get_ref().is_integer() {
            return Some(Integer::read(node)?.get().into());
        }
        Self::from_f64(f64::read(node)?).or_else(|| node.mismatch("a finite number"))
    }

    fn schema() -> Json {
        typed("number")
    }
}

fn integer(toml: &DeValue<'_>) -> Option<i64> {
    let integer = toml.as_integer()?;
    i64::from_str_radix(integer.as_str(), integer.radix()).ok()
}

/// An integer from `MIN` to `MAX`.
impl<const MIN: i64, const MAX: i64> FromToml for crate::Bounded<MIN, MAX> {
    fn read(node: &mut Node<'_, '_, '_>) -> Option<Self> {
        let toml = node.toml.get_ref();
        if !toml.is_integer() {
            return node.mismatch("an integer");
        }
        let number = match integer(toml) {
            Some(number) => Self::new(number),
            None => Err(crate::InvalidValue::not_within(MIN, MAX)),
        };
        number
            .map_err(|why| node.error(format!("`{}` is out of range: {why}", brief(node.name))))
            .ok()
    }

    fn schema() -> Json {
        let bounds = [("minimum", MIN), ("maximum", MAX)].into_iter();
        let bounds = bounds.filter(|(_, bound)| ![i64::MIN, i64::MAX].contains(bound));
        Json::object(
            [("type", "integer".into())]
                .into_iter()
                .chain(bounds.map(|(key, it)| (key, it.into()))),
        )
    }
}

pub(super) type Integer = crate::Bounded<{ i64::MIN }, { i64::MAX }>;
pub(super) type Positive = crate::Bounded<1, { i64::MAX }>;

impl<K: Keyword> FromToml for K {
    fn read(node: &mut Node<'_, '_, '_>) -> Option<Self> {
        let word = String::read(node)?;
        K::from_word(&word).or_else(|| {
            let words: Vec<_> = K::ALL.iter().map(|it| it.word()).collect();
            node.error(format!("unknown {} `{}`", node.name, brief(&word)))
                .help(Help::keyword(&word, &words));
            None
        })
    }

    fn schema() -> Json {
        Json::object([("enum", K::ALL.iter().map(|it| it.word()).collect())])
    }
}

impl<T: FromToml> FromToml for Vec<At<T>> {
    fn read(node: &mut Node<'_, '_, '_>) -> Option<Self> {
        let Some(items) = node.toml.get_ref().as_array() else { return node.mismatch("an array") };
        let name = format!("{}[]", node.name);
        let read = |toml: &Spanned<DeValue<'_>>| {
            let key = node.shift(toml.span());
            Node { name: &name, key, toml, offset: node.offset, report: node.report }.read()
        };
        Some(items.iter().filter_map(read).collect())
    }

    fn schema() -> Json {
        Json::object([("type", "array".into()), ("items", T::schema())])
    }
}

pub(super) type Strings = Vec<At<String>>;

/// A table whose keys the author chooses. A value that could not be read is `None`.
pub(super) struct Named<T>(pub Vec<(String, Option<At<T>>)>);

impl<T> Named<T> {
    /// The entries whose values could be read.
    pub fn readable(table: &Option<At<Self>>) -> impl Iterator<Item = (&str, &At<T>)> {
        let entries = table.iter().flat_map(|table| &table.0);
        entries.filter_map(|(name, value)| Some((name.as_str(), value.as_ref()?)))
    }
}

impl<T: FromToml> FromToml for Named<T> {
    fn read(node: &mut Node<'_, '_, '_>) -> Option<Self> {
        let mut entries = Vec::new();
        node.entries(|entry| entries.push((entry.name.to_owned(), entry.read())))?;
        Some(Self(entries))
    }

    fn schema() -> Json {
        Json::object([("type", "object".into()), ("additionalProperties", T::schema())])
    }
}

/// Any value.
impl FromToml for Json {
    fn read(node: &mut Node<'_, '_, '_>) -> Option<Self> {
        Some(match node.toml.get_ref() {
            DeValue::String(text) => (**text).into(),
            DeValue::Boolean(on) => (*on).into(),
            DeValue::Integer(_) => Integer::read(node)?.get().into(),
            DeValue::Float(_) => f64::read(node)?.into(),
            DeValue::Datetime(time) => time.to_string().into(),
            DeValue::Array(_) => {
                Vec::<At<Self>>::read(node)?.into_iter().map(|it| it.value).collect()
            }
            DeValue::Table(_) => {
                let entries = Named::<Self>::read(node)?.0.into_iter();
                Self::Object(entries.filter_map(|(key, it)| Some((key, it?.value))).collect())
            }
        })
    }

    fn schema() -> Json {
        Self::object([])
    }
}

/// A string, or an array of them.
pub(super) struct OneOrMore(pub Vec<String>);

impl FromToml for OneOrMore {
    fn read(node: &mut Node<'_, '_, '_>) -> Option<Self> {
        Some(Self(match node.toml.get_ref().as_str() {
            Some(one) => vec![one.to_owned()],
            None => Strings::read(node)?.into_iter().map(|it| it.value).collect(),
        }))
    }

    fn schema() -> Json {
        Json::object([("anyOf", Json::Array(vec![String::schema(), Strings::schema()]))])
    }
}
