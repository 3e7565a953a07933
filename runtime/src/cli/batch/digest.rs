//! What tells a row's request from any other.
//!
//! Output files hold these, so the recipe must never change. It is over what a request means, and
//! not over its bytes, which may.

use std::fmt;

use base64::prelude::{BASE64_STANDARD, Engine};
use include_commands_core::spec::Keyword;
use include_commands_core::{Media, Placed, Rendered};
use ring::digest::{Context, SHA256, digest};

use crate::routing::Target;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Digest([u8; 16]);

impl Digest {
    pub fn of(id: &str, prompt: &Rendered, target: &Target) -> Self {
        let mut hash = Context::new(&SHA256);
        let mut add = |key: &str, value: Option<&str>| {
            for part in value.into_iter().flat_map(|value| [key, value]) {
                hash.update(&(part.len() as u64).to_le_bytes());
                hash.update(part.as_bytes());
            }
        };
        let (generation, contract) = (&target.generation, &prompt.spec().settings.output);
        add("id", Some(id));
        add("backend", Some(&target.backend.id));
        add("model", Some(&target.model));
        for message in prompt.messages() {
            add(message.role.word(), Some(message.content));
            message.media.iter().for_each(|placed| add("media", Some(&fingerprint(placed))));
        }
        add("temperature", generation.temperature.map(|it| it.to_string()).as_deref());
        add("max_tokens", generation.max_tokens.map(|it| it.to_string()).as_deref());
        add("top_p", generation.top_p.map(|it| it.to_string()).as_deref());
        add("seed", generation.seed.map(|it| it.to_string()).as_deref());
        generation
            .stop
            .iter()
            .flat_map(|stop| stop.iter())
            .for_each(|stop| add("stop", Some(stop)));
        add("effort", generation.effort.as_deref());
        generation.extra.iter().for_each(|(key, json)| add(&format!("extra.{key}"), Some(json)));
        add("format", Some(contract.format.word()));
        add("schema", contract.schema.as_deref());
        add("extract", contract.extract.as_deref());
        Self(*hash.finish().as_ref().first_chunk().expect("SHA-256 has 32 bytes"))
    }

    pub fn parse(hex: &str) -> Option<Self> {
        let digest = Self(u128::from_str_radix(hex, 16).ok()?.to_be_bytes());
        (digest.to_string() == hex).then_some(digest)
    }
}

/// The place, the content and the name of an image or a PDF.
fn fingerprint(placed: &Placed) -> String {
    let content = BASE64_STANDARD.encode(digest(&SHA256, placed.media.bytes()));
    let name = if let Media::Document(document) = &placed.media { document.name() } else { "" };
    format!("{} {content} {name}", placed.range.start)
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", u128::from_be_bytes(self.0))
    }
}
