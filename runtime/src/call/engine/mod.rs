//! The state machine of a call.

mod answer;
mod cleaning;
mod failure;

use std::time::Duration;

use include_commands_core::Rendered;
use include_commands_core::contract::{Checked, ContractErrorKind};
use include_commands_core::spec::Format;

use super::config::Config;
use super::event::Event;
use super::input::check_input;
use super::outlet::Outlet;
use super::partial::PartialJson;
use super::plan::Plan;
use super::quirk::Quirk;
use super::reply::Outcome;
use super::stream_filter::StreamFilter;
use super::unresolved::check_resolved;
use crate::routing::Target;
use crate::usage::total;
use crate::{Answer, BackendError, Error, Request, Usage};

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

    fn runs_program(&self) -> bool {
        self.config.runs_program(&self.plan.target)
    }

    /// Adds a warning to a call that has ended.
    pub fn warn_of(&mut self, outcome: &mut Outcome, warning: String) {
        self.outlet.warn_after_end(&warning);
        outcome.warnings.push(warning);
    }
}
