//! Gets the answers of a call from a model, and plays them back through the contract.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use include_commands_core::Rendered;
use include_commands_core::contract::Checked;
use include_commands_core::spec::{BackendKind, BackendSpec};

use super::mask::Mask;
use super::verdict::{Problem, ProblemKind};
use crate::call::{CallOptions, Config, Said, lead_length};
use crate::routing::Routing;
use crate::{
    Answer, BackendErrorKind as Kind, Client, ContractError, Error, Event, Layer, Request, lock,
};

/// How a call ended, if the model answered.
pub(super) type Ending = Result<Checked, ContractError>;

pub(super) struct Asked {
    pub answers: Vec<Said>,
    pub time: Duration,
    pub warnings: Vec<String>,
}

pub(super) struct Exchange {
    pub client: Client,
    /// The models that would refuse every further request.
    refusals: Mutex<HashMap<String, Problem>>,
}

impl Exchange {
    pub fn new(config: Config) -> Self {
        Self { client: Client::from_config(config), refusals: Mutex::default() }
    }

    /// Sends `prompt` as any call does, and gives what was said without the secrets.
    pub fn ask(
        &self,
        model: &str,
        prompt: &Rendered,
        mut mask: Mask<'_>,
    ) -> Result<Asked, Problem> {
        if let Some(refusal) = lock(&self.refusals).get(model) {
            return Err(refusal.clone());
        }
        let (mut client, transcript) = (self.client.with_model(model), Arc::default());
        client.config.transcript = Some(Arc::clone(&transcript));
        let (started, mut warnings) = (Instant::now(), Vec::new());
        let options =
            CallOptions { shared_messages: Some(lead_length(prompt)), ..CallOptions::default() };
        let result = client.call(prompt, options, &mut |event| {
            if let Event::Warning(warning) = event {
                warnings.push(mask.message(warning));
            }
        });
        let time = started.elapsed();
        let met_contract = match result {
            Ok(_) => true,
            Err(Error::Contract(_)) => false,
            Err(error) => return Err(self.problem(model, &error, &mask)),
        };
        let target = client.config.target(prompt.spec()).map_err(Problem::setup)?;
        mask.add_backends(target, prompt.spec(), &client.config.routing);
        let answers: Vec<_> = lock(&transcript).drain(..).map(|said| mask.answer(said)).collect();
        if self.play(prompt, &answers).map(|ending| ending.is_ok()) != Some(met_contract) {
            return Err(Problem::setup(
                "the answer repeats a key or the value of a variable, which is never recorded, and \
                 the contract judges it otherwise without that",
            ));
        }
        Ok(Asked { answers, time, warnings })
    }

    fn problem(&self, model: &str, error: &Error, mask: &Mask<'_>) -> Problem {
        let message = mask.message(&error.to_string());
        let Error::Backend(error) = error else { return Problem::setup(message) };
        let problem = Problem::new(ProblemKind::Backend, message);
        if matches!(error.kind, Kind::Unauthorized(401) | Kind::QuotaExceeded) {
            lock(&self.refusals).insert(model.to_owned(), problem.clone());
        }
        problem
    }

    /// `None` if today's contract asks for more answers than there are.
    pub fn play(&self, prompt: &Rendered, answers: &[Said]) -> Option<Ending> {
        // It has all that the contract needs to know of the real one, and no request may use it.
        let backend = BackendSpec {
            id: "recording".into(),
            kind: if answers.first()?.is_program {
                BackendKind::Program
            } else {
                BackendKind::OpenAi
            },
            structured_output: answers.last()?.is_wrapped,
            untrusted: Some("a replay sends nothing".into()),
            ..BackendSpec::EMPTY
        };
        let mut routing = Routing { ignore_env: true, ..Routing::default() };
        (routing.model, routing.set.backends) = (Some("recording/m".into()), vec![backend].into());
        let left: Vec<_> = answers.iter().rev().map(|said| said.answer.clone()).collect();
        let config = Config {
            routing,
            layers: vec![Arc::new(Player(left.into()))],
            validators: self.client.config.validators.clone(),
            sent_schemas: self.client.config.sent_schemas.clone(),
            ..Config::default()
        };
        match Client::from_config(config).call(prompt, CallOptions::default(), &mut |_| {}) {
            Ok(outcome) => Some(Ok(outcome.checked)),
            Err(Error::Contract(error)) => Some(Err(error)),
            Err(_) => None,
        }
    }
}

/// The answers that are left, with the next one last.
struct Player(Mutex<Vec<Answer>>);

impl Layer for Player {
    fn before(&self, _: &mut Request<'_>) -> Result<Option<Answer>, Error> {
        Ok(lock(&self.0).pop())
    }
}

/// What the model said in the end.
pub(super) fn output(ending: &Ending) -> &str {
    ending.as_ref().map_or_else(|error| error.text.trim(), |checked| &checked.text)
}
