//! Answers that are kept on disk, so that the same call is not sent twice.

mod entry;
mod key;
mod visit;

#[cfg(feature = "cli")]
pub(crate) use entry::clear;
pub(crate) use visit::Visit;
