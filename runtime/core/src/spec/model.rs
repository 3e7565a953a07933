use crate::Shared::Static;
use crate::{List, Text};

/// A file in `models/`.
#[derive(Debug, Clone, PartialEq)]
pub struct ModelSpec {
    /// The name that commands use.
    pub id: Text,
    /// The id of a backend, or a provider such as `openai`.
    pub backend: Text,
    /// The backend's operation to call.
    pub operation: Text,
    /// The name that the backend knows.
    pub model: Text,
    /// The model to try once if this one's backend fails.
    pub fallback: Option<Text>,
    /// Its settings.
    pub generation: Generation,
    /// The file that defines it.
    pub path: Text,
}

/// `[generation]`. What is not set is not sent.
#[derive(Debug, Clone, PartialEq)]
pub struct Generation {
    /// Sampling temperature.
    pub temperature: Option<f64>,
    /// The token limit of the answer.
    pub max_tokens: Option<u64>,
    /// Nucleus sampling.
    pub top_p: Option<f64>,
    /// The sampler's seed.
    pub seed: Option<i64>,
    /// Texts that end the answer.
    pub stop: Option<List<Text>>,
    /// The reasoning effort.
    pub effort: Option<Text>,
    /// The tokens that Ollama makes room for, the answer included.
    pub context_length: Option<u64>,
    /// Whether the service is asked to cache the system message and the examples.
    pub cache: Option<bool>,
    /// More fields of the request, each with its value as JSON.
    pub extra: List<(Text, Text)>,
}

impl Generation {
    /// Nothing set.
    pub const EMPTY: Self = Self {
        temperature: None,
        max_tokens: None,
        top_p: None,
        seed: None,
        stop: None,
        effort: None,
        context_length: None,
        cache: None,
        extra: Static(&[]),
    };

    /// These settings, with `base`'s for each key that they leave unset.
    #[must_use]
    pub fn over(&self, base: &Self) -> Self {
        let unset = |(key, _): &&(Text, Text)| self.extra.iter().all(|(own, _)| own != key);
        Self {
            temperature: self.temperature.or(base.temperature),
            max_tokens: self.max_tokens.or(base.max_tokens),
            top_p: self.top_p.or(base.top_p),
            seed: self.seed.or(base.seed),
            stop: self.stop.as_ref().or(base.stop.as_ref()).cloned(),
            effort: self.effort.as_ref().or(base.effort.as_ref()).cloned(),
            context_length: self.context_length.or(base.context_length),
            cache: self.cache.or(base.cache),
            extra: base.extra.iter().filter(unset).chain(&*self.extra).cloned().collect(),
        }
    }
}
