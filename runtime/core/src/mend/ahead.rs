//! What comes next in the text. Each look is short, or is over white space, so that reading stays linear.

/// A pair of quotes.
#[derive(Clone, Copy)]
pub(super) struct Quotes {
    pub open: char,
    pub close: char,
}

/// The quotes of the string that `text` starts with.
pub(super) fn quotes(text: &str) -> Option<Quotes> {
    let open = text.chars().next()?;
    let close = match open {
        '"' | '\'' | '`' => open,
        '“' => '”',
        '‘' => '’',
        _ => return None,
    };
    Some(Quotes { open, close })
}

/// `#ff0000` and `#1` are words.
pub(super) fn starts_comment(text: &str) -> bool {
    matches!(text.as_bytes(), [b'/', b'/' | b'*', ..] | [b'#', b' ', ..])
}

pub(super) fn is_in_bare_key(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '-' | '.' | '$' | '@')
}

/// Whether `text` starts with a key and its colon.
pub(super) fn starts_key(text: &str) -> bool {
    const LONGEST: usize = 128;
    let mut chars = text.char_indices().take(LONGEST);
    let end = match quotes(text) {
        Some(Quotes { close, .. }) => {
            chars.skip(1).find(|(_, c)| *c == close).map(|(at, c)| at + c.len_utf8())
        }
        None => chars.find(|(_, c)| !is_in_bare_key(*c)).map(|(at, _)| at).filter(|at| *at > 0),
    };
    end.is_some_and(|end| text[end..].chars().take(LONGEST).find(|c| *c != ' ') == Some(':'))
}
