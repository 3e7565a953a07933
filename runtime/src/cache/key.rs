//! All that must be the same for a kept answer to do.

use include_commands_core::spec::Keyword;
use include_commands_core::{Rendered, fill_template};

use crate::Request;
use crate::call::Config;
use crate::digest::Hasher;
use crate::routing::{Endpoint, Target};

/// What the request means, where it goes, and which contract its answer met. `None` if the target
/// has no address.
pub(super) fn of_call(prompt: &Rendered, target: &Target, config: &Config) -> Option<Hasher> {
    let mut key = Hasher::of_request(prompt, target);
    if config.backend.is_none() {
        let backend = &target.backend;
        key.add("type", backend.kind.word());
        key.add("url", Endpoint::url(target, &config.routing).ok()?.to_string());
        // A header can pick a gateway's provider or tenant, by a variable too.
        let value_of = |name: &str| config.routing.raw_var(name).unwrap_or_default();
        let values: Vec<_> = backend.env.iter().map(|name| value_of(name)).collect();
        for (name, value) in backend.headers.iter() {
            key.add(&format!("header.{name}"), fill_template(value, &[], &values));
        }
    }
    let contract = &prompt.spec().settings.output;
    key.add_shown("max_lines", contract.max_lines);
    key.add_shown("extract", contract.extract.as_deref());
    let switches = [contract.mend, contract.allow_truncated, contract.strip_reasoning];
    key.add("switches", switches.map(u8::from));
    Some(key)
}

/// Adds what the layers have made of a request.
pub(super) fn add_changes(key: &mut Hasher, before: &Request<'_>, after: &Request<'_>) {
    if after.messages != before.messages {
        key.add("changed", "messages");
        after.messages.iter().for_each(|message| key.add_message(message));
    }
    if after.generation != before.generation {
        key.add("changed", "generation");
        key.add_generation(&after.generation);
    }
}
