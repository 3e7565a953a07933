//! What lets one test go through both clients.

use include_commands::{AsyncClient, Client, CommandSet, Error, Prompt, Reply};
use include_commands_tests::Folder;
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
pub fn set(backend: &str, model: &str, more: &str) -> CommandSet {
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
