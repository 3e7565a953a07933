//! Sends the rows of a batch side by side.

use std::borrow::Cow;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::Batch;
use super::ledger::Ledger;
use super::patience::Patience;
use super::rows::Row;
use super::tally::Tally;
use crate::cli::options::Options;
use crate::cli::run::summary;
use crate::cli::terminal::{Level, Stop};
use crate::send::{Event, Route, lock};
use crate::{BackendError, BackendErrorKind as Kind, Client, Error};

const DEFAULT_JOBS: usize = 4;

pub(super) struct Workers<'a> {
    pub batch: &'a Batch<'a>,
    pub client: &'a Client,
    pub route: &'a Route,
    pub options: &'a Options,
}

struct State {
    ledger: Ledger,
    tally: Tally,
    patience: Patience,
    /// After a 429, no worker makes a request before this.
    resume_at: Instant,
    has_warned: bool,
    stop: Option<Stop>,
}

impl State {
    fn slow_down(&mut self, cause: &BackendError, wait: Option<Duration>) {
        if cause.kind == Kind::RateLimited {
            let wait = wait.or(cause.retry_after).unwrap_or(Duration::from_secs(1));
            self.resume_at =
                self.resume_at.max(Instant::now() + wait.min(crate::send::LONGEST_WAIT));
        }
    }
}

impl Workers<'_> {
    pub fn run(
        &self,
        mut rows: impl Iterator<Item = Result<Row, Error>> + Send + 'static,
        ledger: Ledger,
        tally: Tally,
        patience: Patience,
    ) -> Result<(), Stop> {
        // A thread of its own, which is left behind if the batch stops while a pipe is silent.
        let (give, taken) = mpsc::sync_channel(1);
        std::thread::spawn(move || rows.try_for_each(|row| give.send(row).ok()));
        let taken = Mutex::new(taken);
        let resume_at = Instant::now();
        let state =
            Mutex::new(State { ledger, tally, patience, resume_at, has_warned: false, stop: None });
        let next = || {
            let taken = lock(&taken);
            while lock(&state).stop.is_none() {
                match taken.recv_timeout(Duration::from_millis(100)) {
                    Err(RecvTimeoutError::Timeout) => {}
                    row => return row.ok(),
                }
            }
            None
        };
        let work = || {
            if let Err(stop) = std::iter::from_fn(next).try_for_each(|row| self.send(&row?, &state))
            {
                lock(&state).stop.get_or_insert(stop);
            }
        };
        std::thread::scope(|scope| {
            // If the system has no more threads to give, fewer do the work.
            for _ in 1..self.options.jobs.map_or(DEFAULT_JOBS, |jobs| jobs.get().into()) {
                let _ = std::thread::Builder::new().spawn_scoped(scope, work);
            }
            work();
        });
        let State { tally, stop, .. } = state.into_inner().unwrap_or_else(PoisonError::into_inner);
        tally.finish(stop.map_or(Ok(()), Err))
    }

    /// A batch can outlast the key that a program gave.
    fn fresh_route(&self) -> Result<Cow<'_, Route>, Error> {
        let (config, target) = (&self.client.config, &self.route.target);
        if !config.fetches_key(&target.backend) {
            return Ok(Cow::Borrowed(self.route));
        }
        config.route(target.clone(), self.batch.form.spec).map(Cow::Owned)
    }

    /// Fails only if the batch must stop.
    fn send(&self, row: &Row, state: &Mutex<State>) -> Result<(), Stop> {
        let (route, started) = (self.fresh_route()?, Instant::now());
        let mut listen = |event: Event<'_>| self.hear(&event, row, state);
        let sent = self.batch.prepare(row).and_then(|job| {
            Ok((self.client.exchange(&job.prompt, &route, false, &mut listen)?, job))
        });
        let mut state = lock(state);
        match sent {
            Ok((outcome, job)) => {
                let usage = outcome.usage;
                if self.options.level == Level::Info {
                    self.say(&state, Level::Info, row, &summary(&outcome, started));
                }
                state.ledger.append(row.number, &job, outcome)?;
                state.tally.succeed(usage);
                state.patience.succeed();
            }
            Err(error) => {
                state.tally.fail(row, &error);
                let Error::Backend(error) = error else { return Ok(()) };
                if state.patience.runs_out(row.number, &error) {
                    let message = "the batch stops here, as the other rows would fail alike";
                    return Err(BackendError::new(error.kind, message).into());
                }
                state.slow_down(&error, None);
            }
        }
        Ok(())
    }

    fn hear(&self, event: &Event<'_>, row: &Row, state: &Mutex<State>) {
        match *event {
            Event::Try => {
                while let Some(wait) =
                    { lock(state).resume_at.checked_duration_since(Instant::now()) }
                {
                    std::thread::sleep(wait);
                }
            }
            Event::Retry { after, cause } => {
                let mut state = lock(state);
                state.slow_down(cause, Some(after));
                self.say(&state, Level::Info, row, &format!("trying again: {cause}"));
            }
            Event::Fallback(warning) => {
                let mut state = lock(state);
                let is_first = !std::mem::replace(&mut state.has_warned, true);
                self.say(&state, if is_first { Level::Warn } else { Level::Info }, row, warning);
            }
            Event::Text(_) => {}
        }
    }

    fn say(&self, state: &State, level: Level, row: &Row, message: &str) {
        state.tally.aside(|| self.options.level.say(level, format_args!("{row}: {message}")));
    }
}
