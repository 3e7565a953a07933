//! The `$` placeholders of a body.

use std::collections::HashMap;

use super::code::Code;
use crate::Text;
use crate::read::report::Span;
use crate::spec::{Claude, Keyword, Piece, Template, Variable};

const VARIABLES: [(&str, Variable); 3] = [
    ("{CLAUDE_PROJECT_DIR}", Variable::ProjectDir),
    ("{COGITATOR_PROJECT_DIR}", Variable::ProjectDir),
    ("{CLAUDE_SESSION_ID}", Variable::SessionId),
];

/// What follows a `$`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Meaning {
    Arguments,
    /// `$N`, as a position.
    Number(u32),
    /// `$ARGUMENTS[N]`.
    Index(u32),
    /// A declared name, as a position.
    Name(u32),
    Variable(Variable),
    /// Any other identifier, which is text.
    Unknown,
}

pub(super) struct Dollar {
    pub span: Span,
    pub meaning: Meaning,
    /// Whether one backslash before it makes it text.
    pub is_escaped: bool,
}

pub(super) struct Body<'a> {
    pub text: &'a str,
    pub span: Span,
    pub dollars: Vec<Dollar>,
    pub code: Code<'a>,
}

pub(super) fn scan<'a>(text: &'a str, span: Span, names: &[Text], one_based: bool) -> Body<'a> {
    // Reversed, so that of a repeated name the first position counts.
    let names = names.iter().enumerate().rev().map(|(at, name)| (&**name, at as u32)).collect();
    let body = &text[span.clone()];
    let dollar = |(at, _)| {
        let (length, meaning) = meaning(&body[at + 1..], &names, one_based)?;
        let is_escaped =
            body[..at].strip_suffix('\\').is_some_and(|before| !before.ends_with('\\'))
                && !matches!(meaning, Meaning::Variable(_) | Meaning::Unknown);
        Some(Dollar { span: span.start + at..span.start + at + 1 + length, meaning, is_escaped })
    };
    let dollars = body.match_indices('$').filter_map(dollar).collect();
    Body { text, dollars, code: Code::find(text, span.clone()), span }
}

/// What `rest`, which follows a `$`, starts with, and how long that is.
fn meaning(rest: &str, names: &HashMap<&str, u32>, one_based: bool) -> Option<(usize, Meaning)> {
    fn run(text: &str, fits: fn(char) -> bool) -> &str {
        &text[..text.find(|c| !fits(c)).unwrap_or(text.len())]
    }
    // No call has this many words.
    let number = |digits: &str| digits.parse().unwrap_or(u32::MAX);
    if let Some((name, variable)) = VARIABLES.iter().find(|(name, _)| rest.starts_with(name)) {
        return Some((name.len(), Meaning::Variable(*variable)));
    }
    if let Some(index) = rest.strip_prefix("ARGUMENTS[") {
        let digits = run(index, |c| c.is_ascii_digit());
        if !digits.is_empty() && index[digits.len()..].starts_with(']') {
            return Some(("ARGUMENTS[]".len() + digits.len(), Meaning::Index(number(digits))));
        }
    }
    let digits = run(rest, |c| c.is_ascii_digit());
    if !digits.is_empty() {
        return Some((
            digits.len(),
            Meaning::Number(number(digits).checked_sub(one_based.into())?),
        ));
    }
    let meaning = match run(rest, |c| c.is_ascii_alphanumeric() || c == '_') {
        "" => return None,
        name @ "ARGUMENTS" => (name.len(), Meaning::Arguments),
        name => (name.len(), names.get(name).map_or(Meaning::Unknown, |&at| Meaning::Name(at))),
    };
    Some(meaning)
}

impl Body<'_> {
    /// The template, and what it uses.
    pub fn into_template(self) -> (Template, Claude) {
        let mut pieces = Vec::new();
        let mut text = String::new();
        let mut at = self.span.start;
        for Dollar { span, meaning, is_escaped } in self.dollars {
            let written = || Text::from(&self.text[span.clone()]);
            let piece = match meaning {
                Meaning::Unknown => continue,
                _ if is_escaped => {
                    text.push_str(&self.text[at..span.start - 1]);
                    at = span.start;
                    continue;
                }
                Meaning::Arguments => Piece::Arguments,
                Meaning::Number(position) | Meaning::Index(position) => {
                    Piece::Word(position, written())
                }
                Meaning::Name(position) => Piece::Word(position, Text::default()),
                Meaning::Variable(variable) => Piece::Variable(variable, written()),
            };
            text.push_str(&self.text[at..span.start]);
            pieces.extend([Piece::Text(std::mem::take(&mut text).into()), piece]);
            at = span.end;
        }
        pieces.push(Piece::Text((text + &self.text[at..self.span.end]).into()));
        pieces.retain(|piece| !matches!(piece, Piece::Text(text) if text.is_empty()));

        let positions = pieces
            .iter()
            .filter_map(|it| if let Piece::Word(at, _) = it { Some(*at) } else { None });
        let (first, last) = (positions.clone().min(), positions.max());
        let uses = |variable: &Variable| {
            pieces.iter().any(|it| matches!(it, Piece::Variable(used, _) if used == variable))
        };
        let usage = Claude {
            positions: last.map_or(0, |last| last.saturating_add(1) as usize),
            variables: Variable::ALL.iter().copied().filter(uses).collect(),
            inline_shell: self.code.has_shell,
            ..Claude::EMPTY
        };
        if !pieces.contains(&Piece::Arguments) {
            pieces.push(Piece::Unclaimed(first.unwrap_or(u32::MAX)));
        }
        pieces.push(Piece::Piped);
        (pieces.into(), usage)
    }
}
