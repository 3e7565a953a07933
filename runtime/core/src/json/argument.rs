//! The JSON Schema of an argument.

use super::Json;
use crate::spec::ArgKind;

impl ArgKind {
    /// The schema of one value of this type.
    pub fn schema(&self) -> Json {
        let typed = |name: &str, more: Vec<(&str, Json)>| {
            let more = more.into_iter().filter(|(_, value)| *value != Json::Null);
            Json::object([("type", name.into())].into_iter().chain(more))
        };
        let bound = |bound: i64| Some(bound).filter(|it| ![i64::MIN, i64::MAX].contains(it)).into();
        match self {
            Self::String | Self::File => typed("string", Vec::new()),
            Self::Image => typed("string", vec![("contentEncoding", "base64".into())]),
            Self::Document => typed(
                "string",
                vec![
                    ("contentEncoding", "base64".into()),
                    ("contentMediaType", "application/pdf".into()),
                ],
            ),
            Self::Boolean => typed("boolean", Vec::new()),
            Self::Enum(values) => typed("string", vec![("enum", values.iter().collect())]),
            Self::Integer { min, max } => {
                typed("integer", vec![("minimum", bound(*min)), ("maximum", bound(*max))])
            }
            Self::Number { min, max } => {
                typed("number", vec![("minimum", (*min).into()), ("maximum", (*max).into())])
            }
            Self::Record { schema, .. } => Json::parse(schema).unwrap_or(Json::Null),
        }
    }
}
