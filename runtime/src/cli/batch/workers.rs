//! Sends the rows of a batch side by side.

use std::fmt::Display;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Instant;

use include_commands_core::{Message, Placed, Rendered};

use super::job::Batch;
use super::queue::Queue;
use super::rows::Row;
use super::state::State;
use crate::call::{CallOptions, Outcome};
use crate::cli::options::Options;
use crate::cli::run::summary;
use crate::cli::terminal::Level;
use crate::{Client, Error, Event, lock};

const DEFAULT_JOBS: usize = 4;
/// How many rows from further on are tried when the set-up is in doubt.
const PROBES: usize = 8;

pub(super) struct Workers<'a> {
    batch: &'a Batch<'a>,
    client: &'a Client,
    options: &'a Options,
    /// The system message and examples of the first row, which the service can cache for the others.
    first_lead: OnceLock<Vec<(String, Vec<Placed>)>>,
}

impl<'a> Workers<'a> {
    pub fn new(batch: &'a Batch<'a>, client: &'a Client, options: &'a Options) -> Self {
        Self { batch, client, options, first_lead: OnceLock::new() }
    }

    pub fn run(&self, queue: Queue, state: State) -> State {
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
        state.into_inner().unwrap_or_else(PoisonError::into_inner)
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
        if self.batch.target.is_program() {
            return lock(state).breaker.has_succeeded();
        }
        let Some(job) = lock(state).known_good.clone() else { return false };
        let options = CallOptions { skips_cache: true, ..CallOptions::default() };
        self.call(&job.prompt, options, &"a test of the set-up", state).is_ok()
    }

    fn call(
        &self,
        prompt: &Rendered,
        options: CallOptions,
        row: &dyn Display,
        state: &Mutex<State>,
    ) -> Result<Outcome, Error> {
        let mut lead = prompt.messages();
        lead.pop();
        let owned = |message: &Message<'_>| (message.content.to_owned(), message.media.to_vec());
        let first = self.first_lead.get_or_init(|| lead.iter().map(owned).collect());
        let shared_messages = lead
            .iter()
            .zip(first)
            .take_while(|(own, (content, media))| own.content == content && own.media == media)
            .count();
        let options = CallOptions { shared_messages: Some(shared_messages), ..options };
        self.client.call(prompt, options, &mut |event| self.on_event(event, row, state))
    }

    fn send(&self, row: Result<Row, Error>, state: &Mutex<State>) {
        let row = match row {
            Ok(row) => row,
            Err(error) => return lock(state).stop(error.into()),
        };
        let job = match self.batch.resolve(&row) {
            Ok(job) => job,
            Err(error) => return lock(state).fail(&row, None, &error),
        };
        let started = Instant::now();
        let sent = self.call(&job.prompt, CallOptions::default(), &row, state);
        let mut state = lock(state);
        match sent {
            Ok(outcome) => {
                if self.options.level == Level::Info {
                    self.say(&state, Level::Info, &row, &summary(&outcome, started));
                }
                state.keep(&row, job, outcome);
            }
            // As when the program that gives the key has stopped working.
            Err(error @ Error::Config(_)) => state.stop(error.into()),
            Err(error) => state.fail(&row, Some(job.digest), &error),
        }
    }

    fn on_event(&self, event: &Event<'_>, row: &dyn Display, state: &Mutex<State>) {
        match *event {
            Event::Try { .. } => {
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
            Event::Reask { cause } => {
                self.say(&lock(state), Level::Info, row, &format!("asking again: {cause}"));
            }
            Event::Stderr(text) => {
                let state = lock(state);
                text.lines().for_each(|line| self.say(&state, Level::Warn, row, line));
            }
            Event::Warning(warning) => {
                let mut state = lock(state);
                // The cause, which follows a colon, differs from row to row.
                let gist = warning.split(": ").next().unwrap_or(warning);
                let is_first = state.warned.insert(gist.to_owned());
                self.say(&state, if is_first { Level::Warn } else { Level::Info }, row, warning);
            }
            Event::Done { usage: Some(usage), .. } => lock(state).tally.spend(usage),
            _ => {}
        }
    }

    fn say(&self, state: &State, level: Level, row: &dyn Display, message: &str) {
        state.tally.aside(|| self.options.level.say(level, format_args!("{row}: {message}")));
    }
}
