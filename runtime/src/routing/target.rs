//! Which model a command goes to.

use include_commands_core::providers::{self, Named, PROVIDERS, Provider};
use include_commands_core::spec::{
    BackendKind, BackendSpec, Generation, Keyword, Operation, Protocol, Spec,
};

use super::settings::Routing;
use super::url::base_url;
use crate::Error;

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

impl Target {
    pub fn of(spec: &Spec, routing: &Routing) -> Result<Self, Error> {
        let Some(name) = routing.model_name(spec) else {
            let problem = format!("no model is named for `{}`", spec.slash_name());
            return Err(no_model(&problem, spec, routing));
        };
        let target = Self::named(name, spec, routing)?;
        let sets_more =
            |set: &Generation| Generation { effort: None, ..set.clone() } != Generation::EMPTY;
        if target.is_program() && routing.generation.as_ref().is_some_and(sets_more) {
            let name = target.name;
            return Err(Error::Config(format!(
                "`{name}` is a program, so `--set` can give it only `effort`"
            )));
        }
        Ok(target)
    }

    pub fn named(name: String, spec: &Spec, routing: &Routing) -> Result<Self, Error> {
        let set = &routing.set;
        let (backend, model, file) = match set.resolve(&name) {
            Some(Named::Model(file)) => (&*file.backend, file.model.to_string(), Some(file)),
            Some(Named::Direct { backend, model }) => (backend, model.to_owned(), None),
            Some(Named::Alias(alias)) => ("anthropic", routing.model_of(alias), None),
            None => return Err(no_model(&format!("unknown model `{name}`"), spec, routing)),
        };
        let provider = Provider::find(backend).filter(|_| set.backend(backend).is_none());
        let Some(mut backend) = set.backend_or_provider(backend) else {
            return Err(Error::Config(format!("the backend of `{name}` is not defined")));
        };
        let protocol = protocol_of(spec);
        let mut operations = backend.effective_operations();
        operations.retain(|it| {
            it.protocol == protocol && file.is_none_or(|file| file.operation == it.name)
        });
        operations.sort_by_key(|it| &*it.name != protocol.word());
        let Some(operation) = operations.into_iter().next() else {
            let (command, protocol) = (spec.slash_name(), protocol.word());
            let message = format!("`{command}` needs a {protocol} model, and `{name}` is not one");
            return Err(Error::Config(message));
        };
        suit_address(&mut backend, provider, routing);
        let of_model = file.map_or(&Generation::EMPTY, |file| &file.generation);
        Ok(Self {
            model,
            backend,
            provider,
            operation,
            generation: routing.generation(spec, of_model),
            fallback: file.and_then(|file| file.fallback.as_deref()).map(str::to_owned),
            name,
        })
    }

    /// A model that no file or provider defines, for a request that no built-in backend sends. It
    /// has OpenAI's shape.
    pub fn undefined(name: String, spec: &Spec, routing: &Routing) -> Self {
        Self {
            model: name.clone(),
            name,
            backend: BackendSpec { structured_output: true, ..BackendSpec::EMPTY },
            provider: None,
            operation: Operation::usual(protocol_of(spec)),
            generation: routing.generation(spec, &Generation::EMPTY),
            fallback: None,
        }
    }

    pub fn is_program(&self) -> bool {
        self.backend.kind == BackendKind::Program
    }
}

/// Two services that speak OpenAI's chat need something else of us, and their addresses tell them.
fn suit_address(backend: &mut BackendSpec, provider: Option<&Provider>, routing: &Routing) {
    if backend.kind != BackendKind::OpenAi {
        return;
    }
    let url = base_url(backend, provider, routing).ok().and_then(|it| it.parse::<http::Uri>().ok());
    let Some(url) = url else { return };
    if backend.max_tokens_field.is_none() && url.host().is_some_and(providers::is_openai_host) {
        backend.max_tokens_field = Some(providers::OPENAI_TOKEN_LIMIT.into());
    }
    if backend.operations.is_empty() && providers::is_ollama_v1(url.port_u16(), url.path()) {
        backend.kind = BackendKind::Ollama;
    }
}

fn no_model(problem: &str, spec: &Spec, routing: &Routing) -> Error {
    let set = &routing.set;
    let mut message = match protocol_of(spec) {
        Protocol::Chat => format!(
            "{problem}\nname one with `--model` or {}, such as `ollama/llama3.2`, `openai/gpt-6-luna` or `sonnet`",
            set.package.model_variable()
        ),
        Protocol::Transcriptions => {
            format!("{problem}\nname one with `--model`, such as `openai/gpt-transcribe`")
        }
    };
    let providers: Vec<_> = PROVIDERS.iter().map(|provider| provider.id).collect();
    message += &format!("\nproviders: {}", providers.join(", "));
    if !set.models.is_empty() {
        let ids: Vec<_> = set.models.iter().map(|model| &*model.id).collect();
        message += &format!("\nmodels: {}", ids.join(", "));
    }
    Error::Config(message)
}
