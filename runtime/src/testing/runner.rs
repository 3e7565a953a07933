//! Runs the repeats of a trial, and stores what was said.

use std::path::{Path, PathBuf};

use include_commands_core::Rendered;
use include_commands_core::case::{Case, Expect, Failure};
use include_commands_core::read::text::read_file;
use include_commands_core::spec::CommandSet;

use super::exchange::{Ending, Exchange, output};
use super::judge::Judge;
use super::mask::Mask;
use super::planner::Planner;
use super::recorder;
use super::recording::Repeat;
use super::settings::{Mode, Settings};
use super::trial::{PLACE, Plan, Trial};
use super::verdict::{Problem, ProblemKind, Run, Verdict};
use crate::call::{Config, Said};
use crate::routing::Routing;
use crate::usage::total;

/// Runs the cases of one folder, from any number of threads.
pub struct Runner {
    /// What it does.
    pub settings: Settings,
    base: PathBuf,
    folder: Routing,
    exchange: Exchange,
}

impl Runner {
    /// A runner that knows only the folder, whose paths start at `base`.
    pub fn new(base: &Path, set: &CommandSet, settings: Settings) -> Self {
        let mut config = Config::new(set);
        config.routing.ignore_env = true;
        let folder = config.routing.clone();
        Self { settings, base: base.into(), folder, exchange: Exchange::new(config) }
    }

    /// Adds the user's config and variables, as a run of the program would. `None` once what is wrong
    /// with them has been said.
    #[cfg(feature = "cli")]
    pub fn with_user_config(self, config_dir: Option<PathBuf>) -> Option<Self> {
        let config = crate::cli::user_config(&self.folder.set, config_dir)?;
        Some(Self { exchange: Exchange::new(config), ..self })
    }

    /// The case with each of its models. There is at least one.
    pub fn trials<'c>(&self, case: &'c Case) -> Vec<Trial<'c>> {
        let user = &self.exchange.client.config.routing;
        Planner { base: &self.base, settings: &self.settings, folder: &self.folder, user }
            .trials(case)
    }

    /// Runs the repeat at `index`.
    pub fn run(&self, trial: &Trial<'_>, index: usize) -> Run {
        let mut run = Run::default();
        let plan = trial.plan.as_ref().map_err(Problem::clone);
        run.problem = plan.and_then(|plan| self.check(trial, plan, index, &mut run)).err();
        run
    }

    fn check(
        &self,
        trial: &Trial<'_>,
        plan: &Plan,
        index: usize,
        run: &mut Run,
    ) -> Result<(), Problem> {
        let (repeat, ending) = self.answers(trial, plan, index, run)?;
        let expect = &trial.case.expect;
        run.output = Some(output(&ending).to_owned());
        run.usage = repeat.answers.iter().map(|said| said.answer.usage).fold(None, total);
        run.fallback = repeat.answers.last().and_then(|said| said.fallback.clone());
        run.failures = failures(expect, &ending);
        // The answers are kept even if the judge fails.
        let repeat = run.repeat.insert(repeat);
        let (Some(rubric), Ok(checked)) = (&expect.rubric, &ending) else { return Ok(()) };
        let (exchange, settings, folder) = (&self.exchange, &self.settings, &self.folder);
        let judge = Judge { exchange, settings, folder, plan, rubric };
        let grade = judge.grade(&checked.text, &mut repeat.judgement)?;
        run.failures.extend(grade.failure(rubric));
        run.reason = Some(grade.reason);
        Ok(())
    }

    /// From the recording if that holds, and else from the model.
    fn answers(
        &self,
        trial: &Trial<'_>,
        plan: &Plan,
        index: usize,
        run: &mut Run,
    ) -> Result<(Repeat, Ending), Problem> {
        let replayed = self.replayed(trial, plan, index);
        if replayed.is_ok() || self.settings.mode == Mode::Replay {
            return replayed;
        }
        if let Err(cannot_ask) = &plan.blank {
            return Err(cannot_ask.clone());
        }
        if self.settings.is_dry_run { replayed } else { self.ask(trial, plan, index, run) }
    }

    fn replayed(
        &self,
        trial: &Trial<'_>,
        plan: &Plan,
        index: usize,
    ) -> Result<(Repeat, Ending), Problem> {
        let missing = |message: &str| Problem::new(ProblemKind::Missing, message);
        let outdated =
            |why| Problem::new(ProblemKind::Outdated, format!("the recording is outdated: {why}"));
        let Some(recorded) = &plan.recorded else {
            let problem = missing(match plan.replaces.is_empty() {
                true => "there is no recording",
                false => "the command's model has changed, and the new one has no recording",
            });
            return Err(if trial.model.is_empty() {
                problem.needing(" --model MODEL")
            } else {
                problem
            });
        };
        if !plan.is_fresh {
            return Err(outdated("the prompt, its settings or its model changed"));
        }
        let repeat =
            recorded.repeats.get(index).ok_or_else(|| missing("not every repeat is recorded"))?;
        let ending = self.exchange.play(&plan.prompt, &repeat.answers);
        Ok((
            repeat.clone(),
            ending.ok_or_else(|| outdated("the contract now asks the model again"))?,
        ))
    }

    fn ask(
        &self,
        trial: &Trial<'_>,
        plan: &Plan,
        index: usize,
        run: &mut Run,
    ) -> Result<(Repeat, Ending), Problem> {
        let spec = &*trial.case.command;
        let env = spec.read_env().map_err(Problem::setup)?;
        let prompt = trial.case.render(&env, PLACE).map_err(Problem::setup)?;
        let file = read_file(&self.base.join(&trial.case.path)).unwrap_or_default();
        let mut public = vec![&*file, spec.settings.output.schema.as_deref().unwrap_or_default()];
        public.extend(plan.prompt.messages().iter().map(|message| message.content));
        let asked =
            self.exchange.ask(&trial.model, &prompt, Mask::of_variables(spec, &env, &public))?;
        (run.time, run.warnings) = (Some(asked.time), asked.warnings);
        let before = plan.recorded.as_ref().or(plan.replaces.first());
        run.previous =
            before.and_then(|it| self.last_words(&plan.prompt, &it.repeats.get(index)?.answers));
        let ending =
            self.exchange.play(&plan.prompt, &asked.answers).expect("`ask` has played them");
        Ok((Repeat { answers: asked.answers, judgement: None }, ending))
    }

    /// What an old call ended with, even if today's contract would go on.
    fn last_words(&self, prompt: &Rendered, answers: &[Said]) -> Option<String> {
        let last = answers.last()?;
        let ending = self.exchange.play(prompt, std::slice::from_ref(last));
        Some(ending.as_ref().map_or(last.answer.text.trim(), output).to_owned())
    }

    /// Takes every repeat's run, in order, and stores them if this run records.
    pub fn finish<'c>(&self, trial: &Trial<'c>, runs: Vec<Run>) -> Verdict<'c> {
        let (plan, model) = (trial.plan.as_ref().ok(), trial.model.clone());
        let prompt = plan.map(|plan| plan.shown.clone());
        let mut verdict = Verdict {
            case: trial.case,
            model,
            prompt,
            runs,
            is_stored: false,
            removed: Vec::new(),
        };
        if let Some(plan) =
            plan.filter(|_| self.settings.sends() && self.settings.mode == Mode::Record)
            && let Err(why) = recorder::record(&self.base, plan, &mut verdict)
        {
            let folder = trial.case.recordings();
            let message = format!("cannot store the recording in `{}`: {why}", folder.display());
            verdict.runs[0].problem = Some(Problem::setup(message));
        }
        verdict
    }
}

/// What `ending` misses of `expect`, but for the rubric.
fn failures(expect: &Expect, ending: &Ending) -> Vec<Failure> {
    let (expected, got) = match (ending, expect.exit_code) {
        (Ok(checked), 0) => return expect.failures(checked),
        (Ok(_), _) => ("4", "0, as the answer met the contract".to_owned()),
        (Err(fault), 0) => ("0", format!("4, as {fault}")),
        (Err(_), _) => return Vec::new(),
    };
    vec![Failure { what: "exit_code".into(), expected: expected.into(), got }]
}
