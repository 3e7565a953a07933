//! A type in one line, for help.

use super::{Id, Model, Type};

impl Model {
    /// Such as `{title, url?, tags: [string]}`. A field with no type is a string.
    pub fn outline(&self) -> String {
        self.outline_at(self.root)
    }

    /// The same for the type at `id`.
    pub fn outline_at(&self, id: Id) -> String {
        self.outline_of(id, 3)
    }

    fn outline_of(&self, id: Id, levels: usize) -> String {
        const MOST_PARTS: usize = 12;
        let inner = |id: &Id| self.outline_of(*id, levels - 1);
        let join = |parts: &mut dyn Iterator<Item = String>, separator: &str| {
            let mut shown: Vec<_> = parts.take(MOST_PARTS).collect();
            shown.extend(parts.next().map(|_| "…".to_owned()));
            shown.join(separator)
        };
        match &self[self.without_null(id)] {
            Type::Text => "string".to_owned(),
            Type::Boolean => "boolean".to_owned(),
            Type::Integer(_) => "integer".to_owned(),
            Type::Number => "number".to_owned(),
            Type::Constant(value) => value.clone(),
            Type::Enum(choices) => join(&mut choices.iter().map(|it| it.value.clone()), "|"),
            _ if levels == 0 => "…".to_owned(),
            Type::List(item) => format!("[{}]", inner(item)),
            Type::Tuple(items) => format!("[{}]", join(&mut items.iter().map(inner), ", ")),
            Type::Map(values) => format!("{{…: {}}}", inner(values)),
            Type::Union(variants) => join(&mut variants.iter().map(|it| inner(&it.r#type)), " | "),
            Type::Record(record) => {
                let mut fields = record.properties.iter().map(|property| {
                    let name =
                        format!("{}{}", property.key, if property.required { "" } else { "?" });
                    match &*inner(&property.r#type) {
                        "string" => name,
                        other => format!("{name}: {other}"),
                    }
                });
                format!("{{{}}}", join(&mut fields, ", "))
            }
            _ => "any".to_owned(),
        }
    }
}
