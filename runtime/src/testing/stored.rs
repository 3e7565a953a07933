//! The recordings that a case has, by what they are worth today.

use std::path::{Path, PathBuf};

use include_commands_core::case::Case;

use super::recording::{Recording, Unusable};
use super::store;

pub(super) struct Stored {
    /// The name that the folder gives the command's model, or an empty one.
    pub own_model: String,
    pub current: Vec<Recording>,
    /// Each stood for a model that the command no longer has.
    pub superseded: Vec<Recording>,
    pub unusable: Vec<(PathBuf, Unusable)>,
}

impl Stored {
    pub fn read(base: &Path, case: &Case, own_model: String) -> Self {
        let mut stored =
            Self { own_model, current: Vec::new(), superseded: Vec::new(), unusable: Vec::new() };
        for (path, read) in store::read_all(base, &case.recordings()) {
            match read {
                Ok(recording) if stored.supersedes(&recording) => stored.superseded.push(recording),
                Ok(recording) => stored.current.push(recording),
                Err(why) => stored.unusable.push((path, why)),
            }
        }
        stored
    }

    fn supersedes(&self, recording: &Recording) -> bool {
        let Some(model_then) = &recording.default_for else { return false };
        *model_then != self.own_model && recording.model != self.own_model
    }

    fn all(&self) -> impl Iterator<Item = &Recording> {
        self.current.iter().chain(&self.superseded)
    }

    pub fn of_model(&self, model: &str) -> Option<&Recording> {
        self.all().find(|recording| recording.model == model)
    }

    /// Whether the command names another model now, and nothing stands for that one yet.
    pub fn lacks_new_model(&self) -> bool {
        let has_default = self.current.iter().any(|recording| recording.default_for.is_some());
        !self.own_model.is_empty() && !self.superseded.is_empty() && !has_default
    }

    /// The model that graded the answers of `model`, or else those of another.
    pub fn judge(&self, model: &str) -> Option<String> {
        let repeats = self.of_model(model).into_iter().chain(self.all()).flat_map(|it| &it.repeats);
        let mut judgements = repeats.filter_map(|repeat| repeat.judgement.as_ref());
        judgements.next().map(|judgement| judgement.model.clone())
    }

    /// Takes out the file of `model`, if it is unusable.
    pub fn take_unusable(&mut self, model: &str) -> Option<(PathBuf, Unusable)> {
        let name = store::file_name(model);
        let at = self.unusable.iter().position(|(path, _)| path.ends_with(&name))?;
        Some(self.unusable.remove(at))
    }
}
