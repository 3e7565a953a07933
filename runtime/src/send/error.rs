//! What can go wrong between a prompt and its answer.

use std::fmt;
use std::time::Duration;

use include_commands_core::contract::ContractError;
use include_commands_core::{ArgError, EnvError};

/// Why a call gave no answer. No variant holds a key or a header's value.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The input is unreadable, blank, too large or not text. Nothing was sent.
    Input(String),
    /// A model, a key, a variable or an argument is missing or wrong. Nothing was sent.
    Config(String),
    /// The backend failed.
    Backend(BackendError),
    /// The answer broke the command's contract.
    Contract(ContractError),
}

/// A failure of a backend.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct BackendError {
    /// Which kind.
    pub kind: BackendErrorKind,
    /// What happened, with the server's own words if it gave any.
    pub message: String,
    /// How long the server asked us to wait.
    pub retry_after: Option<Duration>,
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
    /// A redirect, which is never followed.
    Redirect,
    /// Any other status but success.
    Status(u16),
    /// An error within a response that reported success.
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
        Self { kind, message: message.into(), retry_after: None }
    }
}

impl Error {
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

impl std::error::Error for Error {}
impl std::error::Error for BackendError {}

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
