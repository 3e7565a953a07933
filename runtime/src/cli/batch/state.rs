//! What the workers of a batch share.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::breaker::Breaker;
use super::job::Job;
use super::ledger::Ledger;
use super::rows::Row;
use super::tally::Tally;
use crate::call::Outcome;
use crate::cli::terminal::Stop;
use crate::digest::Digest;
use crate::{BackendError, BackendErrorKind as Kind, Error};

pub(super) struct State {
    pub ledger: Ledger,
    pub tally: Tally,
    pub breaker: Breaker,
    /// A row that has had an answer.
    pub known_good: Option<Arc<Job>>,
    /// After a 429, no worker makes a request before this.
    pub resume_at: Instant,
    /// The warnings that have been given, as each is given once.
    pub warned: HashSet<String>,
    /// Set when no more rows are to be sent.
    pub end: Option<Result<(), Stop>>,
}

impl State {
    pub fn new(ledger: Ledger, tally: Tally, done_before: Option<Job>) -> Self {
        Self {
            breaker: Breaker::new(ledger.is_rerun(), done_before.is_some()),
            known_good: done_before
                .filter(|job| job.prompt.dynamic_context().is_empty())
                .map(Arc::new),
            ledger,
            tally,
            resume_at: Instant::now(),
            warned: HashSet::new(),
            end: None,
        }
    }

    pub fn slow_down(&mut self, cause: &BackendError, wait: Option<Duration>) {
        if cause.kind == Kind::RateLimited {
            let wait = wait.or(cause.retry_after).unwrap_or(Duration::from_secs(1));
            self.resume_at =
                self.resume_at.max(Instant::now() + wait.min(crate::call::LONGEST_WAIT));
        }
    }

    pub fn stop(&mut self, why: Stop) {
        self.end.get_or_insert(Err(why));
    }

    /// Ends the batch with the exit code of its rows.
    pub fn give_up(&mut self) {
        if self.end.is_none() {
            self.tally.error("the batch stops here, as the other rows would fail in the same way");
            self.end = Some(Ok(()));
        }
    }

    pub fn keep(&mut self, row: &Row, job: Job, outcome: Outcome) {
        self.breaker.succeed();
        match self.ledger.append(&job, outcome) {
            Ok(()) => self.tally.succeed(),
            Err(Stop::Failed(error)) => {
                self.tally.fail(row, &error);
                let message = "the batch stops here, as its answers cannot be written";
                self.stop(Error::Input(message.to_owned()).into());
            }
            Err(closed_pipe) => self.stop(closed_pipe),
        }
        self.known_good = Some(Arc::new(job));
    }

    pub fn keep_failure(&mut self, row: &Row, digest: Option<Digest>, error: &Error) {
        self.tally.fail(row, error);
        // The reason has been shown, and the other rows need no such file.
        if let Err(why) = self.ledger.append_failure(row, digest, error)
            && self.warned.insert(why.to_string())
        {
            self.tally.error(why);
        }
    }

    /// Keeps the failure, and works out what it says about the other rows.
    pub fn fail(&mut self, row: &Row, digest: Option<Digest>, error: &Error) {
        self.keep_failure(row, digest, error);
        if self.breaker.trips(error) {
            self.give_up();
        } else if let Error::Backend(error) = error {
            self.slow_down(error, None);
        }
    }
}
