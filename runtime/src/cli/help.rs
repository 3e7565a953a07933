//! The words of the help, and their fit to the terminal.

use std::sync::LazyLock;

use include_commands_core::Value;
use include_commands_core::json::Json;
use include_commands_core::read::text::harmless;
use include_commands_core::spec::{Arg, ArgKind, Spec};

use super::node::Node;

/// The width of the text that people read.
pub(super) static COLUMNS: LazyLock<usize> = LazyLock::new(|| {
    terminal_size::terminal_size().map_or(80, |(width, _)| usize::from(width.0).clamp(40, 120))
});

/// The columns that `text` takes, where the scripts of East Asia take two a character.
pub(super) fn width(text: &str) -> usize {
    text.chars()
        .map(|c| if matches!(c, '\u{1100}'..='\u{11ff}' | '\u{2600}'..) { 2 } else { 1 })
        .sum()
}

/// One line for a list of commands: the description, or else the names in the folder.
pub(super) fn summary(spec: Option<&Spec>, node: Option<&Node<'_>>, longest_name: usize) -> String {
    const MARGINS: usize = 4;
    const NARROWEST: usize = 16;
    let room = COLUMNS.saturating_sub(longest_name + MARGINS).max(NARROWEST);
    let names = || {
        node.into_iter()
            .flat_map(Node::children)
            .take(room)
            .map(|it| it.name())
            .collect::<Vec<_>>()
            .join(", ")
    };
    let text = spec.map_or_else(
        || format!("Commands: {}", names()),
        |spec| spec.description.split_whitespace().take(room).collect::<Vec<_>>().join(" "),
    );
    let mut line = harmless(&text).chars().take(room + 1).collect::<String>();
    if width(&line) > room {
        while width(&line) >= room || line.ends_with([' ', ',']) {
            line.pop();
        }
        line.push('…');
    }
    line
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

/// `text` after `start`, broken at spaces to fit, with later lines indented by `indent`.
pub(super) fn wrap(start: &str, text: &str, indent: usize) -> String {
    let mut wrapped = start.to_owned();
    let mut column = width(start);
    for (index, line) in text.lines().enumerate() {
        for (place, word) in line.split(' ').enumerate() {
            let starts_line =
                if place == 0 { index > 0 } else { column + 1 + width(word) > *COLUMNS };
            if starts_line {
                wrapped += &format!("\n{:indent$}", "");
                column = indent;
            } else if place > 0 {
                wrapped.push(' ');
                column += 1;
            }
            wrapped += word;
            column += width(word);
        }
    }
    wrapped.lines().map(str::trim_end).collect::<Vec<_>>().join("\n")
}

/// Rows with their columns lined up.
pub(super) fn table<const N: usize>(rows: &[[String; N]]) -> String {
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| width(&row[column])).max().unwrap_or(0));
    let line = |row: &[String; N]| {
        let cells = row
            .iter()
            .zip(widths)
            .map(|(cell, room)| format!("{cell}{:1$}", "", room + 2 - width(cell)));
        cells.collect::<String>().trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}
