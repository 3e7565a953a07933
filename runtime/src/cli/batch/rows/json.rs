//! Cuts JSON Lines or a JSON array into the text of each row.

use std::io;

use super::lines::Lines;
use super::row::{Body, Unnumbered};
use super::text::{Piece, Text, extend};
use crate::Error;
use crate::cli::input::{MOST_BYTES, too_large};

/// How far into a JSON value the bytes so far have led.
#[derive(Default)]
struct Nesting {
    depth: usize,
    in_string: bool,
    is_escaped: bool,
}

impl Nesting {
    fn step(&mut self, byte: u8) {
        match byte {
            _ if self.is_escaped => self.is_escaped = false,
            b'\\' => self.is_escaped = self.in_string,
            b'"' => self.in_string = !self.in_string,
            // No string holds one, so a missing quote does not turn the rest inside out.
            b'\n' | b'\r' => self.in_string = false,
            _ if self.in_string => {}
            b'{' | b'[' => self.depth += 1,
            b'}' | b']' => self.depth = self.depth.saturating_sub(1),
            _ => {}
        }
    }

    fn is_inside(&self) -> bool {
        self.depth > 0 || self.in_string
    }
}

fn row(line: u64, Piece { mut text, fault }: Piece) -> Unnumbered {
    text.truncate(text.trim_end().len());
    Unnumbered { line, body: Body::Json(text), fault }
}

pub(super) fn read_line(lines: &mut Lines) -> io::Result<Option<Unnumbered>> {
    loop {
        let number = lines.number;
        let Some(mut piece) = lines.take()? else { return Ok(None) };
        if piece.text.trim().is_empty() && piece.fault.is_none() {
            continue;
        }
        // `jq` spreads an object over lines, and a CR may be white space inside one.
        if piece.text.trim() == "{" || piece.text.ends_with('\r') {
            complete(&mut piece, lines)?;
        }
        return Ok(Some(row(number, piece)));
    }
}

/// Adds the lines that the object in `piece` goes on in.
fn complete(piece: &mut Piece, lines: &mut Lines) -> io::Result<()> {
    let mut nesting = Nesting::default();
    piece.text.bytes().for_each(|byte| nesting.step(byte));
    while nesting.is_inside() {
        let Some(next) = lines.peek(0)?.filter(|next| !next.text.starts_with('{')) else { break };
        next.text.bytes().for_each(|byte| nesting.step(byte));
        if (piece.text.len() + next.text.len()) as u64 > MOST_BYTES {
            piece.fault = Some(too_large("it"));
        } else {
            piece.text.push_str(&next.text);
            piece.fault = piece.fault.take().or_else(|| next.fault.clone());
        }
        lines.skip(1);
    }
    Ok(())
}

/// The items of an array, or of several that were joined.
pub(super) struct Items {
    text: Text,
    line: u64,
    last_byte: u8,
    is_open: bool,
}

impl Items {
    pub fn new(text: Text) -> Self {
        Self { text, line: 1, last_byte: 0, is_open: false }
    }

    pub fn read(&mut self) -> io::Result<Option<Unnumbered>> {
        let (mut bytes, mut nesting, mut line) = (Vec::new(), Nesting::default(), self.line);
        let mut is_whole = false;
        while !is_whole {
            let chunk = self.text.reader.fill_buf()?;
            if chunk.is_empty() {
                return Ok(self.end(line, bytes, nesting.is_inside()));
            }
            let (mut start, mut end) = (0, 0);
            for &byte in chunk {
                let has_begun = start < end || !bytes.is_empty();
                if has_begun && !nesting.is_inside() && matches!(byte, b',' | b']' | b'\n' | b'\r')
                {
                    is_whole = true;
                    break;
                }
                end += 1;
                self.line += u64::from(byte == b'\r' || (byte == b'\n' && self.last_byte != b'\r'));
                self.last_byte = byte;
                match byte {
                    b'[' if !has_begun && !self.is_open => self.is_open = true,
                    b']' if !has_begun => self.is_open = false,
                    // The last three are those of a BOM.
                    b',' | b' ' | b'\t' | b'\r' | b'\n' | 0xef | 0xbb | 0xbf if !has_begun => {}
                    _ => {
                        nesting.step(byte);
                        continue;
                    }
                }
                (start, line) = (end, self.line);
            }
            extend(&mut bytes, &chunk[start..end]);
            self.text.reader.consume(end);
        }
        Ok(Some(row(line, self.text.decoder.decode(bytes))))
    }

    fn end(&mut self, line: u64, bytes: Vec<u8>, is_inside: bool) -> Option<Unnumbered> {
        // A terminal would wait for its end a second time.
        self.text.reader = Box::new(io::empty());
        let mut piece = self.text.decoder.decode(bytes);
        if is_inside || (piece.text.is_empty() && self.is_open) {
            self.is_open = false;
            let why = "the array is not closed, so no row from here on was read; the file is cut \
                       off, or lacks a bracket or a quote";
            piece.fault = Some(Error::Input(why.to_owned()));
        }
        (piece.fault.is_some() || !piece.text.is_empty()).then(|| row(line, piece))
    }
}
