//! The methods that set up a type with a field `config`, written once for all such types.

/// For both clients and for `Cli`.
macro_rules! extensions {
    () => {
        /// Sends every request to `backend`, in place of the built-in ones.
        #[must_use = "it is not changed in place"]
        pub fn backend(mut self, backend: impl $crate::Backend) -> Self {
            self.config.backend = Some(std::sync::Arc::new(backend));
            self
        }

        /// Passes every request through `layer`. The first layer that is added sees it first.
        #[must_use = "it is not changed in place"]
        pub fn layer(mut self, layer: impl $crate::Layer) -> Self {
            self.config.layers.push(std::sync::Arc::new(layer));
            self
        }

        /// Tells `observer` of each try, retry, fallback and answer, and of the end of each call.
        #[must_use = "it is not changed in place"]
        pub fn observe(
            mut self,
            observer: impl Fn(&$crate::Event<'_>) + Send + Sync + 'static,
        ) -> Self {
            self.config.observers.push(std::sync::Arc::new(observer));
            self
        }
    };
}
pub(crate) use extensions;

/// For both clients.
macro_rules! settings {
    () => {
        $crate::client::settings::extensions!();

        /// The model for commands that name none. It comes before the model file `default`.
        #[must_use]
        pub fn default_model(mut self, name: impl Into<String>) -> Self {
            self.config.routing.default_model = Some(name.into());
            self
        }

        /// Moves a backend, or a provider such as `openai`, to another address.
        #[must_use]
        pub fn base_url(mut self, backend: impl Into<String>, url: impl Into<String>) -> Self {
            self.config.routing.base_urls.insert(backend.into(), url.into());
            self
        }

        /// The key of a backend, or of a provider such as `openai`. No other is ever sent it.
        #[must_use]
        pub fn api_key(mut self, backend: impl Into<String>, key: impl Into<String>) -> Self {
            self.config.routing.api_keys.insert(backend.into(), key.into());
            self
        }

        /// Keeps each answer that met its contract in `folder`, and answers the same call from there.
        #[must_use]
        pub fn cache(mut self, folder: impl Into<std::path::PathBuf>) -> Self {
            self.config.cache = Some(folder.into());
            self
        }

        /// Takes no model, address, key, header or proxy from the environment.
        #[must_use]
        pub fn ignore_env(mut self) -> Self {
            self.config.routing.ignore_env = true;
            self
        }

        /// A client that uses this model whatever a command names, and shares this one's connections.
        #[must_use]
        pub fn with_model(&self, name: impl Into<String>) -> Self {
            let mut client = self.clone();
            client.config.routing.model = Some(name.into());
            client
        }
    };
}
pub(super) use settings;
