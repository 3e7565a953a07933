//! The end of a file whose last write may have been cut off.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};

use serde::de::IgnoredAny;

/// What the end of the file needs before a line can follow it.
#[derive(Default)]
pub(in crate::cli) enum Repair {
    #[default]
    None,
    LineEnd,
    /// A write was cut off; the whole lines end here.
    Cut(u64),
}

impl Repair {
    /// For a file that ends with this whole line.
    pub fn after(line: &[u8]) -> Self {
        if line.ends_with(b"\n") { Self::None } else { Self::LineEnd }
    }

    pub fn apply(&self, mut file: &File) -> io::Result<()> {
        match *self {
            Self::None => Ok(()),
            Self::LineEnd => file.seek(SeekFrom::End(0)).and_then(|_| file.write_all(b"\n")),
            Self::Cut(length) => file.set_len(length),
        }
    }
}

/// Whether `line` has no line end, and is not whole JSON.
pub(in crate::cli) fn is_unfinished(line: &[u8]) -> bool {
    !line.ends_with(b"\n")
        && !is_several_lines(line)
        && serde_json::from_slice::<IgnoredAny>(line).is_err()
}

/// Whether an editor has ended lines within `line` by a CR alone. They are whole, and no torn write.
pub(in crate::cli) fn is_several_lines(line: &[u8]) -> bool {
    line.trim_ascii().contains(&b'\r')
}
