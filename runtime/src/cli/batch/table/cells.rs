//! Writes cells so that a spreadsheet shows what they hold.

use std::borrow::Cow;
use std::io::{self, Write};

use include_commands_core::json::minify;

use crate::cli::batch::rows::Cell;

#[derive(Clone, Copy)]
pub(super) struct Dialect {
    separator: u8,
    has_decimal_comma: bool,
}

impl Dialect {
    /// `of_rows` is the separator of the input, if it has one.
    pub fn new(of_rows: Option<u8>, is_tsv: bool) -> Self {
        let separator = match of_rows {
            _ if is_tsv => b'\t',
            // Excel does not split a `.csv` at tabs.
            None | Some(b'\t') => b',',
            Some(separator) => separator,
        };
        // A spreadsheet saves with `;` where the comma is taken for numbers.
        Self { separator, has_decimal_comma: of_rows == Some(b';') }
    }

    /// A cell of the user's own.
    pub fn own(self, cell: Cell<'_>) -> Cow<'_, str> {
        match cell {
            Cell::Text(text) => text.into(),
            Cell::Json(json) => self.shown(json).into(),
        }
    }

    /// A value of an answer.
    pub fn answer(self, json: &str) -> String {
        let text = self.shown(json);
        if json.starts_with('"') { inert(text) } else { text }
    }

    fn shown(self, json: &str) -> String {
        match json.as_bytes().first() {
            Some(b'"') => serde_json::from_str(json).unwrap_or_else(|_| json.to_owned()),
            Some(b'n') => String::new(),
            Some(b'-' | b'0'..=b'9') if self.has_decimal_comma => json.replace('.', ","),
            _ => minify(json),
        }
    }

    pub fn write_row(self, cells: &[Cow<'_, str>], to: &mut impl Write) -> io::Result<()> {
        for (at, cell) in cells.iter().enumerate() {
            if at > 0 {
                to.write_all(&[self.separator])?;
            }
            // LibreOffice splits at all three unless it is told not to, which could start a formula.
            if cell.bytes().any(|byte| b",;\t\"\r\n".contains(&byte) || byte == self.separator) {
                write!(to, "\"{}\"", cell.replace('"', "\"\""))?;
            } else {
                to.write_all(cell.as_bytes())?;
            }
        }
        to.write_all(b"\r\n")
    }
}

/// `text` behind an apostrophe, if a spreadsheet would take it for a formula.
pub(super) fn inert(text: String) -> String {
    let is_skipped = |it: char| it.is_whitespace() || it.is_control() || it == '\u{feff}';
    let start = text.trim_start_matches(is_skipped);
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|it| it.is_ascii_digit());
    let is_number =
        text.strip_prefix('-').is_some_and(|it| it.splitn(2, ['.', ',']).all(is_digits));
    let is_formula = start.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) && !is_number;
    if is_formula { format!("'{text}") } else { text }
}
