//! What is added to an output's name for each of the files beside it.

pub(super) const LOG: &str = ".jsonl";
pub(super) const FAILURES: &str = ".failed";
pub(super) const HISTORY: &str = ".history";
pub(super) const ALL: [&str; 3] = [LOG, FAILURES, HISTORY];
