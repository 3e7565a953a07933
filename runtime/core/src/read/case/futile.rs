//! Checks that no answer could pass, or that no answer could fail.

use serde_json::Value;

use super::file::CheckTable;
use crate::case::{Assertion, Check, Count};
use crate::read::report::{Report, Span};

const NEVER_EMPTY: &str = "an empty answer breaks every contract";

/// Fits the checks of a whole text answer to what its contract lets through.
pub(super) fn fit_to_text(
    checks: &mut [(Span, Check)],
    max_lines: Option<usize>,
    report: &mut Report<'_>,
) {
    for (span, check) in checks {
        match check {
            Check::Equals(value) => trim(std::slice::from_mut(value), span, report),
            Check::OneOf(values) => trim(values, span, report),
            Check::Lines(count) | Check::Length(count) if count.max == Some(0) => {
                report.error(span.clone(), NEVER_EMPTY);
            }
            Check::Lines(Count { min: 1, max: None })
            | Check::Length(Count { min: 1, max: None }) => {
                report.error(span.clone(), "every answer meets this").help(NEVER_EMPTY);
            }
            Check::Lines(count) => {
                if let Some(max) = max_lines.filter(|&max| count.min > max as u64) {
                    report.error(span.clone(), format!("the command's `max_lines` is {max}"));
                }
            }
            _ => {}
        }
    }
}

/// A text answer is trimmed, and a string of several lines in TOML ends in a line break.
fn trim(values: &mut [Value], span: &Span, report: &mut Report<'_>) {
    for value in values {
        match value.as_str().map(str::trim) {
            Some("") => _ = report.error(span.clone(), NEVER_EMPTY),
            Some(text) => *value = text.into(),
            None => {}
        }
    }
}

/// Reports the first check that no value can pass together with an earlier one.
pub(super) fn check_agreement(
    checks: &[(Span, Check)],
    ignore_case: bool,
    report: &mut Report<'_>,
) {
    /// Each is compared with each, so only so many are.
    const MOST: usize = 256;
    let checks = &checks[..checks.len().min(MOST)];
    for (at, (span, later)) in checks.iter().enumerate() {
        let fails = |value: &Value| !later.holds(value, ignore_case);
        for (_, earlier) in &checks[..at] {
            let is_excluded = match (earlier, later) {
                (Check::Equals(value), _) | (Check::Min(value), Check::Max(_)) => fails(value),
                (Check::OneOf(values), _) => values.iter().all(fails),
                (Check::Contains(a), Check::NotContains(b)) => a == b,
                _ => false,
            };
            if is_excluded {
                report
                    .error(span.clone(), "no answer can pass both this check and another")
                    .help(format!("this one expects {later}, and the other {earlier}"));
                return;
            }
        }
    }
}

/// Reports an `ignore_case` in `table` that bears on none of `assertions`.
pub(super) fn check_ignore_case(
    table: &CheckTable,
    assertions: &[Assertion],
    report: &mut Report<'_>,
) {
    let is_idle = !assertions.iter().any(|it| it.check.compares_text());
    if let Some(key) = table.ignore_case.as_ref().filter(|_| is_idle) {
        report.error(key.key.clone(), "`ignore_case` has no text to compare").help("remove it");
    }
}
