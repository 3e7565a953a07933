//! What lets one test go through both clients.

use include_commands::{
    AsyncClient, BackendErrorKind, Client, CommandSet, ContractErrorKind, Error, Prompt, Reply,
};
use include_commands_core::spec::OwnedSet;
use include_commands_tests::{Folder, Response, Server};
use serde::de::DeserializeOwned;

use crate::fixture::Translate;

#[derive(Debug, Clone, Copy)]
pub enum Driver {
    Blocking,
    Async,
}

pub const BOTH: [Driver; 2] = [Driver::Blocking, Driver::Async];
pub const KEY: &str = "sk-canary-5f1c";

#[allow(deprecated)]
pub fn crypto() -> rustls::crypto::CryptoProvider {
    rustls::crypto::ring::default_provider()
}

pub fn runtime() -> tokio::runtime::Runtime {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap()
}

/// The model `default` on the backend `main`, with more keys for each, and more files.
pub fn set(backend: &str, model: &str, more: &str) -> OwnedSet {
    let files = format!(
        "== commands/x.md\nx\n== backends/main.toml\n{backend}\n== models/default.toml\nbackend = 'main'\nmodel = 'm'\n{model}\n{more}"
    );
    let read = Folder::new(&files).read();
    assert_eq!(read.diagnostics, []);
    read.set
}

pub fn openai(url: &str) -> String {
    format!("type = 'openai-compatible'\nbase_url = '{url}'\n")
}

pub fn anthropic(url: &str) -> String {
    format!("type = 'anthropic'\nbase_url = '{url}'\n")
}

pub fn ollama(url: &str) -> String {
    format!("type = 'ollama'\nbase_url = '{url}'\n")
}

pub fn responses(url: &str) -> String {
    format!("type = 'openai-responses'\nbase_url = '{url}'\n")
}

/// The file of a backend at this address.
pub type BackendFile = fn(&str) -> String;

pub fn busy(status: u16, header: &str) -> Response {
    Response::Whole(status, format!("{header}\r\n"), "busy".into())
}

#[track_caller]
pub fn assert_fails(result: Result<Reply<String>, Error>, kind: BackendErrorKind, words: &str) {
    let Err(Error::Backend(error)) = result else { panic!("not a backend error: {result:?}") };
    assert!(error.kind == kind && error.message.contains(words), "{error:?}");
}

/// How the contract was broken.
#[track_caller]
pub fn broken<T: std::fmt::Debug>(result: Result<Reply<T>, Error>) -> ContractErrorKind {
    let Err(Error::Contract(error)) = result else { panic!("not a contract error: {result:?}") };
    error.kind
}

/// Gives each client's result for these responses to `check`, with the number of requests.
pub fn each(responses: &[Response], check: impl Fn(Result<Reply<String>, Error>, usize)) {
    each_of(openai, "", responses, |result, server| check(result, server.requests()));
}

/// The same for any backend and model keys, with the server.
pub fn each_of(
    backend: BackendFile,
    model: &str,
    responses: &[Response],
    check: impl Fn(Result<Reply<String>, Error>, &Server),
) {
    for driver in BOTH {
        let server = Server::answering(responses);
        check(driver.send(&set(&backend(&server.url), model, ""), &prompt()), &server);
    }
}

pub fn prompt() -> Prompt {
    Translate::new("Dutch").render("Hi")
}

impl Driver {
    pub fn send<T: DeserializeOwned>(
        self,
        set: &CommandSet,
        prompt: &Prompt<T>,
    ) -> Result<Reply<T>, Error> {
        match self {
            Self::Blocking => Client::new(set)
                .ignore_env()
                .api_key("main", KEY)
                .with_model("default")
                .send(prompt),
            Self::Async => runtime().block_on(
                AsyncClient::new(set)
                    .ignore_env()
                    .api_key("main", KEY)
                    .with_model("default")
                    .send(prompt),
            ),
        }
    }

    /// The parts that were shown, and the result.
    pub fn stream(self, set: &CommandSet) -> (Vec<String>, Result<Reply<String>, Error>) {
        let mut parts = Vec::new();
        let show = |part: &str| parts.push(part.to_owned());
        let result = match self {
            Self::Blocking => {
                Client::new(set).ignore_env().api_key("main", KEY).stream(&prompt(), show)
            }
            Self::Async => runtime().block_on(
                AsyncClient::new(set).ignore_env().api_key("main", KEY).stream(&prompt(), show),
            ),
        };
        (parts, result)
    }
}
