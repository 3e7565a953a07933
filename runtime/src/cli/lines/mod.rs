//! Files of JSON Lines that are only appended to: a batch's output, and a session.

mod repair;
mod sink;

pub(super) use repair::{Repair, is_several_lines, is_unfinished};
pub(super) use sink::Sink;
