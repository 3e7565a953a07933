//! What was mended.

use std::fmt;

/// One way in which a JSON answer was mended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Mend {
    /// Prose or code fences around the JSON were removed.
    Prose,
    /// A comment was removed.
    Comment,
    /// A comma before a closing bracket was removed.
    TrailingComma,
    /// A comma was added between two items.
    MissingComma,
    /// A string had single, curly, triple or backtick quotes.
    Quotes,
    /// A quote within a string was escaped.
    InnerQuote,
    /// A line break or another control character within a string was escaped.
    LineBreak,
    /// A key had no quotes.
    BareKey,
    /// A string had no quotes.
    BareWord,
    /// `True`, `False` or `None` was respelled.
    Literal,
    /// A string such as `"2.5"` was read as a number.
    StringToNumber,
    /// A string such as `"true"` was read as a boolean.
    StringToBoolean,
    /// A number was read as a string.
    NumberToString,
    /// An enum's value differed in case, accents or outer spaces.
    EnumSpelling,
    /// A key differed in case, accents or outer spaces.
    KeySpelling,
    /// An optional property that cannot be `null` was `null`, and was left out.
    NullProperty,
}

impl fmt::Display for Mend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Prose => "text around the JSON",
            Self::Comment => "a comment",
            Self::TrailingComma => "a trailing comma",
            Self::MissingComma => "a missing comma",
            Self::Quotes => "quotes that JSON does not have",
            Self::InnerQuote => "an unescaped quote",
            Self::LineBreak => "an unescaped line break or control character",
            Self::BareKey => "a key without quotes",
            Self::BareWord => "a string without quotes",
            Self::Literal => "the spelling of true, false or null",
            Self::StringToNumber => "a string for a number",
            Self::StringToBoolean => "a string for a boolean",
            Self::NumberToString => "a number for a string",
            Self::EnumSpelling => "the spelling of an enum value",
            Self::KeySpelling => "the spelling of a key",
            Self::NullProperty => "null for an optional property",
        })
    }
}

/// Each kind of mend once, in the order in which they were first made.
#[derive(Debug, Clone, Default)]
pub(super) struct Log {
    pub mends: Vec<Mend>,
    seen: u32,
}

impl Log {
    pub fn note(&mut self, mend: Mend) {
        let bit = 1 << mend as u32;
        if self.seen & bit == 0 {
            self.seen |= bit;
            self.mends.push(mend);
        }
    }
}
