//! The words of the help.

use include_commands_core::Value;
use include_commands_core::json::Json;
use include_commands_core::read::text::harmless;
use include_commands_core::spec::{Arg, ArgKind, Spec};
use include_commands_core::types::Model;

use super::layout::{COLUMNS, truncate};
use super::node::Node;

/// One line for a list of commands: the description, or else the names in the folder.
pub(super) fn summary(spec: Option<&Spec>, node: Option<&Node<'_>>, longest_name: usize) -> String {
    const MARGINS: usize = 4;
    const NARROWEST: usize = 16;
    let room = COLUMNS.saturating_sub(longest_name + MARGINS).max(NARROWEST);
    // No more words than columns can show, however many there are.
    let text = if let Some(spec) = spec {
        spec.description.split_whitespace().take(room).collect::<Vec<_>>().join(" ")
    } else {
        let children = node.into_iter().flat_map(Node::children).take(room);
        let names: Vec<_> = children.map(|child| child.name()).collect();
        format!("Commands: {}", names.join(", "))
    };
    truncate(&harmless(&text), room)
}

fn range<T: std::fmt::Display>(min: Option<T>, max: Option<T>) -> Option<String> {
    match (min, max) {
        (None, None) => None,
        (None, Some(max)) => Some(format!("[at most {max}]")),
        (Some(min), None) => Some(format!("[at least {min}]")),
        (Some(min), Some(max)) => Some(format!("[{min} to {max}]")),
    }
}

pub(super) fn of_flag(arg: &Arg) -> String {
    let limits = match arg.kind {
        ArgKind::Record { .. } => {
            Some(format!("[JSON: {}]", Model::of(&arg.kind.schema()).outline()))
        }
        ArgKind::Number { min, max } => range(min, max),
        ArgKind::Integer { min, max } => {
            range((min > i64::MIN).then_some(min), (max < i64::MAX).then_some(max))
        }
        _ => None,
    };
    let default = match &arg.default {
        Value::Absent | Value::Switch(false) => None,
        Value::Text(text) if !text.is_empty() => Some(format!("[default: {text}]")),
        other => Some(format!("[default: {}]", Json::from(other))),
    };
    let notes = [
        Some(arg.description.to_string()),
        limits,
        arg.multiple.then(|| "[repeatable]".to_owned()),
        default,
    ];
    harmless(notes.into_iter().flatten().collect::<Vec<_>>().join(" ").trim()).into_owned()
}
