//! Finds where a JSON pointer leads in the text of a file.

use super::text::Span;
use crate::json::{Json, pointer_tokens};

/// The key at `pointer`, or else the last one on the way there. `text` is valid JSON.
pub(super) fn locate(text: &str, pointer: &str) -> Span {
    let wanted: Vec<_> = pointer_tokens(pointer).map(|token| token.to_string()).collect();
    // For each open object its latest key, and for each open array its index.
    let (mut path, mut indices) = (Vec::<String>::new(), Vec::<Option<usize>>::new());
    let (mut found, mut at) = (0..0, 0);
    while let Some(&byte) = text.as_bytes().get(at) {
        let end = if byte == b'"' { string_end(text, at) } else { at + 1 };
        match (byte, path.last_mut(), indices.last_mut()) {
            (b'{' | b'[', ..) => {
                path.push("0".to_owned());
                indices.push((byte == b'[').then_some(0));
            }
            (b'}' | b']', ..) => _ = (path.pop(), indices.pop()),
            (b',', Some(step), Some(Some(index))) => {
                *index += 1;
                *step = index.to_string();
            }
            (b'"', Some(step), _) if text[end..].trim_start().starts_with(':') => {
                let key = Json::parse(&text[at..end]).ok();
                *step = key.as_ref().and_then(Json::as_str).unwrap_or_default().to_owned();
                if wanted.starts_with(&path) {
                    found = at..end;
                }
            }
            _ => {}
        }
        at = end;
    }
    found
}

/// The string that is the value of `key`.
pub(super) fn string_after(text: &str, key: &Span) -> Option<Span> {
    let value = text[key.end..].trim_start().strip_prefix(':')?.trim_start();
    let start = text.len() - value.len();
    value.starts_with('"').then(|| start..string_end(text, start))
}

fn string_end(text: &str, start: usize) -> usize {
    let mut bytes = (start + 1..).zip(text[start + 1..].bytes());
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => return at + 1,
            _ => {}
        }
    }
    text.len()
}
