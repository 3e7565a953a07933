//! One case with one model, ready to run.

use include_commands_core::case::Case;
use include_commands_core::{Place, Rendered};

use super::recording::Recording;
use super::verdict::Problem;

/// What a Claude command's variables are in a test, on every machine.
pub(super) const PLACE: Place<'static> = Place {
    project_dir: Some("."),
    session_id: Some("00000000-0000-4000-8000-000000000000"),
    ..Place::NOWHERE
};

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
    /// The same for the judge and the reports, with the linked files that a chat model gets.
    pub shown: Rendered,
    pub recorded: Option<Recording>,
    pub is_fresh: bool,
    /// The recording to make, with no repeats yet, or why the model cannot be asked.
    pub blank: Result<Recording, Problem>,
    /// The recordings of the model that the command had before, which this one replaces.
    pub replaces: Vec<Recording>,
    /// The one that is named, or else the one that judged before.
    pub judge: Option<String>,
}

impl<'a> Trial<'a> {
    pub(super) fn failed(case: &'a Case, model: &str, problem: Problem) -> Self {
        Self { case, model: model.into(), repeats: 1, plan: Err(problem) }
    }
}
