//! An answer, with what a replay needs to know of its model.

use std::sync::{Arc, Mutex};

use super::plan::Plan;
use crate::Answer;

/// Gets every answer of a client's calls.
pub(crate) type Transcript = Arc<Mutex<Vec<Said>>>;

#[derive(Clone, PartialEq)]
pub(crate) struct Said {
    pub answer: Answer,
    /// The name of the fallback, if that gave it.
    pub fallback: Option<String>,
    /// A program is not asked again.
    pub is_program: bool,
    /// Whether the model was told to put an object around it.
    pub is_wrapped: bool,
}

impl Said {
    pub(super) fn new(answer: Answer, plan: &Plan<'_>, is_fallback: bool) -> Self {
        Self {
            answer,
            fallback: is_fallback.then(|| plan.target.name.clone()),
            is_program: plan.target.is_program(),
            is_wrapped: plan.wrapper().is_some(),
        }
    }
}
