//! Which model a command goes to.

use include_commands_core::providers::{Alias, Named, PROVIDERS, Provider};
use include_commands_core::spec::{
    BackendKind, BackendSpec, Generation, Keyword, Operation, Protocol, Spec,
};

use super::Error;
use super::config::Config;

/// A model and its backend: all that the body of a request depends on.
#[derive(Debug, Clone)]
pub(crate) struct Target {
    /// The name by which it was chosen.
    pub name: String,
    /// The name that is sent.
    pub model: String,
    pub backend: BackendSpec,
    /// Set if the backend is a shorthand, which no file declares.
    pub provider: Option<&'static Provider>,
    pub operation: Operation,
    pub generation: Generation,
    pub fallback: Option<String>,
}

fn protocol_of(spec: &Spec) -> Protocol {
    if spec.input.is_binary() { Protocol::Transcriptions } else { Protocol::Chat }
}

impl Config {
    /// The name that the caller or the environment gives, which wins over the command's.
    pub fn forced_model(&self, spec: &Spec) -> Option<String> {
        let from_env =
            || (!spec.input.is_binary()).then(|| self.var(&self.set.package.model_variable()))?;
        self.model.clone().or_else(from_env)
    }

    pub fn model_name(&self, spec: &Spec) -> Option<String> {
        self.forced_model(spec)
            .or_else(|| spec.settings.model.as_deref().map(str::to_owned))
            .or_else(|| self.default_model.clone())
            .or_else(|| self.set.model("default").map(|model| model.id.to_string()))
    }

    pub fn model_of(&self, alias: &Alias) -> String {
        self.var(alias.variable).unwrap_or_else(|| alias.model.to_owned())
    }

    pub fn target(&self, spec: &Spec) -> Result<Target, Error> {
        match self.model_name(spec) {
            Some(name) => self.target_named(name, spec),
            None => {
                Err(self.no_model(&format!("no model is named for `{}`", spec.slash_name()), spec))
            }
        }
    }

    pub fn target_named(&self, name: String, spec: &Spec) -> Result<Target, Error> {
        let (backend, model, file) = match self.set.resolve(&name) {
            Some(Named::Model(file)) => (&*file.backend, file.model.to_string(), Some(file)),
            Some(Named::Direct { backend, model }) => (backend, model.to_owned(), None),
            Some(Named::Alias(alias)) => ("anthropic", self.model_of(alias), None),
            None => return Err(self.no_model(&format!("unknown model `{name}`"), spec)),
        };
        let provider = Provider::find(backend).filter(|_| self.set.backend(backend).is_none());
        let backend = self.set.backend_or_provider(backend);
        let mut backend = backend
            .ok_or_else(|| Error::Config(format!("the backend of `{name}` is not defined")))?;
        let protocol = protocol_of(spec);
        let mut operations = backend.effective_operations();
        operations.retain(|it| {
            it.protocol == protocol && file.is_none_or(|file| file.operation == it.name)
        });
        operations.sort_by_key(|it| &*it.name != protocol.word());
        let Some(operation) = operations.into_iter().next() else {
            let command = spec.slash_name();
            return Err(Error::Config(format!(
                "`{command}` needs a {} model, and `{name}` is not one",
                protocol.word()
            )));
        };
        // OpenAI's reasoning models refuse `max_tokens`, and Ollama ignores the newer name.
        if backend.max_tokens_field.is_none() && self.is_openai(&backend, provider) {
            backend.max_tokens_field = Some("max_completion_tokens".into());
        }
        Ok(Target {
            model,
            backend,
            provider,
            operation,
            generation: spec
                .settings
                .generation
                .over(file.map_or(&Generation::EMPTY, |file| &file.generation)),
            fallback: file.and_then(|file| file.fallback.as_deref()).map(str::to_owned),
            name,
        })
    }

    fn is_openai(&self, backend: &BackendSpec, provider: Option<&Provider>) -> bool {
        let url =
            (backend.kind == BackendKind::OpenAi).then(|| self.base_url_of(backend, provider).ok());
        let url = url.flatten().and_then(|url| url.parse::<http::Uri>().ok());
        let host = url.as_ref().and_then(http::Uri::host).unwrap_or_default();
        host == "api.openai.com"
            || host.ends_with(".api.openai.com")
            || host.ends_with(".openai.azure.com")
    }

    fn no_model(&self, problem: &str, spec: &Spec) -> Error {
        let providers: Vec<_> = PROVIDERS.iter().map(|provider| provider.id).collect();
        let mut message = match protocol_of(spec) {
            Protocol::Chat => format!(
                "{problem}\nname one with `--model` or {}, such as `ollama/llama3.2`, `openai/gpt-5` or `sonnet`",
                self.set.package.model_variable()
            ),
            Protocol::Transcriptions => {
                format!("{problem}\nname one with `--model`, such as `openai/whisper-1`")
            }
        };
        message += &format!("\nproviders: {}", providers.join(", "));
        if !self.set.models.is_empty() {
            let ids: Vec<_> = self.set.models.iter().map(|model| &*model.id).collect();
            message += &format!("\nmodels: {}", ids.join(", "));
        }
        Error::Config(message)
    }

    /// The target for showing a request. A model that only the user's own machine could define is
    /// no obstacle: the request then has OpenAI's shape.
    #[cfg(feature = "cli")]
    pub fn target_to_show(&self, spec: &Spec) -> Result<Target, Error> {
        let name = self.model_name(spec).unwrap_or_default();
        if self.forced_model(spec).is_some() || self.set.resolve(&name).is_some() {
            return self.target_named(name, spec);
        }
        Ok(Target {
            model: name.clone(),
            name,
            backend: PROVIDERS[0].backend(),
            provider: None,
            operation: Operation::usual(protocol_of(spec)),
            generation: spec.settings.generation.clone(),
            fallback: None,
        })
    }
}
