//! A verdict as a word and as an exit code, and the sums of each model.

use std::time::Duration;

use include_commands::__private::testing::{ProblemKind, Verdict};
use include_commands::Usage;

pub fn word(verdict: &Verdict<'_>) -> &'static str {
    match verdict.problem().map(|problem| problem.kind) {
        None if verdict.passed() => "pass",
        None => "fail",
        Some(ProblemKind::Missing) => "missing",
        Some(ProblemKind::Outdated) => "outdated",
        Some(ProblemKind::Damaged) => "damaged",
        Some(ProblemKind::Backend | ProblemKind::Setup) => "error",
    }
}

pub fn exit_code(verdict: &Verdict<'_>) -> u8 {
    match verdict.problem().map(|problem| problem.kind) {
        Some(ProblemKind::Setup) => 2,
        Some(ProblemKind::Backend) => 3,
        _ if verdict.passed() => 0,
        _ => 4,
    }
}

/// The verdicts of one model.
pub struct OfModel<'a> {
    pub name: &'a str,
    pub verdicts: Vec<&'a Verdict<'a>>,
}

/// In the order in which the models first appear.
pub fn by_model<'a>(verdicts: &'a [Verdict<'a>]) -> Vec<OfModel<'a>> {
    let mut models: Vec<OfModel<'_>> = Vec::new();
    for verdict in verdicts {
        match models.iter_mut().find(|model| model.name == verdict.model) {
            Some(model) => model.verdicts.push(verdict),
            None => models.push(OfModel { name: &verdict.model, verdicts: vec![verdict] }),
        }
    }
    models
}

impl OfModel<'_> {
    pub fn label(&self) -> &str {
        if self.name.is_empty() { "(no model)" } else { self.name }
    }

    pub fn passed(&self) -> usize {
        self.verdicts.iter().filter(|verdict| verdict.passed()).count()
    }

    pub fn usage(&self) -> Option<Usage> {
        self.verdicts.iter().filter_map(|verdict| verdict.usage()).reduce(|a, b| a + b)
    }

    pub fn time(&self) -> Option<Duration> {
        self.verdicts.iter().filter_map(|verdict| verdict.time()).reduce(|a, b| a + b)
    }
}
