//! The built-in backends for the async client, on reqwest and tokio.

use std::collections::HashMap;
use std::mem;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use http::Uri;
use http::header::AUTHORIZATION;
use reqwest::Url;
use tokio::time::{Instant, timeout};

use super::http::{Outgoing, presentable};
use super::network::{self, PoolKey};
use super::program::{self, Output, Terminal};
use super::streamed_body::with_body;
use super::{key_command, tls};
use crate::backend::Progress;
use crate::routing::{Endpoint, Route, Routing};
use crate::wire::{Launch, ProgramOutput, Response};
use crate::{Answer, BackendError, BackendErrorKind as Kind, Error, Request, lock};

type Show<'a> = &'a mut (dyn FnMut(Progress<'_>) + Send);

/// A request up to this size is written before a server can close on it. After a write that failed,
/// reqwest does not read the response.
const ONE_WRITE: usize = 64 << 10;

#[derive(Clone, Default)]
pub(crate) struct AsyncTransport {
    /// The caller's own client.
    pub given: Option<reqwest::Client>,
    own: Arc<Mutex<HashMap<PoolKey, reqwest::Client>>>,
    /// The address of the last request, since reqwest's form of it is slow to parse.
    last_url: Arc<Mutex<Option<(Uri, Url)>>>,
}

impl AsyncTransport {
    pub async fn answer(
        &self,
        request: &Request<'_>,
        routing: &Routing,
        show: Show<'_>,
    ) -> Result<Answer, Error> {
        let target = request.target;
        Route::check_terminal(&target.backend, None)?;
        if key_command::is_needed(&target.backend, routing) {
            let (backend, routing) = (target.backend.clone(), routing.clone());
            let refreshed =
                tokio::task::spawn_blocking(move || key_command::refresh(&backend, &routing));
            refreshed.await.map_err(|why| Error::Config(why.to_string()))??;
        }
        let (result, endpoint) = match Route::to(target, request.prompt.spec(), routing)? {
            Route::Http(endpoint) => {
                self.check_redirects(request, &endpoint)?;
                let Outgoing { format, head, body, length } = Outgoing::new(request, &endpoint)?;
                let post = |body| {
                    self.post(request, Outgoing { format, head, body, length }, &endpoint, show)
                };
                (with_body(&body, length, post).await, Some(endpoint))
            }
            Route::Program => {
                crate::unpack::unpack(request.prompt.spec())?;
                let running = run(request, Launch::new(request)?, show);
                (Deadline::of(request).limit(running).await.and_then(|result| result), None)
            }
        };
        presentable(result, target, endpoint.as_deref())
    }

    /// reqwest has no getter for its policy, but its `Debug` names it. Should that change, every
    /// client of a caller's is refused, and a test fails.
    fn check_redirects(&self, request: &Request<'_>, endpoint: &Endpoint) -> Result<(), Error> {
        let mut headers = endpoint.headers.iter();
        let would_carry_secrets =
            headers.any(|(name, value)| value.is_sensitive() && name != AUTHORIZATION);
        let follows_redirects =
            |client: &reqwest::Client| !format!("{client:?}").contains("Policy(None)");
        if would_carry_secrets && self.given.as_ref().is_some_and(follows_redirects) {
            return Err(Error::Config(format!(
                "a redirect would carry the headers of the backend `{}` elsewhere; \
                 build the `reqwest::Client` with `redirect(reqwest::redirect::Policy::none())`",
                request.backend()
            )));
        }
        Ok(())
    }

    async fn post(
        &self,
        request: &Request<'_>,
        Outgoing { format, head, body, length }: Outgoing<reqwest::Body>,
        endpoint: &Endpoint,
        show: Show<'_>,
    ) -> Result<Answer, BackendError> {
        let connect_secs = request.target.backend.connect_secs;
        let fault = |error| fault(error, connect_secs);
        let client = self.client(PoolKey::new(endpoint, connect_secs))?;
        let url = self.url(head.uri)?;
        let mut sent = reqwest::Request::new(head.method, url.clone());
        (*sent.headers_mut(), *sent.body_mut()) = (head.headers, Some(body));
        let deadline = Deadline::of(request);
        let mut received =
            deadline.limit(client.execute(sent)).await?.map_err(|error| match fault(error) {
                error if length > ONE_WRITE && error.kind == Kind::Dropped => {
                    BackendError { kind: Kind::Interrupted, ..error }
                }
                error => error,
            })?;
        if *received.url() != url {
            return Err(BackendError::redirect(received.url().as_str()));
        }
        let (mut head, ()) = http::Response::new(()).into_parts();
        (head.status, head.headers) = (received.status(), mem::take(received.headers_mut()));

        let mut response = Response::new(head, format, request)?;
        let end = loop {
            let chunk = deadline.limit(received.chunk()).await;
            let flow = match chunk.and_then(|chunk| chunk.map_err(fault)) {
                Ok(None) => return response.finish(Ok(())),
                Ok(Some(bytes)) => response.feed(&bytes),
                Err(error) => Err(error),
            };
            if request.stream {
                show(Progress::Text(response.text()));
            }
            if !flow.as_ref().is_ok_and(|flow| flow.is_continue()) {
                break flow.map(drop);
            }
        };
        if response.may_be_reused() {
            // A connection is kept only once its body has ended, which a server may put off.
            let drain = async move { while let Ok(Some(_)) = received.chunk().await {} };
            tokio::spawn(timeout(Duration::from_secs(1), drain));
        }
        response.finish(end)
    }

    fn url(&self, uri: Uri) -> Result<Url, BackendError> {
        let mut last = lock(&self.last_url);
        if let Some((_, url)) = last.as_ref().filter(|(known, _)| *known == uri) {
            return Ok(url.clone());
        }
        let url = Url::parse(&uri.to_string());
        let url = url.map_err(|error| network::fault(error, Kind::Unreachable))?;
        *last = Some((uri, url.clone()));
        Ok(url)
    }

    fn client(&self, pool: PoolKey) -> Result<reqwest::Client, BackendError> {
        let mut own = lock(&self.own);
        if let Some(client) = self.given.as_ref().or(own.get(&pool)) {
            return Ok(client.clone());
        }
        pool.check_roots()?;
        let tls = tls::config().map_err(|error| network::fault(error, Kind::Tls))?;
        let mut builder = reqwest::Client::builder()
            .redirect(reqwest::redirect::Policy::none())
            .connect_timeout(Duration::from_secs(pool.connect_secs))
            .tls_backend_preconfigured(Arc::unwrap_or_clone(tls))
            .no_proxy();
        if let Some(proxy) = &pool.proxy {
            builder = builder.proxy(reqwest::Proxy::all(proxy).map_err(|_| network::bad_proxy())?);
        }
        let client = builder.build().map_err(|error| network::fault(error, Kind::Unreachable))?;
        Ok(own.entry(pool).or_insert(client).clone())
    }
}

/// The time limit of a request. It ends each wait, and not the whole request, so that what has come
/// by then is still read.
struct Deadline {
    start: Instant,
    secs: u64,
}

impl Deadline {
    fn of(request: &Request<'_>) -> Self {
        Self { start: Instant::now(), secs: request.timeout_secs() }
    }

    async fn limit<T>(&self, work: impl Future<Output = T>) -> Result<T, BackendError> {
        let timed_out = || BackendError::timed_out("answer", self.secs);
        let left = Duration::from_secs(self.secs).checked_sub(self.start.elapsed());
        timeout(left.ok_or_else(timed_out)?, work).await.map_err(|_| timed_out())
    }
}

async fn run(
    request: &Request<'_>,
    launch: Launch,
    show: Show<'_>,
) -> Result<Answer, BackendError> {
    let (send, mut outputs) = tokio::sync::mpsc::channel(16);
    let _running =
        program::start(launch, Terminal::Withheld, move |it| send.blocking_send(it).is_ok())?;
    let mut output = ProgramOutput::default();
    loop {
        match outputs.recv().await {
            Some(Output::Bytes(bytes)) => output.feed(&bytes)?,
            Some(Output::Stderr(text)) => show(Progress::Stderr(&text)),
            Some(Output::End(end)) => return output.finish(end),
            None => return Err(BackendError::new(Kind::Program, "the program's output was lost")),
        }
        if request.stream {
            show(Progress::Text(&output.text));
        }
    }
}

fn fault(error: reqwest::Error, connect_secs: u64) -> BackendError {
    let otherwise = match (error.is_connect(), error.is_timeout()) {
        (true, true) => return BackendError::timed_out("connection", connect_secs),
        (true, false) => Kind::Unreachable,
        (false, true) => Kind::TimedOut,
        (false, false) => Kind::Dropped,
    };
    network::fault(error.without_url(), otherwise)
}
