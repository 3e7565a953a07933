//! The async client.

use std::fmt;

use include_commands_core::spec::CommandSet;
use include_commands_core::{Prompt, Rendered};
use serde::de::DeserializeOwned;

use super::settings::settings;
use crate::backend::{Passage, Progress};
use crate::cache::Visit;
use crate::call::{Call, CallOptions, Config, Show, Step, typing};
use crate::transport::AsyncTransport;
use crate::{Answer, Error, Event, Json, Reply, Request};

/// Sends prompts from a tokio runtime. Clones share their connections.
///
/// Its futures are `Send`, and dropping one ends the request or the program.
///
/// ```no_run
/// # include_commands::include_commands!("commands", allow = ["unwatched"]);
/// # let _ = async {
/// let client = include_commands::AsyncClient::new(&COMMANDS).default_model("sonnet");
/// let reply = client.send(&Translate::new("French").render("Good morning")).await?;
/// println!("{}", reply.output);
/// # Ok::<(), include_commands::Error>(()) };
/// ```
#[derive(Clone)]
pub struct AsyncClient {
    config: Config,
    transport: AsyncTransport,
}

impl AsyncClient {
    /// A client for the models and backends of a folder.
    pub fn new(commands: &CommandSet) -> Self {
        Self { config: Config::new(commands), transport: AsyncTransport::default() }
    }

    /// Sends through your own client, whose proxies, certificates and connect timeout then apply.
    ///
    /// Build it with `redirect(Policy::none())`. reqwest follows redirects by default and passes
    /// on every header but `Authorization`, so such a client is refused for a backend whose key or
    /// headers it would pass on.
    #[must_use]
    pub fn http(mut self, client: reqwest::Client) -> Self {
        self.config.routing.ignore_proxy = true;
        self.transport.given = Some(client);
        self
    }

    settings!();

    /// Sends `prompt`, and validates the answer against its command's contract.
    pub async fn send<T: DeserializeOwned>(&self, prompt: &Prompt<T>) -> Result<Reply<T>, Error> {
        self.call(prompt, Show::Nothing, &mut |_| {}).await
    }

    /// As [`Self::send`], and gives `show` the text as it arrives. The parts add up to
    /// [`Reply::text`]. JSON, and text with `max_lines`, come in one part once they are validated.
    pub async fn stream<T: DeserializeOwned>(
        &self,
        prompt: &Prompt<T>,
        mut show: impl FnMut(&str) + Send,
    ) -> Result<Reply<T>, Error> {
        let listener = &mut |event: &Event<'_>| event.text().into_iter().for_each(&mut show);
        self.call(prompt, Show::Text, listener).await
    }

    /// As [`Self::send`], and gives `show` a JSON answer each time that it grows.
    ///
    /// Strings grow, and numbers, booleans and `null` appear once they are whole. These values are
    /// not validated yet. If the call succeeds, the last one is the validated answer.
    pub async fn stream_partial<T: DeserializeOwned>(
        &self,
        prompt: &Prompt<T>,
        mut show: impl FnMut(&Json) + Send,
    ) -> Result<Reply<T>, Error> {
        let listener = &mut |event: &Event<'_>| event.partial().into_iter().for_each(&mut show);
        self.call(prompt, Show::Value, listener).await
    }

    async fn call<T: DeserializeOwned>(
        &self,
        prompt: &Rendered,
        show: Show,
        listener: &mut (dyn FnMut(&Event<'_>) + Send),
    ) -> Result<Reply<T>, Error> {
        let options = CallOptions { show, ..CallOptions::default() };
        let mut call = Call::new(&self.config, prompt, options, listener)?;
        let mut visit = Visit::new(&self.config, prompt, options);
        loop {
            let (request, outlet) = call.request();
            let result = self.ask(request, &mut visit, &mut |news| outlet.show(news)).await;
            // No `T` is held across an await, so the future is `Send` whatever that is.
            let wait = match call.take(result, typing::read) {
                Step::Again(wait) => wait,
                Step::Done(mut end) => {
                    visit.end(&mut call, (*end).as_mut().ok().map(|(outcome, _)| outcome));
                    return end.map(|(outcome, output)| outcome.into_reply(output));
                }
            };
            tokio::time::sleep(wait).await;
        }
    }

    async fn ask<'a>(
        &'a self,
        mut request: Request<'a>,
        visit: &mut Visit<'_>,
        show: &mut (dyn FnMut(Progress<'_>) + Send),
    ) -> Result<Answer, Error> {
        let unchanged = visit.start(&request);
        let mut passage = Passage::default();
        for layer in &self.config.layers {
            match layer.before_async(&mut request).await.transpose() {
                Some(result) => return passage.back(result),
                None => passage.passed(layer, &request),
            }
        }
        if let Some(answer) = visit.find(unchanged, &request) {
            return passage.back(Ok(answer));
        }
        let result = match &self.config.backend {
            Some(backend) => backend.answer_async(&request).await,
            None => self.transport.answer(&request, &self.config.routing, show).await,
        };
        visit.hear(&request, &result);
        passage.back(result)
    }
}

impl fmt::Debug for AsyncClient {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("AsyncClient").field(&self.config).finish()
    }
}
