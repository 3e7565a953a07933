//! Which models a case is tried with, and whether their recordings still hold.

use std::path::{Path, PathBuf};

use include_commands_core::case::Case;
use include_commands_core::{Place, Rendered};

use super::mask::placeholder;
use super::recording::{Recording, Unusable};
use super::settings::{Mode, Settings};
use super::store;
use super::verdict::{Problem, ProblemKind};
use crate::call::check_input;
use crate::digest::Hasher;
use crate::routing::{Routing, Target};

/// What a Claude command's variables are in a test, on every machine.
pub(super) const PLACE: Place<'static> =
    Place { project_dir: Some("."), session_id: Some("00000000-0000-4000-8000-000000000000") };

/// One case with one model.
pub struct Trial<'a> {
    /// The case.
    pub case: &'a Case,
    /// The model's name. Empty if the trial cannot even tell that.
    pub model: String,
    /// How often it runs.
    pub repeats: usize,
    pub(super) plan: Result<Plan, Problem>,
}

pub(super) struct Plan {
    /// With a placeholder for each variable.
    pub prompt: Rendered,
    pub recorded: Option<Recording>,
    pub is_fresh: bool,
    /// The recording to make, with no repeats yet, or why the model cannot be asked.
    pub blank: Result<Recording, Problem>,
    /// The recordings of the model that the command had before, which this one replaces.
    pub replaces: Vec<Recording>,
}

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
        let failed = |model: &str, problem| Trial {
            case,
            model: model.into(),
            repeats: 1,
            plan: Err(problem),
        };
        let prompt = match stable_prompt(case) {
            Ok(prompt) => prompt,
            Err(problem) => return vec![failed("", problem)],
        };
        let (mut recordings, mut unusable) = (Vec::new(), Vec::new());
        for (path, read) in store::read_all(self.base, &case.recordings()) {
            match read {
                Ok(recording) => recordings.push(recording),
                Err(why) => unusable.push((path, why)),
            }
        }
        let mut trials = Vec::new();
        for model in self.models(case, &recordings) {
            let own =
                unusable.iter().position(|(path, _)| path.ends_with(store::file_name(&model)));
            trials.push(match (own.map(|at| unusable.remove(at)), self.settings.mode) {
                (Some(file), Mode::Replay) | (Some(file @ (_, Unusable::Newer)), Mode::Record) => {
                    failed(&model, unusable_problem(&file))
                }
                _ => self.trial(case, &prompt, model, &recordings),
            });
        }
        if self.settings.models.is_empty() && self.settings.mode != Mode::Live {
            trials.retain(|trial| !trial.model.is_empty() || unusable.is_empty());
            trials.extend(unusable.iter().map(|file| failed("", unusable_problem(file))));
        }
        trials
    }

    /// The name that the folder gives the command's model, or an empty one.
    fn own_model(&self, case: &Case) -> String {
        self.folder.model_name(&case.command).unwrap_or_default()
    }

    /// Whether it stood for a model that the command no longer has.
    fn is_superseded(&self, case: &Case, recording: &Recording) -> bool {
        let own = self.own_model(case);
        recording.model != own && recording.default_for.as_ref().is_some_and(|then| *then != own)
    }

    fn models(&self, case: &Case, recordings: &[Recording]) -> Vec<String> {
        if !self.settings.models.is_empty() {
            return self.settings.models.clone();
        }
        let (superseded, current): (Vec<_>, Vec<_>) =
            recordings.iter().partition(|it| self.is_superseded(case, it));
        let lacks_own = !superseded.is_empty() && current.iter().all(|it| it.default_for.is_none());
        let mut models: Vec<_> = current.iter().map(|it| it.model.clone()).collect();
        let usual = self.user.model_name(&case.command);
        let wanted = match self.settings.mode {
            Mode::Live if usual.is_some() => return usual.into_iter().collect(),
            Mode::Replay => None,
            Mode::Record | Mode::Live => usual,
        };
        let own =
            (lacks_own || (models.is_empty() && wanted.is_none())).then(|| self.own_model(case));
        let own = own.filter(|own| !own.is_empty() || wanted.is_none());
        for model in own.into_iter().chain(wanted) {
            if !models.contains(&model) {
                models.insert(0, model);
            }
        }
        models
    }

    fn trial<'c>(
        &self,
        case: &'c Case,
        prompt: &Rendered,
        model: String,
        recordings: &[Recording],
    ) -> Trial<'c> {
        let (spec, own) = (&*case.command, self.own_model(case));
        let digest = |target: &Target| Hasher::of_request(prompt, target).finish();
        let target = |routing| match &*model {
            "" => Target::of(spec, routing),
            name => Target::named(name.to_owned(), spec, routing),
        };
        let by_folder = target(self.folder).ok().map(|target| digest(&target));
        let without_model = digest(&Target::undefined(String::new(), spec, self.folder));
        let recorded = recordings.iter().find(|it| it.model == model).cloned();
        let is_default = model == own
            || recorded.as_ref().is_some_and(|it| it.default_for.as_ref() == Some(&own))
            || (self.user.forced_model(spec).is_none()
                && self.user.model_name(spec).as_ref() == Some(&model));
        let mut replaces = recordings.to_vec();
        replaces.retain(|it| {
            let is_wanted = it.model == model || self.settings.models.contains(&it.model);
            is_default && self.is_superseded(case, it) && !is_wanted
        });
        let before = recorded.as_ref().or(replaces.first());
        let repeats = self.settings.repeat.or(before.map(|it| it.wanted)).unwrap_or(1);
        let blank = target(self.user).map_err(Problem::setup).map(|target| {
            let request = digest(&target);
            Recording {
                model: model.clone(),
                sent_to: format!("{}/{}", target.backend.id, target.model),
                default_for: is_default.then_some(own),
                request,
                prompt: (by_folder != Some(request)).then_some(without_model),
                wanted: repeats,
                repeats: Vec::new(),
            }
        });
        let is_fresh = recorded.as_ref().is_some_and(|it| match (self.settings.mode, &blank) {
            (Mode::Live, _) => false,
            (Mode::Record, Ok(blank)) => it.request == blank.request,
            _ => it.prompt == Some(without_model) || Some(it.request) == by_folder,
        });
        let plan = Plan { prompt: prompt.clone(), recorded, is_fresh, blank, replaces };
        Trial { case, model, repeats, plan: Ok(plan) }
    }
}

fn stable_prompt(case: &Case) -> Result<Rendered, Problem> {
    let env: Vec<_> = case.command.settings.env.iter().map(|name| placeholder(name)).collect();
    let prompt = case.render(&env, PLACE).map_err(Problem::setup)?;
    check_input(&prompt).map_err(Problem::setup)?;
    Ok(prompt)
}

fn unusable_problem((path, why): &(PathBuf, Unusable)) -> Problem {
    let path = path.display();
    let message = match why {
        Unusable::Newer => format!("`{path}` is from a later release; upgrade include-commands"),
        Unusable::Damaged(why) => format!("`{path}` is damaged: {why}; restore it, or delete it"),
    };
    Problem::new(ProblemKind::Damaged, message)
}
