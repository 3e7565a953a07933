//! The rows of a batch, read as they are needed.

use std::fmt;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;
use include_commands_core::json::minify;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::Error;
use crate::cli::input::{MOST_BYTES, named, too_large, unreadable};
use crate::cli::options::Options;

pub(super) struct Row {
    /// From 1. Blank lines do not count, so that they change no row's number.
    pub number: u64,
    line: u64,
    /// `None` if it is too long.
    bytes: Option<Vec<u8>>,
}

pub(super) struct Record {
    /// As JSON text, so that a large number stays as it is.
    pub id: String,
    pub fields: Map<String, Value>,
}

impl Row {
    pub fn parse(&self) -> Result<Record, Error> {
        #[derive(serde::Deserialize)]
        struct Id<'a> {
            #[serde(borrow)]
            id: &'a RawValue,
        }
        let bytes = self.bytes.as_ref().ok_or_else(|| too_large("it"))?;
        let text = std::str::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
        let text = text.ok_or_else(|| {
            Error::Input("it is not text in UTF-8; `--encoding` names another".to_owned())
        })?;
        // Files that were joined have a BOM at the start of each.
        let text = text.trim_start_matches('\u{feff}');
        let fields: Map<_, _> = serde_json::from_str(text).map_err(|why| {
            let why = why.to_string().replace(" at line 1 column ", " at column ");
            Error::Input(format!("it is not a JSON object: {why}"))
        })?;
        let id = match fields.get("id").unwrap_or(&Value::Null) {
            id @ (Value::Null | Value::String(_)) => id.to_string(),
            id => serde_json::from_str(text)
                .map_or_else(|_| id.to_string(), |raw: Id<'_>| minify(raw.id.get())),
        };
        Ok(Record { id, fields })
    }
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "row {}", self.number)?;
        if self.line == self.number { Ok(()) } else { write!(f, " (line {})", self.line) }
    }
}

pub(super) struct Rows {
    path: PathBuf,
    reader: Box<dyn BufRead + Send>,
    rows: u64,
    lines: u64,
}

impl Rows {
    pub fn open(path: &Path, options: &Options) -> Result<Self, Error> {
        let source: Box<dyn Read + Send> = match named(Some(path)) {
            Some(path) => Box::new(File::open(path).map_err(|error| unreadable(path, &error))?),
            None => Box::new(io::stdin()),
        };
        let decoded = DecodeReaderBytesBuilder::new()
            .encoding(options.encoding)
            .bom_override(true)
            .utf8_passthru(true)
            .strip_bom(true)
            .build(source);
        Ok(Self {
            path: path.to_owned(),
            reader: Box::new(BufReader::new(decoded)),
            rows: 0,
            lines: 0,
        })
    }

    /// The number of rows, if the file can be read twice.
    pub fn count(path: &Path, options: &Options) -> Option<u64> {
        let rows = Self::open(named(Some(path)).filter(|path| path.is_file())?, options).ok()?;
        Some(rows.map_while(Result::ok).count() as u64)
    }

    fn read(&mut self) -> io::Result<Option<Row>> {
        loop {
            let mut bytes = Vec::new();
            if self.reader.by_ref().take(MOST_BYTES + 1).read_until(b'\n', &mut bytes)? == 0 {
                return Ok(None);
            }
            self.lines += 1;
            let is_whole = bytes.ends_with(b"\n") || bytes.len() as u64 <= MOST_BYTES;
            if !is_whole {
                self.reader.skip_until(b'\n')?;
            }
            bytes.truncate(bytes.trim_ascii_end().len());
            if !bytes.is_empty() {
                self.rows += 1;
                return Ok(Some(Row {
                    number: self.rows,
                    line: self.lines,
                    bytes: is_whole.then_some(bytes),
                }));
            }
        }
    }
}

impl Iterator for Rows {
    type Item = Result<Row, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().map_err(|error| unreadable(&self.path, &error)).transpose()
    }
}
