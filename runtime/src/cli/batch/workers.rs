//! Sends the rows of a batch side by side.

use std::borrow::Cow;
use std::fmt::Display;
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use super::job::Batch;
use super::queue::Queue;
use super::rows::Row;
use super::state::State;
use crate::cli::options::Options;
use crate::cli::run::summary;
use crate::cli::terminal::{Level, Stop};
use crate::send::{Event, Route, lock};
use crate::{Client, Error};

const DEFAULT_JOBS: usize = 4;
/// How many rows from further on are tried when the set-up is in doubt.
const PROBES: usize = 8;

pub(super) struct Workers<'a> {
    pub batch: &'a Batch<'a>,
    pub client: &'a Client,
    pub route: &'a Route,
    pub options: &'a Options,
}

impl Workers<'_> {
    pub fn run(&self, queue: Queue, state: State) -> Result<(), Stop> {
        let (queue, state) = (Mutex::new(queue), Mutex::new(state));
        let work = || {
            while let Some(row) = self.next(&queue, &state) {
                self.send(row, &state);
            }
        };
        std::thread::scope(|scope| {
            // If the system has no more threads to give, fewer do the work.
            for _ in 1..self.options.jobs.map_or(DEFAULT_JOBS, |jobs| jobs.get().into()) {
                let _ = std::thread::Builder::new().spawn_scoped(scope, work);
            }
            work();
        });
        let State { tally, end, .. } = state.into_inner().unwrap_or_else(PoisonError::into_inner);
        tally.finish(end.unwrap_or(Ok(())))
    }

    /// Holds the queue throughout, so that the other workers wait while the set-up is tested.
    fn next(&self, queue: &Mutex<Queue>, state: &Mutex<State>) -> Option<Result<Row, Error>> {
        let mut queue = lock(queue);
        while lock(state).end.is_none() && !queue.has_ended() {
            if !lock(state).breaker.is_in_doubt() {
                if let Some(row) = queue.poll() {
                    return Some(row);
                }
            } else if self.probe(&mut queue, state) || queue.has_ended() || self.retest(state) {
                lock(state).breaker.acquit();
            } else {
                lock(state).give_up();
            }
        }
        None
    }

    /// Whether a row from further on gets an answer. Bad rows often stand together.
    fn probe(&self, queue: &mut Queue, state: &Mutex<State>) -> bool {
        let is_open = || {
            let state = lock(state);
            state.end.is_none() && state.breaker.is_in_doubt()
        };
        for row in queue.sample(PROBES) {
            if is_open() { self.send(row, state) } else { queue.put_back(row) }
        }
        !is_open()
    }

    /// Whether a row that had an answer gets one again.
    fn retest(&self, state: &Mutex<State>) -> bool {
        // A program may change things, so it does no row twice.
        if self.route.access.is_none() {
            return lock(state).breaker.has_succeeded();
        }
        let Some(job) = lock(state).known_good.clone() else { return false };
        let mut listen = |event: Event<'_>| self.hear(&event, &"a test of the set-up", state);
        self.fresh_route()
            .and_then(|route| self.client.exchange(&job.prompt, &route, false, &mut listen))
            .is_ok()
    }

    /// A batch can outlast the key that a program gave.
    fn fresh_route(&self) -> Result<Cow<'_, Route>, Error> {
        let (config, target) = (&self.client.config, &self.route.target);
        if !config.fetches_key(&target.backend) {
            return Ok(Cow::Borrowed(self.route));
        }
        config.route(target.clone(), self.batch.form.spec).map(Cow::Owned)
    }

    fn send(&self, row: Result<Row, Error>, state: &Mutex<State>) {
        let (row, route) = match row.and_then(|row| Ok((row, self.fresh_route()?))) {
            Ok(both) => both,
            Err(error) => return lock(state).stop(error.into()),
        };
        let started = Instant::now();
        let mut listen = |event: Event<'_>| self.hear(&event, &row, state);
        let sent = self.batch.prepare(&row).and_then(|job| {
            Ok((self.client.exchange(&job.prompt, &route, false, &mut listen)?, job))
        });
        let mut state = lock(state);
        match sent {
            Ok((outcome, job)) => {
                if self.options.level == Level::Info {
                    self.say(&state, Level::Info, &row, &summary(&outcome, started));
                }
                state.keep(&row, job, outcome);
            }
            Err(error) => state.fail(&row, &error),
        }
    }

    fn hear(&self, event: &Event<'_>, row: &dyn Display, state: &Mutex<State>) {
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
            Event::Usage(usage) => lock(state).tally.spend(usage),
            Event::Text(_) => {}
        }
    }

    fn say(&self, state: &State, level: Level, row: &dyn Display, message: &str) {
        state.tally.aside(|| self.options.level.say(level, format_args!("{row}: {message}")));
    }
}
