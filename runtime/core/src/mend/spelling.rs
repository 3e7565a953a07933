//! Names that are the same but for case, accents and outer spaces.

use unicode_normalization::UnicodeNormalization;

/// The form that all spellings of `name` share.
pub(super) fn fold(name: &str) -> String {
    let name = name.trim();
    if name.is_ascii() {
        return name.to_ascii_lowercase();
    }
    let (mut folded, mut follows_letter) = (String::new(), false);
    for c in name.nfd() {
        // On a symbol, a mark is no accent: `≠` is `=` with one.
        if !(follows_letter && ('\u{300}'..='\u{36f}').contains(&c)) {
            follows_letter = c.is_alphabetic();
            // By way of the upper case, `ß` becomes `ss`.
            folded.extend(c.to_uppercase().flat_map(char::to_lowercase));
        }
    }
    folded
}

/// The place of the one folded name that `written` is a spelling of.
pub(super) fn only_match(folded_names: &[String], written: &str) -> Option<usize> {
    let written = fold(written);
    let mut matches = (0..folded_names.len()).filter(|at| folded_names[*at] == written);
    matches.next().filter(|_| matches.next().is_none())
}
