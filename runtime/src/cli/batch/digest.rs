//! What tells a row's request from any other.
//!
//! Output files hold these, so the recipe must never change. It is over what a request means, and
//! not over its bytes, which may.

use base64::prelude::{BASE64_STANDARD, Engine};
use include_commands_core::spec::Keyword;
use include_commands_core::{Media, Placed, Rendered};
use ring::digest::{SHA256, digest};

use crate::digest::{Digest, Hasher};
use crate::routing::Target;

pub(super) fn of_row(id: &str, prompt: &Rendered, target: &Target) -> Digest {
    let mut hasher = Hasher::new();
    let (generation, contract) = (&target.generation, &prompt.spec().settings.output);
    hasher.add("id", id);
    hasher.add("backend", &*target.backend.id);
    hasher.add("model", &target.model);
    for message in prompt.messages() {
        hasher.add(message.role.word(), message.content);
        message.media.iter().for_each(|placed| hasher.add("media", fingerprint(placed)));
    }
    hasher.add_resources(prompt, target);
    if let Some(upload) = prompt.upload() {
        hasher.add("upload", digest(&SHA256, &upload.bytes));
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
    hasher.add("format", contract.format.word());
    hasher.add_shown("schema", contract.schema.as_deref());
    hasher.add_shown("extract", contract.extract.as_deref());
    hasher.finish()
}

/// The place, the content and the name of an image or a PDF.
fn fingerprint(placed: &Placed) -> String {
    let content = BASE64_STANDARD.encode(digest(&SHA256, placed.media.bytes()));
    let name = if let Media::Document(document) = &placed.media { document.name() } else { "" };
    format!("{} {content} {name}", placed.range.start)
}
