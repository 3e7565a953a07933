//! `--batch` and `--each`: one call for each row.

mod breaker;
mod claims;
mod digest;
mod endings;
mod entries;
mod hosted;
mod job;
mod ledger;
mod places;
mod queue;
mod reasons;
mod resume;
mod rows;
mod run;
mod source;
mod state;
mod store;
mod table;
mod tally;
mod workers;

use super::consent;
use super::json_args::Form;
use super::options::Options;
use super::selection::Selection;
use super::terminal::Stop;
use super::variables::Variables;
use crate::call::Config;
use crate::{Client, Error};
use job::Batch;
use rows::Rows;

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
    let sends = !options.dry_run && options.collect.is_empty();
    if !sends && spec.input.is_binary() {
        let why =
            "no service takes recordings as a batch, so there is no `--dry-run` or `--collect`";
        return Err(Error::Config(why.to_owned()).into());
    }
    let client = Client::from_config(config);
    let target = match sends {
        true => client.check_setup(spec)?,
        false => super::dry_run::target(spec, &client.config)?,
    };
    if sends {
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
    run::run(&batch, &client, Rows::open(&batch.form, options)?)
}
