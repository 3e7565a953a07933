//! The words of the help.

use include_commands_core::Value;
use include_commands_core::json::Json;
use include_commands_core::read::text::harmless;
use include_commands_core::spec::{Arg, ArgKind, Spec};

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

pub(super) fn of_flag(arg: &Arg) -> String {
    let range = match arg.kind {
        ArgKind::Integer { min: i64::MIN, max: i64::MAX } => None,
        ArgKind::Integer { min: i64::MIN, max } => Some(format!("[at most {max}]")),
        ArgKind::Integer { min, max: i64::MAX } => Some(format!("[at least {min}]")),
        ArgKind::Integer { min, max } => Some(format!("[{min} to {max}]")),
        _ => None,
    };
    let default = match &arg.default {
        Value::Absent | Value::Switch(false) => None,
        Value::Text(text) if !text.is_empty() => Some(format!("[default: {text}]")),
        other => Some(format!("[default: {}]", Json::from(other))),
    };
    let notes = [
        Some(arg.description.to_string()),
        range,
        arg.multiple.then(|| "[repeatable]".to_owned()),
        default,
    ];
    harmless(notes.into_iter().flatten().collect::<Vec<_>>().join(" ").trim()).into_owned()
}
