//! From a row to its request.

use include_commands_core::{Place, Rendered};

use super::digest;
use super::rows::Row;
use crate::Error;
use crate::cli::consent;
use crate::cli::json_args::Form;
use crate::cli::options::Options;
use crate::digest::Digest;
use crate::routing::Target;

/// A row that is ready to send.
pub(super) struct Job {
    /// As JSON text.
    pub id: String,
    pub prompt: Rendered,
    pub digest: Digest,
}

pub(super) struct Batch<'a> {
    pub form: Form<'a>,
    pub target: &'a Target,
    pub options: &'a Options,
}

impl Batch<'_> {
    /// With its dynamic context. That is not in the digest, so a row that is done runs nothing again.
    pub fn resolve(&self, row: &Row) -> Result<Job, Error> {
        let job = self.prepare(row)?;
        Ok(Job { prompt: consent::resolve(job.prompt, self.options)?, ..job })
    }

    pub fn prepare(&self, row: &Row) -> Result<Job, Error> {
        let record = row.parse()?;
        let prompt = record.render(&self.form)?;
        // The thread id is new in each run, and must not make the next one refuse the output.
        let place = Place { session_id: None, ..self.form.place };
        let stable = self
            .form
            .place
            .session_id
            .map(|_| record.render(&Form { place, ..self.form }))
            .transpose()?;
        let id = record.id;
        Ok(Job {
            digest: digest::of_row(&id, stable.as_ref().unwrap_or(&prompt), self.target),
            id,
            prompt,
        })
    }
}
