//! A circuit breaker: tells rows that fail from a set-up that fails every row.

use crate::call::LONGEST_WAIT;
use crate::{BackendErrorKind as Kind, Error};

/// After this many failures in a row, the set-up is in doubt.
const FIRST_LIMIT: u32 = 10;
/// A server that has answered gets this many chances to be reached again.
const MOST_OUTAGES: u32 = 5;

pub(super) struct Breaker {
    is_rerun: bool,
    has_succeeded: bool,
    failures_in_a_row: u32,
    limit: u32,
}

impl Breaker {
    pub fn new(is_rerun: bool, has_succeeded: bool) -> Self {
        Self { is_rerun, has_succeeded, failures_in_a_row: 0, limit: FIRST_LIMIT }
    }

    pub fn succeed(&mut self) {
        (self.has_succeeded, self.failures_in_a_row) = (true, 0);
    }

    /// Counts a failure, and tells whether it leaves no doubt that the set-up is wrong.
    pub fn trips(&mut self, error: &Error) -> bool {
        if matches!(error, Error::Backend(_) | Error::Contract(_)) {
            self.failures_in_a_row += 1;
        }
        let Error::Backend(error) = error else { return false };
        match error.kind {
            // A filter also answers 403, for one row's text.
            Kind::Unauthorized(status) => status != 403,
            Kind::QuotaExceeded => true,
            Kind::RateLimited => error.retry_after.is_some_and(|wait| wait > LONGEST_WAIT),
            Kind::Unreachable | Kind::Tls | Kind::Redirect => {
                !self.has_succeeded || self.failures_in_a_row >= MOST_OUTAGES
            }
            // Nearly always a wrong model or address. If the row is to blame, a rerun gets past it.
            Kind::Status(402 | 404 | 405) => !self.has_succeeded && !self.is_rerun,
            _ => false,
        }
    }

    /// Whether so many rows have failed that the set-up must be tested.
    pub fn is_in_doubt(&self) -> bool {
        self.failures_in_a_row >= self.limit
    }

    /// The rows were to blame. A test can cost a request, so the next one comes later.
    pub fn acquit(&mut self) {
        (self.failures_in_a_row, self.limit) = (0, self.limit.saturating_mul(2));
    }

    pub fn has_succeeded(&self) -> bool {
        self.has_succeeded
    }
}
