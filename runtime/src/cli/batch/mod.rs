//! `--batch`: one call for each row of a JSON Lines file.

mod breaker;
mod digest;
mod job;
mod ledger;
mod queue;
mod rows;
mod state;
mod tally;
mod workers;

use include_commands_core::spec::BackendKind;

use super::consent;
use super::json_args::Form;
use super::options::Options;
use super::selection::Selection;
use super::terminal::{self, Stop};
use super::variables::Variables;
use crate::call::{Config, Plan, SentSchemas};
use crate::{Client, Error, wire};
use job::{Batch, Job};
use ledger::Ledger;
use queue::Queue;
use rows::{Row, Rows};
use state::State;
use tally::Tally;
use workers::Workers;

/// Compares each line of the output with its row before anything is sent. Gives the rows that have
/// no line, and the last one that has.
fn catch_up(
    batch: &Batch<'_>,
    mut rows: Rows,
    ledger: &mut Ledger,
    options: &Options,
) -> Result<(impl Iterator<Item = Result<Row, Error>> + Send + use<>, Option<Job>), Error> {
    let done = ledger.take_done();
    // A file is read a second time. Of a pipe, the rows that are passed over must be kept.
    let (again, mut kept) = (rows.again(options), Vec::new());
    let mut last_done = None;
    for &(number, digest) in &done {
        let row = loop {
            match rows.next().transpose()? {
                Some(row) if row.number < number => kept.extend(again.is_none().then_some(Ok(row))),
                found => break found,
            }
        };
        last_done = row.and_then(|row| batch.prepare(&row).ok());
        if last_done.as_ref().is_none_or(|job| job.digest != digest) {
            return Err(ledger
                .refuse(&format!("its row {number} came from another prompt, model or input")));
        }
    }
    let is_done =
        move |row: &Row| done.binary_search_by_key(&row.number, |(number, _)| *number).is_ok();
    let rows = kept.into_iter().chain(again.unwrap_or(rows));
    Ok((rows.filter(move |row| !row.as_ref().is_ok_and(&is_done)), last_done))
}

/// Prints the lines of OpenAI's Batch API.
fn show(
    batch: &Batch<'_>,
    rows: impl Iterator<Item = Result<Row, Error>>,
    ledger: &mut Ledger,
    tally: &mut Tally,
) -> Result<(), Stop> {
    let mut target = batch.target.clone();
    target.backend.kind = BackendKind::OpenAi;
    let format = wire::format_of(&target).expect("it is no program");
    let sent_schemas = SentSchemas::default();
    for row in rows {
        let row = row?;
        let job = match batch.resolve(&row) {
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
        let plan = Plan::new(&job.prompt, target.clone(), &sent_schemas).without_streaming();
        let body = format.body(&plan.request(false, None))?.to_bytes();
        let body = String::from_utf8_lossy(&body);
        ledger.write_line(&format!(
            "{{\"custom_id\":{id},\"method\":\"POST\",\"url\":\"/v1/chat/completions\",\"body\":{body}}}\n"
        ))?;
        tally.succeed();
    }
    Ok(())
}

pub(super) fn run(compiled: &Config, selection: &Selection, options: &Options) -> Result<(), Stop> {
    let spec = &selection.spec;
    let (env, config) = (&spec.read_env()?, options.config(compiled)?);
    if (spec.input.is_binary() && options.each.is_empty()) || !selection.files.is_empty() {
        return Err(Error::Config(
            "a batch takes its input from its rows, so it has no `FILE` and no recording; `--each` makes a row of each file"
                .to_owned(),
        )
        .into());
    }
    let client = Client::from_config(config);
    let target = match options.dry_run {
        true => super::dry_run::target(spec, &client.config)?,
        false => client.check_setup(spec)?,
    };
    if !options.dry_run {
        consent::check(selection, &client, &target, options)?;
    }
    let (variables, values) = (Variables::of(spec), selection.values(options)?);
    let attachments = &super::media::attachments(&options.attach)?;
    let form = Form {
        attachments,
        spec,
        env,
        place: selection.place(&variables),
        values: &values,
        words: &selection.words,
        other_keys: &["id"],
    };
    let batch = Batch { form, target: &target, options };
    let rows = Rows::open(&batch.form, options)?;

    let output = super::input::named(options.output.as_deref());
    let mut ledger = match output {
        Some(path) if options.dry_run => Ledger::preview(path)?,
        Some(path) => Ledger::open(path)?,
        None => Ledger::stdout()?,
    };
    let (done_before, to_count) = (ledger.done(), rows.again(options));
    let (open, last_done) = catch_up(&batch, rows, &mut ledger, options)?;
    let limit = options.limit.map_or(u64::MAX, u64::from);
    let open = open.take_while(move |row| !row.as_ref().is_ok_and(|row| row.number > limit));
    if options.dry_run {
        let mut tally = Tally::of_dry_run(done_before);
        let end = show(&batch, open, &mut ledger, &mut tally);
        return tally.finish(end);
    }
    ledger.mend()?;
    let count = Box::new(move || {
        to_count.map(|rows| rows.map_while(Result::ok).count() as u64).map(|all| all.min(limit))
    });
    let rows_share_the_terminal = output.is_none() && terminal::is_terminal();
    let tally = Tally::new(done_before, if rows_share_the_terminal { None } else { Some(count) });
    Workers::new(&batch, &client, options)
        .run(Queue::new(open), State::new(ledger, tally, last_done))
}
