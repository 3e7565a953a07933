//! Where the lines of a run go.

use std::fs::File;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::job::Job;
use super::rows::Row;
use super::store::{Store, answer_line, failure_line, unusable};
use crate::Error;
use crate::call::Outcome;
use crate::cli::json_result;
use crate::cli::lines::Sink;
use crate::cli::terminal::{self, Stop};
use crate::digest::Digest;

pub(super) struct Ledger {
    /// `None` for a terminal.
    sink: Option<Sink>,
    /// `None` for standard output.
    path: Option<PathBuf>,
    pub store: Option<Store>,
    setup: Digest,
}

impl Ledger {
    /// For standard output, or for the pipe or the device at `path`.
    pub fn passing(path: Option<&Path>, setup: Digest) -> Result<Self, Stop> {
        let sink = match path {
            Some(path) => {
                Some(Sink::new(File::options().append(true).open(path).map_err(unusable(path))?))
            }
            None if terminal::is_terminal() => None,
            None => Some(Sink::stdout().map_err(terminal::unwritten)?),
        };
        Ok(Self { sink, path: path.map(Path::to_owned), store: None, setup })
    }

    pub fn stored(mut store: Store, setup: Digest) -> Result<Self, Stop> {
        store.clear_failures()?;
        let path = store.paths.log.clone();
        let sink = Sink::new(store.log().try_clone().map_err(unusable(&path))?);
        Ok(Self { sink: Some(sink), path: Some(path), store: Some(store), setup })
    }

    /// Whether an earlier run had the same output, even one that got no answer.
    pub fn is_rerun(&self) -> bool {
        self.store.as_ref().is_some_and(|store| store.is_rerun)
    }

    pub fn append(&mut self, job: &Job, outcome: Outcome) -> Result<(), Stop> {
        let (output, model) = (json_result::output(&outcome), Value::from(outcome.model));
        let line = answer_line(job, &format!("\"output\":{output},\"model\":{model}"), self.setup);
        let Some(sink) = &mut self.sink else { return terminal::write(&line) };
        sink.write_line(&line).map_err(|why| match &self.path {
            Some(path) => unusable(path)(why).into(),
            None => terminal::unwritten(why),
        })
    }

    pub fn append_failure(
        &mut self,
        row: &Row,
        digest: Option<Digest>,
        error: &Error,
    ) -> Result<(), Error> {
        let Some(store) = &mut self.store else { return Ok(()) };
        let line = failure_line(row.number, &row.id(), digest, error, self.setup);
        store.failures.append(line.as_bytes())
    }
}
