//! Why dynamic context could not be resolved.

use std::fmt;

/// A shell span or a file mention that could not be resolved.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ContextError {
    /// Which kind.
    pub kind: ContextErrorKind,
    /// What happened, with the command or the path.
    pub message: String,
}

/// The ways in which resolving fails.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ContextErrorKind {
    /// A span must not be run, or the files that the command names are in no folder. Nothing was run.
    Refused,
    /// A span could not be started, or it failed.
    Failed,
    /// A span ran past its time limit.
    TimedOut,
    /// The caller gave up.
    Cancelled,
    /// An output or a file is past the size limit.
    TooLarge,
    /// A mention leads out of the project.
    Outside,
    /// A mention names something that cannot be sent.
    Unreadable,
}

impl ContextErrorKind {
    pub(crate) fn because(self, message: impl Into<String>) -> ContextError {
        ContextError { kind: self, message: message.into() }
    }
}

impl fmt::Display for ContextError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for ContextError {}

#[cfg(feature = "_send")]
impl From<ContextError> for crate::Error {
    fn from(error: ContextError) -> Self {
        match error.kind {
            ContextErrorKind::Refused => Self::Config(error.message),
            _ => Self::Input(error.message),
        }
    }
}
