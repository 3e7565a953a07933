//! The services that can be named without a backend file, and what a model's name refers to.

use crate::Shared::Static;
use crate::spec::KeyHeader::{self, ApiKey, Bearer};
use crate::spec::{BackendKind, BackendSpec, CommandSet, ModelSpec};

/// All that we know of a service that needs no backend file.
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
    /// The variables that can hold its key, of which the first that is set counts.
    pub key_variables: &'static [(&'static str, KeyHeader)],
    /// Whether its usual address needs a key.
    pub needs_key: bool,
    /// Variables that are each sent as a header, with that header's name.
    pub header_variables: &'static [(&'static str, &'static str)],
    /// A variable that holds more headers, with `Name: value` on each line.
    pub headers_variable: Option<&'static str>,
    /// What OpenTelemetry's conventions call it.
    pub telemetry_name: &'static str,
}

/// Every provider. The variables are those of each vendor's own SDK.
pub const PROVIDERS: [Provider; 5] = [
    Provider {
        id: "openai",
        kind: BackendKind::OpenAi,
        url: "https://api.openai.com/v1",
        url_variable: "OPENAI_BASE_URL",
        key_variables: &[("OPENAI_API_KEY", Bearer)],
        needs_key: true,
        header_variables: &[
            ("OPENAI_ORG_ID", "OpenAI-Organization"),
            ("OPENAI_PROJECT_ID", "OpenAI-Project"),
        ],
        headers_variable: Some("OPENAI_CUSTOM_HEADERS"),
        telemetry_name: "openai",
    },
    Provider {
        id: "anthropic",
        kind: BackendKind::Anthropic,
        url: "https://api.anthropic.com",
        url_variable: "ANTHROPIC_BASE_URL",
        key_variables: &[("ANTHROPIC_API_KEY", ApiKey), ("ANTHROPIC_AUTH_TOKEN", Bearer)],
        needs_key: true,
        header_variables: &[],
        headers_variable: Some("ANTHROPIC_CUSTOM_HEADERS"),
        telemetry_name: "anthropic",
    },
    Provider {
        id: "gemini",
        kind: BackendKind::OpenAi,
        url: "https://generativelanguage.googleapis.com/v1beta/openai",
        url_variable: "GEMINI_BASE_URL",
        key_variables: &[("GOOGLE_API_KEY", Bearer), ("GEMINI_API_KEY", Bearer)],
        needs_key: true,
        header_variables: &[],
        headers_variable: None,
        telemetry_name: "gcp.gemini",
    },
    Provider {
        id: "openrouter",
        kind: BackendKind::OpenAi,
        url: "https://openrouter.ai/api/v1",
        url_variable: "OPENROUTER_BASE_URL",
        key_variables: &[("OPENROUTER_API_KEY", Bearer)],
        needs_key: true,
        header_variables: &[],
        headers_variable: None,
        telemetry_name: "openrouter",
    },
    Provider {
        id: "ollama",
        kind: BackendKind::Ollama,
        url: "http://127.0.0.1:11434",
        url_variable: "OLLAMA_HOST",
        key_variables: &[("OLLAMA_API_KEY", Bearer)],
        needs_key: false,
        header_variables: &[],
        headers_variable: None,
        telemetry_name: "ollama",
    },
];

/// OpenAI's reasoning models refuse `max_tokens`, and many other servers ignore this newer name.
pub const OPENAI_TOKEN_LIMIT: &str = "max_completion_tokens";

/// Whether OpenAI's own models answer at `host`.
pub fn is_openai_host(host: &str) -> bool {
    const DOMAINS: [&str; 7] = [
        ".api.openai.com",
        ".openai.azure.com",
        ".openai.azure.us",
        ".services.ai.azure.com",
        ".cognitiveservices.azure.com",
        ".cognitiveservices.azure.us",
        ".api.cognitive.microsoft.com",
    ];
    let host = format!(".{}", host.to_ascii_lowercase());
    DOMAINS.iter().any(|domain| host.ends_with(domain))
}

/// Whether this port and path are those of Ollama's imitation of OpenAI.
pub fn is_ollama_v1(port: Option<u16>, path: &str) -> bool {
    port == Some(11434) && path.trim_end_matches('/') == "/v1"
}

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

const SONNET: Alias = Alias {
    name: "sonnet",
    model: "claude-sonnet-5-6",
    variable: "ANTHROPIC_DEFAULT_SONNET_MODEL",
};
const FABLE: Alias =
    Alias { name: "fable", model: "claude-fable-5-2", variable: "ANTHROPIC_DEFAULT_FABLE_MODEL" };

/// Whether `name` is a Claude model or an alias, with no backend before it.
pub fn is_claude_model(name: &str) -> bool {
    (name.starts_with("claude-") && !name.contains('/'))
        || ALIASES.iter().any(|alias| alias.name == name)
}

/// Every alias.
pub const ALIASES: [Alias; 6] = [
    Alias { name: "opus", model: "claude-opus-5-6", variable: "ANTHROPIC_DEFAULT_OPUS_MODEL" },
    SONNET,
    Alias { name: "haiku", model: "claude-haiku-5-5", variable: "ANTHROPIC_DEFAULT_HAIKU_MODEL" },
    FABLE,
    Alias { name: "best", ..FABLE },
    // Claude Code takes Opus only while it plans, and a request never does.
    Alias { name: "opusplan", ..SONNET },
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
