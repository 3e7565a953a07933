//! The async client, on reqwest and tokio.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use include_commands_core::spec::{CommandSet, Spec};
use include_commands_core::{Prompt, Rendered};
use serde::de::DeserializeOwned;

use super::access::{Access, Route};
use super::config::{Config, settings};
use super::exchange::{Exchange, Next, check_input};
use super::network::{self, Path};
use super::program::{Launch, Output};
use super::reading::{Reading, redirect};
use super::reply::Outcome;
use super::target::Target;
use super::wire::Body;
use super::{Answer, BackendError, BackendErrorKind as Kind, Error, Reply, Request, lock};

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
    given: Option<reqwest::Client>,
    own: Arc<Mutex<HashMap<Path, reqwest::Client>>>,
}

/// A request up to this size is written before a server can close on it. After a write that failed,
/// reqwest does not read the response.
const ONE_WRITE: usize = 64 << 10;

type Show<'a> = &'a mut (dyn FnMut(&str) + Send);

impl AsyncClient {
    /// A client for the models and backends of a folder.
    pub fn new(commands: &CommandSet) -> Self {
        Self { config: Config::new(commands.clone()), given: None, own: Arc::default() }
    }

    /// Sends through your own client, whose proxies, certificates and connect time-out then apply.
    ///
    /// Build it with `redirect(Policy::none())`. reqwest follows redirects by default and passes
    /// on every header but `Authorization`, so such a client is refused for a backend whose key or
    /// headers it would pass on.
    #[must_use]
    pub fn http(mut self, client: reqwest::Client) -> Self {
        self.config.ignore_proxy = true;
        Self { given: Some(client), ..self }
    }

    settings!();

    /// Sends `prompt`, and checks the answer against its command's contract.
    pub async fn send<T: DeserializeOwned>(&self, prompt: &Prompt<T>) -> Result<Reply<T>, Error> {
        self.call(prompt, false, &mut |_| {}).await?.typed()
    }

    /// As [`Self::send`], and gives `show` the text as it arrives. The parts add up to
    /// [`Reply::text`]. JSON, and text with `max_lines`, come in one part once they are checked.
    pub async fn stream<T: DeserializeOwned>(
        &self,
        prompt: &Prompt<T>,
        mut show: impl FnMut(&str) + Send,
    ) -> Result<Reply<T>, Error> {
        let show = &mut |text: &str| {
            if !text.is_empty() {
                show(text);
            }
        };
        self.call(prompt, true, show).await?.typed()
    }

    async fn call(
        &self,
        prompt: &Rendered,
        stream: bool,
        show: Show<'_>,
    ) -> Result<Outcome, Error> {
        check_input(prompt)?;
        let (config, spec) = (&self.config, prompt.spec());
        if let Some(backend) = &config.backend {
            let model = config.model_name(spec);
            let answer = backend.answer_async(&Request { prompt, model: model.as_deref() }).await?;
            return config.finish_own(prompt, answer, show);
        }
        let route = self.route(config.target(spec)?, spec).await?;
        let mut exchange = Exchange::new(config, prompt, Cow::Owned(route), stream);
        loop {
            let secs = exchange.route.target.backend.request_secs;
            let tried = tokio::time::timeout(Duration::from_secs(secs), async {
                match exchange.route.access.clone() {
                    Some(access) => self.try_http(&mut exchange, &access, show).await,
                    None => try_program(&mut exchange, show).await,
                }
            });
            match tried.await.unwrap_or_else(|_| Err(network::timed_out("answer", secs))) {
                Ok(answer) => return exchange.finish(answer, show),
                Err(error) => match exchange.after(error)? {
                    Next::Retry { after, .. } => tokio::time::sleep(after).await,
                    Next::Fallback(target) => {
                        _ = exchange.fall_back(self.route(*target, spec).await)?
                    }
                },
            }
        }
    }

    async fn route(&self, target: Target, spec: &Spec) -> Result<Route, Error> {
        let mut key = None;
        if self.config.fetches_key(&target.backend) {
            let (config, backend) = (self.config.clone(), target.backend.clone());
            let fetched = tokio::task::spawn_blocking(move || config.fetched_key(&backend)).await;
            key = fetched.map_err(|why| Error::Config(why.to_string()))??;
        }
        let route = self.config.route_with_key(target, spec, key)?;
        let has_other_secrets =
            |access: &Access| access.headers.keys().any(|name| name != http::header::AUTHORIZATION);
        if route.access.as_ref().is_some_and(has_other_secrets)
            && self.given.as_ref().is_some_and(follows_redirects)
        {
            return Err(Error::Config(format!(
                "a redirect would carry the headers of the backend `{}` elsewhere; \
                 build the `reqwest::Client` with `redirect(reqwest::redirect::Policy::none())`",
                route.target.backend.id
            )));
        }
        Ok(route)
    }

    async fn try_http(
        &self,
        exchange: &mut Exchange<'_>,
        access: &Access,
        show: Show<'_>,
    ) -> Result<Answer, BackendError> {
        let connect_secs = exchange.route.target.backend.connect_secs;
        let fault = |error| fault(error, connect_secs);
        let client = self.client(Path::to(access, connect_secs))?;
        let request = exchange.request(access).map(Body::into_bytes);
        let is_large = request.body().len() > ONE_WRITE;
        // Wrapped, the body cannot be copied, and so no client can send it on after a 307.
        let request = request.map(|body| reqwest::Body::wrap(reqwest::Body::from(body)));
        let request = reqwest::Request::try_from(request).map_err(fault)?;
        let url = request.url().clone();
        let mut response = client.execute(request).await.map_err(|error| match fault(error) {
            error if is_large && error.kind == Kind::Dropped => {
                BackendError { kind: Kind::Interrupted, ..error }
            }
            error => error,
        })?;
        if *response.url() != url {
            return Err(redirect(response.url().as_str()));
        }
        let (mut head, ()) = http::Response::new(()).into_parts();
        (head.status, head.headers) = (response.status(), response.headers().clone());

        let mut reading = exchange.read_response(&head)?;
        let end = loop {
            match response.chunk().await {
                Ok(None) => break Ok(()),
                Ok(Some(bytes)) => {
                    let flow = reading.feed(&bytes);
                    exchange.fresh(&reading).into_iter().for_each(&mut *show);
                    if flow?.is_break() {
                        break Ok(());
                    }
                }
                Err(error) => break Err(fault(error)),
            }
        };
        reading.finish(end)
    }

    fn client(&self, path: Path) -> Result<reqwest::Client, BackendError> {
        let mut own = lock(&self.own);
        if let Some(client) = self.given.as_ref().or(own.get(&path)) {
            return Ok(client.clone());
        }
        let mut roots = rustls::RootCertStore::empty();
        roots.add_parsable_certificates(path.roots()?.iter().cloned());
        let tls = rustls::ClientConfig::builder_with_provider(network::crypto())
            .with_safe_default_protocol_versions();
        let tls = tls.map_err(|error| network::fault(&error, Kind::Tls))?;
        let mut builder = reqwest::Client::builder()
            .redirect(reqwest::redirect::Policy::none())
            .connect_timeout(Duration::from_secs(path.connect_secs))
            .tls_backend_preconfigured(tls.with_root_certificates(roots).with_no_client_auth())
            .no_proxy();
        if let Some(proxy) = &path.proxy {
            builder = builder.proxy(reqwest::Proxy::all(proxy).map_err(|_| network::bad_proxy())?);
        }
        let client = builder.build().map_err(|error| network::fault(&error, Kind::Unreachable))?;
        Ok(own.entry(path).or_insert(client).clone())
    }
}

impl fmt::Debug for AsyncClient {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("AsyncClient").field(&self.config).finish()
    }
}

/// reqwest has no getter for its policy, but its `Debug` names it. Should that change, every such client
/// is refused, and a test fails.
fn follows_redirects(client: &reqwest::Client) -> bool {
    !format!("{client:?}").contains("Policy(None)")
}

async fn try_program(exchange: &mut Exchange<'_>, show: Show<'_>) -> Result<Answer, BackendError> {
    let (send, mut outputs) = tokio::sync::mpsc::channel(16);
    let launch = Launch::new(exchange.prompt, &exchange.route.target);
    let _running = launch.start(move |output| send.blocking_send(output).is_ok())?;
    let mut reading = Reading::of_program();
    loop {
        match outputs.recv().await {
            Some(Output::Bytes(bytes)) => _ = reading.feed(&bytes)?,
            Some(Output::End(end)) => return reading.finish(end),
            None => return Err(BackendError::new(Kind::Program, "the program's output was lost")),
        }
        exchange.fresh(&reading).into_iter().for_each(&mut *show);
    }
}

fn fault(error: reqwest::Error, connect_secs: u64) -> BackendError {
    match (error.is_connect(), error.is_timeout()) {
        (true, true) => network::timed_out("connection", connect_secs),
        (true, false) => network::fault(&error.without_url(), Kind::Unreachable),
        (false, true) => network::fault(&error.without_url(), Kind::TimedOut),
        (false, false) => network::fault(&error.without_url(), Kind::Dropped),
    }
}
