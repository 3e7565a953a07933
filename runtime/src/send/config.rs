//! What both clients know.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use include_commands_core::contract::Validators;
use include_commands_core::spec::CommandSet;

use super::Backend;

#[derive(Clone)]
pub(crate) struct Config {
    pub set: CommandSet,
    /// Wins over every other choice of model, as `--model` does.
    pub model: Option<String>,
    pub default_model: Option<String>,
    /// By the id of a backend or provider.
    pub base_urls: HashMap<String, String>,
    pub api_keys: HashMap<String, String>,
    pub ignore_env: bool,
    /// Whether the caller's own HTTP client picks the proxy.
    pub ignore_proxy: bool,
    pub backend: Option<Arc<dyn Backend>>,
    pub validators: Arc<Validators>,
    /// What each backend's `api_key_command` printed, and when.
    pub fetched_keys: Arc<Mutex<HashMap<String, (String, Instant)>>>,
}

impl Config {
    pub fn new(set: CommandSet) -> Self {
        Self {
            set,
            model: None,
            default_model: None,
            base_urls: HashMap::new(),
            api_keys: HashMap::new(),
            ignore_env: false,
            ignore_proxy: false,
            backend: None,
            validators: Arc::default(),
            fetched_keys: Arc::default(),
        }
    }

    pub fn raw_var(&self, name: &str) -> Option<String> {
        if self.ignore_env {
            None
        } else {
            Some(std::env::var_os(name)?.to_string_lossy().into_owned())
        }
    }

    /// A setting from the environment. A `.env` file saved on Windows leaves a carriage return on
    /// it, and CI systems make an empty one of a secret that is not defined.
    pub fn var(&self, name: &str) -> Option<String> {
        self.raw_var(name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
    }
}

impl fmt::Debug for Config {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Config")
            .field("model", &self.model)
            .field("default_model", &self.default_model)
            .field("ignore_env", &self.ignore_env)
            .finish_non_exhaustive()
    }
}

/// The settings of a client that has a field `config`.
macro_rules! settings {
    () => {
        /// The model for commands that name none. It comes before the model file `default`.
        #[must_use]
        pub fn default_model(mut self, name: impl Into<String>) -> Self {
            self.config.default_model = Some(name.into());
            self
        }

        /// Moves a backend, or a provider such as `openai`, to another address.
        #[must_use]
        pub fn base_url(mut self, backend: impl Into<String>, url: impl Into<String>) -> Self {
            self.config.base_urls.insert(backend.into(), url.into());
            self
        }

        /// The key of a backend, or of a provider such as `openai`. No other is ever sent it.
        #[must_use]
        pub fn api_key(mut self, backend: impl Into<String>, key: impl Into<String>) -> Self {
            self.config.api_keys.insert(backend.into(), key.into());
            self
        }

        /// Takes no model, address, key, header or proxy from the environment.
        #[must_use]
        pub fn ignore_env(mut self) -> Self {
            self.config.ignore_env = true;
            self
        }

        /// Sends every prompt to `backend`, in place of the built-in ones.
        #[must_use]
        pub fn backend(mut self, backend: impl $crate::Backend) -> Self {
            self.config.backend = Some(std::sync::Arc::new(backend));
            self
        }

        /// A client that uses this model whatever a command names, and shares this one's connections.
        #[must_use]
        pub fn with_model(&self, name: impl Into<String>) -> Self {
            let mut client = self.clone();
            client.config.model = Some(name.into());
            client
        }
    };
}
pub(super) use settings;
