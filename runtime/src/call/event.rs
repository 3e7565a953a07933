//! What happens during a call.

use std::time::Duration;

use crate::{Answer, BackendError, ContractError, Error, Json, Request, Usage};

/// A step of a call, for logs and metrics. Every call that makes a `Try` ends with one `Done`,
/// unless its future is dropped.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Event<'a> {
    /// A request is about to be made.
    #[non_exhaustive]
    Try {
        /// Its place in the call, from 1.
        number: u32,
        /// The request, before any layer has seen it.
        request: &'a Request<'a>,
    },
    /// The caller is shown this part of the answer.
    Text(&'a str),
    /// The caller of `stream_partial` is shown the answer as far as it has come.
    Partial(&'a Json),
    /// A `program` backend wrote this on its standard error. It need not be a whole line, and it
    /// can hold control characters.
    Stderr(&'a str),
    /// A request was answered. The answer has not been validated yet.
    Answer(&'a Answer),
    /// A request failed, and is made again.
    #[non_exhaustive]
    Retry {
        /// The wait before that.
        after: Duration,
        /// The failure.
        cause: &'a BackendError,
    },
    /// An answer broke its contract, and goes back to the model with what is wrong.
    #[non_exhaustive]
    Reask {
        /// The answer and what is wrong with it.
        cause: &'a ContractError,
    },
    /// A model has failed permanently or used up its retries, and its fallback is tried.
    #[non_exhaustive]
    Fallback {
        /// The name of the fallback.
        model: &'a str,
        /// The failure.
        cause: &'a BackendError,
    },
    /// One of the reply's `warnings`.
    Warning(&'a str),
    /// The call has ended.
    #[non_exhaustive]
    Done {
        /// The command's name, such as `git/review`.
        command: &'a str,
        /// The sum over all tries, if any backend counted.
        usage: Option<Usage>,
        /// Why the call failed, if it did.
        error: Option<&'a Error>,
    },
}

impl<'a> Event<'a> {
    pub(crate) fn text(&self) -> Option<&'a str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub(crate) fn partial(&self) -> Option<&'a Json> {
        if let Self::Partial(so_far) = self { Some(so_far) } else { None }
    }
}
