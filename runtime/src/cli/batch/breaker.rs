//! Tells rows that fail from a set-up that fails every row.

use crate::send::LONGEST_WAIT;
use crate::{BackendError, BackendErrorKind as Kind};

pub(super) struct Patience {
    /// The last row that an earlier run did. Those before it that fail have likely failed before.
    last_done_before: u64,
    has_succeeded: bool,
    failures_in_a_row: u32,
}

impl Patience {
    pub fn new(last_done_before: Option<u64>) -> Self {
        Self {
            last_done_before: last_done_before.unwrap_or(0),
            has_succeeded: last_done_before.is_some(),
            failures_in_a_row: 0,
        }
    }

    pub fn succeed(&mut self) {
        (self.has_succeeded, self.failures_in_a_row) = (true, 0);
    }

    /// Counts the failure of `row`, and tells whether the batch should stop.
    pub fn runs_out(&mut self, row: u64, error: &BackendError) -> bool {
        self.failures_in_a_row += u32::from(row > self.last_done_before);
        let most = match error.kind {
            // A filter also answers 403, for one row's text.
            Kind::Unauthorized(status) if status != 403 => return true,
            // As when a quota is used up.
            Kind::RateLimited if error.retry_after.is_some_and(|wait| wait > LONGEST_WAIT) => {
                return true;
            }
            Kind::Unreachable | Kind::Tls | Kind::Redirect | Kind::Status(402 | 404 | 405) => {
                if self.has_succeeded {
                    5
                } else {
                    1
                }
            }
            Kind::Dropped
            | Kind::Interrupted
            | Kind::TimedOut
            | Kind::RateLimited
            | Kind::Status(500..) => 20,
            // A row's own text can cause the rest, so one answer shows that the set-up is right.
            _ if self.has_succeeded => return false,
            _ => 50,
        };
        self.failures_in_a_row >= most
    }
}
