//! The state machine of a call.

use std::time::Duration;

use include_commands_core::Rendered;
use include_commands_core::contract::{Checked, ContractErrorKind};
use include_commands_core::reasoning;
use include_commands_core::spec::Format;

use super::config::Config;
use super::event::Event;
use super::outlet::Outlet;
use super::partial::PartialJson;
use super::plan::Plan;
use super::policy::{Decision, Situation, decide};
use super::quirk::Quirk;
use super::reask::{Standing, correction, should_reask};
use super::reply::Outcome;
use super::stream_filter::StreamFilter;
use super::unresolved::check_resolved;
use crate::routing::{Handover, Route, Target};
use crate::usage::total;
use crate::{Answer, BackendError, ContractError, Error, Finish, Request, Usage};

/// What the listener gets of the answer as it arrives.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Show {
    #[default]
    Nothing,
    Text,
    Value,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct CallOptions {
    pub show: Show,
    /// How many of the first messages other calls are about to send too, if any are coming.
    pub shared_messages: Option<usize>,
    pub skips_cache: bool,
}

/// Reads an answer into the caller's type, while the model can still be asked again.
pub(crate) type ReadAs<T> = fn(&mut Checked) -> Result<T, String>;
type Fits<'f> = &'f mut dyn FnMut(&mut Checked) -> Result<(), String>;

pub(crate) enum Step<T> {
    /// Wait this long, and make the next request.
    Again(Duration),
    Done(Box<Result<T, Error>>),
}

pub(crate) struct Call<'a, L> {
    config: &'a Config,
    prompt: &'a Rendered,
    options: CallOptions,
    plan: Plan<'a>,
    outlet: Outlet<'a, L>,
    tries: u32,
    retried: u32,
    reasked: u32,
    usage: Option<Usage>,
    /// What the model seems to refuse. It is believed once a request without it has been answered.
    suspected: Vec<Quirk>,
    /// Why the first model failed, once its fallback is in use.
    first_failure: Option<BackendError>,
    /// What was wrong with the last answer that went back to the model.
    last_fault: Option<ContractErrorKind>,
}

/// Refuses a prompt that has nothing to work on.
pub(crate) fn check_input(prompt: &Rendered) -> Result<(), Error> {
    if prompt.lacks_input() {
        return Err(Error::Input("the input is blank, so nothing was sent".to_owned()));
    }
    let spec = prompt.spec();
    if spec.input.is_binary() && prompt.history().next().is_some() {
        let name = spec.slash_name();
        return Err(Error::Config(format!("`{name}` transcribes, so it takes no earlier turns")));
    }
    let may_be_blank = spec.input.is_binary() || (spec.input.allow_empty && spec.claude.is_none());
    if !may_be_blank && prompt.text().trim_start().is_empty() {
        return Err(Error::Input("the prompt is blank, so nothing was sent".to_owned()));
    }
    Ok(())
}

impl<'a, L: FnMut(&Event<'_>)> Call<'a, L> {
    pub fn new(
        config: &'a Config,
        prompt: &'a Rendered,
        options: CallOptions,
        listener: L,
    ) -> Result<Self, Error> {
        check_input(prompt)?;
        let target = config.target(prompt.spec())?;
        let mut call = Self::to(target, config, prompt, options, listener);
        call.check_context(&call.plan.target)?;
        call.meet_model();
        Ok(call)
    }

    /// A call that takes `target` as it is, and so makes the request of a dry run.
    pub fn to(
        target: Target,
        config: &'a Config,
        prompt: &'a Rendered,
        options: CallOptions,
        listener: L,
    ) -> Self {
        Self {
            config,
            prompt,
            options,
            plan: Plan::new(prompt, target, &config.sent_schemas),
            outlet: Outlet::new(listener, &config.observers),
            tries: 0,
            retried: 0,
            reasked: 0,
            usage: None,
            suspected: Vec::new(),
            first_failure: None,
            last_fault: None,
        }
    }

    /// An agent gathers its own context.
    fn check_context(&self, target: &Target) -> Result<(), Error> {
        if self.config.runs_program(target) { Ok(()) } else { check_resolved(self.prompt) }
    }

    fn meet_model(&mut self) {
        for quirk in self.config.quirks.of(&self.plan.target) {
            self.plan.adapt(quirk);
        }
        let spec = self.prompt.spec();
        let is_chat = self.config.backend.is_none() && !self.plan.target.is_program();
        if is_chat && spec.claude.as_ref().is_some_and(|claude| claude.has_tool_rules()) {
            self.outlet.warn(format!(
                "`{}` is written for an agent with tools, and a chat model has none; \
                 pipe `--print` into an agent, or use a `program` backend",
                spec.slash_name()
            ));
        }
    }

    /// The request to make now, and where its text goes as it arrives.
    pub fn request(&mut self) -> (Request<'_>, &mut Outlet<'a, L>) {
        self.tries += 1;
        self.outlet.filter = match self.prompt.spec().settings.output.strip_reasoning {
            true => StreamFilter::without_reasoning(self.plan.unopened_reasoning),
            false => StreamFilter::default(),
        };
        let request = self.plan.request(self.streams(), self.options.shared_messages);
        if self.options.show == Show::Value {
            let is_wrapped = request.schema.is_some_and(|schema| schema.is_wrapped);
            self.outlet.partial = Some(PartialJson::new(request.schema(), is_wrapped));
        }
        self.outlet.tell(Event::Try { number: self.tries, request: &request });
        (request, &mut self.outlet)
    }

    /// Whether the listener can be shown something before the answer is whole.
    fn streams(&self) -> bool {
        let contract = &self.prompt.spec().settings.output;
        match self.options.show {
            Show::Nothing => false,
            Show::Text => contract.streams(),
            Show::Value => contract.format == Format::Json,
        }
    }

    /// Takes the result of that request.
    pub fn take<T>(
        &mut self,
        result: Result<Answer, Error>,
        read: ReadAs<T>,
    ) -> Step<(Outcome, T)> {
        let mut output = None;
        match self.advance(result, &mut |checked| read(checked).map(|it| output = Some(it))) {
            Step::Again(wait) => Step::Again(wait),
            Step::Done(end) => {
                let typed = |outcome| (outcome, output.expect("an accepted answer was read"));
                Step::Done(end.map(typed).into())
            }
        }
    }

    fn advance(&mut self, result: Result<Answer, Error>, fits: Fits<'_>) -> Step<Outcome> {
        let spent = result.as_ref().map_or_else(Error::usage, |answer| answer.usage);
        self.usage = total(self.usage, spent);
        let mut end = match result {
            Ok(answer) => match self.answered(answer, fits) {
                Some(end) => end,
                None => return Step::Again(Duration::ZERO),
            },
            Err(Error::Backend(error)) => match self.failed(error) {
                Ok(wait) => return Step::Again(wait),
                Err(error) => Err(error),
            },
            Err(error) => Err(self.beside_first_failure("cannot be used", error)),
        };
        if let Err(error) = &mut end {
            self.add_last_fault(error);
        }
        match &mut end {
            Err(Error::Backend(error)) => error.details.usage = self.usage,
            Err(Error::Contract(error)) => error.usage = self.usage,
            _ => {}
        }
        let (command, usage) = (&*self.prompt.spec().name, self.usage);
        self.outlet.tell(Event::Done { command, usage, error: end.as_ref().err() });
        Step::Done(end.into())
    }

    /// The wait before the next request, or the error that ends the call.
    fn failed(&mut self, cause: BackendError) -> Result<Duration, Error> {
        let target = &self.plan.target;
        let situation = Situation {
            retried: self.retried,
            retries: target.backend.retries,
            has_shown_text: self.outlet.has_shown(),
            is_program: self.runs_program(),
            is_fallback: self.first_failure.is_some(),
            has_fallback: target.fallback.is_some(),
            refused: Quirk::blamed_by(&cause, &self.plan.refusable(self.streams())),
        };
        match decide(&cause, situation) {
            Decision::Retry(wait) => {
                let after = wait.duration();
                self.retried += 1;
                self.outlet.tell(Event::Retry { after, cause: &cause });
                Ok(after)
            }
            Decision::Adapt(quirk) => {
                self.adapt(quirk, &cause);
                Ok(Duration::ZERO)
            }
            Decision::FallBack => self.fall_back(cause).map(|()| Duration::ZERO),
            Decision::GiveUp => Err(self.beside_first_failure("failed too", cause.into())),
        }
    }

    fn runs_program(&self) -> bool {
        self.config.runs_program(&self.plan.target)
    }

    /// An agent's work can be its whole result, and what it wrote on the terminal we do not see.
    fn may_be_silent(&self) -> bool {
        let is_unseen = self.plan.target.backend.interactive
            && self.config.routing.handover == Some(Handover::Whole);
        self.runs_program() && (self.prompt.spec().claude.is_some() || is_unseen)
    }

    fn adapt(&mut self, quirk: Quirk, cause: &BackendError) {
        let model = &self.plan.target.name;
        let warning = match quirk {
            Quirk::Setting(key) => Some(format!("`{model}` refuses `{key}`, so it is not sent")),
            Quirk::Schema(_) => {
                Some(format!("`{model}` refuses the schema, so it goes in the prompt"))
            }
            _ => None,
        };
        self.outlet.tell(Event::Retry { after: Duration::ZERO, cause });
        warning.into_iter().for_each(|warning| self.outlet.warn(format!("{warning}: {cause}")));
        self.plan.adapt(quirk);
        self.suspected.push(quirk);
    }

    fn fall_back(&mut self, cause: BackendError) -> Result<(), Error> {
        let (spec, first) = (self.prompt.spec(), &self.plan.target);
        let name = first.fallback.clone().unwrap_or_default();
        let warning = format!("`{}` failed, so `{name}` is tried: {cause}", first.name);
        self.first_failure = Some(cause.clone());
        let target = Target::named(name, spec, &self.config.routing)
            .and_then(|target| self.check_context(&target).map(|()| target))
            .map_err(|why| self.beside_first_failure("cannot be used", why))?;
        self.outlet.tell(Event::Fallback { model: &target.name, cause: &cause });
        self.outlet.warn(warning);
        self.plan = Plan::new(self.prompt, target, &self.config.sent_schemas);
        self.suspected.clear();
        self.meet_model();
        Ok(())
    }

    /// The first model's failure stays the one that counts.
    fn beside_first_failure(&mut self, what: &str, error: Error) -> Error {
        let Some(mut first) = self.first_failure.take() else { return error };
        first.message += &format!("\nand its fallback {what}: {error}");
        first.into()
    }

    /// A failure while asking again must not hide why that was needed.
    fn add_last_fault(&self, error: &mut Error) {
        let Some(fault) = &self.last_fault else { return };
        let message = match error {
            Error::Input(message) | Error::Config(message) => message,
            Error::Backend(error) => &mut error.message,
            Error::Contract(_) => return,
        };
        *message += &format!("\nthe model was being asked again, because {fault}");
    }

    /// The end of the call, or `None` if the model is asked again.
    fn answered(&mut self, mut answer: Answer, fits: Fits<'_>) -> Option<Result<Outcome, Error>> {
        self.outlet.tell(Event::Answer(&answer));
        for quirk in self.suspected.drain(..) {
            self.config.quirks.remember(&self.plan.target, quirk);
        }
        #[cfg(feature = "test")]
        if let Some(transcript) = &self.config.transcript {
            let (settled, is_fallback) =
                (self.settled(answer.clone()), self.first_failure.is_some());
            crate::lock(transcript).push(super::said::Said::new(settled, &self.plan, is_fallback));
        }
        self.clean(&mut answer);
        match self.check(&answer, fits) {
            Ok(checked) => Some(Ok(self.accept(checked, answer.model))),
            Err(fault) if should_reask(&fault, self.standing(&answer)) => {
                self.reask(&answer.text, fault);
                None
            }
            Err(fault) => Some(Err(self.contract_error(fault, &answer.text).into())),
        }
    }

    fn standing(&self, answer: &Answer) -> Standing {
        let spec = self.prompt.spec();
        Standing {
            reasked: self.reasked,
            reask: spec.settings.output.reask,
            is_program: self.runs_program(),
            is_transcription: spec.input.is_binary(),
            is_cut_off: answer.finish == Finish::Truncated,
            has_shown: self.outlet.has_shown(),
        }
    }

    fn reask(&mut self, answer: &str, fault: ContractErrorKind) {
        let contract = &self.prompt.spec().settings.output;
        let said = reasoning::after_block(answer).filter(|_| contract.strip_reasoning);
        let said = said.unwrap_or(answer).trim();
        self.plan.corrections.extend(correction(said, &fault, contract.format));
        self.reasked += 1;
        let cause = self.contract_error(fault, answer);
        self.outlet.tell(Event::Reask { cause: &cause });
        self.last_fault = Some(cause.kind);
    }

    fn accept(&mut self, checked: Checked, model: Option<String>) -> Outcome {
        match self.options.show {
            Show::Nothing => {}
            Show::Text => self.outlet.finish_text(&checked),
            Show::Value => self.outlet.finish_value(&checked),
        }
        let requested = self.config.backend.is_none().then(|| self.plan.target.model.clone());
        Outcome {
            checked,
            model: model.or(requested).unwrap_or_default(),
            usage: self.usage,
            cached: false,
            warnings: std::mem::take(&mut self.outlet.warnings),
        }
    }

    fn check(&self, answer: &Answer, fits: Fits<'_>) -> Result<Checked, ContractErrorKind> {
        let contract = &self.prompt.spec().settings.output;
        Err(match &answer.finish {
            Finish::Truncated if !contract.allow_truncated => ContractErrorKind::Truncated,
            Finish::Complete if answer.text.trim().is_empty() && self.may_be_silent() => {
                let mut nothing = Checked {
                    text: String::new(),
                    json: None,
                    extracted: None,
                    mended: Vec::new(),
                };
                return fits(&mut nothing).map(|()| nothing).map_err(|_| ContractErrorKind::Empty);
            }
            Finish::Complete | Finish::Truncated => {
                let mut checked = contract.check_wrapped(
                    &answer.text,
                    self.plan.wrapper(),
                    &self.config.validators,
                )?;
                // The value is still to be shown, and reading it uses it up.
                let is_shown = self.options.show == Show::Value;
                match if is_shown { fits(&mut checked.clone()) } else { fits(&mut checked) } {
                    Ok(()) => return Ok(checked),
                    Err(why) => ContractErrorKind::Schema(vec![why]),
                }
            }
            Finish::Refused(why) => ContractErrorKind::Refused(why.clone()),
            Finish::Filtered => ContractErrorKind::Filtered,
            Finish::Unfinished(why) => ContractErrorKind::Unfinished(why.clone()),
            &Finish::OnlyReasoning { truncated } => ContractErrorKind::OnlyReasoning { truncated },
        })
    }

    fn clean(&self, answer: &mut Answer) {
        self.drop_unopened_reasoning(answer);
        self.cut_at_own_stop(answer);
    }

    /// `answer` in a form that reads the same in a call that knows none of this model's quirks.
    pub fn settled(&self, answer: Answer) -> Answer {
        let cleaned = |mut answer| {
            self.clean(&mut answer);
            answer
        };
        let once = cleaned(answer.clone());
        if cleaned(once.clone()) == once { once } else { answer }
    }

    /// Adds a warning to a call that has ended.
    pub fn warn_of(&mut self, outcome: &mut Outcome, warning: String) {
        self.outlet.warn_after_end(&warning);
        outcome.warnings.push(warning);
    }

    /// A closing tag with no opening one ends reasoning, unless the answer is about that tag.
    fn drop_unopened_reasoning(&self, Answer { text, finish, .. }: &mut Answer) {
        let contract = &self.prompt.spec().settings.output;
        let is_open = self.plan.unopened_reasoning.is_some_and(|closing| !text.contains(closing));
        if contract.strip_reasoning && is_open && *finish == Finish::Truncated {
            *finish = Finish::OnlyReasoning { truncated: true };
        }
        let found = reasoning::after_unopened(text).filter(|_| contract.strip_reasoning);
        let Some((closing, rest)) = found else { return };
        let is_in_prompt = self.prompt.messages().iter().any(|it| it.content.contains(closing));
        let is_in_json = contract.format == Format::Json
            && serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok();
        if self.plan.unopened_reasoning == Some(closing) || !(is_in_prompt || is_in_json) {
            self.config.quirks.remember(&self.plan.target, Quirk::UnopenedReasoning(closing));
            *text = rest.to_owned();
        }
    }

    fn cut_at_own_stop(&self, answer: &mut Answer) {
        let stops =
            self.plan.own_stop.iter().flat_map(|stop| stop.iter()).filter(|it| !it.is_empty());
        let start =
            answer.text.len() - reasoning::after_block(&answer.text).unwrap_or_default().len();
        let Some(end) = stops.filter_map(|stop| answer.text[start..].find(&**stop)).min() else {
            return;
        };
        answer.text.truncate(start + end);
        if answer.finish == Finish::Truncated {
            answer.finish = Finish::Complete;
        }
    }

    /// A server can echo a key anywhere, and an error is likely to be logged.
    fn contract_error(&self, kind: ContractErrorKind, text: &str) -> ContractError {
        let secrets = Route::secrets(&self.plan.target, self.prompt.spec(), &self.config.routing);
        let kind = match kind {
            ContractErrorKind::Refused(words) => ContractErrorKind::Refused(secrets.quote(&words)),
            ContractErrorKind::Unfinished(words) => {
                ContractErrorKind::Unfinished(secrets.quote(&words))
            }
            ContractErrorKind::Schema(all) => {
                ContractErrorKind::Schema(all.iter().map(|it| secrets.hide(it)).collect())
            }
            other => other,
        };
        ContractError { kind, text: secrets.hide(text), usage: self.usage }
    }
}
