//! Why an answer cannot be mended.

use crate::contract::ContractErrorKind;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Cause {
    /// The text ends within a value.
    CutOff,
    /// It is not JSON in any reading.
    Broken(&'static str),
    /// Taking it would be a guess.
    Ambiguous(&'static str),
}

/// A cause, and the offset in the answer at which it was found.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Refusal {
    pub cause: Cause,
    pub at: usize,
}

impl Cause {
    pub fn at(self, at: usize) -> Refusal {
        Refusal { cause: self, at }
    }
}

impl Refusal {
    /// It gives a place and quotes nothing, as an answer can hold secrets.
    pub fn in_answer(self, answer: &str) -> ContractErrorKind {
        let before = &answer[..self.at];
        let line = before.matches('\n').count() + 1;
        let column = before.chars().rev().take_while(|c| *c != '\n').count() + 1;
        let place = format!("at line {line} column {column}");
        match self.cause {
            Cause::CutOff => ContractErrorKind::NotJson(format!(
                "it is cut off: the value {place} is never closed"
            )),
            Cause::Broken(why) => ContractErrorKind::NotJson(format!("{why} {place}")),
            Cause::Ambiguous(why) => ContractErrorKind::Ambiguous(format!("{why} {place}")),
        }
    }
}

/// Why one value is not the answer. Finding a line takes time, so only one becomes a message.
pub(super) enum Failure {
    Refused(Refusal),
    Unreadable(serde_json::Error),
    Invalid(Vec<String>),
}

impl Failure {
    pub fn in_answer(self, answer: &str) -> ContractErrorKind {
        match self {
            Self::Refused(refusal) => refusal.in_answer(answer),
            Self::Unreadable(why) => ContractErrorKind::NotJson(why.to_string()),
            Self::Invalid(violations) => ContractErrorKind::Schema(violations),
        }
    }
}
