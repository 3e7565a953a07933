//! What tells one row's request from another's.
//!
//! Output files hold these, so no recipe may ever change. They are over what a request means, and
//! not over its bytes, which may.

use include_commands_core::Rendered;
use include_commands_core::spec::{Keyword, Spec};

use crate::digest::{Digest, Hasher};
use crate::routing::Target;

/// What a row asks, of whichever model. Its id and its number are no part of that.
pub(super) fn of_question(prompt: &Rendered) -> Digest {
    let mut hasher = Hasher::new();
    for message in prompt.messages() {
        hasher.add_message(&message.into());
    }
    if let Some(upload) = prompt.upload() {
        hasher.add("upload", &upload.bytes);
    }
    add_contract(&mut hasher, prompt);
    hasher.finish()
}

/// What all rows share: the model, its settings and a skill's files.
pub(super) fn of_setup(spec: &Spec, target: &Target) -> Digest {
    let mut hasher = Hasher::new();
    hasher.add_model(target);
    hasher.add_generation(&target.generation);
    hasher.add_resources(spec, target);
    hasher.finish()
}

/// The one digest of a line in version 1 of the format.
pub(super) fn of_version_1(id: &str, prompt: &Rendered, target: &Target) -> Digest {
    let (mut hasher, generation) = (Hasher::new(), &target.generation);
    hasher.add("id", id);
    hasher.add_model(target);
    for message in prompt.messages() {
        hasher.add(message.role.word(), message.content);
        // That version sent none, so no line of it answers a prompt that has one.
        message.media.iter().for_each(|placed| hasher.add("media", placed.media.bytes()));
    }
    hasher.add_shown("temperature", generation.temperature);
    hasher.add_shown("max_tokens", generation.max_tokens);
    hasher.add_shown("top_p", generation.top_p);
    hasher.add_shown("seed", generation.seed);
    for stop in generation.stop.iter().flat_map(|all| all.iter()) {
        hasher.add("stop", &**stop);
    }
    hasher.add_shown("effort", generation.effort.as_deref());
    generation.extra.iter().for_each(|(key, json)| hasher.add(&format!("extra.{key}"), &**json));
    add_contract(&mut hasher, prompt);
    hasher.finish()
}

fn add_contract(hasher: &mut Hasher, prompt: &Rendered) {
    let contract = &prompt.spec().settings.output;
    hasher.add("format", contract.format.word());
    hasher.add_shown("schema", contract.schema.as_deref());
    hasher.add_shown("extract", contract.extract.as_deref());
}
