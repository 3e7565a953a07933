//! When a failed request is made again.

use std::time::{Duration, SystemTime};

use http::HeaderMap;

use super::{BackendError, BackendErrorKind};

pub(crate) const LONGEST_WAIT: Duration = Duration::from_secs(60);

/// How long to wait before trying again, after `tries` that failed, or `None` to give up.
pub(super) fn delay(error: &BackendError, tries: u32, retries: u32) -> Option<Duration> {
    use BackendErrorKind::{Dropped, Interrupted, RateLimited, Status};
    if tries > retries
        || !matches!(error.kind, Dropped | Interrupted | RateLimited | Status(408 | 409 | 500..))
    {
        return None;
    }
    match error.retry_after {
        // To come back earlier than the server asks would only be refused again.
        Some(asked) => (asked <= LONGEST_WAIT).then_some(asked),
        None => {
            let full = Duration::from_millis(250 << tries.min(5));
            Some(full.mul_f64(0.75 + fastrand::f64() / 4.0))
        }
    }
}

/// The wait that a response asks for.
pub(super) fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name| Some(headers.get(name)?.to_str().ok()?.trim());
    let number = |name, per_second: f64| {
        Duration::try_from_secs_f64(header(name)?.parse::<f64>().ok()? / per_second).ok()
    };
    let date = || {
        httpdate::parse_http_date(header("retry-after")?)
            .ok()?
            .duration_since(SystemTime::now())
            .ok()
    };
    number("retry-after-ms", 1000.0).or_else(|| number("retry-after", 1.0)).or_else(date)
}
