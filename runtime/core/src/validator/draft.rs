//! The versions of JSON Schema.

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Draft {
    V4,
    V6,
    V7,
    V2019,
    V2020,
}

impl Draft {
    /// The draft that a `$schema` names.
    pub fn named(uri: &str) -> Option<Self> {
        let (_, path) = uri.trim_end_matches('#').split_once("://json-schema.org/")?;
        Some(match path {
            "draft-04/schema" => Self::V4,
            "draft-06/schema" => Self::V6,
            "draft-07/schema" => Self::V7,
            "draft/2019-09/schema" => Self::V2019,
            "draft/2020-12/schema" | "schema" => Self::V2020,
            _ => return None,
        })
    }

    /// Whether `keyword` has a meaning in this draft, if it has one in any.
    pub fn has(self, keyword: &str) -> bool {
        match keyword {
            "id" => self == Self::V4,
            "$id" | "const" | "contains" | "examples" | "propertyNames" => self >= Self::V6,
            "$comment" | "if" | "then" | "else" | "readOnly" => self >= Self::V7,
            "$anchor"
            | "$defs"
            | "dependentRequired"
            | "dependentSchemas"
            | "deprecated"
            | "maxContains"
            | "minContains"
            | "unevaluatedItems"
            | "unevaluatedProperties"
            | "writeOnly" => self >= Self::V2019,
            "$recursiveAnchor" | "$recursiveRef" => self == Self::V2019,
            "$dynamicAnchor" | "$dynamicRef" | "prefixItems" => self == Self::V2020,
            "additionalItems" => self < Self::V2020,
            _ => true,
        }
    }
}
