//! How a trial ended, and that in words.

use std::collections::HashSet;
use std::fmt::Display;
use std::path::PathBuf;
use std::time::Duration;

use include_commands_core::Rendered;
use include_commands_core::case::{Case, Failure};

use super::recording::Repeat;
use super::settings::Settings;
use crate::Usage;
use crate::excerpt::excerpt;
use crate::usage::total;

/// Why an answer could not be compared with its expectations.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Problem {
    /// Which kind.
    pub kind: ProblemKind,
    /// What is wrong.
    pub message: String,
    /// If recording mends it, the options that it needs besides `--record`.
    pub to_record: Option<&'static str>,
}

/// The kinds of problem, the gravest last.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ProblemKind {
    /// An answer or a verdict was never recorded.
    Missing,
    /// It was recorded for another request.
    Outdated,
    /// A file cannot be read.
    Damaged,
    /// The backend failed.
    Backend,
    /// A model, a key, a variable or a file is missing or wrong.
    Setup,
}

impl Problem {
    pub(super) fn new(kind: ProblemKind, message: impl Display) -> Self {
        let to_record = (kind <= ProblemKind::Outdated).then_some("");
        Self { kind, message: message.to_string(), to_record }
    }

    pub(super) fn setup(message: impl Display) -> Self {
        Self::new(ProblemKind::Setup, message)
    }

    pub(super) fn needing(self, options: &'static str) -> Self {
        Self { to_record: Some(options), ..self }
    }

    pub(super) fn of_judge(self, model: &str) -> Self {
        Self { message: format!("the judge `{model}` gave no verdict: {}", self.message), ..self }
    }
}

/// One repeat. Its texts hold no secret, and may hold any character.
#[derive(Default)]
pub struct Run {
    /// Why it has no verdict.
    pub problem: Option<Problem>,
    /// The expectations that it did not meet.
    pub failures: Vec<Failure>,
    /// The checked answer, or else what the model said.
    pub output: Option<String>,
    /// What was recorded before the model was asked.
    pub previous: Option<String>,
    /// The judge's reason.
    pub reason: Option<String>,
    /// The fallback, if that answered.
    pub fallback: Option<String>,
    /// The tokens of the call, without the judge's.
    pub usage: Option<Usage>,
    /// How long the model took, if it was asked.
    pub time: Option<Duration>,
    /// What the call warned of.
    pub warnings: Vec<String>,
    pub(super) repeat: Option<Repeat>,
}

impl Run {
    /// Whether it met every expectation.
    pub fn passed(&self) -> bool {
        self.problem.is_none() && self.failures.is_empty()
    }
}

/// How one case fared with one model.
pub struct Verdict<'a> {
    /// The case.
    pub case: &'a Case,
    /// As [`Trial::model`](super::Trial::model).
    pub model: String,
    /// The prompt, with a placeholder for each variable.
    pub prompt: Option<Rendered>,
    /// Each repeat. There is at least one.
    pub runs: Vec<Run>,
    /// Whether its recording was written.
    pub is_stored: bool,
    /// The recordings of the command's earlier model, which that one replaced.
    pub removed: Vec<PathBuf>,
}

impl Verdict<'_> {
    /// The gravest problem of any repeat.
    pub fn problem(&self) -> Option<&Problem> {
        self.runs.iter().filter_map(|run| run.problem.as_ref()).max_by_key(|problem| problem.kind)
    }

    /// How many repeats passed.
    pub fn passes(&self) -> usize {
        self.runs.iter().filter(|run| run.passed()).count()
    }

    /// Whether every repeat has a verdict, and enough of them passed.
    pub fn passed(&self) -> bool {
        let rate = self.passes() as f64 / self.runs.len() as f64;
        self.problem().is_none() && rate >= self.case.expect.pass_rate
    }

    /// How many different outputs the repeats had.
    pub fn distinct_outputs(&self) -> usize {
        self.runs.iter().filter_map(|run| run.output.as_ref()).collect::<HashSet<_>>().len()
    }

    /// The tokens of all repeats.
    pub fn usage(&self) -> Option<Usage> {
        self.runs.iter().map(|run| run.usage).fold(None, total)
    }

    /// How long the model took for all repeats that it was asked for.
    pub fn time(&self) -> Option<Duration> {
        self.runs.iter().map(|run| run.time).fold(None, total)
    }

    /// All that is wrong, and what to run.
    pub fn explain(&self, settings: &Settings) -> String {
        let mut lines = self.failures();
        if let Some(problem) = self.problem() {
            let command = |more| settings.record_command(&[&self.case.name], more);
            lines.push(problem.message.clone());
            lines.extend(problem.to_record.map(|more| format!("run: {}", command(more))));
        }
        lines.join("\n")
    }

    /// What was expected and what came, for the first few outputs that failed.
    pub fn failures(&self) -> Vec<String> {
        const MOST_OUTPUTS: usize = 3;
        let mut seen = HashSet::new();
        let mut failed: Vec<_> = self.runs.iter().filter(|run| !run.failures.is_empty()).collect();
        failed.retain(|run| seen.insert(&run.output));
        let mut lines = Vec::new();
        if self.runs.len() > 1 && !failed.is_empty() {
            let (passes, runs, rate) = (self.passes(), self.runs.len(), self.case.expect.pass_rate);
            lines.push(format!("{passes} of {runs} repeats passed, and `pass_rate` is {rate}"));
        }
        for run in failed.iter().take(MOST_OUTPUTS) {
            let output = run.output.as_deref().unwrap_or_default();
            lines.extend(run.failures.iter().map(|failure| describe(failure, output)));
            let speaker = run.fallback.as_ref().map(|name| format!("the fallback `{name}`"));
            if !output.is_empty() {
                lines.push(format!(
                    "{} said:{}",
                    speaker.as_deref().unwrap_or("the model"),
                    excerpt(output)
                ));
            }
        }
        if failed.len() > MOST_OUTPUTS {
            lines.push(format!("{} different outputs failed in all", failed.len()));
        }
        lines
    }
}

/// Without the value, where that is the whole output, which follows.
fn describe(failure: &Failure, output: &str) -> String {
    const MOST_CHARACTERS: usize = 400;
    let Failure { what, expected, got } = failure;
    if serde_json::from_str::<String>(got).is_ok_and(|got| got == output) {
        return format!("{what}: expected {expected}");
    }
    match got.char_indices().nth(MOST_CHARACTERS) {
        Some((end, _)) => format!("{what}: expected {expected}, got {}…", &got[..end]),
        None => failure.to_string(),
    }
}
