//! The form in which each service takes a batch.

use include_commands_core::spec::BackendKind;

use crate::routing::Target;
use crate::wire::{self, Format};

pub(super) struct Service {
    /// The batch's own, in a wire format that has a batch interface.
    pub target: Target,
    pub format: &'static dyn Format,
    pub file: &'static FileForm,
    /// What stands between the id of a request and its body.
    before_body: &'static str,
}

pub(super) struct FileForm {
    pub extension: &'static str,
    /// What stands before, between and after the requests of a file.
    pub start: &'static str,
    pub between: &'static str,
    pub end: &'static str,
    pub most_requests: u64,
    pub most_bytes: u64,
}

const OPENAI: FileForm = FileForm {
    extension: "jsonl",
    start: "",
    between: "\n",
    end: "\n",
    most_requests: 50_000,
    most_bytes: 200_000_000,
};

const ANTHROPIC: FileForm = FileForm {
    extension: "json",
    start: "{\"requests\":[\n",
    between: ",\n",
    end: "\n]}\n",
    most_requests: 100_000,
    most_bytes: 256_000_000,
};

impl Service {
    /// A backend that has no batch interface gets OpenAI's, which `vllm run-batch` reads.
    pub fn of(target: &Target) -> Self {
        let mut target = target.clone();
        let (file, before_body) = match target.backend.kind {
            BackendKind::Anthropic => (&ANTHROPIC, r#""params":"#),
            BackendKind::OpenAiResponses => {
                (&OPENAI, r#""method":"POST","url":"/v1/responses","body":"#)
            }
            _ => {
                target.backend.kind = BackendKind::OpenAi;
                (&OPENAI, r#""method":"POST","url":"/v1/chat/completions","body":"#)
            }
        };
        let format = wire::format_of(&target).expect("it is no program");
        Self { target, format, file, before_body }
    }

    pub fn request(&self, custom_id: &str, body: &str) -> String {
        format!("{{\"custom_id\":\"{custom_id}\",{}{body}}}", self.before_body)
    }
}
