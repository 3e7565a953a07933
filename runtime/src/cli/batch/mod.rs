//! `--batch`: one call for each row of a JSON Lines file.

mod digest;
mod ledger;
mod rows;
mod tally;
mod workers;

use std::collections::VecDeque;
use std::path::Path;

use include_commands_core::spec::BackendKind;
use include_commands_core::{Place, Rendered};

use super::options::Options;
use super::record::Form;
use super::selection::{Selection, Site};
use super::terminal::{self, Stop};
use crate::send::{Config, Target, wire};
use crate::{Client, Error};
use digest::Digest;
use ledger::Ledger;
use rows::{Record, Row, Rows};
use tally::Tally;

/// A row that is ready to send.
struct Job {
    /// As JSON text.
    id: String,
    prompt: Rendered,
    digest: Digest,
}

struct Batch<'a> {
    form: Form<'a>,
    target: &'a Target,
}

impl Batch<'_> {
    fn prepare(&self, row: &Row) -> Result<Job, Error> {
        let Record { id, fields } = row.parse()?;
        let prompt = self.form.render(&fields)?;
        // The thread id is new in each run, and must not make the next one refuse the output.
        let place = Place { session_id: None, ..self.form.place };
        let stable = self
            .form
            .place
            .session_id
            .map(|_| Form { place, ..self.form }.render(&fields))
            .transpose()?;
        Ok(Job {
            digest: Digest::of(&id, stable.as_ref().unwrap_or(&prompt), self.target),
            id,
            prompt,
        })
    }

    /// Holds each line of the output against its row before anything is sent, and gives the rows
    /// among them that have no line.
    fn catch_up(&self, rows: &mut Rows, ledger: &mut Ledger) -> Result<VecDeque<Row>, Error> {
        let mut open = VecDeque::new();
        for (number, digest) in ledger.take_done() {
            let row = loop {
                match rows.next().transpose()? {
                    Some(row) if row.number < number => open.push_back(row),
                    found => break found,
                }
            };
            if row.and_then(|row| self.prepare(&row).ok()).is_none_or(|job| job.digest != digest) {
                return Err(ledger.refuse(&format!(
                    "its row {number} came from another prompt, model or input"
                )));
            }
        }
        ledger.mend()?;
        Ok(open)
    }

    /// Prints the lines of OpenAI's Batch API.
    fn show(&self, rows: Rows, tally: &mut Tally) -> Result<(), Stop> {
        for row in rows {
            let row = row?;
            let job = match self.prepare(&row) {
                Ok(job) => job,
                Err(error) => {
                    tally.fail(&row, &error);
                    continue;
                }
            };
            let id = match &*job.id {
                "null" => format!("\"row-{}\"", row.number),
                string if string.starts_with('"') => job.id,
                other => serde_json::Value::from(other).to_string(),
            };
            let body = wire::json_body(&job.prompt, self.target, false).into_bytes();
            let body = String::from_utf8_lossy(&body);
            terminal::write(&format!(
                "{{\"custom_id\":{id},\"method\":\"POST\",\"url\":\"/v1/chat/completions\",\"body\":{body}}}\n"
            ))?;
            tally.succeed(None);
        }
        Ok(())
    }
}

pub(super) fn run(
    path: &Path,
    config: Config,
    selection: &Selection,
    env: &[String],
    options: &Options,
) -> Result<(), Stop> {
    let spec = &selection.spec;
    if spec.input.is_binary() || selection.file.is_some() {
        return Err(Error::Config(
            "a batch takes its input from its rows, so it has no `FILE` and no recording"
                .to_owned(),
        )
        .into());
    }
    let client = Client::from_config(config);
    let route =
        (!options.dry_run).then(|| super::run::route(&client, spec, options)).transpose()?;
    let mut target = route
        .as_ref()
        .map_or_else(|| client.config.target_to_show(spec), |route| Ok(route.target.clone()))?;
    target.backend.kind = BackendKind::OpenAi;
    let (site, values) = (Site::of(spec), selection.values(options)?);
    let form = Form {
        spec,
        env,
        place: site.place(),
        values: &values,
        words: &selection.words,
        other_keys: &["id"],
    };
    let batch = Batch { form, target: &target };
    let mut rows = Rows::open(path, options)?;

    let Some(route) = route else {
        let mut tally = Tally::new(0, None);
        let end = batch.show(rows, &mut tally);
        return tally.finish(end);
    };
    let mut ledger = Ledger::open(options.output.as_deref())?;
    let done_before = ledger.done();
    let open = batch.catch_up(&mut rows, &mut ledger)?;
    let rows_share_the_terminal = options.output.is_none() && terminal::is_terminal();
    let tally = Tally::new(
        done_before,
        (!rows_share_the_terminal).then_some(&|| Rows::count(path, options)),
    );
    workers::run(
        &batch,
        &client,
        &route,
        open.into_iter().map(Ok).chain(rows),
        ledger,
        tally,
        options,
    )
}
