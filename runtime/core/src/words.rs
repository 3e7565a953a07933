//! The words typed after a Claude command's name.

use std::borrow::Cow;

use crate::spec::Variable;

/// The name and the trimmed arguments of `/name …`, if `text` has that form.
pub fn split_invocation(text: &str) -> Option<(&str, &str)> {
    let text = text.strip_prefix('/')?;
    let (name, arguments) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (!name.is_empty() && !name.contains('/')).then(|| (name, arguments.trim()))
}

/// Where a Claude command runs. A variable without a value stays as it is written.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Place<'a> {
    /// The project root.
    pub project_dir: Option<&'a str>,
    /// The host's thread id.
    pub session_id: Option<&'a str>,
    /// The reasoning effort, if it may be another than the command's own.
    pub effort: Option<&'a str>,
}

impl<'a> Place<'a> {
    /// Nothing is known.
    pub const NOWHERE: Self = Self { project_dir: None, session_id: None, effort: None };

    pub(crate) fn get(self, variable: Variable) -> Option<&'a str> {
        match variable {
            Variable::ProjectDir => self.project_dir,
            Variable::SessionId => self.session_id,
            Variable::Effort => self.effort,
        }
    }
}

/// The arguments of a Claude command.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Words<'a> {
    pub(crate) line: Cow<'a, str>,
    pub(crate) each: Vec<Cow<'a, str>>,
}

impl<'a> Words<'a> {
    /// What a person typed, split as far as a body with this many `positions` can see.
    pub fn typed(line: &'a str, positions: usize) -> Self {
        let each = Split::new(line).take(positions).collect();
        Self { line: line.trim().into(), each }
    }

    /// Words that are already apart, as a shell gives them.
    pub fn given(words: impl IntoIterator<Item = impl Into<Cow<'a, str>>>) -> Self {
        let each: Vec<_> = words.into_iter().map(Into::into).collect();
        Self { line: each.join(" ").into(), each }
    }

    /// The values of named arguments, where empty ones at the end count as not given.
    pub fn named<T: AsRef<str>>(values: &'a [T]) -> Self {
        let given = values.iter().rposition(|value| !value.as_ref().is_empty());
        Self::given(values[..given.map_or(0, |last| last + 1)].iter().map(T::as_ref))
    }

    /// Every word, also those past the positions that a typed line was split for.
    pub(crate) fn all(&self) -> Vec<String> {
        match self.each.join(" ") == self.line {
            true => self.each.iter().map(|word| word.to_string()).collect(),
            false => Split::new(&self.line).map(Cow::into_owned).collect(),
        }
    }

    /// The same words, borrowing nothing.
    pub fn into_owned(self) -> Words<'static> {
        let own = |text: Cow<'_, str>| Cow::Owned(text.into_owned());
        Words { line: own(self.line), each: self.each.into_iter().map(own).collect() }
    }
}

/// Splits text into words much as a shell does, but loses no character to prose or paths.
#[derive(Debug, Clone)]
pub struct Split<'a> {
    rest: &'a str,
    /// Whether a search has shown that nothing in the rest closes a `'`.
    is_past_single_quotes: bool,
}

impl<'a> Split<'a> {
    /// Starts at the first word of `text`.
    pub fn new(text: &'a str) -> Self {
        Self { rest: text, is_past_single_quotes: false }
    }

    /// The text after the words taken so far, untouched but for the white space before it.
    pub fn rest(&self) -> &'a str {
        self.rest.trim_start()
    }

    /// Where the group ends that the character `c` at `at` of a word opens, if it opens one.
    fn closing_quote(&mut self, text: &str, at: usize, c: char) -> Option<usize> {
        let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
        let mut later = after.match_indices(c).map(|(offset, _)| at + 1 + offset);
        match c {
            '"' if !before.ends_with('\\') && !is_inch_mark(before, after) => {
                later.find(|&close| !text[..close].ends_with('\\'))
            }
            '\'' if !self.is_past_single_quotes && !is_apostrophe(before) => {
                let close =
                    later.find(|&close| !text[close + 1..].starts_with(char::is_alphanumeric));
                self.is_past_single_quotes = close.is_none();
                close
            }
            _ => None,
        }
    }
}

impl<'a> Iterator for Split<'a> {
    type Item = Cow<'a, str>;

    fn next(&mut self) -> Option<Cow<'a, str>> {
        let text = self.rest();
        if text.is_empty() {
            return None;
        }
        // The word is the text without the quotes and backslashes that act as such.
        let mut word = String::new();
        let mut kept_from = 0;
        let mut closes_at = None;
        let mut end = text.len();
        let mut chars = text.char_indices();
        while let Some((at, c)) = chars.next() {
            let is_syntax = match closes_at {
                Some((close, _)) if close == at => closes_at.take().is_some(),
                Some((_, '\'')) => false,
                _ if c == '\\' && is_escaped(&text[at + 1..]) => chars.next().is_some(),
                Some(_) => false,
                None if c.is_whitespace() => {
                    end = at;
                    break;
                }
                None => {
                    closes_at = self.closing_quote(text, at, c).map(|close| (close, c));
                    closes_at.is_some()
                }
            };
            if is_syntax {
                word.push_str(&text[kept_from..at]);
                kept_from = at + 1;
            }
        }
        self.rest = &text[end..];
        let tail = &text[kept_from..end];
        Some(if word.is_empty() { tail.into() } else { (word + tail).into() })
    }
}

fn is_escaped(after_backslash: &str) -> bool {
    after_backslash.starts_with(|c: char| c.is_whitespace() || c == '"' || c == '\'')
}

/// A `'` opens a group only where a word or a value starts, and not in `users'` or `f()'s`.
fn is_apostrophe(before: &str) -> bool {
    !before.is_empty() && !before.ends_with(['=', ':', ',', '(', '[', '{', '/', '@', '"', '\''])
}

/// As in `5" nails`.
fn is_inch_mark(before: &str, after: &str) -> bool {
    before.ends_with(|c: char| c.is_ascii_digit()) && !after.starts_with(char::is_alphanumeric)
}
