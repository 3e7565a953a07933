//! One run of a command. Whatever can fail without the input fails before a byte of it is read.

use std::borrow::Cow;
use std::time::Instant;

use include_commands_core::Rendered;
use include_commands_core::contract::Checked;
use include_commands_core::json::Json;
use include_commands_core::spec::{BackendKind, CommandSet, Spec};

use super::options::Options;
use super::selection::Selection;
use super::terminal::{self, Level, Spinner, Stop};
use crate::send::program::Launch;
use crate::send::{Event, Outcome, Route, Target, check_input, wire};
use crate::{Client, Error};

pub(super) fn run(
    set: &CommandSet,
    selection: &Selection,
    options: &Options,
    input: Option<Cow<'_, str>>,
) -> Result<(), Stop> {
    let spec = &*selection.spec;
    let env = spec.read_env()?;
    let render = || {
        let prompt = selection.render(&env, options, input)?;
        check_input(&prompt).map(|()| prompt)
    };
    if options.print {
        return terminal::write_line(render()?.text());
    }
    let config = options.config(set)?;
    if options.dry_run {
        let target = config.target_to_show(spec)?;
        return show_request(&render()?, &target, options);
    }
    let client = Client::from_config(config);
    let route = route(&client, spec, options)?;
    send(&client, &render()?, &route, options)
}

pub(super) fn route(client: &Client, spec: &Spec, options: &Options) -> Result<Route, Error> {
    let route = client.config.route(client.config.target(spec)?, spec)?;
    route.lacks_tools(spec).inspect(|warning| options.level.say(Level::Warn, warning));
    Ok(route)
}

fn show_request(prompt: &Rendered, target: &Target, options: &Options) -> Result<(), Stop> {
    let body = if target.backend.kind == BackendKind::Program {
        let Launch { argv, stdin, .. } = Launch::new(prompt, target);
        Json::object([("command", argv.into_iter().collect()), ("stdin", stdin.into())])
            .to_string()
            .into()
    } else {
        wire::json_body(prompt, target, options.stream && prompt.spec().settings.output.streams())
    };
    if terminal::is_terminal() {
        let compact = String::from_utf8_lossy(&body.into_bytes()).into_owned();
        return terminal::write_line(
            &Json::parse(&compact).map_or(compact, |json| format!("{json:#}")),
        );
    }
    let mut written = Ok(());
    body.each_chunk(|chunk| {
        written =
            std::mem::replace(&mut written, Ok(())).and_then(|()| terminal::write_bytes(chunk))
    });
    written.and_then(|()| terminal::write("\n"))
}

fn send(client: &Client, prompt: &Rendered, route: &Route, options: &Options) -> Result<(), Stop> {
    let streams =
        (options.stream || terminal::is_terminal()) && prompt.spec().settings.output.streams();
    let started = Instant::now();
    let mut spinner = Spinner::start(&route.target.name);
    let (mut has_written, mut stop) = (false, None);
    let outcome = client.exchange(prompt, route, streams, &mut |event| match event {
        Event::Text(text) if streams && !text.is_empty() && stop.is_none() => {
            spinner.stop();
            has_written = true;
            stop = terminal::write(text).err().inspect(|_| client.cancel());
        }
        Event::Retry { after, cause } => spinner.aside(|| {
            options.level.say(
                Level::Info,
                format_args!("trying again in {:.1} s: {cause}", after.as_secs_f64()),
            );
        }),
        Event::Fallback(warning) => spinner.aside(|| options.level.say(Level::Warn, warning)),
        Event::Try | Event::Text(_) | Event::Usage(_) => {}
    });
    spinner.stop();
    if let Some(stop) = stop {
        return Err(stop);
    }
    let ended = if has_written { terminal::write("\n") } else { Ok(()) };
    let outcome = outcome?;
    let summary = summary(&outcome, started);
    if has_written { ended } else { terminal::write(&(printed(outcome.checked) + "\n")) }?;
    options.level.say(Level::Info, summary);
    Ok(())
}

/// The model, the time and the tokens.
pub(super) fn summary(outcome: &Outcome, started: Instant) -> String {
    let tokens = outcome
        .usage
        .map(|it| format!(", {} tokens in, {} out", it.input_tokens, it.output_tokens));
    format!(
        "{} answered in {:.2} s{}",
        outcome.model,
        started.elapsed().as_secs_f64(),
        tokens.unwrap_or_default()
    )
}

/// The whole answer, or the part at `extract`, where a string loses its quotes.
fn printed(checked: Checked) -> String {
    checked.extracted.map_or(checked.text, |json| serde_json::from_str(&json).unwrap_or(json))
}
