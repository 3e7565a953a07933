//! What one model said to one case.

use crate::call::Said;
use crate::digest::Digest;

#[derive(Clone, PartialEq)]
pub(super) struct Recording {
    /// The name by which the model was chosen.
    pub model: String,
    /// Its backend and the name that was sent, for people to read.
    pub sent_to: String,
    /// If the model was the command's own, or stood in for it: the name that the folder gave that
    /// model, or an empty one.
    pub default_for: Option<String>,
    pub request: Digest,
    /// The request as far as the folder tells it, if the user's config or variables made it another.
    pub by_folder: Option<Digest>,
    /// How many repeats were asked for. There are fewer if the backend failed.
    pub wanted: usize,
    pub repeats: Vec<Repeat>,
}

#[derive(Clone, PartialEq)]
pub(super) struct Repeat {
    /// Each answer of the call, in order.
    pub answers: Vec<Said>,
    pub judgement: Option<Judgement>,
}

#[derive(Clone, PartialEq)]
pub(super) struct Judgement {
    pub model: String,
    /// Of the rubric and the answer.
    pub question: Digest,
    pub answers: Vec<Said>,
}

/// Why a file is not read.
pub(super) enum Unusable {
    Damaged(String),
    /// It must not be replaced.
    Newer,
}
