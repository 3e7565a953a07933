//! The id by which a result finds its row.

use std::fmt;

use crate::cli::batch::job::Job;
use crate::digest::{Digest, Hasher};

/// Anthropic allows 64 letters, digits, `-` and `_`, which a row's own id need not keep to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct CustomId {
    /// The question and the model.
    pub request: Digest,
    /// Makes the ids of equal rows differ.
    pub row: u64,
}

impl CustomId {
    pub fn new(job: &Job, setup: Digest) -> Self {
        let mut hasher = Hasher::new();
        hasher.add("question", job.digest.to_string());
        hasher.add("setup", setup.to_string());
        Self { request: hasher.finish(), row: job.row }
    }

    pub fn parse(text: &str) -> Option<Self> {
        let (row, request) = text.strip_prefix("row-")?.split_once('-')?;
        Some(Self { request: Digest::parse(request)?, row: row.parse().ok()? })
    }
}

impl fmt::Display for CustomId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "row-{}-{}", self.row, self.request)
    }
}
