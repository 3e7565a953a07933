//! The rows of a batch, read as they are needed.

use std::fmt;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;
use include_commands_core::json::minify;
use include_commands_core::read::text::Encoding;
use include_commands_core::spec::Input;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::Error;
use crate::cli::input::{MOST_BYTES, named, open_stdin, to_text, too_large, unreadable};
use crate::cli::options::Options;

pub(super) struct Row {
    /// From 1. Blank lines do not count, so that they change no row's number.
    pub number: u64,
    line: u64,
    text: Result<String, Error>,
}

pub(super) struct Record {
    /// As JSON text, so that a large number stays as it is.
    pub id: String,
    pub fields: Map<String, Value>,
}

impl Row {
    pub fn bytes(&self) -> usize {
        self.text.as_ref().map_or(0, String::len)
    }

    pub fn parse(&self) -> Result<Record, Error> {
        #[derive(serde::Deserialize)]
        struct Id<'a> {
            #[serde(borrow)]
            id: &'a RawValue,
        }
        let text = self.text.as_deref().map_err(Clone::clone)?;
        let fields: Map<_, _> = serde_json::from_str(text).map_err(|why| {
            let why = match text.trim_start() {
                text if text.contains("}\r{") => {
                    "the file's lines end in CR alone, and not in LF or CRLF".to_owned()
                }
                text if text.starts_with('[') => {
                    "it starts an array, and each line must hold one object".to_owned()
                }
                _ => why.to_string().replace(" at line 1 column ", " at column "),
            };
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
    input: Input,
    /// Of each line, unless the reader has made it UTF-8.
    encoding: Option<&'static Encoding>,
    is_transcoded: bool,
    rows: u64,
    lines: u64,
}

impl Rows {
    pub fn open(path: &Path, input: Input, options: &Options) -> Result<Self, Error> {
        let (input, failed) = (options.applied_to(input), |error| unreadable(path, &error));
        let mut reader = BufReader::new(match named(Some(path)) {
            Some(path) => Box::new(File::open(path).map_err(failed)?),
            None => open_stdin(options),
        });
        let start = reader.fill_buf().map_err(failed)?;
        let encoding = Encoding::for_bom(start).map(|(encoding, _)| encoding).or(options.encoding);
        // In UTF-16 a line end is not one byte, so that is decoded before the lines are split.
        let is_transcoded = encoding.is_some_and(|encoding| !encoding.is_ascii_compatible());
        let reader: Box<dyn BufRead + Send> = match start {
            // A terminal would wait for its end a second time.
            [] => Box::new(io::empty()),
            _ if is_transcoded => Box::new(BufReader::new(
                DecodeReaderBytesBuilder::new().encoding(encoding).build(reader),
            )),
            _ => Box::new(reader),
        };
        let encoding = encoding.filter(|_| !is_transcoded);
        Ok(Self {
            path: path.to_owned(),
            reader,
            input,
            encoding,
            is_transcoded,
            rows: 0,
            lines: 0,
        })
    }

    /// The same rows from the start, if they are in a file.
    pub fn again(&self, options: &Options) -> Option<Self> {
        Self::open(named(Some(&self.path)).filter(|path| path.is_file())?, self.input, options).ok()
    }

    fn read(&mut self) -> io::Result<Option<Row>> {
        loop {
            let mut bytes = Vec::new();
            if self.reader.by_ref().take(MOST_BYTES + 1).read_until(b'\n', &mut bytes)? == 0 {
                return Ok(None);
            }
            self.lines += 1;
            let text = if bytes.ends_with(b"\n") || bytes.len() as u64 <= MOST_BYTES {
                self.decode(bytes)
            } else {
                self.reader.skip_until(b'\n').map(|_| Err(too_large("it")))?
            };
            if !text.as_ref().is_ok_and(String::is_empty) {
                self.rows += 1;
                return Ok(Some(Row { number: self.rows, line: self.lines, text }));
            }
        }
    }

    /// Each line can have a BOM, as it does where files were joined.
    fn decode(&self, line: Vec<u8>) -> Result<String, Error> {
        let mut text = to_text(line, "it", self.input, self.encoding)?;
        if self.is_transcoded && !self.input.lossy && text.contains(char::REPLACEMENT_CHARACTER) {
            return Err(Error::Input("it has bytes that are not text in its encoding".to_owned()));
        }
        text.truncate(text.trim_end().len());
        Ok(text)
    }
}

impl Iterator for Rows {
    type Item = Result<Row, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().map_err(|error| unreadable(&self.path, &error)).transpose()
    }
}
