//! From a table of checks to assertions, each of which can both pass and fail.

use std::collections::HashMap;

use serde_json::Value;

use super::file::{CheckTable, Counted, Either};
use super::futile::{check_agreement, check_ignore_case, fit_to_text};
use super::shape::{Kind, Shape};
use crate::case::{Assertion, Check, Count, Pattern};
use crate::json::Json;
use crate::read::help::Help;
use crate::read::report::{Report, Span};
use crate::read::table::{At, Strings, value_of};

/// Each regular expression that has been compiled, by its source and its `ignore_case`.
pub(super) type Patterns = HashMap<(String, bool), Result<Pattern, String>>;

/// Gathers the assertions of one case.
pub(super) struct Checker<'a> {
    pub patterns: &'a mut Patterns,
    pub assertions: Vec<Assertion>,
    /// That of `[expect]`, which holds for each pointer that does not set its own.
    pub ignore_case: bool,
}

impl Checker<'_> {
    /// The checks of a text answer.
    pub fn text(
        &mut self,
        table: &CheckTable,
        shape: &Shape<'_>,
        max_lines: Option<usize>,
        report: &mut Report<'_>,
    ) {
        let mut checks = self.read(table, shape, report);
        fit_to_text(&mut checks, max_lines, report);
        self.keep(None, checks, self.ignore_case, report);
    }

    /// The checks of the value at `pointer`.
    pub fn table(
        &mut self,
        pointer: &str,
        table: &At<CheckTable>,
        shape: &Shape<'_>,
        report: &mut Report<'_>,
    ) {
        let (errors, before) = (report.errors(), self.assertions.len());
        let checks = self.read(table, shape, report);
        self.keep(Some(pointer), checks, self.ignores_case(table), report);
        if !table.is_whole || report.errors() > errors {
            return;
        }
        match &self.assertions[before..] {
            [] => {
                _ = report
                    .error(table.span.clone(), "this checks nothing")
                    .help("give a value, or a check such as `min`")
            }
            assertions => check_ignore_case(table, assertions, report),
        }
    }

    /// The exact value at `pointer`.
    pub fn exact(
        &mut self,
        pointer: &str,
        value: &At<Json>,
        shape: &Shape<'_>,
        report: &mut Report<'_>,
    ) {
        shape.check_value(value, self.ignore_case, &value.span, report);
        let check = (value.span.clone(), Check::Equals((&value.value).into()));
        self.keep(Some(pointer), vec![check], self.ignore_case, report);
    }

    fn ignores_case(&self, table: &CheckTable) -> bool {
        value_of(&table.ignore_case).unwrap_or(self.ignore_case)
    }

    fn keep(
        &mut self,
        pointer: Option<&str>,
        checks: Vec<(Span, Check)>,
        ignore_case: bool,
        report: &mut Report<'_>,
    ) {
        if report.errors() == 0 {
            check_agreement(&checks, ignore_case, report);
        }
        let assertion =
            |(_, check)| Assertion { pointer: pointer.map(str::to_owned), check, ignore_case };
        self.assertions.extend(checks.into_iter().map(assertion));
    }

    fn read(
        &mut self,
        table: &CheckTable,
        shape: &Shape<'_>,
        report: &mut Report<'_>,
    ) -> Vec<(Span, Check)> {
        let ignore_case = self.ignores_case(table);
        let mut checks = values(table, shape, ignore_case, report);
        for (key, bound, check) in
            [("min", &table.min, Check::Min as fn(_) -> _), ("max", &table.max, Check::Max)]
        {
            if let Some(bound) = applicable(key, bound, &[Kind::Number], shape, report) {
                checks.push((bound.span.clone(), check(Value::Number(bound.value.clone()))));
            }
        }
        if let Some(length) =
            applicable("length", &table.length, &[Kind::Text, Kind::Array], shape, report)
        {
            checks.extend(count(length, report).map(|it| (length.span.clone(), Check::Length(it))));
        }
        if let Some(lines) = applicable("lines", &table.lines, &[Kind::Text], shape, report) {
            checks.extend(count(lines, report).map(|it| (lines.span.clone(), Check::Lines(it))));
        }
        let parts = [
            ("contains", &table.contains, Check::Contains as fn(_) -> _),
            ("not_contains", &table.not_contains, Check::NotContains),
        ];
        for (key, parts, check) in parts {
            let parts = applicable(key, parts, &[Kind::Text, Kind::Array], shape, report);
            for (span, part) in strings(key, parts, report) {
                if let Some(item) = shape.step("0").ok().filter(|_| !shape.may_be(Kind::Text)) {
                    item.check_value(&part.into(), ignore_case, &span, report);
                }
                checks.push((span, check(part.to_owned())));
            }
        }
        let sources = applicable("matches", &table.matches, &[Kind::Text], shape, report);
        for (span, source) in strings("matches", sources, report) {
            let pattern = self.pattern(source, ignore_case, &span, report);
            checks.extend(pattern.map(|it| (span, Check::Matches(it))));
        }
        checks
    }

    fn pattern(
        &mut self,
        source: &str,
        ignore_case: bool,
        span: &Span,
        report: &mut Report<'_>,
    ) -> Option<Pattern> {
        let compiled = self.patterns.entry((source.to_owned(), ignore_case));
        let is_anchored = ["^", "$", "(?", "\\A", "\\z", "\\Z", "\\B", "\\G"]
            .iter()
            .any(|it| source.contains(it));
        match compiled.or_insert_with(|| Pattern::new(source, ignore_case)) {
            Ok(pattern) if is_anchored || !pattern.is_in("") => return Some(pattern.clone()),
            Ok(_) => report
                .error(span.clone(), "this regular expression is found in every text")
                .help("to match the whole text, put `^` before it and `$` after it"),
            Err(why) => report.error(span.clone(), format!("invalid regular expression: {why}")),
        };
        None
    }
}

/// `equals` and `one_of`.
fn values(
    table: &CheckTable,
    shape: &Shape<'_>,
    ignore_case: bool,
    report: &mut Report<'_>,
) -> Vec<(Span, Check)> {
    if let Some(choices) = table.one_of.as_ref().filter(|it| it.is_empty() && it.is_whole) {
        report
            .error(choices.span.clone(), "`one_of` is empty")
            .help("list the values that will do");
    }
    let mut value = |json: &At<Json>| {
        shape.check_value(json, ignore_case, &json.span, report);
        Value::from(&json.value)
    };
    let equals = table.equals.as_ref().map(|it| (it.span.clone(), Check::Equals(value(it))));
    let one_of = table
        .one_of
        .as_ref()
        .map(|it| (it.span.clone(), Check::OneOf(it.iter().map(value).collect())));
    equals.into_iter().chain(one_of).collect()
}

/// The entry of `key`, if the value can be of one of the `kinds` that it checks.
fn applicable<'a, T>(
    key: &str,
    entry: &'a Option<At<T>>,
    kinds: &[Kind],
    shape: &Shape<'_>,
    report: &mut Report<'_>,
) -> Option<&'a At<T>> {
    let entry = entry.as_ref()?;
    if kinds.iter().any(|&kind| shape.may_be(kind)) {
        return Some(entry);
    }
    let problem =
        report.error(entry.key.clone(), format!("`{key}` does not apply to {}", shape.kinds()));
    if kinds == [Kind::Number] && (shape.may_be(Kind::Text) || shape.may_be(Kind::Array)) {
        let help = Help::from(format!("did you mean `length = {{ {key} = … }}`?"));
        // As dotted keys, a `min` and a `max` can each be fixed alone.
        problem.help(help.replacing_all(&format!("length.{key}")));
    }
    None
}

fn count(written: &At<Counted>, report: &mut Report<'_>) -> Option<Count> {
    let (min, max) = match &written.value {
        Counted::Exact(count) => (Some(*count), Some(*count)),
        Counted::Range(range) => (value_of(&range.min), value_of(&range.max)),
    };
    let count =
        Count { min: min.map_or(0, |it| it.get() as u64), max: max.map(|it| it.get() as u64) };
    match count {
        _ if !written.is_whole => return None,
        Count { min: 0, max: None } => report
            .error(written.span.clone(), "every count is in this range")
            .help("give a `max`, or a `min` above 0"),
        Count { min, max: Some(max) } if min > max => {
            report.error(written.span.clone(), format!("`min` is above `max`, which is {max}"))
        }
        _ => return Some(count),
    };
    None
}

/// The strings of `key` that are not empty.
fn strings<'a>(
    key: &str,
    written: Option<&'a At<Either<Strings>>>,
    report: &mut Report<'_>,
) -> Vec<(Span, &'a str)> {
    let Some(written) = written else { return Vec::new() };
    let mut strings = match &written.value {
        Either::Text(one) => vec![(written.span.clone(), one.as_str())],
        Either::Other(all) => all.iter().map(|it| (it.span.clone(), it.as_str())).collect(),
    };
    if strings.is_empty() && written.is_whole {
        report
            .error(written.span.clone(), format!("`{key}` is empty, so it checks nothing"))
            .help("add a string, or remove the key");
    }
    for (span, _) in strings.extract_if(.., |(_, text)| text.is_empty()) {
        report.error(span, "the empty string is in every text").help("remove it");
    }
    strings
}
