//! How a prompt is put to one model, given what that model takes.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use include_commands_core::providers::OPENAI_TOKEN_LIMIT;
use include_commands_core::spec::{BackendKind, Generation, Role};
use include_commands_core::{List, Rendered, Text};

use super::quirk::{Quirk, SAMPLING};
use super::sent_schemas::SentSchemas;
use crate::backend::{SentSchema, Streaming};
use crate::routing::Target;
use crate::{ChatMessage, Part, Request, unpack, wire};

pub(crate) struct Plan<'a> {
    prompt: &'a Rendered,
    /// The prompt of a skill, with its files in the way that this model can use them.
    with_files: Option<Rendered>,
    pub target: Target,
    /// `None` if the service is not sent the schema.
    schema: Option<Arc<SentSchema>>,
    streaming: Streaming,
    /// The texts that end the answer, where the service does not see to that.
    pub(super) own_stop: Option<List<Text>>,
    pub(super) unopened_reasoning: Option<&'static str>,
    /// This model's wrong answers, each with the reply to it. They follow the prompt.
    pub(super) corrections: Vec<ChatMessage<'static>>,
}

impl<'a> Plan<'a> {
    pub fn new(prompt: &'a Rendered, target: Target, sent_schemas: &SentSchemas) -> Self {
        let format = wire::format_of(&target);
        let schema = prompt.spec().settings.output.schema.as_ref();
        let schema = schema.and_then(|schema| sent_schemas.get(schema, &target));
        let own_stop =
            format.filter(|it| !it.takes_stop()).and_then(|_| target.generation.stop.clone());
        Self {
            prompt,
            with_files: with_files(prompt, &target),
            target,
            schema,
            streaming: Streaming::Full,
            own_stop,
            unopened_reasoning: None,
            corrections: Vec::new(),
        }
    }

    /// `shared_messages` is how many of the first messages other calls are about to send too.
    pub fn request(&self, stream: bool, shared_messages: Option<usize>) -> Request<'_> {
        let (contract, generation) = (&self.prompt.spec().settings.output, &self.target.generation);
        let rendered = self.with_files.as_ref().unwrap_or(self.prompt).messages().into_iter();
        let mut messages: Vec<_> = rendered.map(ChatMessage::from).collect();
        let rendered_messages = messages.len();
        if let Some(schema) = contract.schema.as_deref().filter(|_| !self.sends_schema(&messages)) {
            show_schema(schema, &mut messages);
        }
        // A follow-up sends again what the turn before it sent.
        let of_follow_up = || self.prompt.history().next().map(|_| lead_length(self.prompt));
        let shared_messages = shared_messages.or_else(of_follow_up);
        let cached_messages = match generation.cache {
            // With nothing before it, what is to be sent again can only be the last message.
            Some(true) => (messages.len() - 1).max(1),
            Some(false) => 0,
            None => shared_messages.map_or(0, |it| it + messages.len() - rendered_messages),
        };
        messages.extend(self.corrections.iter().cloned());
        Request {
            prompt: self.prompt,
            model: Some(&*self.target.name).filter(|name| !name.is_empty()),
            cached_messages,
            messages,
            generation: generation.clone(),
            stream: stream && self.own_stop.is_none(),
            target: &self.target,
            schema: self.schema.as_deref(),
            streaming: self.streaming,
        }
    }

    /// Whether the schema reaches the backend apart from the messages.
    fn sends_schema(&self, messages: &[ChatMessage<'_>]) -> bool {
        let (target, spec) = (&self.target, self.prompt.spec());
        let arguments = || wire::Arguments::new(target, spec, &target.generation, messages);
        self.schema.is_some() || (target.is_program() && arguments().take("schema"))
    }

    /// What the request has that a model might refuse, with the likeliest meaning of an error first.
    pub(super) fn refusable(&self, stream: bool) -> Vec<Quirk> {
        let (backend, generation) = (&self.target.backend, &self.target.generation);
        let (is_chat, streams) =
            (backend.kind == BackendKind::OpenAi, self.request(stream, None).asks_for_stream());
        let has_old_limit =
            is_chat && generation.max_tokens.is_some() && backend.max_tokens_field.is_none();
        let mut quirks = Vec::new();
        quirks.extend(self.schema.as_ref().map(|_| self.schema_quirk()));
        quirks.extend(has_old_limit.then_some(Quirk::OldLimitName));
        quirks.extend(
            (is_chat && streams && self.streaming == Streaming::Full).then_some(Quirk::StreamUsage),
        );
        let is_set = |key: &&str| without(generation, key) != *generation;
        quirks.extend(SAMPLING.iter().map(|(key, _)| *key).filter(is_set).map(Quirk::Setting));
        quirks.extend(streams.then_some(Quirk::Stream));
        quirks
    }

    /// The key of the object that the model is told to put around its answer.
    pub(super) fn wrapper(&self) -> Option<&'static str> {
        self.schema.as_ref().filter(|schema| schema.is_wrapped).map(|_| SentSchema::WRAPPER)
    }

    fn schema_quirk(&self) -> Quirk {
        let mut hash = DefaultHasher::new();
        self.prompt.spec().settings.output.schema.as_deref().hash(&mut hash);
        Quirk::Schema(hash.finish())
    }

    pub fn adapt(&mut self, quirk: Quirk) {
        match quirk {
            Quirk::Setting(key) => {
                if key == "stop" && self.own_stop.is_none() {
                    self.own_stop = self.target.generation.stop.clone();
                }
                self.target.generation = without(&self.target.generation, key);
            }
            Quirk::Schema(_) if quirk == self.schema_quirk() => self.schema = None,
            Quirk::Schema(_) => {}
            Quirk::OldLimitName => {
                self.target.backend.max_tokens_field = Some(OPENAI_TOKEN_LIMIT.into())
            }
            Quirk::StreamUsage if self.streaming == Streaming::Never => {}
            Quirk::StreamUsage => self.streaming = Streaming::WithoutUsage,
            Quirk::Stream => self.streaming = Streaming::Never,
            Quirk::UnopenedReasoning(closing) => self.unopened_reasoning = Some(closing),
        }
    }

    /// The request as a service's batch interface takes it, which never streams.
    #[cfg(feature = "cli")]
    pub fn without_streaming(self) -> Self {
        Self { streaming: Streaming::Never, ..self }
    }
}

/// How many of a prompt's messages are its system message and its examples.
pub(crate) fn lead_length(prompt: &Rendered) -> usize {
    let earlier = prompt.history().filter(|turn| !turn.text().trim().is_empty());
    prompt.messages().len() - earlier.count() - 1
}

fn with_files(prompt: &Rendered, target: &Target) -> Option<Rendered> {
    match target.is_program() {
        // If they cannot be read, unpacking says so before the program starts.
        true => Some(prompt.with_files_in(&unpack::root_of(prompt.spec().resources()?).ok()?)),
        false => prompt.with_linked_files(),
    }
}

fn without(generation: &Generation, key: &str) -> Generation {
    let mut rest = generation.clone();
    match key {
        "temperature" => rest.temperature = None,
        "top_p" => rest.top_p = None,
        "seed" => rest.seed = None,
        "stop" => rest.stop = None,
        "effort" => rest.effort = None,
        _ => {
            rest.extra =
                generation.extra.iter().filter(|(name, _)| **name != *key).cloned().collect()
        }
    }
    rest
}

/// Adds `schema` to the system message unless a message has it.
fn show_schema(schema: &str, messages: &mut Vec<ChatMessage<'_>>) {
    if messages.iter().any(|message| message.text().contains(schema)) {
        return;
    }
    let instruction = format!("Answer with JSON alone, which must meet this JSON Schema: {schema}");
    match messages.first_mut().filter(|first| first.role == Role::System) {
        Some(system) => {
            system.parts = vec![Part::Text(format!("{}\n\n{instruction}", system.text()).into())];
        }
        None => messages.insert(0, ChatMessage::new(Role::System, instruction)),
    }
}
