//! An output in CSV or TSV: each row with its answer beside it.

mod cells;
mod columns;
mod ownership;

use std::io::Write;
use std::path::{Path, PathBuf};

use super::job::Batch;
use super::places::{LineReader, Places};
use super::rows::Row;
use super::source::{Source, changed};
use super::store::{Answered, Note, Store, unusable};
use crate::Error;
use crate::whole_file::Draft;
use cells::{Dialect, inert};
use columns::Columns;
pub(super) use ownership::check;

/// Without it, Excel reads UTF-8 in the system's old encoding.
const BOM: &str = "\u{feff}";
const NOT_ASKED: &str = "not answered yet";

pub(super) struct Table<'a> {
    pub path: &'a Path,
    pub batch: &'a Batch<'a>,
    /// Those of the rows.
    pub separator: Option<u8>,
    pub header: &'a [String],
}

impl Table<'_> {
    /// Writes it whole, from the log and the failures.
    pub fn write(&self, source: &mut Source<'_>, store: &mut Store) -> Result<(), Error> {
        let failed = unusable(self.path);
        let mut results = Results::read(store)?;
        // A trial with `--limit` takes no answered row out of the table.
        let count = self.batch.limit().max(results.answers.last_row() as usize);
        let mut rows = || source.pass().map(|rows| rows.take(count));
        let mut columns = Columns::new(self.header.to_vec(), &self.batch.form.spec.settings.output);
        for row in rows()? {
            let row = row?;
            columns.meet_row(&row);
            if let Some(answer) = results.answer(&row)? {
                columns.meet_answer(answer.output.get());
            }
        }

        let dialect = Dialect::new(self.separator, store.paths.is_tsv());
        let mut draft = Draft::replacing(self.path).map_err(failed)?;
        draft.write_all(BOM.as_bytes()).map_err(failed)?;
        dialect.write_row(&columns.names(), &mut draft).map_err(failed)?;
        for row in rows()? {
            let row = row?;
            let error = results.error(&row)?;
            let output = results.answer(&row)?.map(|it| self.output_for(&row, &it)).transpose()?;
            let mut cells = columns.own_cells(&row, dialect);
            cells.extend(columns.answer_cells(output, dialect));
            cells.push(inert(error).into());
            dialect.write_row(&cells, &mut draft).map_err(failed)?;
        }
        draft.flush().map_err(failed)?;
        // A long run leaves time to edit the last table.
        check(self.path, &store.history)?;
        ownership::note(draft.file(), self.path, &mut store.history)?;
        draft.commit().map(drop).map_err(failed)
    }

    /// The rows may have been saved again since the run began.
    fn output_for<'l>(&self, row: &Row, answer: &Answered<'l>) -> Result<&'l str, Error> {
        let is_its = self.batch.prepare(row).is_ok_and(|job| job.digest == answer.digest);
        if is_its { Ok(answer.output.get()) } else { Err(changed()) }
    }
}

/// The line of each row, in the log or among the failures.
struct Results {
    path: PathBuf,
    answers: Places,
    log: LineReader,
    failures: Places,
    failed: Option<LineReader>,
}

impl Results {
    fn read(store: &Store) -> Result<Self, Error> {
        let (answers, failures) = (store.answers_by_row()?, store.failures_by_row()?);
        let path = store.paths.log.clone();
        let log = LineReader::new(store.log()).map_err(unusable(&path))?;
        Ok(Self { path, answers, log, failures, failed: store.failures.reader()? })
    }

    fn answer(&mut self, row: &Row) -> Result<Option<Answered<'_>>, Error> {
        let Some(place) = self.answers.get(row.number) else { return Ok(None) };
        self.log.line_at(place.offset()).map(Answered::parse).map_err(unusable(&self.path))
    }

    /// Why the row has no answer, or nothing if it has one.
    fn error(&mut self, row: &Row) -> Result<String, Error> {
        if self.answers.get(row.number).is_some() {
            return Ok(String::new());
        }
        let (Some(place), Some(failed)) = (self.failures.get(row.number), &mut self.failed) else {
            return Ok(NOT_ASKED.to_owned());
        };
        let line = failed.line_at(place.offset()).map_err(unusable(&self.path))?;
        Ok(Note::parse(line).and_then(|note| note.error).unwrap_or_else(|| NOT_ASKED.to_owned()))
    }
}
