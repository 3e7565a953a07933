//! Sends the rows of a batch side by side.

use std::sync::Mutex;
use std::time::Instant;

use super::Batch;
use super::ledger::Ledger;
use super::rows::Row;
use super::tally::Tally;
use crate::cli::options::Options;
use crate::cli::terminal::{Level, Stop};
use crate::send::{Event, Route, lock};
use crate::{BackendError, BackendErrorKind as Kind, Client, Error};

const DEFAULT_JOBS: usize = 4;
/// After this many refusals and no answer at all, it is the set-up that is refused.
const MOST_REFUSALS: u32 = 20;

struct State {
    ledger: Ledger,
    tally: Tally,
    /// After a 429, no worker makes a request before this.
    resume_at: Instant,
    refusals: u32,
    has_warned: bool,
    stop: Option<Stop>,
}

pub(super) fn run(
    batch: &Batch<'_>,
    client: &Client,
    route: &Route,
    rows: impl Iterator<Item = Result<Row, Error>> + Send,
    ledger: Ledger,
    tally: Tally,
    options: &Options,
) -> Result<(), Stop> {
    let rows = Mutex::new(rows.fuse());
    let state = Mutex::new(State {
        ledger,
        tally,
        resume_at: Instant::now(),
        refusals: 0,
        has_warned: false,
        stop: None,
    });
    let work = || {
        while let Some(row) = { lock(&rows).next() } {
            if lock(&state).stop.is_some() {
                break;
            }
            let sent = row
                .map_err(Stop::from)
                .and_then(|row| send(&row, batch, client, route, &state, options.level));
            if let Err(stop) = sent {
                lock(&state).stop.get_or_insert(stop);
                break;
            }
        }
    };
    std::thread::scope(|scope| {
        // If the system has no more threads to give, fewer do the work.
        for _ in 1..options.jobs.map_or(DEFAULT_JOBS, |jobs| jobs.get().into()) {
            let _ = std::thread::Builder::new().spawn_scoped(scope, work);
        }
        work();
    });
    let State { tally, stop, .. } =
        state.into_inner().unwrap_or_else(std::sync::PoisonError::into_inner);
    tally.finish(stop.map_or(Ok(()), Err))
}

/// Fails only if the batch must stop.
fn send(
    row: &Row,
    batch: &Batch<'_>,
    client: &Client,
    route: &Route,
    state: &Mutex<State>,
    level: Level,
) -> Result<(), Stop> {
    let slow_down = |wait| {
        let mut state = lock(state);
        state.resume_at = state.resume_at.max(Instant::now() + wait);
    };
    let mut listen = |event: Event<'_>| match event {
        Event::Try => {
            while let Some(wait) = { lock(state).resume_at.checked_duration_since(Instant::now()) }
            {
                std::thread::sleep(wait);
            }
        }
        Event::Retry { after, cause } if cause.kind == Kind::RateLimited => slow_down(after),
        Event::Fallback(warning) => {
            let mut state = lock(state);
            let seriousness = if std::mem::replace(&mut state.has_warned, true) {
                Level::Info
            } else {
                Level::Warn
            };
            state.tally.aside(|| level.say(seriousness, format_args!("{row}: {warning}")));
        }
        Event::Retry { .. } | Event::Text(_) => {}
    };
    let sent = batch
        .prepare(row)
        .and_then(|job| Ok((client.exchange(&job.prompt, route, false, &mut listen)?, job)));
    let mut state = lock(state);
    match sent {
        Ok((outcome, job)) => {
            let usage = outcome.usage;
            state.ledger.append(row.number, &job, outcome)?;
            state.tally.succeed(usage);
        }
        Err(error) => {
            state.tally.fail(row, &error);
            if let Error::Backend(error) = error
                && state.fails_every_row(&error)
            {
                return Err(BackendError::new(
                    error.kind,
                    "the batch stops here, as the other rows would fail alike",
                )
                .into());
            }
        }
    }
    Ok(())
}

impl State {
    fn fails_every_row(&mut self, error: &BackendError) -> bool {
        match error.kind {
            Kind::Unreachable
            | Kind::Tls
            | Kind::Redirect
            | Kind::Unauthorized(..=401)
            | Kind::Status(402 | 404 | 405) => true,
            // A row's own text can cause these: a filter, or too many tokens.
            Kind::Unauthorized(_)
            | Kind::Status(..500)
            | Kind::Reported
            | Kind::Malformed
            | Kind::Program => {
                self.refusals += 1;
                self.refusals >= MOST_REFUSALS && !self.tally.has_successes()
            }
            // The server asks for a longer wait than we make, as it does when a quota is used up.
            Kind::RateLimited => {
                error.retry_after.is_some_and(|wait| wait > crate::send::LONGEST_WAIT)
            }
            _ => false,
        }
    }
}
