//! One run of a command. Whatever can fail without the input fails before a byte of it is read.

use std::borrow::Cow;
use std::time::Instant;

use include_commands_core::Rendered;
use include_commands_core::contract::Checked;

use super::options::Options;
use super::selection::Selection;
use super::session::Session;
use super::terminal::{self, Level, Spinner, Stop};
use super::{agent, consent, conversation, dry_run, json_result};
use crate::call::{CallOptions, Config, Outcome, Show, check_input};
use crate::{Client, Error, Event};

pub(super) fn run(
    compiled: &Config,
    selection: &Selection,
    options: &Options,
    input: Option<Cow<'_, str>>,
) -> Result<(), Stop> {
    let spec = &*selection.spec;
    let env = spec.read_env()?;
    let render = || {
        let prompt = conversation::prompt(selection, &env, options, input)?;
        check_input(&prompt)?;
        consent::resolve(prompt.into(), options)
    };
    if options.print {
        return print(&render()?);
    }
    let mut config = options.config(compiled)?;
    config.routing.handover = agent::handover(spec, options);
    if options.dry_run {
        let target = dry_run::target(spec, &config)?;
        return dry_run::show(&render()?, target, options.stream);
    }
    let client = Client::from_config(config);
    let target = client.check_setup(spec)?;
    consent::check(selection, &client, &target, options)?;
    send(&client, &render()?, &target.name, options)
}

fn print(prompt: &Rendered) -> Result<(), Stop> {
    if !prompt.media().is_empty() {
        let message =
            "`--print` cannot show an image or a PDF; `--dry-run` shows the whole request";
        return Err(Error::Input(message.to_owned()).into());
    }
    terminal::write_line(crate::unpack_skill(prompt)?.text())
}

fn send(client: &Client, prompt: &Rendered, model: &str, options: &Options) -> Result<(), Stop> {
    let session = options.session.as_deref().map(Session);
    session.map(|session| session.prepare(prompt)).transpose()?;
    let streams = !options.json
        && (options.stream || terminal::is_terminal())
        && prompt.spec().settings.output.streams();
    let started = Instant::now();
    let mut spinner = Spinner::start(model);
    let (mut has_written, mut stop) = (false, None);
    let mut stderr = agent::Relay::new(options.level);
    let show = if streams { Show::Text } else { Show::Nothing };
    let call = CallOptions { show, ..CallOptions::default() };
    let outcome = client.call(prompt, call, &mut |event| match *event {
        Event::Text(text) if stop.is_none() => {
            spinner.stop();
            has_written = true;
            stop = terminal::write(text).err().inspect(|_| client.cancel());
        }
        Event::Try { request, .. } if request.target.backend.interactive => spinner.stop(),
        Event::Stderr(text) => {
            spinner.stop();
            stderr.write(text);
        }
        Event::Answer(_) => stderr.end_line(),
        Event::Retry { after, cause } => spinner.aside(|| {
            options.level.say(
                Level::Info,
                format_args!("trying again in {:.1} s: {cause}", after.as_secs_f64()),
            );
        }),
        Event::Reask { cause } => {
            spinner.aside(|| options.level.say(Level::Info, format_args!("asking again: {cause}")));
        }
        Event::Warning(warning) => spinner.aside(|| options.level.say(Level::Warn, warning)),
        _ => {}
    });
    spinner.stop();
    stderr.end_line();
    if let Some(stop) = stop {
        return Err(stop);
    }
    let ended = if has_written { terminal::write("\n") } else { Ok(()) };
    let outcome = outcome?;
    let summary = summary(&outcome, started);
    session.map(|session| session.append(prompt, &outcome)).transpose()?;
    if has_written {
        ended?;
    } else if options.json {
        terminal::write(&(json_result::success(&outcome) + "\n"))?;
    } else if !outcome.checked.text.is_empty() {
        terminal::write(&(printed(outcome.checked) + "\n"))?;
    }
    options.level.say(Level::Info, summary);
    Ok(())
}

/// The model, the time, the tokens and what was mended.
pub(super) fn summary(outcome: &Outcome, started: Instant) -> String {
    let tokens = outcome.usage.map(|usage| format!(", {usage}"));
    let mends: Vec<_> = outcome.checked.mended.iter().map(ToString::to_string).collect();
    let mended = (!mends.is_empty()).then(|| format!("; mended: {}", mends.join("; ")));
    format!(
        "{} answered{} in {:.2} s{}{}",
        outcome.model,
        if outcome.cached { " from the cache" } else { "" },
        started.elapsed().as_secs_f64(),
        tokens.unwrap_or_default(),
        mended.unwrap_or_default()
    )
}

/// The whole answer, or the part at `extract`, where a string loses its quotes.
fn printed(checked: Checked) -> String {
    checked.extracted.map_or(checked.text, |json| serde_json::from_str(&json).unwrap_or(json))
}
