//! What a request means, as a digest.
//!
//! Caches and recordings hold these, so the recipe must never change. A new setting may be added
//! under a new key, since one that is not set leaves no trace.

use std::{fmt, io};

use include_commands_core::Rendered;
use include_commands_core::spec::{Generation, Keyword, Resources, Spec};
use ring::digest::{Context, SHA256};

use crate::routing::Target;
use crate::wire::Arguments;
use crate::{ChatMessage, Part};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Digest([u8; 16]);

/// Hashes named values. Each has its length before it, so no two lists run together.
#[derive(Clone)]
pub(crate) struct Hasher(Context);

impl Hasher {
    pub fn new() -> Self {
        Self(Context::new(&SHA256))
    }

    /// What it means to put `prompt` to `target`, whatever that model turns out to refuse. The
    /// address, the key, streaming and the wire format are no part of it. A program's command line is.
    pub fn of_request(prompt: &Rendered, target: &Target) -> Self {
        let (mut hasher, contract) = (Self::new(), &prompt.spec().settings.output);
        hasher.add_model(target);
        for word in Arguments::outline(target, prompt.spec()) {
            hasher.add("argument", word);
        }
        for message in prompt.messages() {
            hasher.add_message(&message.into());
        }
        hasher.add_resources(prompt.spec(), target);
        if let Some(upload) = prompt.upload() {
            hasher.add("upload", &upload.bytes);
            hasher.add("name", &upload.name);
        }
        hasher.add_generation(&target.generation);
        hasher.add("format", contract.format.word());
        hasher.add_shown("schema", contract.schema.as_deref());
        hasher
    }

    pub fn add(&mut self, key: &str, value: impl AsRef<[u8]>) {
        for part in [key.as_bytes(), value.as_ref()] {
            self.0.update(&(part.len() as u64).to_le_bytes());
            self.0.update(part);
        }
    }

    pub fn add_shown(&mut self, key: &str, value: Option<impl fmt::Display>) {
        if let Some(value) = value {
            self.add(key, value.to_string());
        }
    }

    pub fn add_model(&mut self, target: &Target) {
        self.add("backend", &*target.backend.id);
        self.add("model", &target.model);
    }

    /// What `target` gets of a skill's files. Where they are unpacked is no part of it.
    pub fn add_resources(&mut self, spec: &Spec, target: &Target) {
        match spec.resources() {
            Some(resources) if target.is_program() => {
                self.add_shown("resources", Self::of_files(resources).ok());
            }
            Some(resources) if !resources.linked.is_empty() => {
                self.add("linked", &*resources.linked)
            }
            _ => {}
        }
    }

    /// The paths, the content and the modes of a skill's files.
    pub fn of_files(resources: &Resources) -> io::Result<Digest> {
        let mut hasher = Self::new();
        for file in resources.files() {
            let named = |why: io::Error| io::Error::other(format!("`{}`: {why}", file.path));
            hasher.add(&file.path, file.stored.read().map_err(named)?);
            hasher.add("executable", [u8::from(file.is_executable)]);
        }
        Ok(hasher.finish())
    }

    pub fn add_message(&mut self, message: &ChatMessage<'_>) {
        self.add("role", message.role.word());
        for part in &message.parts {
            match part {
                Part::Text(text) => self.add("text", &**text),
                Part::Image(image) => self.add("image", image.bytes()),
                Part::Document(document) => {
                    self.add("document", document.bytes());
                    self.add("name", document.name());
                }
            }
        }
    }

    pub fn add_generation(&mut self, generation: &Generation) {
        // The service's prompt cache changes the price, and not the answer.
        let Generation {
            temperature,
            max_tokens,
            top_p,
            seed,
            stop,
            effort,
            context_length,
            cache: _,
            extra,
        } = generation;
        self.add_shown("temperature", *temperature);
        self.add_shown("max_tokens", *max_tokens);
        self.add_shown("top_p", *top_p);
        self.add_shown("seed", *seed);
        for stop in stop.iter().flat_map(|all| all.iter()) {
            self.add("stop", &**stop);
        }
        self.add_shown("effort", effort.as_deref());
        self.add_shown("context_length", *context_length);
        let mut extra: Vec<_> = extra.iter().map(|(key, json)| (&**key, &**json)).collect();
        extra.sort_unstable();
        for (key, json) in extra {
            self.add(&format!("extra.{key}"), json);
        }
    }

    /// The whole hash.
    pub fn bytes(self) -> [u8; 32] {
        *self.0.finish().as_ref().first_chunk().expect("SHA-256 has 32 bytes")
    }

    pub fn finish(self) -> Digest {
        Digest(*self.bytes().first_chunk().expect("16 is less than 32"))
    }
}

#[cfg(any(feature = "cli", feature = "test"))]
impl Digest {
    pub fn parse(hex: &str) -> Option<Self> {
        let is_digit = |byte: u8| matches!(byte, b'0'..=b'9' | b'a'..=b'f');
        let number = u128::from_str_radix(hex, 16).ok()?;
        (hex.len() == 32 && hex.bytes().all(is_digit)).then(|| Self(number.to_be_bytes()))
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", u128::from_be_bytes(self.0))
    }
}
