use crate::Shared::Static;
use crate::{List, Text, Value};

/// An argument of a TOML command.
#[derive(Debug, Clone, PartialEq)]
pub struct Arg {
    /// The flag without its dashes.
    pub name: Text,
    /// The one-letter flag.
    pub short: Option<char>,
    /// What it is for. May be empty.
    pub description: Text,
    /// The values it takes.
    pub kind: ArgKind,
    /// Whether a call must give it.
    pub required: bool,
    /// Whether it is a list.
    pub multiple: bool,
    /// Its value when a call leaves it out.
    pub default: Value,
}

impl Arg {
    /// An optional string.
    #[doc(hidden)]
    pub const EMPTY: Self = Self {
        name: Static(""),
        short: None,
        description: Static(""),
        kind: ArgKind::String,
        required: false,
        multiple: false,
        default: Value::Absent,
    };

    /// Whether it can be without a value. A switch that is left out is off, and a list is empty.
    pub fn is_optional(&self) -> bool {
        let always_set = self.required || self.multiple || self.kind == ArgKind::Boolean;
        !always_set && self.default == Value::Absent
    }
}

/// The type of an argument.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum ArgKind {
    /// Any text.
    String,
    /// One of these.
    Enum(List<Text>),
    /// A whole number.
    Integer {
        /// The least value.
        min: i64,
        /// The greatest value.
        max: i64,
    },
    /// Any finite number.
    Number {
        /// The least value.
        min: Option<f64>,
        /// The greatest value.
        max: Option<f64>,
    },
    /// A value that is given as JSON.
    Record {
        /// The JSON Schema that it meets.
        schema: Text,
        /// Whether a schema file declares it, and not `fields`.
        is_shared: bool,
    },
    /// The content of a text file.
    File,
    /// A switch.
    Boolean,
    /// A PNG, JPEG, GIF or WebP picture.
    Image,
    /// A PDF.
    Document,
}

impl ArgKind {
    /// The type's name in a file.
    pub fn word(&self) -> &'static str {
        match self {
            Self::String => "string",
            Self::Enum(_) => "enum",
            Self::Integer { .. } => "integer",
            Self::Number { .. } => "number",
            Self::Record { .. } => "record",
            Self::File => "file",
            Self::Boolean => "boolean",
            Self::Image => "image",
            Self::Document => "document",
        }
    }

    /// Whether it is an image or a document.
    #[inline]
    pub fn is_media(&self) -> bool {
        matches!(self, Self::Image | Self::Document)
    }
}
