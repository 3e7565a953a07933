//! The blocking client, through which the command line, batches and MCP call too.

use std::fmt;
use std::sync::Arc;

use include_commands_core::spec::CommandSet;
use include_commands_core::{Prompt, Rendered};
use serde::de::DeserializeOwned;

use super::settings::settings;
use crate::backend::{Passage, Progress};
use crate::cache::Visit;
use crate::call::{Call, CallOptions, Config, Outcome, ReadAs, Show, Step, typing};
use crate::transport::Transport;
use crate::{Answer, Error, Event, Json, Reply, Request};

/// Sends prompts and waits for their answers. Clones share their connections.
///
/// It never prints, reads standard input or looks for config files.
///
/// ```no_run
/// # include_commands::include_commands!("commands", allow = ["unwatched"]);
/// let client = include_commands::Client::new(&COMMANDS).default_model("ollama/llama3.2");
/// let reply = client.send(&Translate::new("French").render("Good morning"))?;
/// println!("{}", reply.output);
/// # Ok::<(), include_commands::Error>(())
/// ```
#[derive(Clone)]
pub struct Client {
    pub(crate) config: Config,
    transport: Arc<Transport>,
}

impl Client {
    /// A client for the models and backends of a folder.
    pub fn new(commands: &CommandSet) -> Self {
        Self::from_config(Config::new(commands))
    }

    pub(crate) fn from_config(config: Config) -> Self {
        Self { config, transport: Arc::default() }
    }

    settings!();

    /// Sends `prompt`, and validates the answer against its command's contract.
    pub fn send<T: DeserializeOwned>(&self, prompt: &Prompt<T>) -> Result<Reply<T>, Error> {
        self.call_typed(prompt, Show::Nothing, &mut |_| {})
    }

    /// As [`Self::send`], and gives `show` the text as it arrives. The parts add up to
    /// [`Reply::text`]. JSON, and text with `max_lines`, come in one part once they are validated.
    pub fn stream<T: DeserializeOwned>(
        &self,
        prompt: &Prompt<T>,
        mut show: impl FnMut(&str),
    ) -> Result<Reply<T>, Error> {
        let listener = &mut |event: &Event<'_>| event.text().into_iter().for_each(&mut show);
        self.call_typed(prompt, Show::Text, listener)
    }

    /// As [`Self::send`], and gives `show` a JSON answer each time that it grows.
    ///
    /// Strings grow, and numbers, booleans and `null` appear once they are whole. These values are
    /// not validated yet. If the call succeeds, the last one is the validated answer.
    pub fn stream_partial<T: DeserializeOwned>(
        &self,
        prompt: &Prompt<T>,
        mut show: impl FnMut(&Json),
    ) -> Result<Reply<T>, Error> {
        let listener = &mut |event: &Event<'_>| event.partial().into_iter().for_each(&mut show);
        self.call_typed(prompt, Show::Value, listener)
    }

    fn call_typed<T: DeserializeOwned>(
        &self,
        prompt: &Rendered,
        show: Show,
        listener: &mut dyn FnMut(&Event<'_>),
    ) -> Result<Reply<T>, Error> {
        let options = CallOptions { show, ..CallOptions::default() };
        let (outcome, output) = self.drive(prompt, options, typing::read, listener)?;
        Ok(outcome.into_reply(output))
    }

    #[cfg(any(feature = "cli", feature = "test"))]
    pub(crate) fn call(
        &self,
        prompt: &Rendered,
        options: CallOptions,
        listener: &mut dyn FnMut(&Event<'_>),
    ) -> Result<Outcome, Error> {
        self.drive(prompt, options, |_| Ok(()), listener).map(|(outcome, ())| outcome)
    }

    fn drive<T>(
        &self,
        prompt: &Rendered,
        options: CallOptions,
        read: ReadAs<T>,
        listener: &mut dyn FnMut(&Event<'_>),
    ) -> Result<(Outcome, T), Error> {
        let mut call = Call::new(&self.config, prompt, options, listener)?;
        let mut visit = Visit::new(&self.config, prompt, options);
        loop {
            let (request, outlet) = call.request();
            let result = self.ask(request, &mut visit, &mut |news| outlet.show(news));
            match call.take(result, read) {
                Step::Again(wait) => self.transport.sleep(wait),
                Step::Done(mut end) => {
                    visit.end(&mut call, (*end).as_mut().ok().map(|(outcome, _)| outcome));
                    return *end;
                }
            }
        }
    }

    fn ask<'a>(
        &'a self,
        mut request: Request<'a>,
        visit: &mut Visit<'_>,
        show: &mut dyn FnMut(Progress<'_>),
    ) -> Result<Answer, Error> {
        self.transport.check_cancelled()?;
        let unchanged = visit.start(&request);
        let mut passage = Passage::default();
        for layer in &self.config.layers {
            match layer.before(&mut request).transpose() {
                Some(result) => return passage.back(result),
                None => passage.passed(layer, &request),
            }
        }
        if let Some(answer) = visit.find(unchanged, &request) {
            return passage.back(Ok(answer));
        }
        let result = match &self.config.backend {
            Some(backend) => backend.answer(&request),
            None => self.transport.answer(&request, &self.config.routing, show),
        };
        visit.hear(&request, &result);
        passage.back(result)
    }

    /// Finds a missing model or key before any input is read. A layer or the cache might do without
    /// the key.
    #[cfg(feature = "cli")]
    pub(crate) fn check_setup(
        &self,
        spec: &include_commands_core::spec::Spec,
    ) -> Result<crate::routing::Target, Error> {
        let target = self.config.target(spec)?;
        let may_be_cached = self.config.cache.is_some() && !target.is_program();
        if self.config.backend.is_none() && self.config.layers.is_empty() && !may_be_cached {
            Transport::route(&target, spec, &self.config.routing)?;
        }
        Ok(target)
    }

    #[cfg(feature = "mcp")]
    pub(crate) fn is_cancelled(&self) -> bool {
        self.transport.check_cancelled().is_err()
    }

    /// Cancels the calls of this client and its clones, permanently.
    #[cfg(feature = "cli")]
    pub(crate) fn cancel(&self) {
        self.transport.cancel();
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Client").field(&self.config).finish()
    }
}
