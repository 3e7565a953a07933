//! What decides where a command goes: the files, the caller's settings and the environment.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use include_commands_core::providers::{Alias, Named, is_claude_model};
use include_commands_core::spec::{BackendKind, Generation, OwnedSet, Spec};

/// How much of the terminal an interactive program gets.
#[derive(Clone, Copy, PartialEq, Eq)]
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
pub(crate) enum Handover {
    /// All of it, so what the program prints is no answer that we see.
    Whole,
    /// Its standard output stays the answer.
    ExceptOutput,
}

#[derive(Clone, Default)]
pub(crate) struct Routing {
    pub set: OwnedSet,
    /// Wins over every other choice of model, as `--model` does.
    pub model: Option<String>,
    pub default_model: Option<String>,
    /// What `config model` saved. It is a chat model, so a `binary` command passes it over.
    pub saved_model: Option<String>,
    /// Wins over the settings of the command and of its model, as `--set` does.
    pub generation: Option<Generation>,
    /// By the id of a backend or provider.
    pub base_urls: HashMap<String, String>,
    pub api_keys: HashMap<String, String>,
    /// What each backend's `api_key_command` printed, and when.
    pub fetched_keys: Arc<Mutex<HashMap<String, (String, Instant)>>>,
    /// Held while such a program runs.
    pub key_commands: Arc<Mutex<()>>,
    pub ignore_env: bool,
    /// Whether the caller's own HTTP client picks the proxy.
    pub ignore_proxy: bool,
    /// Set only for a single run on a command line that has a terminal.
    pub handover: Option<Handover>,
}

impl Routing {
    pub fn raw_var(&self, name: &str) -> Option<String> {
        let value = if self.ignore_env { None } else { std::env::var_os(name) };
        value.map(|value| value.to_string_lossy().into_owned())
    }

    /// A setting from the environment. A `.env` file saved on Windows leaves a carriage return on
    /// it, and CI systems make an empty one of a secret that is not defined.
    pub fn var(&self, name: &str) -> Option<String> {
        self.raw_var(name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
    }

    /// The name that the caller or the environment gives, which wins over the command's.
    pub fn forced_model(&self, spec: &Spec) -> Option<String> {
        let from_env =
            || (!spec.input.is_binary()).then(|| self.var(&self.set.package.model_variable()))?;
        self.model.clone().or_else(from_env)
    }

    pub fn model_name(&self, spec: &Spec) -> Option<String> {
        self.forced_model(spec).or_else(|| self.own_model(spec)).or_else(|| self.usual_model(spec))
    }

    /// The command's `model`. A Claude command means by it which model its agent should use, so
    /// where the default is a program, the name is that program's to read.
    fn own_model(&self, spec: &Spec) -> Option<String> {
        let name = spec.settings.model.as_deref()?;
        let is_for_agent =
            spec.claude.is_some() && is_claude_model(name) && self.set.model(name).is_none();
        Some(match self.usual_program(spec).filter(|_| is_for_agent) {
            Some(program) => format!("{program}/{name}"),
            None => name.to_owned(),
        })
    }

    /// The backend of the default model, if that is a program.
    fn usual_program(&self, spec: &Spec) -> Option<String> {
        let name = self.usual_model(spec)?;
        let id = match self.set.resolve(&name)? {
            Named::Model(file) => &file.backend,
            Named::Direct { backend, .. } => backend,
            Named::Alias(_) => return None,
        };
        (self.set.backend(id)?.kind == BackendKind::Program).then(|| id.to_owned())
    }

    /// The model of a command that names none.
    fn usual_model(&self, spec: &Spec) -> Option<String> {
        self.default_model
            .clone()
            .or_else(|| self.saved_model.clone().filter(|_| !spec.input.is_binary()))
            .or_else(|| self.set.model("default").map(|model| model.id.to_string()))
    }

    /// The caller's settings, over the command's, over those `of_model`.
    pub fn generation(&self, spec: &Spec, of_model: &Generation) -> Generation {
        let of_files = spec.settings.generation.over(of_model);
        match &self.generation {
            Some(own) => own.over(&of_files),
            None => of_files,
        }
    }

    pub fn model_of(&self, alias: &Alias) -> String {
        self.var(alias.variable).unwrap_or_else(|| alias.model.to_owned())
    }
}
