//! Mends a sloppy JSON answer where only one reading is possible, and refuses it otherwise.
//!
//! ```text
//! answer ─ find, parse ─► trees ─ fit ─► changes ─ print ─► JSON ─ validator ─► the one that is valid
//! ```

mod ahead;
mod bare;
mod change;
mod closed_early;
mod find;
mod fit;
mod inner_quote;
mod log;
mod parse;
mod print;
mod refusal;
mod resemble;
mod scalar;
mod spelling;
mod string;
mod tree;

use serde_json::Value;

pub use log::Mend;

use crate::contract::ContractErrorKind;
use crate::json::read_strictly;
use crate::types::{Model, Type};
use change::{Change, Grade};
use find::Candidate;
use fit::Fitter;
use log::Log;
use parse::{Parser, Place};
use print::print;
use refusal::{Cause, Failure};
use resemble::resembles_answer;
use tree::{Kind, Node};

/// A valid answer.
pub(crate) struct Mended {
    /// Compact JSON.
    pub text: String,
    pub value: Value,
    pub mends: Vec<Mend>,
}

/// What an answer is mended to.
pub(crate) struct Goal<'a> {
    pub model: &'a Model,
    /// The ways in which a value breaks the schema.
    pub violations: &'a dyn Fn(&Value) -> Vec<String>,
    /// The only key of an object that the model was told to put around its answer.
    pub wrapper: Option<&'a str>,
}

/// The one valid value in `answer`, or `None` if nothing in it looks like JSON.
pub(crate) fn mend(answer: &str, goal: &Goal<'_>) -> Result<Option<Mended>, ContractErrorKind> {
    let candidates = find::candidates(answer).map_err(|it| it.in_answer(answer))?;
    let ambiguous = |why, node: &Node<'_>| Cause::Ambiguous(why).at(node.at).in_answer(answer);
    let (model, mut fitter) = (goal.model, Fitter::new(goal.model));
    let (mut valid, mut is_presented) = (None::<Mended>, false);
    let (mut failed_try, mut other_failure) = (None, None);
    for Candidate { node, log, could_be_prose } in &candidates {
        let node = unwrapped(node, goal.wrapper);
        let fit = fitter.fit(node, &model[model.root]);
        // Any sentence would pass for a string, but not for the value of an enum.
        let is_choice = matches!(node.kind, Kind::Word(_))
            && fit.grade <= Grade::Mended
            && !fitter
                .variants(&model[model.root])
                .iter()
                .any(|it| matches!(it, Type::Text | Type::Any));
        let could_be_prose = *could_be_prose && !is_choice;
        match validated(node, &fit.change, log.clone(), goal) {
            Ok(mended) => {
                if valid.as_ref().is_some_and(|first| first.text != mended.text) {
                    return Err(ambiguous("two different values fit, with the second", node));
                }
                is_presented |= !could_be_prose;
                valid.get_or_insert(mended);
            }
            Err(_) if could_be_prose => {}
            Err(error) if resembles_answer(&mut fitter, node) => failed_try = Some((node, error)),
            Err(error) => other_failure = Some(error),
        }
    }
    match (valid.filter(|_| is_presented), failed_try) {
        (Some(mended), None) => Ok(Some(mended)),
        // The one that fits may be an example, and the other the real answer.
        (Some(_), Some((node, _))) => {
            Err(ambiguous("one value fits, and a similar one does not,", node))
        }
        (None, Some((_, error))) => Err(error.in_answer(answer)),
        (None, None) => other_failure.map_or(Ok(None), |error| Err(error.in_answer(answer))),
    }
}

fn unwrapped<'a>(node: &'a Node<'a>, wrapper: Option<&str>) -> &'a Node<'a> {
    let Kind::Object(entries) = &node.kind else { return node };
    match &entries[..] {
        [(key, inner)] if Some(&**key) == wrapper => inner,
        _ => node,
    }
}

/// The value is read back from the printed text, so that the two cannot differ.
fn validated(
    node: &Node<'_>,
    change: &Change<'_>,
    mut log: Log,
    goal: &Goal<'_>,
) -> Result<Mended, Failure> {
    let text = print(node, change, &mut log).map_err(Failure::Refused)?;
    let (value, has_repeats) = read_strictly(&text).map_err(Failure::Unreadable)?;
    if has_repeats {
        let cause = Cause::Ambiguous("a key is repeated in another spelling, within the value");
        return Err(Failure::Refused(cause.at(node.at)));
    }
    let violations = (goal.violations)(&value);
    if !violations.is_empty() {
        return Err(Failure::Invalid(violations));
    }
    Ok(Mended { text, value, mends: log.mends })
}

/// Valid `json` in compact form with each key once, unless a repeated key has two values.
pub(crate) fn without_repeats(json: &str) -> Result<String, ContractErrorKind> {
    let node = Parser::new(json, 0).value(Place::Alone);
    let printed = node.and_then(|node| print(&node, &Change::Keep, &mut Log::default()));
    printed.map_err(|it| it.in_answer(json))
}
