//! A request's body, which borrows what is large and is escaped as it is read.

use std::io::{self, BufRead, Read};

use include_commands_core::Message;
use include_commands_core::json::Json;
use include_commands_core::spec::{Generation, Keyword};

/// Text up to this size is escaped at once, and longer text this much at a time.
const CHUNK: usize = 16 << 10;

enum Part<'a> {
    Made(Vec<u8>),
    Borrowed(&'a [u8]),
    /// The inside of a JSON string.
    Escaped(&'a str),
}

#[derive(Default)]
pub(crate) struct Body<'a>(Vec<Part<'a>>);

impl From<String> for Body<'_> {
    fn from(text: String) -> Self {
        Self(vec![Part::Made(text.into())])
    }
}

impl<'a> Body<'a> {
    fn tail(&mut self) -> &mut Vec<u8> {
        if !matches!(self.0.last(), Some(Part::Made(_))) {
            self.0.push(Part::Made(Vec::new()));
        }
        let Some(Part::Made(tail)) = self.0.last_mut() else { unreachable!("one was just added") };
        tail
    }

    pub fn push(&mut self, text: &str) {
        self.tail().extend(text.as_bytes());
    }

    pub(super) fn borrow(&mut self, bytes: &'a [u8]) {
        self.0.push(Part::Borrowed(bytes));
    }

    pub(super) fn string(&mut self, text: &'a str) {
        if text.len() <= CHUNK {
            return json_escape_simd::escape_into(text, self.tail());
        }
        self.push("\"");
        self.0.push(Part::Escaped(text));
        self.push("\"");
    }

    /// Starts a chat request: `{"model":…,"messages":[…]`.
    pub(super) fn chat(model: &str, messages: &[Message<'a>]) -> Self {
        let mut body = Self::from("{".to_owned());
        if !model.is_empty() {
            body.push(&format!("\"model\":{},", Json::from(model)));
        }
        body.push("\"messages\":[");
        for (index, message) in messages.iter().enumerate() {
            body.push(&format!(
                "{}{{\"role\":\"{}\",\"content\":",
                if index == 0 { "" } else { "," },
                message.role.word()
            ));
            body.string(message.content);
            body.push("}");
        }
        body.push("]");
        body
    }

    /// Adds a field to the open object, unless its value is `None`.
    pub(super) fn field(&mut self, key: &str, value: impl Into<Json>) {
        match value.into() {
            Json::Null => {}
            value => self.push(&format!(",{}:{value}", Json::from(key))),
        }
    }

    /// Ends a chat request, after the fields of `[generation.extra]`.
    pub(super) fn close(mut self, generation: &Generation) -> Self {
        for (key, json) in generation.extra.iter() {
            self.push(&format!(",{}:{json}", Json::from(key)));
        }
        self.push("}");
        self
    }

    pub fn reader(&self) -> Reader<'_> {
        Reader { parts: &self.0, offset: 0, escaped: Vec::new(), ready: 0..0 }
    }

    /// Counted by escaping it once more, which costs less than holding it twice.
    #[cfg(feature = "client")]
    pub fn len(&self) -> usize {
        let mut length = 0;
        self.each_chunk(|chunk| length += chunk.len());
        length
    }

    pub fn each_chunk(&self, mut take: impl FnMut(&[u8])) {
        let mut reader = self.reader();
        while let chunk @ [_, ..] = reader.next_chunk() {
            let length = chunk.len();
            take(chunk);
            reader.consume(length);
        }
    }

    #[cfg(any(feature = "async", feature = "cli"))]
    pub fn into_bytes(self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.each_chunk(|chunk| bytes.extend(chunk));
        bytes
    }
}

pub(crate) struct Reader<'b> {
    parts: &'b [Part<'b>],
    /// How much of the first part has been taken.
    offset: usize,
    escaped: Vec<u8>,
    /// What is left of `escaped`.
    ready: std::ops::Range<usize>,
}

impl Reader<'_> {
    fn next_chunk(&mut self) -> &[u8] {
        while self.ready.is_empty() {
            let rest = match self.parts.first() {
                None => break,
                Some(Part::Made(bytes)) => &bytes[self.offset..],
                Some(Part::Borrowed(bytes)) => &bytes[self.offset..],
                Some(Part::Escaped(text)) if self.offset == text.len() => &[],
                Some(Part::Escaped(text)) => {
                    let most = text.len().min(self.offset + CHUNK);
                    let end = (most..).find(|&end| text.is_char_boundary(end)).unwrap_or(most);
                    self.escaped.clear();
                    json_escape_simd::escape_into(&text[self.offset..end], &mut self.escaped);
                    // Without the quotes.
                    (self.ready, self.offset) = (1..self.escaped.len() - 1, end);
                    break;
                }
            };
            if !rest.is_empty() {
                return rest;
            }
            (self.parts, self.offset) = (&self.parts[1..], 0);
        }
        &self.escaped[self.ready.clone()]
    }
}

impl BufRead for Reader<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        Ok(self.next_chunk())
    }

    fn consume(&mut self, amount: usize) {
        if self.ready.is_empty() { self.offset += amount } else { self.ready.start += amount }
    }
}

impl Read for Reader<'_> {
    /// Fills all of `buffer`, since each call becomes a write to the socket.
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut filled = 0;
        while let length @ 1.. = self.next_chunk().read(&mut buffer[filled..])? {
            self.consume(length);
            filled += length;
        }
        Ok(filled)
    }
}
