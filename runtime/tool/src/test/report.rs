//! The report for a person. What matters most comes last, where the terminal shows it.

use std::collections::{BTreeMap, BTreeSet};

use include_commands::__private::testing::{Mode, Run, Settings, Verdict};
use include_commands_core::spec::Keyword;

use super::page::{BOLD, GREEN, PLAIN, Page, RED};
use super::status::{self, by_model};
use super::{changes, tables};
use crate::count;

pub struct Report<'a> {
    pub verdicts: &'a [Verdict<'a>],
    pub settings: &'a Settings,
    pub filters: &'a [&'a str],
    pub shows_prompt: bool,
}

fn title(verdict: &Verdict<'_>) -> String {
    match &*verdict.model {
        "" => verdict.case.name.clone(),
        model => format!("{} with {model}", verdict.case.name),
    }
}

impl Report<'_> {
    pub fn whole(&self) -> Page {
        let (mut page, models) = (Page::default(), by_model(self.verdicts));
        tables::cases(&mut page, &models, tables::outcome);
        self.verdicts.iter().for_each(|it| changes::show(&mut page, &title(it), it));
        self.verdicts.iter().filter(|it| !it.passed()).for_each(|it| self.failure(&mut page, it));
        self.problems(&mut page, |_| true);
        tables::sums(&mut page, &models);
        self.summary(&mut page);
        page
    }

    pub fn dry_run(&self) -> Page {
        let (mut page, mode) = (Page::default(), self.settings.mode);
        let is_due = |run: &&Run| run.problem.as_ref().is_some_and(|it| it.to_record.is_some());
        let cell = |verdict: &Verdict<'_>| match verdict.runs.iter().filter(is_due).count() {
            _ if verdict.problem().is_none() => "recorded".to_owned(),
            due if due > 0 && mode != Mode::Replay => format!("{due} to send"),
            _ => status::word(verdict).to_uppercase(),
        };
        tables::cases(&mut page, &by_model(self.verdicts), cell);
        for verdict in self.verdicts.iter().filter(|_| self.shows_prompt) {
            page.gap();
            page.wrapped(BOLD, "", &title(verdict));
            prompt(&mut page, verdict);
        }
        self.problems(&mut page, |verdict| {
            verdict.problem().is_some_and(|it| it.to_record.is_none())
        });
        let runs = || self.verdicts.iter().flat_map(|verdict| &verdict.runs);
        let fate = if mode == Mode::Replay { "without a fresh recording" } else { "would be sent" };
        page.gap();
        page.line(
            BOLD,
            &format!(
                "{} of {} {fate}",
                runs().filter(is_due).count(),
                count(runs().count(), "call")
            ),
        );
        page
    }

    fn failure(&self, page: &mut Page, verdict: &Verdict<'_>) {
        let failures = verdict.failures();
        if failures.is_empty() && !self.shows_prompt {
            return;
        }
        page.gap();
        page.wrapped(RED.bold(), "FAIL ", &title(verdict));
        page.line(PLAIN, &format!("  {}", verdict.case.path.display()));
        page.wrapped(PLAIN, "  ", &failures.join("\n"));
        if self.shows_prompt {
            prompt(page, verdict);
        }
    }

    /// Each problem once, since an edit or a missing key gives many cases the same.
    fn problems(&self, page: &mut Page, is_shown: impl Fn(&Verdict<'_>) -> bool) {
        const MOST_NAMES: usize = 5;
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for verdict in self.verdicts.iter().filter(|it| is_shown(it)) {
            let Some(problem) = verdict.problem() else { continue };
            groups.entry((problem.kind, &problem.message)).or_default().push(verdict);
        }
        for ((_, message), verdicts) in groups {
            page.gap();
            page.wrapped(
                RED.bold(),
                &format!("{} ", status::word(verdicts[0]).to_uppercase()),
                &title(verdicts[0]),
            );
            for verdict in verdicts.iter().take(MOST_NAMES).skip(1) {
                page.wrapped(RED, "  and ", &title(verdict));
            }
            if verdicts.len() > MOST_NAMES {
                page.line(RED, &format!("  and {} more", verdicts.len() - MOST_NAMES));
            }
            page.wrapped(PLAIN, "  ", message);
        }
    }

    fn summary(&self, page: &mut Page) {
        let passed = self.verdicts.iter().filter(|verdict| verdict.passed()).count();
        let failed = self.verdicts.len() - passed;
        let mut line = format!("{passed} passed, {failed} failed");
        if self.settings.mode == Mode::Record {
            let runs = || self.verdicts.iter().flat_map(|verdict| &verdict.runs);
            let again = runs().filter(|run| run.previous.is_some());
            let (same, changed): (Vec<_>, Vec<_>) =
                again.partition(|run| run.previous == run.output);
            let new = runs().filter(|run| run.time.is_some() && run.previous.is_none()).count();
            let (new, changed, same) = (count(new, "new answer"), changed.len(), same.len());
            line += &format!("; {new}, {changed} changed, {same} the same");
        }
        page.gap();
        page.line(if failed == 0 { GREEN } else { RED }.bold(), &line);
        let needs: BTreeSet<_> =
            self.verdicts.iter().filter_map(|it| it.problem()?.to_record).collect();
        if !needs.is_empty() {
            let command =
                self.settings.record_command(self.filters, &needs.into_iter().collect::<String>());
            page.line(PLAIN, &format!("run: {command}"));
        }
    }
}

fn prompt(page: &mut Page, verdict: &Verdict<'_>) {
    for message in verdict.prompt.iter().flat_map(|prompt| prompt.messages()) {
        page.line(PLAIN, &format!("  {} message:", message.role.word()));
        page.wrapped(PLAIN, "    | ", message.content.trim_end());
    }
}
