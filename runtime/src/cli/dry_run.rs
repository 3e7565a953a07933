//! `--dry-run`: the request that would be sent.

use std::io::Read;

use include_commands_core::Rendered;
use include_commands_core::json::Json;
use include_commands_core::spec::Spec;

use super::terminal::{self, Stop};
use crate::Error;
use crate::call::{Config, Plan, SentSchemas};
use crate::routing::Target;
use crate::wire::{self, Launch};

/// A model that only the user's own machine could define is no obstacle to showing a request.
pub(super) fn target(spec: &Spec, config: &Config) -> Result<Target, Error> {
    let routing = &config.routing;
    let name = routing.model_name(spec).unwrap_or_default();
    if routing.forced_model(spec).is_some() || routing.set.resolve(&name).is_some() {
        return config.target(spec);
    }
    Ok(Target::undefined(name, spec, routing))
}

pub(super) fn show(prompt: &Rendered, target: Target, stream: bool) -> Result<(), Stop> {
    let plan = Plan::new(prompt, target, &SentSchemas::default());
    let request = plan.request(stream && prompt.spec().settings.output.streams(), None);
    let Some(format) = wire::format_of(&plan.target) else {
        let Launch { argv, stdin } = Launch::new(&request)?;
        return write_json(&Json::object([
            ("command", argv.into_iter().collect()),
            ("stdin", stdin.into()),
        ]));
    };
    let body = format.preview(&request)?;
    if terminal::is_terminal() {
        let bytes = body.shortened().to_bytes();
        return write_json(&Json::parse(&String::from_utf8_lossy(&bytes)).ok().into());
    }
    let (mut body, mut buffer) = (body.reader(), vec![0; 64 << 10]);
    while let Ok(length @ 1..) = body.read(&mut buffer) {
        terminal::write_bytes(&buffer[..length])?;
    }
    terminal::write("\n")
}

fn write_json(json: &Json) -> Result<(), Stop> {
    terminal::write_line(&if terminal::is_terminal() {
        format!("{json:#}")
    } else {
        json.to_string()
    })
}
