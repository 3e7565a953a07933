//! The table that declares one value: an argument, or a field of a record.

use std::collections::HashSet;

use serde_json::Number;

use crate::json::Json;
use crate::read::report::{Report, Span, brief};
use crate::read::table::{At, FromToml, Named, Node, Strings, table, value_of};
use crate::spec::Keyword;
use crate::{List, Text};

crate::spec::keywords! {
    /// A value's `type`.
    ValueType {
        String = "string",
        Enum = "enum",
        Integer = "integer",
        Number = "number",
        File = "file",
        Boolean = "boolean",
        Image = "image",
        Document = "document",
    }
}

table! {
    struct ValueTable {
        /// A one-letter flag, for an argument.
        short: String,
        /// Whether it must be given.
        required: bool,
        /// What it is for.
        description: String,
        /// The values it takes; `string` by default.
        r#type: ValueType,
        /// The values of an `enum`.
        values: Strings,
        /// The least value of an `integer` or a `number`.
        min: Number,
        /// The greatest value of an `integer` or a `number`.
        max: Number,
        /// The JSON Schema format of a field that is a string, such as `date`.
        format: String,
        /// The fields that make it a record.
        fields: Fields,
        /// The JSON Schema that makes an argument a record, by name or path.
        schema: String,
        /// An argument's value when a call leaves it out.
        default: Json,
        /// Whether it is a list.
        multiple: bool,
    }
}

/// The fields of a record.
pub(in crate::read) struct Fields(pub Named<ValueTable>);

impl FromToml for Fields {
    fn read(node: &mut Node<'_, '_, '_>) -> Option<Self> {
        Named::read(node).map(Self)
    }

    /// The tables within are left open, or the editor's schema would have no end.
    fn schema() -> Json {
        Named::<Named<Json>>::schema()
    }
}

/// The key of `entry`, if the table has it.
pub(super) fn key_of<T>(entry: &Option<At<T>>) -> Option<Span> {
    entry.as_ref().map(|it| it.key.clone())
}

impl At<ValueTable> {
    pub(super) fn value_type(&self) -> ValueType {
        value_of(&self.r#type).unwrap_or(ValueType::String)
    }

    pub(super) fn is_record(&self) -> bool {
        self.fields.is_some() || self.schema.is_some()
    }

    /// Reports each key that means nothing for the table's type. `what` is `an argument` or `a field`.
    pub(super) fn check_keys(&self, what: &str, report: &mut Report<'_>) {
        let written = self.value_type();
        let is_record = self.is_record();
        let is_numeric = matches!(written, ValueType::Integer | ValueType::Number);
        let numeric = "set `type = \"integer\"` or `type = \"number\"`, or remove it";
        let unfit = [
            ("type", key_of(&self.r#type), is_record, "remove it"),
            (
                "values",
                key_of(&self.values),
                written != ValueType::Enum,
                "set `type = \"enum\"`, or remove it",
            ),
            ("schema", key_of(&self.schema), self.fields.is_some(), "remove one of the two"),
            ("min", key_of(&self.min), !is_numeric, numeric),
            ("max", key_of(&self.max), !is_numeric, numeric),
            (
                "format",
                key_of(&self.format),
                is_record || written != ValueType::String,
                "remove it",
            ),
        ];
        let kind = match is_record {
            true if self.fields.is_some() => "that has `fields`".to_owned(),
            true => "that has a `schema`".to_owned(),
            false => format!("of type `{}`", written.word()),
        };
        for (key, span, is_unfit, help) in unfit {
            if let Some(span) = span.filter(|_| is_unfit && self.is_whole) {
                report.error(span, format!("`{key}` does not fit {what} {kind}")).help(help);
            }
        }
        if is_numeric {
            self.check_bounds(report);
        }
    }

    fn check_bounds(&self, report: &mut Report<'_>) {
        for (key, bound) in [("min", &self.min), ("max", &self.max)] {
            if let Some(bound) = bound.as_ref().filter(|it| it.is_f64())
                && self.value_type() == ValueType::Integer
            {
                report.error(bound.span.clone(), format!("`{key}` must be an integer"));
            }
        }
        let (Some(min), Some(max)) = (&self.min, &self.max) else { return };
        if (min.as_f64(), min.as_i64()) > (max.as_f64(), max.as_i64().or(Some(i64::MAX))) {
            report.error(min.span.clone(), format!("`min` is above `max`, which is {}", max.value));
        }
    }

    /// The values of an `enum`.
    pub(super) fn choices(&self, report: &mut Report<'_>) -> List<Text> {
        let values = self.values.as_ref().map_or(&[][..], |values| values);
        if values.is_empty() && self.is_whole {
            let span = self.values.as_ref().map_or(&self.key, |values| &values.span);
            report
                .error(span.clone(), "an `enum` needs at least one value")
                .help("list them: `values = [\"a\", \"b\"]`");
        }
        let mut seen = HashSet::new();
        for value in values.iter().filter(|value| !seen.insert(value.as_str())) {
            report.error(value.span.clone(), format!("the value `{}` is repeated", brief(value)));
        }
        values.iter().map(At::text).collect()
    }
}
