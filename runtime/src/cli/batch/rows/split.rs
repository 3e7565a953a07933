//! Splits lines into the cells of a row.
//!
//! The reader of the crate `csv` never objects to a quote, so one that is not closed would take the
//! rest of the file as its cell. Here a quote opens a cell only if another ends that cell.

use std::io;

use csv::StringRecord;

use super::lines::Lines;
use crate::Error;
use crate::cli::input::MOST_BYTES;

#[derive(Clone, Copy)]
pub(super) struct Dialect {
    /// A file of one column has none.
    pub separator: Option<char>,
    /// Whether a quote that is not closed is plain text, as programs write it in a TSV.
    pub has_bare_quotes: bool,
}

pub(super) struct Split {
    pub cells: StringRecord,
    /// How many lines they take.
    pub lines: usize,
    pub fault: Option<Error>,
}

/// A byte of a line ahead.
#[derive(Clone, Copy)]
struct Place {
    line: usize,
    byte: usize,
}

enum Quoted {
    /// The text, and the place of the separator or line end after it.
    Closed(String, Place),
    /// Words follow the closing quote, as in `"Stop" she said`.
    Phrase,
    Open,
}

fn without_end(line: &str) -> &str {
    line.trim_end_matches(['\r', '\n'])
}

impl Dialect {
    /// The row that starts after `first` lines, none of which is taken.
    pub fn split(self, lines: &mut Lines, first: usize) -> io::Result<Split> {
        let size = lines.peek(first)?.map_or(0, |line| line.text.len());
        let (mut cells, mut fault) = (StringRecord::with_capacity(size, 8), None);
        let mut at = Place { line: first, byte: 0 };
        loop {
            let text = rest(lines, at)?;
            let indent = text.len() - text.trim_start_matches(' ').len();
            let quoted = match text[indent..].starts_with('"') {
                true => self.quoted(lines, Place { byte: at.byte + indent + 1, ..at })?,
                false => Quoted::Phrase,
            };
            if matches!(quoted, Quoted::Open) && !self.has_bare_quotes {
                fault = Some(open_quote(cells.len() + 1));
            }
            if let Quoted::Closed(text, end) = quoted {
                cells.push_field(&text);
                at = end;
            } else {
                let text = rest(lines, at)?;
                let end = self.separator.and_then(|it| text.find(it)).unwrap_or(text.len());
                cells.push_field(&text[..end]);
                at.byte += end;
            }
            if rest(lines, at)?.is_empty() {
                break;
            }
            at.byte += 1;
        }
        for line in first..=at.line {
            fault = lines.peek(line)?.and_then(|line| line.fault.clone()).or(fault);
        }
        Ok(Split { cells, lines: at.line - first + 1, fault })
    }

    /// The cells of a line, if no quote means anything.
    pub fn plainly(self, line: &str) -> impl Iterator<Item = &str> {
        without_end(line).split(move |c| Some(c) == self.separator)
    }

    /// Reads on from just after an opening quote.
    fn quoted(self, lines: &mut Lines, start: Place) -> io::Result<Quoted> {
        let (mut cell, mut at) = (String::new(), start);
        while let Some(line) = lines.peek(at.line)?.filter(|_| cell.len() as u64 <= MOST_BYTES) {
            let Some((text, after)) = line.text[at.byte..].split_once('"') else {
                cell.push_str(&line.text[at.byte..]);
                at = Place { line: at.line + 1, byte: 0 };
                continue;
            };
            cell.push_str(text);
            if after.starts_with('"') {
                cell.push('"');
                at.byte += text.len() + 2;
                continue;
            }
            let after = after.trim_start_matches(' ');
            at.byte = line.text.len() - after.len();
            let is_separator = |c| Some(c) == self.separator;
            return Ok(if without_end(after).is_empty() || after.starts_with(is_separator) {
                Quoted::Closed(cell, at)
            } else if at.line == start.line && !cell.contains(is_separator) {
                Quoted::Phrase
            } else {
                Quoted::Open
            });
        }
        Ok(Quoted::Open)
    }
}

fn rest(lines: &mut Lines, at: Place) -> io::Result<&str> {
    Ok(lines.peek(at.line)?.map_or("", |line| without_end(&line.text[at.byte..])))
}

fn open_quote(column: usize) -> Error {
    Error::Input(format!(
        "the quote that opens its cell {column} does not close at the end of a cell; put the cell \
         in quotes, and double each quote inside it"
    ))
}
