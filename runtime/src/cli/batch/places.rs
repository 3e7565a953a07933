//! Finds a line of a file again, so that no answer has to stay in memory.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek};
use std::num::NonZeroU64;

/// Where a line starts, in one of several files.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place(NonZeroU64);

const OFFSET_BITS: u32 = 44;

impl Place {
    pub fn new(file: usize, offset: u64) -> Self {
        Self(NonZeroU64::MIN.saturating_add((file as u64) << OFFSET_BITS | offset))
    }

    pub fn file(self) -> usize {
        ((self.0.get() - 1) >> OFFSET_BITS) as usize
    }

    pub fn offset(self) -> u64 {
        (self.0.get() - 1) & ((1 << OFFSET_BITS) - 1)
    }
}

/// A place for some of the rows, by their numbers.
#[derive(Default)]
pub(super) struct Places(Vec<Option<Place>>);

impl Places {
    pub fn get(&self, row: u64) -> Option<Place> {
        *self.0.get(row as usize)?
    }

    pub fn set(&mut self, row: u64, place: Place) {
        self.0.resize(self.0.len().max(row as usize + 1), None);
        self.0[row as usize] = Some(place);
    }

    /// The last row that has one, or 0.
    pub fn last_row(&self) -> u64 {
        self.0.len().saturating_sub(1) as u64
    }

    pub fn iter(&self) -> impl Iterator<Item = (u64, Place)> {
        (0..).zip(&self.0).filter_map(|(row, place)| Some((row, (*place)?)))
    }
}

/// Reads lines in any order. Those that stand close together cost one read.
pub(super) struct LineReader {
    reader: BufReader<File>,
    offset: u64,
    line: Vec<u8>,
}

impl LineReader {
    /// Takes a copy of the handle, which shares its lock and its position.
    pub fn new(file: &File) -> io::Result<Self> {
        let mut file = file.try_clone()?;
        file.rewind()?;
        Ok(Self { reader: BufReader::new(file), offset: 0, line: Vec::new() })
    }

    pub fn line_at(&mut self, offset: u64) -> io::Result<&[u8]> {
        self.reader.seek_relative(offset as i64 - self.offset as i64)?;
        self.line.clear();
        self.offset = offset + self.reader.read_until(b'\n', &mut self.line)? as u64;
        Ok(&self.line)
    }

    /// The first byte of the next line.
    pub fn peek(&mut self) -> io::Result<Option<u8>> {
        Ok(self.reader.fill_buf()?.first().copied())
    }

    /// The next line with its end, and where it starts.
    pub fn next_line(&mut self) -> io::Result<Option<(u64, &[u8])>> {
        let offset = self.offset;
        Ok(Some((offset, self.line_at(offset)?)).filter(|(_, line)| !line.is_empty()))
    }
}
