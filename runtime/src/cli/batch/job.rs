//! From a row to its request.

use std::collections::BTreeMap;

use include_commands_core::json::minify;
use include_commands_core::{Place, Rendered};
use serde_json::Value;

use super::digest;
use super::rows::{Cell, Column, Row};
use crate::Error;
use crate::cli::consent;
use crate::cli::json_args::Form;
use crate::cli::options::Options;
use crate::digest::Digest;
use crate::routing::Target;

/// A row that is ready to send.
pub(super) struct Job {
    pub row: u64,
    /// As JSON text.
    pub id: String,
    /// The columns that the command does not take, as a JSON object, if there are any.
    pub carried: Option<String>,
    pub prompt: Rendered,
    /// The prompt without the thread id, which is new in each run, if it has one.
    stable: Option<Rendered>,
    /// What it asks.
    pub digest: Digest,
}

impl Job {
    pub fn digest_of_version_1(&self, target: &Target) -> Digest {
        digest::of_version_1(&self.id, self.stable.as_ref().unwrap_or(&self.prompt), target)
    }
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
        let place = Place { session_id: None, ..self.form.place };
        let stable = self
            .form
            .place
            .session_id
            .map(|_| record.render(&Form { place, ..self.form }))
            .transpose()?;
        let digest = digest::of_question(stable.as_ref().unwrap_or(&prompt));
        let carried = object_of(&record.carried);
        Ok(Job { row: row.number, id: record.id, carried, prompt, stable, digest })
    }

    /// How many rows are run.
    pub fn limit(&self) -> usize {
        self.options.limit.and_then(|limit| limit.get().try_into().ok()).unwrap_or(usize::MAX)
    }

    pub fn setup(&self) -> Digest {
        digest::of_setup(self.form.spec, self.target)
    }
}

/// A reader keeps one value of a key, so a repeated header gets a number.
fn object_of(columns: &[Column<'_>]) -> Option<String> {
    let (mut entries, mut counts) = (Vec::new(), BTreeMap::new());
    for Column { name, cell } in columns {
        let key = match *counts.entry(name).and_modify(|count| *count += 1).or_insert(1_usize) {
            1 => Value::from(&**name),
            count => Value::from(format!("{name}#{count}")),
        };
        entries.push(format!("{key}:{}", json_of(*cell)));
    }
    (!entries.is_empty()).then(|| format!("{{{}}}", entries.join(",")))
}

fn json_of(cell: Cell<'_>) -> String {
    match cell {
        Cell::Text(text) => Value::from(text).to_string(),
        Cell::Json(json) => minify(json),
    }
}
