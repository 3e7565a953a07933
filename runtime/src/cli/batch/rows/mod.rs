//! The rows of a batch, read as they are needed.

mod row;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs_io::DecodeReaderBytesBuilder;
use include_commands_core::read::text::Encoding;
use include_commands_core::spec::Input;

use crate::Error;
use crate::cli::input::{MOST_BYTES, named, open_stdin, to_text, too_large, unreadable};
use crate::cli::options::Options;
#[allow(unused_imports)]
pub(super) use row::{Cell, Column, Layout, Record, Row};

pub(super) struct Rows {
    path: PathBuf,
    reader: Box<dyn BufRead + Send>,
    input: Input,
    /// Of each line, unless the reader has made it UTF-8.
    encoding: Option<&'static Encoding>,
    is_transcoded: bool,
    rows: u64,
    lines: u64,
    table: Option<csv::Reader<Box<dyn BufRead + Send>>>,
    layout: Arc<Layout>,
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
        let mut reader: Box<dyn BufRead + Send> = match start {
            // A terminal would wait for its end a second time.
            [] => Box::new(io::empty()),
            _ if is_transcoded => Box::new(BufReader::new(
                DecodeReaderBytesBuilder::new().encoding(encoding).build(reader),
            )),
            _ => Box::new(reader),
        };
        let encoding = encoding.filter(|_| !is_transcoded);
        let (mut table, mut layout) = (None, Layout::default());
        layout.separator = match path.extension().and_then(|it| it.to_str()) {
            Some("csv") => Some(b','),
            Some("tsv") => Some(b'\t'),
            _ => None,
        };
        if let Some(separator) = layout.separator {
            let text = std::mem::replace(&mut reader, Box::new(io::empty()));
            let mut cells =
                csv::ReaderBuilder::new().delimiter(separator).flexible(true).from_reader(text);
            let header = cells.headers().map_err(|error| failed(error.into()))?;
            layout.header = header.iter().map(str::to_owned).collect();
            table = Some(cells);
        }
        Ok(Self {
            table,
            layout: Arc::new(layout),
            path: path.to_owned(),
            reader,
            input,
            encoding,
            is_transcoded,
            rows: 0,
            lines: 0,
        })
    }

    #[allow(dead_code)]
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The same rows from the start, if they are in a file.
    pub fn again(&self, options: &Options) -> Option<Self> {
        Self::open(named(Some(&self.path)).filter(|path| path.is_file())?, self.input, options).ok()
    }

    fn read(&mut self) -> io::Result<Option<Row>> {
        let layout = self.layout.clone();
        if let Some(table) = &mut self.table {
            let Some(cells) = table.records().next().transpose()? else { return Ok(None) };
            self.rows += 1;
            let line = cells.position().map_or(0, csv::Position::line);
            let (text, cells) = (Ok(String::new()), Some(cells));
            return Ok(Some(Row { number: self.rows, line, text, cells, layout }));
        }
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
                return Ok(Some(Row {
                    number: self.rows,
                    line: self.lines,
                    text,
                    cells: None,
                    layout,
                }));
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
