//! The blocking client, on ureq.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;
use std::io::Read;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use include_commands_core::spec::CommandSet;
use include_commands_core::{Prompt, Rendered};
use serde::de::DeserializeOwned;
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Agent, SendBody};

use super::access::{Access, Route};
use super::config::{Config, settings};
use super::exchange::{Exchange, Next, check_input};
use super::network::{self, Path};
use super::program::Launch;
use super::reading::Reading;
use super::reply::Outcome;
use super::{Answer, BackendError, BackendErrorKind as Kind, Error, Reply, Request, lock};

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
    connections: Arc<Connections>,
}

#[derive(Default)]
struct Connections {
    /// By their path and the size of their output buffer.
    agents: Mutex<HashMap<(Path, usize), Agent>>,
    is_cancelled: AtomicBool,
}

/// What happens during a call.
#[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "a library call only passes text on"))]
pub(crate) enum Event<'a> {
    /// A request is about to be made.
    Try,
    Text(&'a str),
    Retry {
        after: Duration,
        cause: &'a BackendError,
    },
    Fallback(&'a str),
    /// What an answer cost, before it is known whether it meets the contract.
    Usage(super::Usage),
}

type Listener<'a> = &'a mut dyn FnMut(Event<'_>);

impl Client {
    /// A client for the models and backends of a folder.
    pub fn new(commands: &CommandSet) -> Self {
        Self::from_config(Config::new(commands.clone()))
    }

    pub(crate) fn from_config(config: Config) -> Self {
        Self { config, connections: Arc::default() }
    }

    settings!();

    /// Sends `prompt`, and checks the answer against its command's contract.
    pub fn send<T: DeserializeOwned>(&self, prompt: &Prompt<T>) -> Result<Reply<T>, Error> {
        self.call(prompt, false, &mut |_| {})?.typed()
    }

    /// As [`Self::send`], and gives `show` the text as it arrives. The parts add up to
    /// [`Reply::text`]. JSON, and text with `max_lines`, come in one part once they are checked.
    pub fn stream<T: DeserializeOwned>(
        &self,
        prompt: &Prompt<T>,
        mut show: impl FnMut(&str),
    ) -> Result<Reply<T>, Error> {
        let listen = &mut |event: Event<'_>| match event {
            Event::Text(text) if !text.is_empty() => show(text),
            _ => {}
        };
        self.call(prompt, true, listen)?.typed()
    }

    fn call(
        &self,
        prompt: &Rendered,
        stream: bool,
        listen: Listener<'_>,
    ) -> Result<Outcome, Error> {
        check_input(prompt)?;
        let (config, spec) = (&self.config, prompt.spec());
        if let Some(backend) = &config.backend {
            let answer =
                backend.answer(&Request { prompt, model: config.model_name(spec).as_deref() })?;
            return config.finish_own(prompt, answer, |text| listen(Event::Text(text)));
        }
        self.exchange(prompt, &config.route(config.target(spec)?, spec)?, stream, listen)
    }

    /// Sends a prompt that `check_input` has passed.
    pub(crate) fn exchange(
        &self,
        prompt: &Rendered,
        route: &Route,
        stream: bool,
        listen: Listener<'_>,
    ) -> Result<Outcome, Error> {
        let mut exchange = Exchange::new(&self.config, prompt, Cow::Borrowed(route), stream);
        loop {
            listen(Event::Try);
            let tried = match exchange.route.access.clone() {
                Some(access) => self.try_http(&mut exchange, &access, listen),
                None => self.try_program(&mut exchange, listen),
            };
            match self.check_cancelled().and(tried) {
                Ok(answer) => {
                    answer.usage.into_iter().for_each(|usage| listen(Event::Usage(usage)));
                    return exchange.finish(answer, |text| listen(Event::Text(text)));
                }
                Err(error) => match exchange.after(error)? {
                    Next::Retry { after, cause } => {
                        listen(Event::Retry { after, cause: &cause });
                        self.sleep(after)?;
                    }
                    Next::Fallback(target) => {
                        listen(Event::Fallback(
                            exchange.fall_back(self.config.route(*target, prompt.spec()))?,
                        ));
                    }
                },
            }
        }
    }

    fn try_http(
        &self,
        exchange: &mut Exchange<'_>,
        access: &Access,
        listen: Listener<'_>,
    ) -> Result<Answer, BackendError> {
        let backend = &exchange.route.target.backend;
        let (connect_secs, request_secs) = (backend.connect_secs, backend.request_secs);
        let fault = |error| fault(error, connect_secs, request_secs);
        let (mut head, body) = exchange.request(access).into_parts();
        let length = body.len();
        head.headers.insert(http::header::CONTENT_LENGTH, length.into());
        let agent = self.agent(Path::to(access, connect_secs), length)?;
        let mut body = body.reader();
        let request = http::Request::from_parts(head, SendBody::from_reader(&mut body));
        let request = agent
            .configure_request(request)
            .timeout_global(Some(Duration::from_secs(request_secs)))
            .build();
        let (head, body) = agent.run(request).map_err(fault)?.into_parts();

        let mut reading = exchange.read_response(&head)?;
        let (mut body, mut buffer) = (body.into_reader(), [0; 16 << 10]);
        let end = loop {
            match body.read(&mut buffer) {
                Ok(0) => break Ok(()),
                Ok(length) => {
                    let flow = reading.feed(&buffer[..length]);
                    exchange.fresh(&reading).into_iter().for_each(|text| listen(Event::Text(text)));
                    if flow?.is_break() {
                        break Ok(());
                    }
                }
                Err(error) => break Err(fault(error.into())),
            }
        };
        reading.finish(end)
    }

    fn try_program(
        &self,
        exchange: &mut Exchange<'_>,
        listen: Listener<'_>,
    ) -> Result<Answer, BackendError> {
        let target = &exchange.route.target;
        let mut reading = Reading::of_program();
        let end = Launch::new(exchange.prompt, target).run(target.backend.request_secs, |bytes| {
            let flow = reading.feed(bytes);
            exchange.fresh(&reading).into_iter().for_each(|text| listen(Event::Text(text)));
            flow.and(self.check_cancelled())
        });
        reading.finish(end)
    }

    fn agent(&self, path: Path, body_length: usize) -> Result<Agent, BackendError> {
        const MOST_IDLE: usize = 1024;
        // Clearing a large buffer would be a tenth of a small run, and a small one slows a large run.
        let key = (path, if body_length < 1 << 20 { 16 << 10 } else { 128 << 10 });
        let (path, buffer_size) = &key;
        let mut agents = lock(&self.connections.agents);
        self.check_cancelled()?;
        if let Some(agent) = agents.get(&key) {
            return Ok(agent.clone());
        }
        let roots = path.roots()?.iter().map(|root| Certificate::from_der(root));
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::from(roots))
            .unversioned_rustls_crypto_provider(network::crypto());
        let config = Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .max_idle_connections(MOST_IDLE)
            .max_idle_connections_per_host(MOST_IDLE)
            .input_buffer_size(32 << 10)
            .output_buffer_size(*buffer_size)
            .timeout_connect(Some(Duration::from_secs(path.connect_secs)))
            .proxy(
                path.proxy
                    .as_deref()
                    .map(ureq::Proxy::new)
                    .transpose()
                    .map_err(|_| network::bad_proxy())?,
            )
            .tls_config(tls.build());
        Ok(agents.entry(key).or_insert(super::connector::agent(config.build())).clone())
    }

    /// Ends the calls of this client and its clones, for good.
    #[cfg(feature = "cli")]
    pub(crate) fn cancel(&self) {
        self.connections.is_cancelled.store(true, Ordering::Relaxed);
        lock(&self.connections.agents).drain().for_each(|(_, agent)| agent.shutdown());
    }

    fn check_cancelled(&self) -> Result<(), BackendError> {
        let is_cancelled = self.connections.is_cancelled.load(Ordering::Relaxed);
        if is_cancelled {
            Err(BackendError::new(Kind::Cancelled, "the call was cancelled"))
        } else {
            Ok(())
        }
    }

    fn sleep(&self, duration: Duration) -> Result<(), BackendError> {
        let end = Instant::now() + duration;
        while let Some(left) = end.checked_duration_since(Instant::now()) {
            self.check_cancelled()?;
            std::thread::sleep(left.min(Duration::from_millis(100)));
        }
        Ok(())
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Client").field(&self.config).finish()
    }
}

fn fault(error: ureq::Error, connect_secs: u64, request_secs: u64) -> BackendError {
    match error {
        ureq::Error::Timeout(ureq::Timeout::Connect | ureq::Timeout::Resolve) => {
            network::timed_out("connection", connect_secs)
        }
        ureq::Error::Timeout(_) => network::timed_out("answer", request_secs),
        ureq::Error::Io(error) => network::fault(&error, Kind::Unreachable),
        ureq::Error::Rustls(error) => network::fault(&error, Kind::Tls),
        ureq::Error::Protocol(error) => network::fault(&error, Kind::Dropped),
        other => network::fault(&other, Kind::Unreachable),
    }
}
