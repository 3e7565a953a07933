//! `--batch`: one call for each row of a JSON Lines file.

mod digest;
mod ledger;
mod patience;
mod rows;
mod tally;
mod workers;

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
use patience::Patience;
use rows::{Record, Row, Rows};
use tally::Tally;
use workers::Workers;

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
    /// that have no line.
    fn catch_up(
        &self,
        mut rows: Rows,
        ledger: &mut Ledger,
        options: &Options,
    ) -> Result<impl Iterator<Item = Result<Row, Error>> + Send + use<>, Error> {
        let done = ledger.take_done();
        // A file is read a second time. Of a pipe, the rows that are passed over must be kept.
        let (again, mut kept) = (rows.again(options), Vec::new());
        for &(number, digest) in &done {
            let row = loop {
                match rows.next().transpose()? {
                    Some(row) if row.number < number => {
                        kept.extend(again.is_none().then_some(Ok(row)))
                    }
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
        let is_done =
            move |row: &Row| done.binary_search_by_key(&row.number, |(number, _)| *number).is_ok();
        Ok(kept
            .into_iter()
            .chain(again.unwrap_or(rows))
            .filter(move |row| !row.as_ref().is_ok_and(&is_done)))
    }

    /// Prints the lines of OpenAI's Batch API.
    fn show(&self, rows: Rows, tally: &mut Tally) -> Result<(), Stop> {
        let mut target = self.target.clone();
        target.backend.kind = BackendKind::OpenAi;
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
            let body = wire::json_body(&job.prompt, &target, false).into_bytes();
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
    let target = route
        .as_ref()
        .map_or_else(|| client.config.target_to_show(spec), |route| Ok(route.target.clone()))?;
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
    let rows = Rows::open(path, spec.input, options)?;

    let Some(route) = route else {
        let mut tally = Tally::new(0, None);
        let end = batch.show(rows, &mut tally);
        return tally.finish(end);
    };
    let mut ledger = Ledger::open(options.output.as_deref())?;
    let (done_before, patience) = (ledger.done(), Patience::new(ledger.last_done()));
    let to_count = rows.again(options);
    let open = batch.catch_up(rows, &mut ledger, options)?;
    let count = Box::new(|| to_count.map(|rows| rows.map_while(Result::ok).count() as u64));
    let rows_share_the_terminal = options.output.is_none() && terminal::is_terminal();
    let tally = Tally::new(done_before, if rows_share_the_terminal { None } else { Some(count) });
    Workers { batch: &batch, client: &client, route: &route, options }
        .run(open, ledger, tally, patience)
}
