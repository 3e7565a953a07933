//! One call's use of the cache, which stands between the layers and the backend.
//!
//! It is asked once, for the first request, and keeps the answer that ended the call. So a call that
//! needed several requests needs none the next time.

use std::path::Path;

use include_commands_core::Rendered;

use super::entry::{Entry, Slot};
use super::key;
use crate::call::{Call, CallOptions, Config, Outcome};
use crate::routing::{Route, Target};
use crate::{Answer, Error, Event, Finish, Request};

pub(crate) struct Visit<'a> {
    /// `None` if the cache is off.
    folder: Option<&'a Path>,
    config: &'a Config,
    prompt: &'a Rendered,
    /// Set once the cache has been asked.
    slot: Option<Slot>,
    had_hit: bool,
    last: Last,
}

/// Where the last answer came from.
enum Last {
    /// A layer, or there was none.
    Elsewhere,
    Cache {
        fallback: Option<String>,
    },
    Program {
        name: String,
    },
    Backend {
        answer: Answer,
        target: Box<Target>,
        is_wrapped: bool,
    },
}

impl<'a> Visit<'a> {
    pub fn new(config: &'a Config, prompt: &'a Rendered, options: CallOptions) -> Self {
        let folder = config.cache.as_deref().filter(|_| !options.skips_cache);
        Self { folder, config, prompt, slot: None, had_hit: false, last: Last::Elsewhere }
    }

    /// Takes a request before the layers do, and gives what [`Self::find`] needs of it.
    pub fn start<'r>(&mut self, request: &Request<'r>) -> Option<Request<'r>> {
        self.last = Last::Elsewhere;
        (self.folder.is_some() && self.slot.is_none()).then(|| request.clone())
    }

    /// The kept answer to the request as the layers have left it.
    pub fn find(&mut self, before: Option<Request<'_>>, request: &Request<'_>) -> Option<Answer> {
        let (folder, before) = (self.folder?, before?);
        // The request's own target lacks the settings that its model is known to refuse.
        let target = self.config.target(self.prompt.spec()).ok()?;
        if self.runs_program(&target) {
            return None;
        }
        let mut key = key::of_call(self.prompt, &target, self.config)?;
        key::add_changes(&mut key, &before, request);
        let entry = self.slot.insert(Slot::new(folder, &key)).read()?;
        if entry.fallback.is_some() && entry.fallback != self.fallback_digest(&target) {
            return None;
        }
        self.had_hit = true;
        self.last = Last::Cache { fallback: entry.fallback.and(target.fallback) };
        let finish = if entry.is_truncated { Finish::Truncated } else { Finish::Complete };
        Some(Answer { text: entry.text, finish, usage: None, model: entry.model })
    }

    /// Takes what the backend said, before the layers do.
    pub fn hear(&mut self, request: &Request<'_>, result: &Result<Answer, Error>) {
        let (Some(_), Ok(answer)) = (self.folder, result) else { return };
        self.last = match self.runs_program(request.target) {
            true => Last::Program { name: request.target.name.clone() },
            false => Last::Backend {
                answer: answer.clone(),
                target: request.target.clone().into(),
                is_wrapped: request.schema.is_some_and(|schema| schema.is_wrapped),
            },
        };
    }

    /// Keeps the answer, if the call has an `outcome`.
    pub fn end(
        mut self,
        call: &mut Call<'_, impl FnMut(&Event<'_>)>,
        outcome: Option<&mut Outcome>,
    ) {
        let Some(outcome) = outcome else {
            // It does not fit this caller's type, and would not the next time.
            return self.slot.iter().filter(|_| self.had_hit).for_each(Slot::remove);
        };
        let warning = match std::mem::replace(&mut self.last, Last::Elsewhere) {
            Last::Elsewhere => None,
            Last::Cache { fallback } => {
                outcome.cached = true;
                fallback.map(|name| format!("the cached answer is from the fallback `{name}`"))
            }
            Last::Program { name } => Some(format!(
                "`{name}` is a program, which may change things, so it is run and never cached"
            )),
            Last::Backend { answer, target, is_wrapped } => {
                let kept = self.keep(call.settled(answer), &target, is_wrapped, outcome);
                kept.err().map(|why| format!("the answer is not cached: {why}"))
            }
        };
        warning.into_iter().for_each(|warning| call.warn_of(outcome, warning));
    }

    fn keep(
        &self,
        mut answer: Answer,
        by: &Target,
        is_wrapped: bool,
        outcome: &Outcome,
    ) -> Result<(), String> {
        let (Some(slot), Some(folder)) = (&self.slot, self.folder) else { return Ok(()) };
        let spec = self.prompt.spec();
        if Route::secrets(by, spec, &self.config.routing).distinct().are_in(&answer.text) {
            return Err("it repeats a key or a header".to_owned());
        }
        let first = self.config.target(spec).map_err(|why| why.to_string())?;
        let fallback = (by.name != first.name).then(|| self.fallback_digest(&first)).flatten();
        // A hit is checked as an answer of the first model, which may be sent no wrapper.
        if fallback.is_some() && is_wrapped && self.config.layers.is_empty() {
            answer.text = outcome.checked.text.clone();
        }
        let (is_truncated, model) = (answer.finish == Finish::Truncated, outcome.model.clone());
        let model = answer.model.or(Some(model));
        let written = slot.write(&Entry { text: answer.text, is_truncated, model, fallback });
        written.map_err(|why| format!("cannot write into `{}`: {why}", folder.display()))
    }

    fn runs_program(&self, target: &Target) -> bool {
        target.is_program() && self.config.backend.is_none()
    }

    fn fallback_digest(&self, first: &Target) -> Option<String> {
        let name = first.fallback.clone()?;
        let target = Target::named(name, self.prompt.spec(), &self.config.routing).ok()?;
        Some(key::of_call(self.prompt, &target, self.config)?.finish().to_string())
    }
}
