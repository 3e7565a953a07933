//! All that the calls of one client share.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use include_commands_core::contract::Validators;
use include_commands_core::spec::{CommandSet, Spec};

use super::event::Event;
use super::quirk::KnownQuirks;
use super::sent_schemas::SentSchemas;
use crate::routing::{Routing, Target};
use crate::{Backend, Error, Layer};

pub(crate) type Observer = Arc<dyn Fn(&Event<'_>) + Send + Sync>;

#[derive(Clone, Default)]
pub(crate) struct Config {
    pub routing: Routing,
    /// Stands in for the built-in backends.
    pub backend: Option<Arc<dyn Backend>>,
    /// The outermost first.
    pub layers: Vec<Arc<dyn Layer>>,
    /// The folder of the cache, if that is on.
    pub cache: Option<PathBuf>,
    #[cfg(feature = "test")]
    pub transcript: Option<super::said::Transcript>,
    pub observers: Vec<Observer>,
    pub validators: Arc<Validators>,
    pub sent_schemas: Arc<SentSchemas>,
    pub quirks: Arc<KnownQuirks>,
}

impl Config {
    pub fn new(set: &CommandSet) -> Self {
        Self { routing: Routing { set: set.into(), ..Routing::default() }, ..Self::default() }
    }

    /// Whether a request for `target` starts a program, which may be an agent with tools.
    pub fn runs_program(&self, target: &Target) -> bool {
        target.is_program() && self.backend.is_none()
    }

    /// The user's own backend may know names that no file defines, or need none.
    pub fn target(&self, spec: &Spec) -> Result<Target, Error> {
        if self.backend.is_none() {
            return Target::of(spec, &self.routing);
        }
        let name = self.routing.model_name(spec);
        let defined = name.as_ref().and_then(|_| Target::of(spec, &self.routing).ok());
        Ok(defined
            .unwrap_or_else(|| Target::undefined(name.unwrap_or_default(), spec, &self.routing)))
    }
}

impl fmt::Debug for Config {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Config")
            .field("model", &self.routing.model)
            .field("default_model", &self.routing.default_model)
            .field("ignore_env", &self.routing.ignore_env)
            .finish_non_exhaustive()
    }
}
