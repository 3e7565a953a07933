//! One call, over all of its tries: what to send, and what to do when that fails.

use std::borrow::Cow;
use std::time::Duration;

use include_commands_core::Rendered;
use include_commands_core::contract::ContractError;
use include_commands_core::spec::Spec;

use super::access::{Access, Route};
use super::config::Config;
use super::reading::Reading;
use super::reply::Outcome;
use super::secrets::Secrets;
use super::shown::Shown;
use super::target::Target;
use super::wire::{self, Body};
use super::{Answer, BackendError, BackendErrorKind as Kind, Error, Finish, retry};

pub(super) struct Exchange<'a> {
    pub config: &'a Config,
    pub prompt: &'a Rendered,
    pub route: Cow<'a, Route>,
    /// Whether the answer is asked for, and given out, in parts.
    pub streams: bool,
    tries: u32,
    shown: Shown,
    /// Why the first model failed, once its fallback is in use.
    first_failure: Option<BackendError>,
    warnings: Vec<String>,
}

pub(super) enum Next {
    Retry {
        after: Duration,
        #[cfg_attr(
            not(feature = "client"),
            expect(dead_code, reason = "only the CLI tells of retries")
        )]
        cause: BackendError,
    },
    /// Set the target up, and give the result to [`Exchange::fall_back`].
    Fallback(Box<Target>),
}

/// Refuses a prompt that has nothing to work on.
pub(crate) fn check_input(prompt: &Rendered) -> Result<(), Error> {
    if prompt.lacks_input() {
        return Err(Error::Input("the input is blank, so nothing was sent".to_owned()));
    }
    let spec = prompt.spec();
    let may_be_blank = spec.input.is_binary() || (spec.input.allow_empty && spec.claude.is_none());
    if !may_be_blank && prompt.text().trim_start().is_empty() {
        return Err(Error::Input("the prompt is blank, so nothing was sent".to_owned()));
    }
    Ok(())
}

impl Route {
    /// The warning for a command whose tools this route cannot give it.
    pub fn lacks_tools(&self, spec: &Spec) -> Option<String> {
        (self.access.is_some() && spec.claude.as_ref()?.needs_tools()).then(|| {
            format!(
                "`{}` is written for an agent with tools, and a chat model has none; \
                 pipe `--print` into an agent, or use a `program` backend",
                spec.slash_name()
            )
        })
    }
}

impl<'a> Exchange<'a> {
    pub fn new(
        config: &'a Config,
        prompt: &'a Rendered,
        route: Cow<'a, Route>,
        stream: bool,
    ) -> Self {
        Self {
            streams: stream && prompt.spec().settings.output.streams(),
            warnings: route.lacks_tools(prompt.spec()).into_iter().collect(),
            config,
            prompt,
            route,
            tries: 0,
            shown: Shown::default(),
            first_failure: None,
        }
    }

    pub fn request(&self, access: &Access) -> http::Request<Body<'a>> {
        wire::request(self.prompt, &self.route.target, access, self.streams)
    }

    pub fn read_response(&self, head: &http::response::Parts) -> Result<Reading, BackendError> {
        Reading::of_response(head, wire::Wire::of(&self.route.target), self.streams)
    }

    /// The text of `reading` that has not been given out.
    pub fn fresh<'r>(&mut self, reading: &'r Reading) -> Option<&'r str> {
        self.streams
            .then(|| self.shown.fresh(reading.text(), false, &self.prompt.spec().settings.output))?
    }

    /// Applies the contract, and gives `show` the text that has not been given out.
    pub fn finish(mut self, mut answer: Answer, show: impl FnOnce(&str)) -> Result<Outcome, Error> {
        let contract = &self.prompt.spec().settings.output;
        let rest = self
            .streams
            .then(|| self.shown.fresh(&answer.text, true, contract))
            .flatten()
            .map(str::to_owned);
        let secrets = self.secrets();
        if let Finish::Refused(words) | Finish::Unfinished(words) = &mut answer.finish {
            *words = secrets.quote(words);
        }
        let requested = &self.route.target.model;
        let reported = answer.model.filter(|model| !secrets.are_in_model(model, requested));
        answer.model = Some(reported.unwrap_or_else(|| requested.clone()));
        let outcome = Outcome::check(answer, contract, &self.config.validators).map_err(
            |error| match error {
                ContractError::Schema(all) => {
                    ContractError::Schema(all.iter().map(|it| secrets.hide(it)).collect())
                }
                other => other,
            },
        )?;
        show(if self.streams {
            rest.as_deref().unwrap_or_default()
        } else {
            &outcome.checked.text
        });
        Ok(Outcome { warnings: self.warnings, ..outcome })
    }

    /// What to do after `error`.
    pub fn after(&mut self, error: BackendError) -> Result<Next, Error> {
        let (target, error) = (&self.route.target, self.explain(error));
        self.tries += 1;
        if self.first_failure.is_some() {
            return Err(self.without_fallback("failed too", &error.into()));
        }
        // What was shown cannot be taken back, and a program that ran may have changed things.
        let program_ran = self.route.access.is_none() && error.kind != Kind::Unreachable;
        if self.shown.has_begun()
            || program_ran
            || matches!(error.kind, Kind::Unauthorized(_) | Kind::Cancelled)
        {
            return Err(error.into());
        }
        self.shown = Shown::default();
        if let Some(after) = retry::delay(&error, self.tries, target.backend.retries) {
            return Ok(Next::Retry { after, cause: error });
        }
        let Some(name) = target.fallback.clone().filter(|_| error.kind != Kind::Interrupted) else {
            return Err(error.into());
        };
        self.first_failure = Some(error);
        let target = self.config.target_named(name, self.prompt.spec());
        target
            .map(|target| Next::Fallback(target.into()))
            .map_err(|why| self.without_fallback("cannot be used", &why))
    }

    /// Goes on with the fallback's route, and gives the warning for that.
    pub fn fall_back(&mut self, route: Result<Route, Error>) -> Result<&str, Error> {
        let route = route.map_err(|why| self.without_fallback("cannot be used", &why))?;
        let cause = self.first_failure.as_ref().map(ToString::to_string).unwrap_or_default();
        let tools = route.lacks_tools(self.prompt.spec()).filter(|it| !self.warnings.contains(it));
        let tools = tools.map(|warning| format!("\n{warning}")).unwrap_or_default();
        self.warnings.push(format!(
            "`{}` failed, so `{}` is tried: {cause}{tools}",
            self.route.target.name, route.target.name
        ));
        self.route = Cow::Owned(route);
        Ok(self.warnings.last().map_or("", String::as_str))
    }

    /// Says which backend failed, and hides what must not be shown.
    fn explain(&self, error: BackendError) -> BackendError {
        let place = self.route.access.as_ref().map(|access| format!(" at {}", access.origin()));
        let (id, words) = (&self.route.target.backend.id, self.secrets().quote(&error.message));
        BackendError {
            message: format!("backend `{id}`{}: {words}", place.unwrap_or_default()),
            ..error
        }
    }

    /// The first model's failure, which stays the one that counts.
    fn without_fallback(&self, what: &str, why: &Error) -> Error {
        match &self.first_failure {
            Some(first) => BackendError {
                message: format!("{first}\nand its fallback {what}: {why}"),
                ..first.clone()
            }
            .into(),
            None => why.clone(),
        }
    }

    fn secrets(&self) -> Secrets {
        self.route.access.as_ref().map(|access| access.secrets.clone()).unwrap_or_default()
    }
}

impl Config {
    /// Applies the contract to what a backend of the user's own has answered.
    pub(super) fn finish_own(
        &self,
        prompt: &Rendered,
        answer: Answer,
        show: impl FnOnce(&str),
    ) -> Result<Outcome, Error> {
        let outcome = Outcome::check(answer, &prompt.spec().settings.output, &self.validators)?;
        show(&outcome.checked.text);
        Ok(outcome)
    }
}
