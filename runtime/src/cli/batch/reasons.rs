//! Keeps the reasons of rows that failed before, and that a run did not try again.

use std::collections::BTreeMap;

use super::job::Batch;
use super::source::Pass;
use super::store::{Note, Store, failure_line};
use crate::Error;
use crate::digest::Digest;

/// Why each question failed in the last run.
#[derive(Default)]
pub(super) struct Reasons(BTreeMap<Digest, String>);

impl Reasons {
    pub fn read(store: &Store, setup: Digest) -> Result<Self, Error> {
        let mut reasons = BTreeMap::new();
        store.failures.each_line(|_, line| {
            let note = Note::parse(line).filter(|note| note.setup == Some(setup));
            reasons.extend(note.and_then(|note| note.digest.zip(note.error)));
            Ok(())
        })?;
        Ok(Self(reasons))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Gives its old reason to each row that has neither an answer nor a new one.
    pub fn restore(
        &self,
        batch: &Batch<'_>,
        rows: Pass,
        store: &mut Store,
        setup: Digest,
    ) -> Result<(), Error> {
        let (answers, failures) = (store.answers_by_row()?, store.failures_by_row()?);
        for row in rows {
            let row = row?;
            if answers.get(row.number).is_none()
                && failures.get(row.number).is_none()
                && let Ok(job) = batch.prepare(&row)
                && let Some(reason) = self.0.get(&job.digest)
            {
                let error = Error::Input(reason.clone());
                let line = failure_line(job.row, &job.id, Some(job.digest), &error, setup);
                store.failures.append(line.as_bytes())?;
            }
        }
        Ok(())
    }
}
