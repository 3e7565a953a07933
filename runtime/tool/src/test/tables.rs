//! The table of cases by models, and that of each model's sums.

use std::collections::{BTreeMap, BTreeSet};

use include_commands::__private::testing::Verdict;
use include_commands::__private::testing::layout::{COLUMNS, table, truncate, width};
use include_commands_core::read::text::harmless;

use super::page::{BOLD, PLAIN, Page};
use super::status::{self, OfModel};

const GAP: usize = 2;

/// Such as `pass`, or `FAIL 1/3, 2 distinct`. What needs a look is in capitals.
pub fn outcome(verdict: &Verdict<'_>) -> String {
    let word =
        if verdict.passed() { "pass".to_owned() } else { status::word(verdict).to_uppercase() };
    match verdict.runs.len() {
        runs if runs == 1 || verdict.problem().is_some() => word,
        runs => {
            format!("{word} {}/{runs}, {} distinct", verdict.passes(), verdict.distinct_outputs())
        }
    }
}

/// Models that do not fit side by side go on in another table.
pub fn cases(page: &mut Page, models: &[OfModel<'_>], cell: impl Fn(&Verdict<'_>) -> String) {
    let verdicts = models.iter().flat_map(|model| &model.verdicts);
    let names: BTreeSet<_> = verdicts.map(|verdict| &*verdict.case.name).collect();
    let column = |model: &OfModel<'_>| -> Vec<String> {
        let cells: BTreeMap<_, _> =
            model.verdicts.iter().map(|it| (&*it.case.name, cell(it))).collect();
        let cells = names.iter().map(|name| cells.get(name).map_or("-".to_owned(), String::clone));
        [fit(model.label(), *COLUMNS / 2 - GAP)].into_iter().chain(cells).collect()
    };
    let first: Vec<_> = ["case"].iter().chain(&names).map(|name| fit(name, *COLUMNS / 2)).collect();
    let widest = |column: &[String]| column.iter().map(|cell| width(cell)).max().unwrap_or(0);
    let mut columns = models.iter().map(column).peekable();
    while let Some(column) = columns.next() {
        let mut used = widest(&first) + GAP + widest(&column);
        let mut shown = vec![first.clone(), column];
        while let Some(column) = columns.next_if(|it| used + GAP + widest(it) <= *COLUMNS) {
            used += GAP + widest(&column);
            shown.push(column);
        }
        let row = |at: usize| shown.iter().map(|column| column[at].clone()).collect::<Vec<_>>();
        let rows = (0..first.len()).map(row).filter(|row| row[1..].iter().any(|cell| cell != "-"));
        add(page, &rows.collect::<Vec<_>>());
    }
}

pub fn sums(page: &mut Page, models: &[OfModel<'_>]) {
    let mut rows = vec![["model", "passed", "tokens in", "tokens out", "time"].map(str::to_owned)];
    for model in models {
        let (passed, all, usage) = (model.passed(), model.verdicts.len(), model.usage());
        let or_dash = |cell: Option<String>| cell.unwrap_or_else(|| "-".to_owned());
        rows.push([
            fit(model.label(), COLUMNS.saturating_sub(50).max(16)),
            format!("{passed}/{all} ({}%)", 100 * passed / all),
            or_dash(usage.map(|it| it.input_tokens.to_string())),
            or_dash(usage.map(|it| it.output_tokens.to_string())),
            or_dash(model.time().map(|it| format!("{:.1} s", it.as_secs_f64()))),
        ]);
    }
    add(page, &rows);
}

/// Names differ at their ends, so the start is what is left out.
fn fit(name: &str, room: usize) -> String {
    let name = harmless(name);
    let backwards = |text: &str| text.chars().rev().collect::<String>();
    backwards(&truncate(&backwards(&name), room))
}

fn add(page: &mut Page, rows: &[impl AsRef<[String]>]) {
    page.gap();
    for (at, line) in table(rows).lines().enumerate() {
        page.line(if at == 0 { BOLD } else { PLAIN }, line);
    }
}
