//! JSON pointers, such as `/items/0`.

use super::Json;

impl Json {
    /// The value that a JSON pointer leads to.
    pub fn pointer(&self, pointer: &str) -> Option<&Self> {
        pointer_tokens(pointer).try_fold(self, |json, token| match json {
            Self::Array(items) => items.get(array_index(&token)?),
            object => object.get(&token),
        })
    }
}

/// A part of a `$ref` without its `%` escapes.
pub fn unescape_reference(text: &str) -> String {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned()
}

/// Whether `text` is a JSON pointer.
pub fn is_pointer(text: &str) -> bool {
    let escapes_are_valid = text.split('~').skip(1).all(|rest| rest.starts_with(['0', '1']));
    (text.is_empty() || text.starts_with('/')) && escapes_are_valid
}

/// The unescaped steps of a JSON pointer.
pub fn pointer_tokens(pointer: &str) -> impl Iterator<Item = String> {
    pointer.split('/').skip(1).map(|token| token.replace("~1", "/").replace("~0", "~"))
}

/// `key` as a step of a JSON pointer.
pub fn escape_token(key: &str) -> String {
    key.replace('~', "~0").replace('/', "~1")
}

/// The index that a step of a JSON pointer spells.
pub fn array_index(token: &str) -> Option<usize> {
    token.parse().ok().filter(|index: &usize| index.to_string() == token)
}
