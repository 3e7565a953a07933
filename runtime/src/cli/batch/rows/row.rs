//! One row: its own columns, and what it gives the command.
#![allow(dead_code)]

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use include_commands_core::json::minify;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::Error;

/// How the rows are written. JSON has no separator and no header.
#[derive(Debug, Default)]
pub struct Layout {
    pub separator: Option<u8>,
    /// The cells as they were written.
    pub header: Vec<String>,
}

/// A cell under its header, or a value under its key.
pub struct Column<'a> {
    pub name: Cow<'a, str>,
    pub cell: Cell<'a>,
}

#[derive(Clone, Copy)]
pub enum Cell<'a> {
    Text(&'a str),
    /// JSON text as it was written, so a string has its quotes, and there may be line breaks.
    Json(&'a str),
}

pub struct Row {
    /// From 1. Blank lines do not count, so that they change no row's number.
    pub number: u64,
    pub(super) line: u64,
    pub(super) text: Result<String, Error>,
    pub(super) cells: Option<csv::StringRecord>,
    pub(super) layout: Arc<Layout>,
}

pub struct Record<'a> {
    /// As JSON text, so that a large number stays as it is.
    pub id: String,
    pub fields: Map<String, Value>,
    /// The columns that are neither the id nor taken by the command.
    pub carried: Vec<Column<'a>>,
}

struct Entries;

impl<'a> Visitor<'a> for Entries {
    type Value = Vec<Column<'a>>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut columns = Vec::new();
        while let Some((name, json)) = map.next_entry::<String, &RawValue>()? {
            columns.push(Column { name: name.into(), cell: Cell::Json(json.get()) });
        }
        Ok(columns)
    }
}

impl Row {
    pub fn bytes(&self) -> usize {
        self.text.as_ref().map_or(0, String::len)
    }

    /// Its own columns in order, even if it fails. A table's row has one for each cell of the
    /// header, and then any further cells, which have no name. What is no JSON object has none.
    pub fn columns(&self) -> Vec<Column<'_>> {
        let Some(cells) = &self.cells else {
            let mut json = serde_json::Deserializer::from_str(self.text.as_deref().unwrap_or(""));
            return json.deserialize_map(Entries).unwrap_or_default();
        };
        let header = &self.layout.header;
        let column = |at| Column {
            name: header.get(at).map_or("", String::as_str).into(),
            cell: Cell::Text(cells.get(at).unwrap_or("")),
        };
        (0..header.len().max(cells.len())).map(column).collect()
    }

    pub fn parse(&self) -> Result<Record<'_>, Error> {
        let text = self.text.as_deref().map_err(Clone::clone)?;
        if let Some(cells) = &self.cells {
            let named = self.layout.header.iter().zip(cells).filter(|(_, cell)| !cell.is_empty());
            let fields: Map<_, _> = named.map(|(name, cell)| (name.clone(), cell.into())).collect();
            let id = fields.get("id").unwrap_or(&Value::Null).to_string();
            return Ok(Record { id, fields, carried: Vec::new() });
        }
        #[derive(serde::Deserialize)]
        struct Id<'a> {
            #[serde(borrow)]
            id: &'a RawValue,
        }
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
        Ok(Record { id, fields, carried: Vec::new() })
    }
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "row {}", self.number)?;
        if self.line == self.number { Ok(()) } else { write!(f, " (line {})", self.line) }
    }
}
