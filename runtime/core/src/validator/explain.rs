//! From a verdict to its messages.

use std::collections::HashSet;
use std::ptr;
use std::rc::Rc;

use serde_json::Value;

use super::values::{located, members, shown, step};
use super::verdict::{Fault, Verdict};

const MOST_MESSAGES: usize = 20;

/// Each fault once, with the path of its value and the variant of the nearest union above it.
pub(super) fn explain(verdict: &Verdict<'_>, answer: &Value) -> Vec<String> {
    let (mut messages, mut opened, mut told) = (Vec::new(), HashSet::new(), HashSet::new());
    let mut stack: Vec<_> = verdict.faults.iter().rev().map(|fault| (fault, None)).collect();
    while let Some((fault, variant)) = stack.pop() {
        let (inner, variant) = match fault {
            Fault::Inner(inner) => (inner, variant),
            Fault::Closest(name, inner) => (inner, Some(*name)),
            Fault::Own { value, complaint, follows_value } => {
                if !told.insert((ptr::from_ref(*value), complaint)) {
                    continue;
                }
                if messages.len() == MOST_MESSAGES {
                    messages.push("and more".to_owned());
                    break;
                }
                let subject = if *follows_value { shown(value) + " " } else { String::new() };
                let note = variant.map(|name| format!(" (in the closest variant, {name})"));
                let message = format!("{subject}{complaint}{}", note.unwrap_or_default());
                messages.push(located(&pointer_to(value, answer).unwrap_or_default(), &message));
                continue;
            }
        };
        if opened.insert(Rc::as_ptr(inner)) {
            stack.extend(inner.faults.iter().rev().map(|fault| (fault, variant)));
        }
    }
    messages
}

/// Looked for only now, so that a valid answer pays nothing for paths.
fn pointer_to(value: &Value, within: &Value) -> Option<String> {
    if ptr::eq(value, within) {
        return Some(String::new());
    }
    members(within).enumerate().find_map(|(index, member)| {
        let rest = pointer_to(value, member)?;
        let key = within.as_object().and_then(|object| object.keys().nth(index));
        Some(step(key.unwrap_or(&index.to_string())) + &rest)
    })
}
