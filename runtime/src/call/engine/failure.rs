//! What a call does when a request has failed.

use std::time::Duration;

use super::Call;
use crate::call::event::Event;
use crate::call::plan::Plan;
use crate::call::policy::{Decision, Situation, decide};
use crate::call::quirk::Quirk;
use crate::routing::Target;
use crate::{BackendError, Error};

impl<L: FnMut(&Event<'_>)> Call<'_, L> {
    /// The wait before the next request, or the error that ends the call.
    pub(super) fn failed(&mut self, cause: BackendError) -> Result<Duration, Error> {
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
    pub(super) fn beside_first_failure(&mut self, what: &str, error: Error) -> Error {
        let Some(mut first) = self.first_failure.take() else { return error };
        first.message += &format!("\nand its fallback {what}: {error}");
        first.into()
    }

    /// A failure while asking again must not hide why that was needed.
    pub(super) fn add_last_fault(&self, error: &mut Error) {
        let Some(fault) = &self.last_fault else { return };
        let message = match error {
            Error::Input(message) | Error::Config(message) => message,
            Error::Backend(error) => &mut error.message,
            Error::Contract(_) => return,
        };
        *message += &format!("\nthe model was being asked again, because {fault}");
    }
}
