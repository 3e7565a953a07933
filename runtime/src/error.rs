//! What can go wrong between a prompt and its answer.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use include_commands_core::contract::ContractErrorKind;
use include_commands_core::{ArgError, EnvError};

use crate::usage::Usage;

/// Why a call gave no answer. No variant holds a key or a header's value.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The input is unreadable, blank, too large or of a kind that cannot be sent. Nothing was sent.
    Input(String),
    /// A model, a key, a variable or an argument is missing or wrong. Nothing was sent.
    Config(String),
    /// The backend failed.
    Backend(BackendError),
    /// The answer broke the command's contract.
    Contract(ContractError),
}

/// An answer that broke its command's contract.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ContractError {
    /// In which way.
    pub kind: ContractErrorKind,
    /// What the model said.
    pub text: String,
    /// What the call cost, if that is known.
    pub usage: Option<Usage>,
}

/// A failure of a backend.
#[derive(Clone)]
pub struct BackendError {
    /// Which kind.
    pub kind: BackendErrorKind,
    /// What happened, with the server's own words if it gave any.
    pub message: String,
    /// How long the server asked us to wait.
    pub retry_after: Option<Duration>,
    pub(crate) details: Box<Details>,
}

/// Boxed, so that a `Result` stays small.
#[derive(Clone, Default)]
pub(crate) struct Details {
    /// The server's own words alone.
    pub words: String,
    /// The field of the request that the server blames.
    pub parameter: Option<String>,
    pub advice: Option<&'static str>,
    /// Overrules what the kind says.
    pub should_retry: Option<bool>,
    pub usage: Option<Usage>,
    pub source: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

/// The ways in which a backend fails.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum BackendErrorKind {
    /// No connection could be made, or the program could not be started.
    Unreachable,
    /// The server's certificate was not accepted, or TLS failed otherwise.
    Tls,
    /// The connection ended before the answer did.
    Dropped,
    /// The server closed the connection on a large request, and what it said is lost. As that may
    /// be a refused key, no fallback is tried.
    Interrupted,
    /// A time limit passed.
    TimedOut,
    /// The key was refused, with this status.
    Unauthorized(u16),
    /// Status 429.
    RateLimited,
    /// The account has no credit left, or has reached its spending limit.
    QuotaExceeded,
    /// A redirect, which is never followed.
    Redirect,
    /// Any other status but success.
    Status(u16),
    /// An error within a response that reported success, with no code that tells its status.
    Reported,
    /// A response that is not in the protocol's form.
    Malformed,
    /// A response of more than 64 MiB.
    TooLarge,
    /// A program that started, and failed.
    Program,
    /// The caller gave up.
    Cancelled,
}

impl BackendError {
    /// An error for a [`Backend`](crate::Backend) of your own to return.
    pub fn new(kind: BackendErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), retry_after: None, details: Box::default() }
    }

    /// Says whether to try again, whatever the kind. Pass `false` if your backend has done that.
    #[must_use]
    pub fn with_retry(mut self, should_retry: bool) -> Self {
        self.details.should_retry = Some(should_retry);
        self
    }

    /// Keeps the error that caused this one, for [`std::error::Error::source`].
    #[must_use]
    pub fn with_source(mut self, source: impl std::error::Error + Send + Sync + 'static) -> Self {
        self.details.source = Some(Arc::new(source));
        self
    }

    pub(crate) fn redirect(location: &str) -> Self {
        let location = location.split('?').next().unwrap_or_default();
        Self::new(
            BackendErrorKind::Redirect,
            format!("a redirect to `{location}` was not followed"),
        )
    }

    pub(crate) fn too_large() -> Self {
        Self::new(BackendErrorKind::TooLarge, "the answer is larger than the limit of 64 MiB")
    }

    pub(crate) fn timed_out(what: &str, secs: u64) -> Self {
        Self::new(BackendErrorKind::TimedOut, format!("timed out: no {what} within {secs} s"))
    }
}

impl Error {
    /// What the call cost before it failed, if that is known.
    pub fn usage(&self) -> Option<Usage> {
        match self {
            Self::Input(_) | Self::Config(_) => None,
            Self::Backend(error) => error.details.usage,
            Self::Contract(error) => error.usage,
        }
    }

    /// The exit code that the generated program has for it, from 1 to 4.
    pub fn exit_code(&self) -> u8 {
        match self {
            Self::Input(_) => 1,
            Self::Config(_) => 2,
            Self::Backend(_) => 3,
            Self::Contract(_) => 4,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Input(message) | Self::Config(message) => f.write_str(message),
            Self::Backend(error) => error.fmt(f),
            Self::Contract(error) => error.fmt(f),
        }
    }
}

impl fmt::Display for BackendError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl fmt::Display for ContractError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.kind.fmt(f)
    }
}

impl fmt::Debug for BackendError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BackendError")
            .field("kind", &self.kind)
            .field("message", &self.message)
            .field("retry_after", &self.retry_after)
            .finish_non_exhaustive()
    }
}

impl PartialEq for BackendError {
    fn eq(&self, other: &Self) -> bool {
        (self.kind, &self.message, self.retry_after)
            == (other.kind, &other.message, other.retry_after)
    }
}

impl Eq for BackendError {}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        // It displays as the error that it holds, so the cause is that one's.
        if let Self::Backend(error) = self { error.source() } else { None }
    }
}

impl std::error::Error for BackendError {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.details.source.as_deref().map(|source| source as _)
    }
}

impl std::error::Error for ContractError {}

impl From<BackendError> for Error {
    fn from(error: BackendError) -> Self {
        Self::Backend(error)
    }
}

impl From<ContractError> for Error {
    fn from(error: ContractError) -> Self {
        Self::Contract(error)
    }
}

impl From<EnvError> for Error {
    fn from(error: EnvError) -> Self {
        Self::Config(error.to_string())
    }
}

impl From<ArgError> for Error {
    fn from(error: ArgError) -> Self {
        Self::Config(error.to_string())
    }
}
