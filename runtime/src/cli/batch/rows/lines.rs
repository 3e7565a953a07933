//! Lines that end in LF, CRLF or CR, with a view of those ahead.

use std::collections::VecDeque;
use std::io;

use super::text::{Piece, Text, extend};

pub(super) struct Lines {
    text: Text,
    /// Each with its line end.
    ahead: VecDeque<Piece>,
    has_ended: bool,
    /// That of the next line, from 1.
    pub number: u64,
}

impl Lines {
    pub fn new(text: Text) -> Self {
        Self { text, ahead: VecDeque::new(), has_ended: false, number: 1 }
    }

    /// The line that comes after `skipped` others.
    pub fn peek(&mut self, skipped: usize) -> io::Result<Option<&Piece>> {
        while self.ahead.len() <= skipped && !self.has_ended {
            let bytes = self.read()?;
            if !bytes.is_empty() {
                self.ahead.push_back(self.text.decoder.decode(bytes));
            }
        }
        Ok(self.ahead.get(skipped))
    }

    pub fn take(&mut self) -> io::Result<Option<Piece>> {
        self.peek(0)?;
        self.number += 1;
        Ok(self.ahead.pop_front())
    }

    /// Drops lines that have been peeked at.
    pub fn skip(&mut self, count: usize) {
        self.ahead.drain(..count);
        self.number += count as u64;
    }

    fn read(&mut self) -> io::Result<Vec<u8>> {
        let (reader, mut bytes) = (&mut self.text.reader, Vec::new());
        loop {
            let chunk = reader.fill_buf()?;
            self.has_ended = chunk.is_empty();
            let end = chunk.iter().position(|byte| matches!(byte, b'\n' | b'\r'));
            let length = end.map_or(chunk.len(), |at| at + 1);
            extend(&mut bytes, &chunk[..length]);
            reader.consume(length);
            if end.is_some() || self.has_ended {
                break;
            }
        }
        if bytes.ends_with(b"\r") && reader.fill_buf()?.starts_with(b"\n") {
            bytes.push(b'\n');
            reader.consume(1);
        }
        Ok(bytes)
    }
}
