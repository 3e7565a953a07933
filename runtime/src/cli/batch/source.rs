//! The rows of a batch, as often as they are needed.

use std::sync::Arc;

use super::rows::{Row, Rows};
use crate::Error;
use crate::cli::options::Options;

pub(super) type Pass = Box<dyn Iterator<Item = Result<Row, Error>> + Send>;

pub(super) enum Source<'a> {
    File(Box<Rows>, &'a Options),
    /// It gives its rows once.
    Pipe(Option<Box<Rows>>),
    Kept(Arc<Vec<Row>>),
}

impl<'a> Source<'a> {
    pub fn new(rows: Rows, options: &'a Options) -> Self {
        match rows.again(options) {
            Some(_) => Self::File(rows.into(), options),
            None => Self::Pipe(Some(rows.into())),
        }
    }

    /// Reads the first rows of a pipe into memory, for more passes than one.
    pub fn keep(&mut self, count: usize) -> Result<(), Error> {
        if let Self::Pipe(Some(rows)) = self {
            *self = Self::Kept(rows.take(count).collect::<Result<Vec<_>, _>>()?.into());
        }
        Ok(())
    }

    /// All rows from the start.
    pub fn pass(&mut self) -> Result<Pass, Error> {
        Ok(match self {
            Self::File(rows, options) => Box::new(rows.again(options).ok_or_else(changed)?),
            Self::Pipe(rows) => rows.take().ok_or_else(changed)?,
            Self::Kept(rows) => {
                let rows = Arc::clone(rows);
                Box::new((0..rows.len()).map(move |at| Ok(rows[at].clone())))
            }
        })
    }
}

/// For a pass that does not find what an earlier one did.
pub(super) fn changed() -> Error {
    Error::Input("the rows changed during the run; its answers are kept, so run it again".into())
}
