//! The services that can be named without a backend file, and what a model's name refers to.

use crate::Shared::Static;
use crate::spec::{BackendKind, BackendSpec, CommandSet, ModelSpec};

/// A service with well-known variables.
#[derive(Debug)]
pub struct Provider {
    /// What stands before the `/`.
    pub id: &'static str,
    /// Its interface.
    pub kind: BackendKind,
    /// Where it is, unless `url_variable` says otherwise.
    pub url: &'static str,
    /// The variable that moves it.
    pub url_variable: &'static str,
    /// The variable that holds its key.
    pub key_variable: &'static str,
}

/// Every provider.
pub const PROVIDERS: [Provider; 5] = [
    Provider {
        id: "openai",
        kind: BackendKind::OpenAi,
        url: "https://api.openai.com/v1",
        url_variable: "OPENAI_BASE_URL",
        key_variable: "OPENAI_API_KEY",
    },
    Provider {
        id: "anthropic",
        kind: BackendKind::Anthropic,
        url: "https://api.anthropic.com",
        url_variable: "ANTHROPIC_BASE_URL",
        key_variable: "ANTHROPIC_API_KEY",
    },
    Provider {
        id: "gemini",
        kind: BackendKind::OpenAi,
        url: "https://generativelanguage.googleapis.com/v1beta/openai",
        url_variable: "GEMINI_BASE_URL",
        key_variable: "GEMINI_API_KEY",
    },
    Provider {
        id: "openrouter",
        kind: BackendKind::OpenAi,
        url: "https://openrouter.ai/api/v1",
        url_variable: "OPENROUTER_BASE_URL",
        key_variable: "OPENROUTER_API_KEY",
    },
    Provider {
        id: "ollama",
        kind: BackendKind::OpenAi,
        url: "http://127.0.0.1:11434/v1",
        url_variable: "OLLAMA_HOST",
        key_variable: "OLLAMA_API_KEY",
    },
];

/// A short name for a Claude model.
#[derive(Debug)]
pub struct Alias {
    /// The short name.
    pub name: &'static str,
    /// The model that it means, unless `variable` names another.
    pub model: &'static str,
    /// The variable that overrides it.
    pub variable: &'static str,
}

/// Every alias.
pub const ALIASES: [Alias; 3] = [
    Alias { name: "opus", model: "claude-opus-5-6", variable: "ANTHROPIC_DEFAULT_OPUS_MODEL" },
    Alias {
        name: "sonnet",
        model: "claude-sonnet-5-6",
        variable: "ANTHROPIC_DEFAULT_SONNET_MODEL",
    },
    Alias { name: "haiku", model: "claude-haiku-5-5", variable: "ANTHROPIC_DEFAULT_HAIKU_MODEL" },
];

/// What a model's name refers to.
#[derive(Debug)]
pub enum Named<'a> {
    /// A model file.
    Model(&'a ModelSpec),
    /// A model of a backend or provider.
    Direct {
        /// The id of the backend or provider.
        backend: &'a str,
        /// The name that is sent.
        model: &'a str,
    },
    /// A Claude model by its short name.
    Alias(&'static Alias),
}

impl Provider {
    /// The provider with this id.
    pub fn find(id: &str) -> Option<&'static Self> {
        PROVIDERS.iter().find(|provider| provider.id == id)
    }

    /// The provider as a backend, without its address and key.
    pub fn backend(&self) -> BackendSpec {
        BackendSpec {
            id: Static(self.id),
            kind: self.kind,
            structured_output: true,
            ..BackendSpec::EMPTY
        }
    }
}

impl CommandSet {
    /// The backend with this id: a declared one, or else a provider.
    pub fn backend_or_provider(&self, id: &str) -> Option<BackendSpec> {
        self.backend(id).cloned().or_else(|| Provider::find(id).map(Provider::backend))
    }

    /// What `name` refers to, if anything.
    pub fn resolve<'a>(&'a self, name: &'a str) -> Option<Named<'a>> {
        if let Some(model) = self.model(name) {
            return Some(Named::Model(model));
        }
        if let Some((backend, model)) = name.split_once('/') {
            let known = self.backend(backend).is_some() || Provider::find(backend).is_some();
            return (known && !model.is_empty()).then_some(Named::Direct { backend, model });
        }
        if name.starts_with("claude-") {
            return Some(Named::Direct { backend: "anthropic", model: name });
        }
        ALIASES.iter().find(|alias| alias.name == name).map(Named::Alias)
    }
}
