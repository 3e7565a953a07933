//! The files that record what a batch has done.
//!
//! The log has one line for each answered row, and nothing else. Failures and superseded answers
//! are in files beside it.

mod errors;
mod journal;
mod line;
mod log;
mod paths;
mod rewrite;

use std::fs::{File, TryLockError};

use super::places::{Place, Places};
use crate::digest::Digest;
use crate::{Error, whole_file};
pub(super) use errors::{refusal, unusable};
pub(super) use journal::Journal;
pub(super) use line::{Answered, Note, answer_line, failure_line, table_line};
pub(super) use paths::Paths;

/// The files of a [`Place`].
pub(super) const LOG: usize = 0;
const HISTORY: usize = 1;
const FAILURES: usize = 2;

pub(super) struct Store {
    pub paths: Paths,
    /// `None` in a dry run, if there is none yet.
    log: Option<File>,
    /// A log that has been replaced. It stays locked, as another run may have just opened it.
    former_log: Option<File>,
    pub history: Journal,
    pub failures: Journal,
    /// Whether an earlier run had the same output, even one that got no answer.
    pub is_rerun: bool,
}

impl Store {
    /// Locks the log, and changes nothing in any file.
    pub fn open(paths: Paths) -> Result<Self, Error> {
        let (is_rerun, path) = (paths.log.is_file(), &paths.log);
        let log = File::options().read(true).append(true).create(true).open(path);
        let log = log.map_err(unusable(path))?;
        if let Err(TryLockError::WouldBlock) = log.try_lock() {
            return Err(Error::Config(format!("another run is writing `{}`", path.display())));
        }
        paths.all().for_each(|path| whole_file::remove_drafts(path));
        Ok(Self { is_rerun, ..Self::new(paths, Some(log))? })
    }

    /// For a dry run, which only reads.
    pub fn preview(paths: Paths) -> Result<Self, Error> {
        let log = paths.log.is_file().then(|| File::open(&paths.log)).transpose();
        let log = log.map_err(unusable(&paths.log))?;
        Self::new(paths, log)
    }

    fn new(paths: Paths, log: Option<File>) -> Result<Self, Error> {
        Ok(Self {
            history: Journal::open(&paths.history)?,
            failures: Journal::open(&paths.failures)?,
            paths,
            log,
            former_log: None,
            is_rerun: false,
        })
    }

    pub fn log(&self) -> &File {
        self.log.as_ref().expect("only a dry run has none")
    }

    /// Whether any file has a line that could be an answer.
    pub fn has_past(&self) -> bool {
        let is_empty = |file: &File| file.metadata().is_ok_and(|it| it.len() == 0);
        !self.log.as_ref().is_none_or(is_empty) || self.paths.history.exists()
    }

    /// Visits the lines of the log, and tells whether it holds nothing but whole ones.
    pub fn each_logged(
        &self,
        mut visit: impl FnMut(u64, &[u8], &Answered<'_>) -> Result<(), Error>,
    ) -> Result<bool, Error> {
        self.log.as_ref().map_or(Ok(true), |file| log::read(file, &self.paths.log, &mut visit))
    }

    /// The same, with the superseded answers too.
    pub fn each_answer(&self, mut visit: impl FnMut(Place, &Answered<'_>)) -> Result<bool, Error> {
        self.history.each_line(|offset, line| {
            if let Some(answer) = Answered::parse(line) {
                visit(Place::new(HISTORY, offset), &answer);
            }
            Ok(())
        })?;
        self.each_logged(|offset, _, answer| {
            visit(Place::new(LOG, offset), answer);
            Ok(())
        })
    }

    /// Where each row's line is in the log.
    pub fn answers_by_row(&self) -> Result<Places, Error> {
        let mut answers = Places::default();
        self.each_logged(|offset, _, answer| {
            answers.set(answer.row.get(), Place::new(LOG, offset));
            Ok(())
        })?;
        Ok(answers)
    }

    /// Where each row's line is among the failures.
    pub fn failures_by_row(&self) -> Result<Places, Error> {
        let mut failures = Places::default();
        self.failures.each_line(|offset, line| {
            if let Some(row) = Note::parse(line).and_then(|note| note.row) {
                failures.set(row, Place::new(FAILURES, offset));
            }
            Ok(())
        })?;
        Ok(failures)
    }

    /// The set-up of the last run.
    pub fn last_setup(&self) -> Result<Option<Digest>, Error> {
        let mut setup = None;
        self.failures.each_line(|_, line| {
            setup = Note::parse(line).and_then(|note| note.setup);
            Ok(())
        })?;
        self.each_logged(|_, _, answer| {
            setup = answer.setup.or(setup);
            Ok(())
        })?;
        Ok(setup)
    }

    /// Clears the failures of the last run. What a model said in them goes to the history.
    pub fn clear_failures(&mut self) -> Result<(), Error> {
        self.failures.each_line(|_, line| {
            match Note::parse(line).and_then(|note| note.answer) {
                Some(_) => self.history.append(line),
                None => Ok(()),
            }
        })?;
        self.history.flush()?;
        self.failures.remove()
    }
}
