//! The sink for the problems of one file.

use super::secrets::without_keys;
pub(super) use super::text::Span;
use super::{Diagnostic, Lint, Location, Options, Severity};
use crate::spec::Keyword;

/// Past this many errors, a file is not what its name says, and more of them help nobody.
pub(super) const MOST_ERRORS: usize = 200;

#[derive(Default)]
pub(super) struct Problem {
    span: Span,
    lint: Option<(Lint, Severity)>,
    message: String,
    help: Option<String>,
    muted: bool,
}

impl Problem {
    pub fn help(&mut self, help: impl Into<String>) -> &mut Self {
        self.help = Some(help.into());
        self
    }

    /// Replaces the help if one of `known` is nearly `name`.
    pub fn suggest<'a>(&mut self, name: &str, known: impl IntoIterator<Item = &'a str>) {
        if let Some(help) = (!self.muted).then(|| did_you_mean(name, known)).flatten() {
            self.help(help);
        }
    }
}

pub(super) struct Report<'a> {
    pub path: &'a str,
    pub text: &'a str,
    /// Whether the file is a skill, which is more often about code than a template.
    pub is_skill: bool,
    problems: Vec<Problem>,
    overflow: Problem,
    errors: usize,
    unlisted: usize,
    allowed: Vec<Lint>,
    is_lenient: bool,
}

impl<'a> Report<'a> {
    pub fn new(path: &'a str, text: &'a str) -> Self {
        let overflow = Problem { muted: true, ..Problem::default() };
        Self {
            path,
            text,
            is_skill: false,
            problems: Vec::new(),
            overflow,
            errors: 0,
            unlisted: 0,
            allowed: Vec::new(),
            is_lenient: false,
        }
    }

    /// Sets how `deny` and `suspect` report.
    pub fn with_policy(self, options: &Options, is_catalog: bool) -> Self {
        let allowed = Lint::ALL.iter().copied().filter(|&it| options.allows(it)).collect();
        Self { allowed, is_lenient: is_catalog, ..self }
    }

    pub fn error(&mut self, span: Span, message: impl Into<String>) -> &mut Problem {
        self.errors += 1;
        if self.problems.len() >= MOST_ERRORS {
            self.unlisted += 1;
            return &mut self.overflow;
        }
        self.push(Problem { span, message: message.into(), ..Problem::default() })
    }

    /// Only the first warning of a kind is kept.
    pub fn warn(&mut self, lint: Lint, span: Span, message: impl Into<String>) -> &mut Problem {
        let lint = Some((lint, Severity::Warning));
        if self.problems.iter().any(|problem| problem.lint == lint) {
            return &mut self.overflow;
        }
        self.push(Problem { span, lint, message: message.into(), ..Problem::default() })
    }

    /// An error that `allow` can turn off.
    pub fn deny(&mut self, lint: Lint, span: Span, message: impl Into<String>) -> &mut Problem {
        if self.allowed.contains(&lint) {
            return &mut self.overflow;
        }
        // Every agent sends such text of a skill as it is, and its author expects that.
        if self.is_skill && matches!(lint, Lint::NearMiss | Lint::ForeignFormat) {
            return self.warn(lint, span, message);
        }
        let problem = self.error(span, message);
        problem.lint = Some((lint, Severity::Error));
        problem
    }

    /// The same, but a warning in a catalog, whose host expects what Claude Code would send.
    pub fn suspect(&mut self, lint: Lint, span: Span, message: impl Into<String>) -> &mut Problem {
        if self.is_lenient {
            self.warn(lint, span, message)
        } else {
            self.deny(lint, span, message)
        }
    }

    /// Marks the file as broken by an error that was reported in another file.
    pub fn fail(&mut self) {
        self.errors += 1;
    }

    pub fn errors(&self) -> usize {
        self.errors
    }

    fn push(&mut self, problem: Problem) -> &mut Problem {
        let index = self.problems.len();
        self.problems.push(problem);
        &mut self.problems[index]
    }

    /// The problems in the order of the file.
    pub fn finish(self, options: &Options) -> Vec<Diagnostic> {
        let text = self.text;
        self.finish_quoting(text, options)
    }

    /// The same, with the source lines taken from `text`.
    pub fn finish_quoting(mut self, text: &str, options: &Options) -> Vec<Diagnostic> {
        self.problems.sort_by_key(|problem| problem.span.start);
        let mut diagnostics = Vec::new();
        let mut lines = text.split('\n');
        let (mut line, mut number, mut start) = (lines.next().unwrap_or_default(), 1, 0);
        for Problem { span, lint, message, help, .. } in self.problems {
            while span.start > start + line.len()
                && let Some(next) = lines.next()
            {
                (start, number, line) = (start + line.len() + 1, number + 1, next);
            }
            let mut diagnostic =
                Diagnostic::error(self.path, without_keys(&message)).with_help(help);
            let span = span.start - start..span.end.saturating_sub(start);
            diagnostic.location = Some(Location::new(number, line, span));
            diagnostics.extend(match lint {
                Some((lint, Severity::Warning)) => diagnostic.into_warning(lint, options),
                _ => Some(Diagnostic { lint: lint.map(|(lint, _)| lint), ..diagnostic }),
            });
        }
        if self.unlisted > 0 {
            let message = format!("this file has {} more errors", self.unlisted);
            diagnostics.push(Diagnostic::error(self.path, message));
        }
        diagnostics
    }
}

/// A help for the unknown `name`: the one of `known` that it is near, or else all of them.
pub fn near_or_all<'a>(name: &str, known: impl IntoIterator<Item = &'a str> + Clone) -> String {
    did_you_mean(name, known.clone()).unwrap_or_else(|| format!("expected {}", either(known)))
}

/// Names the one of `known` that `name` is most likely a slip for.
pub fn did_you_mean<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    nearest(name, known).map(|known| format!("did you mean `{known}`?"))
}

pub(super) fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let near = |known: &'a str| Some((slips(name, known, (known.len() / 3).min(3))?, known));
    known.into_iter().filter_map(near).min().map(|(_, known)| known)
}

/// Whether `name` is `known`, or near enough to it to be refused as a slip.
pub(super) fn is_typo(name: &str, known: &str) -> bool {
    slips(name, known, (known.len() / 4).min(2)).is_some()
}

/// The edits from `name` to `known`, in any letter case, if they are at most `most`.
pub(super) fn slips(name: &str, known: &str, most: usize) -> Option<usize> {
    const LONG_NAME: usize = 48;
    if name.len() > LONG_NAME || name.len().abs_diff(known.len()) > most {
        return None;
    }
    let edits = strsim::osa_distance(&name.to_lowercase(), &known.to_lowercase());
    (edits <= most).then_some(edits)
}

/// `a`, `b` or `c`, each in backticks.
pub(super) fn either<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    let mut words: Vec<_> = words.into_iter().map(|word| format!("`{word}`")).collect();
    let last = words.pop().unwrap_or_default();
    if words.is_empty() { last } else { format!("{} or {last}", words.join(", ")) }
}

/// User's text, short enough to stand in a message.
pub(super) fn brief(text: &str) -> String {
    const MOST: usize = 60;
    let line = text.split('\n').next().unwrap_or_default();
    let kept = line.char_indices().nth(MOST).map_or(line, |(at, _)| &line[..at]);
    if kept.len() < text.len() { format!("{kept}…") } else { kept.to_owned() }
}
