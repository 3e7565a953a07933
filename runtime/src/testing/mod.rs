//! Runs test cases, for `include-commands test` and `test_commands!`.
//!
//! A verdict always comes from a replay. What a model says is first made into a recording, so a case
//! ends the same way when it is recorded, when it is live, and on another machine.

mod exchange;
mod format;
mod judge;
mod mask;
mod planner;
mod recorder;
mod recording;
mod replay;
mod runner;
mod settings;
mod store;
mod stored;
mod trial;
mod verdict;

pub use replay::{replay, replay_added};
pub use runner::Runner;
pub use settings::{Mode, Settings};
pub use trial::Trial;
pub use verdict::{Problem, ProblemKind, Run, Verdict};
