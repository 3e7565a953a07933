//! How the answers changed from their recordings.

use std::time::Duration;

use include_commands::__private::testing::Verdict;
use include_commands_core::json::Json;
use similar::{ChangeTag, TextDiff};

use super::page::{BOLD, GREEN, PLAIN, Page, RED};

const MOST_LINES: usize = 40;

/// `title` names the case and its model.
pub fn show(page: &mut Page, title: &str, verdict: &Verdict<'_>) {
    for (at, run) in verdict.runs.iter().enumerate() {
        let (Some(old), Some(new)) = (&run.previous, &run.output) else { continue };
        if old != new {
            let repeat =
                if verdict.runs.len() > 1 { format!(", repeat {}", at + 1) } else { String::new() };
            page.gap();
            page.wrapped(BOLD, "CHANGED ", &format!("{title}{repeat}"));
            diff(page, &in_lines(old), &in_lines(new));
        }
    }
    for file in &verdict.removed {
        page.gap();
        let why = "its model is no longer the command's";
        page.wrapped(PLAIN, "REMOVED ", &format!("{}, as {why}", file.display()));
    }
}

/// JSON gets a line for each value, so that the diff points at the one that changed.
fn in_lines(output: &str) -> String {
    match Json::parse(output) {
        Ok(json @ (Json::Object(_) | Json::Array(_))) => format!("{json:#}\n"),
        _ => format!("{output}\n"),
    }
}

fn diff(page: &mut Page, old: &str, new: &str) {
    let diff = TextDiff::configure().timeout(Duration::from_secs(1)).diff_lines(old, new);
    let mut lines = Vec::new();
    for (at, group) in diff.grouped_ops(2).iter().enumerate() {
        lines.extend((at > 0).then_some((PLAIN, "    ", "…")));
        for change in group.iter().flat_map(|op| diff.iter_changes(op)) {
            let (style, sign) = match change.tag() {
                ChangeTag::Delete => (RED, "  - "),
                ChangeTag::Insert => (GREEN, "  + "),
                ChangeTag::Equal => (PLAIN, "    "),
            };
            lines.push((style, sign, change.value().trim_end_matches('\n')));
        }
    }
    for (style, sign, text) in lines.iter().take(MOST_LINES) {
        page.wrapped(*style, sign, text);
    }
    if lines.len() > MOST_LINES {
        page.line(PLAIN, &format!("    … and {} more lines", lines.len() - MOST_LINES));
    }
}
