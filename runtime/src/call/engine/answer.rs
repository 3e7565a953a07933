//! What a call does with an answer: it accepts it, asks again, or fails.

use include_commands_core::contract::{Checked, ContractErrorKind};
use include_commands_core::reasoning;

use super::{Call, Fits, Show};
use crate::call::event::Event;
use crate::call::reask::{Standing, correction, should_reask};
use crate::call::reply::Outcome;
use crate::routing::{Handover, Route};
use crate::{Answer, ContractError, Error, Finish};

impl<L: FnMut(&Event<'_>)> Call<'_, L> {
    /// The end of the call, or `None` if the model is asked again.
    pub(super) fn answered(
        &mut self,
        mut answer: Answer,
        fits: Fits<'_>,
    ) -> Option<Result<Outcome, Error>> {
        self.outlet.tell(Event::Answer(&answer));
        for quirk in self.suspected.drain(..) {
            self.config.quirks.remember(&self.plan.target, quirk);
        }
        #[cfg(feature = "test")]
        if let Some(transcript) = &self.config.transcript {
            let (settled, is_fallback) =
                (self.settled(answer.clone()), self.first_failure.is_some());
            crate::lock(transcript).push(crate::call::Said::new(settled, &self.plan, is_fallback));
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

    /// An agent's work can be its whole result, and what it wrote on the terminal we do not see.
    fn may_be_silent(&self) -> bool {
        let is_unseen = self.plan.target.backend.interactive
            && self.config.routing.handover == Some(Handover::Whole);
        self.runs_program() && (self.prompt.spec().claude.is_some() || is_unseen)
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
