//! Which models a case is tried with, and whether their recordings still hold.

use std::collections::HashSet;
use std::path::Path;

use include_commands_core::Rendered;
use include_commands_core::case::Case;
use include_commands_core::spec::Spec;

use super::mask::placeholder;
use super::recording::{Recording, Unusable};
use super::settings::{Mode, Settings};
use super::stored::Stored;
use super::trial::{PLACE, Plan, Trial};
use super::verdict::{Problem, ProblemKind};
use crate::Error;
use crate::call::check_input;
use crate::digest::{Digest, Hasher};
use crate::routing::{Routing, Target};

pub(super) struct Planner<'a> {
    pub base: &'a Path,
    pub settings: &'a Settings,
    /// What the folder alone says, which is the same on every machine.
    pub folder: &'a Routing,
    /// With the user's config and variables, unless this is a replay.
    pub user: &'a Routing,
}

impl Planner<'_> {
    pub fn trials<'c>(&self, case: &'c Case) -> Vec<Trial<'c>> {
        let prompt = match stable_prompt(case) {
            Ok(prompt) => prompt,
            Err(problem) => return vec![Trial::failed(case, "", problem)],
        };
        let own_model = self.folder.model_name(&case.command).unwrap_or_default();
        let mut stored = Stored::read(self.base, case, own_model);
        let mut trials = Vec::new();
        for model in self.models(&case.command, &stored) {
            trials.push(match stored.take_unusable(&model) {
                Some((path, why)) if self.is_stopped_by(&why) => {
                    Trial::failed(case, &model, unusable_problem(&path, &why))
                }
                _ => self.trial(case, &prompt, model, &stored),
            });
        }
        let checks_every_file = self.settings.models.is_empty() && self.settings.mode != Mode::Live;
        if checks_every_file && !stored.unusable.is_empty() {
            // The files are why no model is known.
            trials.retain(|trial| !trial.model.is_empty());
            for (path, why) in &stored.unusable {
                trials.push(Trial::failed(case, "", unusable_problem(path, why)));
            }
        }
        trials
    }

    fn is_stopped_by(&self, unusable: &Unusable) -> bool {
        match self.settings.mode {
            Mode::Replay => true,
            Mode::Record => matches!(unusable, Unusable::Newer),
            Mode::Live => false,
        }
    }

    /// There is at least one. Its name is empty if nothing names a model.
    fn models(&self, command: &Spec, stored: &Stored) -> Vec<String> {
        if !self.settings.models.is_empty() {
            return self.settings.models.clone();
        }
        let mut models = match (self.settings.mode, self.user.model_name(command)) {
            (Mode::Live, Some(usual)) => return vec![usual],
            (Mode::Record, Some(usual)) => vec![usual],
            _ => Vec::new(),
        };
        if stored.lacks_new_model() {
            models.push(stored.own_model.clone());
        }
        models.extend(stored.current.iter().map(|recording| recording.model.clone()));
        if models.is_empty() {
            models.push(stored.own_model.clone());
        }
        let mut seen = HashSet::new();
        models.retain(|model| seen.insert(model.clone()));
        models
    }

    fn trial<'c>(
        &self,
        case: &'c Case,
        prompt: &Rendered,
        model: String,
        stored: &Stored,
    ) -> Trial<'c> {
        let recorded = stored.of_model(&model);
        let is_default = self.is_default(&model, &case.command, stored);
        let replaces = if is_default { self.replaced_by(&model, stored) } else { Vec::new() };
        let recorded_repeats = recorded.or(replaces.first()).map(|it| it.wanted);
        let repeats = self.settings.repeat.or(recorded_repeats).unwrap_or(1);
        let by_folder = self.request_by_folder(prompt, &model);
        let target = target(&model, &case.command, self.user);
        let is_program = target.as_ref().is_ok_and(Target::is_program);
        let linked = prompt.with_linked_files().filter(|_| !is_program);
        let shown = linked.unwrap_or_else(|| prompt.clone());
        let blank = target.map_err(Problem::setup).map(|target| {
            let request = Hasher::of_request(prompt, &target).finish();
            Recording {
                model: model.clone(),
                sent_to: format!("{}/{}", target.backend.id, target.model),
                default_for: is_default.then(|| stored.own_model.clone()),
                request,
                by_folder: (by_folder != request).then_some(by_folder),
                wanted: repeats,
                repeats: Vec::new(),
            }
        });
        let is_fresh = recorded.is_some_and(|it| match (self.settings.mode, &blank) {
            (Mode::Live, _) => false,
            (Mode::Record, Ok(blank)) => it.request == blank.request,
            _ => it.request == by_folder || it.by_folder == Some(by_folder),
        });
        let judge = self.settings.judge.clone().or_else(|| stored.judge(&model));
        let (prompt, recorded) = (prompt.clone(), recorded.cloned());
        let plan = Plan { prompt, shown, recorded, is_fresh, blank, replaces, judge };
        Trial { case, model, repeats, plan: Ok(plan) }
    }

    /// Whether `model` is the command's own, or stands in for it as the user's default.
    fn is_default(&self, model: &str, command: &Spec, stored: &Stored) -> bool {
        let stood_for = stored.of_model(model).and_then(|it| it.default_for.as_ref());
        let is_users = self.user.forced_model(command).is_none()
            && self.user.model_name(command).as_deref() == Some(model);
        model == stored.own_model || stood_for == Some(&stored.own_model) || is_users
    }

    /// The superseded recordings, but for those that this run is asked for.
    fn replaced_by(&self, model: &str, stored: &Stored) -> Vec<Recording> {
        let is_asked_for = |name: &String| name == model || self.settings.models.contains(name);
        stored.superseded.iter().filter(|it| !is_asked_for(&it.model)).cloned().collect()
    }

    /// The request as far as the folder tells it, so without a model that only the user defines.
    fn request_by_folder(&self, prompt: &Rendered, model: &str) -> Digest {
        let target = target(model, prompt.spec(), self.folder)
            .unwrap_or_else(|_| Target::undefined(String::new(), prompt.spec(), self.folder));
        Hasher::of_request(prompt, &target).finish()
    }
}

fn target(model: &str, command: &Spec, routing: &Routing) -> Result<Target, Error> {
    match model {
        "" => Target::of(command, routing),
        name => Target::named(name.to_owned(), command, routing),
    }
}

fn stable_prompt(case: &Case) -> Result<Rendered, Problem> {
    let env: Vec<_> = case.command.settings.env.iter().map(|name| placeholder(name)).collect();
    let prompt = case.render(&env, PLACE).map_err(Problem::setup)?;
    check_input(&prompt).map_err(Problem::setup)?;
    Ok(prompt)
}

fn unusable_problem(path: &Path, why: &Unusable) -> Problem {
    let path = path.display();
    let message = match why {
        Unusable::Newer => format!("`{path}` is from a later release; upgrade include-commands"),
        Unusable::Damaged(why) => format!("`{path}` is damaged: {why}; restore it, or delete it"),
    };
    Problem::new(ProblemKind::Damaged, message)
}
