//! The `$` placeholders of a body.

use std::collections::{BTreeSet, HashMap};

use crate::Text;
use crate::read::code::Code;
use crate::read::report::Span;
use crate::spec::{Claude, Keyword, Piece, Template, Variable};

pub(super) const VARIABLES: [(&str, Variable); 4] = [
    ("{CLAUDE_PROJECT_DIR}", Variable::ProjectDir),
    ("{COGITATOR_PROJECT_DIR}", Variable::ProjectDir),
    ("{CLAUDE_SESSION_ID}", Variable::SessionId),
    ("{CLAUDE_EFFORT}", Variable::Effort),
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
    /// A price or code that only starts like a placeholder. It is text, but can be escaped.
    Literal,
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
    /// What `${CLAUDE_EFFORT}` is unless a run sets it.
    pub effort: Text,
}

pub(super) fn scan<'a>(text: &'a str, span: Span, names: &[Text]) -> Body<'a> {
    let names = Declared::new(names);
    let body = &text[span.clone()];
    let dollar = |(at, _)| {
        let (length, meaning) = meaning(&body[at + 1..], &names)?;
        let is_escaped =
            body[..at].strip_suffix('\\').is_some_and(|before| !before.ends_with('\\'))
                && !matches!(meaning, Meaning::Variable(_) | Meaning::Unknown);
        Some(Dollar { span: span.start + at..span.start + at + 1 + length, meaning, is_escaped })
    };
    let dollars = body.match_indices('$').filter_map(dollar).collect();
    Body { text, dollars, code: Code::find(text, span.clone()), span, effort: Text::default() }
}

fn is_in_identifier(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// The start of `text` whose characters all fit.
pub(super) fn run(text: &str, fits: fn(char) -> bool) -> &str {
    &text[..text.find(|c| !fits(c)).unwrap_or(text.len())]
}

/// The names under `arguments`.
struct Declared<'a> {
    positions: HashMap<&'a str, u32>,
    /// The lengths at which a name that is no plain identifier can end.
    lengths: BTreeSet<usize>,
}

impl<'a> Declared<'a> {
    fn new(names: &'a [Text]) -> Self {
        // Each length is tried at each `$`.
        const LONGEST: usize = 128;
        let is_usable = |name: &str| {
            name != "ARGUMENTS" && !name.contains('$') && !name.chars().all(|c| c.is_ascii_digit())
        };
        // Reversed, so that of a repeated name the first position counts.
        let names = names.iter().enumerate().rev().map(|(at, name)| (&**name, at as u32));
        let positions: HashMap<_, _> = names.filter(|(name, _)| is_usable(name)).collect();
        let lengths = positions.keys().map(|name| name.len()).filter(|&it| it <= LONGEST).collect();
        Self { positions, lengths }
    }

    /// The length and the position of the longest name that `rest` starts with.
    fn find(&self, rest: &str) -> Option<(usize, u32)> {
        let identifier = run(rest, is_in_identifier).len();
        let mut lengths = self.lengths.range(identifier + 1..).rev().chain([&identifier]);
        lengths.find_map(|&length| {
            let (name, after) = rest.split_at_checked(length)?;
            let position = self.positions.get(name)?;
            (!after.starts_with(is_in_identifier)).then_some((length, *position))
        })
    }
}

/// What `rest`, which follows a `$`, starts with, and how long that is.
fn meaning(rest: &str, names: &Declared<'_>) -> Option<(usize, Meaning)> {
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
    if let Some((length, position)) = names.find(rest) {
        let is_indexed = rest[length..].starts_with('[');
        return Some((length, if is_indexed { Meaning::Literal } else { Meaning::Name(position) }));
    }
    let digits = run(rest, |c| c.is_ascii_digit());
    if !digits.is_empty() {
        return Some((digits.len(), Meaning::Number(number(digits))));
    }
    match run(rest, is_in_identifier) {
        "" if !rest.starts_with(char::is_alphabetic) => None,
        name @ "ARGUMENTS" => Some((name.len(), Meaning::Arguments)),
        name => Some((name.len(), Meaning::Unknown)),
    }
}

impl Body<'_> {
    /// The placeholders that will be filled.
    pub fn placeholders(&self) -> impl Iterator<Item = &Dollar> + Clone {
        let is_text = |it: &Dollar| matches!(it.meaning, Meaning::Literal | Meaning::Unknown);
        self.dollars.iter().filter(move |it| !it.is_escaped && !is_text(it))
    }

    /// Whether a placeholder takes any of what was typed.
    pub fn takes_arguments(&self) -> bool {
        self.placeholders().any(|it| !matches!(it.meaning, Meaning::Variable(_)))
    }

    /// Those that lie wholly in `part`.
    pub fn dollars_in(&self, part: Span) -> impl Iterator<Item = &Dollar> {
        let first = self.dollars.partition_point(|it| it.span.start < part.start);
        self.dollars[first..].iter().take_while(move |it| it.span.end <= part.end)
    }

    /// The template of a part of the body.
    pub fn pieces(&self, part: Span) -> Vec<Piece> {
        let mut pieces = Vec::new();
        let mut text = String::new();
        let mut at = part.start;
        for &Dollar { ref span, meaning, is_escaped } in self.dollars_in(part.clone()) {
            let written = || Text::from(&self.text[span.clone()]);
            let piece = match meaning {
                Meaning::Unknown => continue,
                _ if is_escaped => {
                    text.push_str(&self.text[at..at.max(span.start - 1)]);
                    at = span.start;
                    continue;
                }
                Meaning::Literal => continue,
                Meaning::Arguments => Piece::Arguments,
                Meaning::Number(position) | Meaning::Index(position) => {
                    Piece::Word(position, written())
                }
                Meaning::Name(position) => Piece::Word(position, Text::default()),
                Meaning::Variable(Variable::Effort) => {
                    Piece::Variable(Variable::Effort, self.effort.clone())
                }
                Meaning::Variable(variable) => Piece::Variable(variable, written()),
            };
            text.push_str(&self.text[at..span.start]);
            pieces.extend([Piece::Text(std::mem::take(&mut text).into()), piece]);
            at = span.end;
        }
        pieces.push(Piece::Text((text + &self.text[at..part.end]).into()));
        pieces.retain(|piece| !matches!(piece, Piece::Text(text) if text.is_empty()));
        pieces
    }

    /// The template for the `pieces` of the whole body, and what it uses.
    pub fn template(&self, mut pieces: Vec<Piece>) -> (Template, Claude) {
        let positions = pieces
            .iter()
            .filter_map(|it| if let Piece::Word(at, _) = it { Some(*at) } else { None });
        let (first, last) = (positions.clone().min(), positions.max());
        let uses = |variable: &Variable| {
            *variable != Variable::Effort
                && pieces
                    .iter()
                    .any(|it| matches!(it, Piece::Variable(used, _) if used == variable))
        };
        let usage = Claude {
            positions: last.map_or(0, |last| last.saturating_add(1) as usize),
            variables: Variable::ALL.iter().copied().filter(uses).collect(),
            ..Claude::EMPTY
        };
        if !pieces.contains(&Piece::Arguments) {
            pieces.push(Piece::Unclaimed(first.unwrap_or(u32::MAX)));
        }
        pieces.push(Piece::Piped);
        (pieces.into(), usage)
    }
}
