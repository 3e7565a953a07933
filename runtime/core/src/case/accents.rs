//! An accent counts the same whether or not it is composed with its letter.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

pub(super) fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { text.nfc().collect() }
}
