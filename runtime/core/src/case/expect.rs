//! What a case expects, and how an answer fell short of it.

use std::fmt;

use serde_json::Value;

use super::check::Check;
use crate::contract::Checked;

/// A case's `[expect]`.
#[derive(Debug, Clone)]
pub struct Expect {
    /// 0 if the answer must meet the command's contract, and 4 if it must break it.
    pub exit_code: u8,
    /// The share of the repeats that must pass: above 0, and 1 by default.
    pub pass_rate: f64,
    /// What a judging model must find true of the answer.
    pub rubric: Option<String>,
    pub(crate) assertions: Vec<Assertion>,
}

/// A check of a text answer, or of the value at a pointer in a JSON answer.
#[derive(Debug, Clone)]
pub(crate) struct Assertion {
    pub pointer: Option<String>,
    pub check: Check,
    pub ignore_case: bool,
}

/// An expectation that an answer did not meet. Its texts are whole, and may hold any character.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Failure {
    /// The pointer, such as `/category`, or `the answer`.
    pub what: String,
    /// Such as `"bug"`, `at least 0.8` or `to contain "feat:"`.
    pub expected: String,
    /// The value as JSON, a count such as `3 lines`, or `nothing`.
    pub got: String,
}

impl Expect {
    /// The pointers and text checks that `answer` fails. The exit code, the pass rate and the rubric
    /// are the caller's to check.
    pub fn failures(&self, answer: &Checked) -> Vec<Failure> {
        let text = Value::from(answer.text.as_str());
        let failure = |assertion: &Assertion| match &assertion.pointer {
            Some(pointer) => {
                assertion.failure(answer.json.as_ref().and_then(|it| it.pointer(pointer)))
            }
            None => assertion.failure(Some(&text)),
        };
        self.assertions.iter().filter_map(failure).collect()
    }
}

impl Assertion {
    fn failure(&self, value: Option<&Value>) -> Option<Failure> {
        if value.is_some_and(|value| self.check.holds(value, self.ignore_case)) {
            return None;
        }
        let what = self.pointer.as_deref().filter(|it| !it.is_empty()).unwrap_or("the answer");
        let any_case = self.ignore_case && self.check.compares_text();
        Some(Failure {
            what: what.to_owned(),
            expected: format!(
                "{}{}",
                self.check,
                if any_case { " in any letter case" } else { "" }
            ),
            got: value.map_or_else(|| "nothing".to_owned(), |value| self.check.seen(value)),
        })
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: expected {}, got {}", self.what, self.expected, self.got)
    }
}
