//! An escape within a JSON string, which can arrive in parts.

use super::Lost;

/// What has come of an escape, from its backslash. It is empty between escapes.
#[derive(Default)]
pub(super) struct Escape(String);

impl Escape {
    pub fn is_open(&self) -> bool {
        !self.0.is_empty()
    }

    /// Takes its next character, and gives what it stands for once it is whole.
    pub fn take(&mut self, c: char) -> Result<Option<char>, Lost> {
        self.0.push(c);
        let length = match self.0.as_bytes() {
            // The first half of a surrogate pair.
            [_, b'u', b'd' | b'D', b'8' | b'9' | b'a' | b'b' | b'A' | b'B', ..] => 12,
            [_, b'u', ..] => 6,
            _ => 2,
        };
        if self.0.len() < length {
            return Ok(None);
        }
        let quoted = format!("\"{}\"", self.0);
        self.0.clear();
        serde_json::from_str(&quoted).map(Some).map_err(|_| Lost)
    }
}
