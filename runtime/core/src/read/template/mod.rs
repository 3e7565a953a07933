//! Checks the tags of a `{{ }}` template, so that rendering it cannot fail.

mod blocks;
mod condition;
mod found;
mod placeholders;

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::report::{Problem, Report, Span};
use super::syntax::{OPEN_COMMENT, Token, tokens};
use super::table::At;
use crate::Text;
use crate::read::help::Help;
use crate::spec::{Piece, Role, Template};
use crate::types::Model;
use blocks::Open;

pub(super) struct Slot {
    pub index: usize,
    /// Its type. `None` if its declaration has an error, so that no use of it is blamed.
    pub model: Option<Rc<Model>>,
    pub used: bool,
    /// Whether it is an image or a PDF that a message shows.
    pub is_placed: bool,
}

/// Whether `{{ env.* }}` can be used.
#[derive(Default, Clone, Copy, PartialEq, Eq)]
pub(super) enum EnvAccess {
    #[default]
    Absent,
    Allowed,
    Forbidden,
}

/// The names that the templates of one file can use, and which of them they did.
#[derive(Default)]
pub(super) struct Names {
    /// Whether they are a command's, with `input`, `args.`, `partials.` and `schemas.`.
    pub in_command: bool,
    /// Whether `[args]` may be what an unknown key was meant to be, so that no use is blamed.
    pub lacks_args: bool,
    /// By their full spelling, such as `args.language`.
    pub args: HashMap<String, Slot>,
    /// Partials and schemas by their full spelling.
    pub texts: HashMap<String, Text>,
    pub env_access: EnvAccess,
    pub env: HashMap<String, usize>,
    pub uses_input: bool,
    /// Where a block asks whether there is an input.
    pub tests_input: Option<Span>,
    /// Where an image or a PDF is first shown.
    pub placed_at: Option<Span>,
    /// The full spellings of those whose value a template shows.
    pub shown: HashSet<String>,
}

impl Names {
    /// The variables that were used, in the order of their indices.
    pub fn env_names(&self) -> crate::List<Text> {
        let mut names: Vec<_> = self.env.iter().collect();
        names.sort_by_key(|&(_, index)| index);
        names.into_iter().map(|(name, _)| name.as_str().into()).collect()
    }

    /// The template at `span` of the file, which alone may use the input.
    pub fn body(&mut self, span: Span, report: &mut Report<'_>) -> Template {
        let text = &report.text[span.clone()];
        Checker { is_body: true, is_from_user: true, ..Checker::new(self, report, text, span) }
            .run()
    }

    /// The template of a message before the body.
    pub fn message(
        &mut self,
        role: Role,
        string: &At<String>,
        report: &mut Report<'_>,
    ) -> Template {
        let checker = Checker::new(self, report, string, string.span.clone());
        Checker { is_from_user: role == Role::User, ..checker }.run()
    }

    /// The template in a TOML string.
    pub fn string(&mut self, string: &At<String>, report: &mut Report<'_>) -> Template {
        Checker::new(self, report, string, string.span.clone()).run()
    }
}

struct Checker<'c, 'r, 't> {
    names: &'c mut Names,
    report: &'c mut Report<'r>,
    text: &'t str,
    /// Where the text is written in the file.
    source: Span,
    is_body: bool,
    is_from_user: bool,
    open: Vec<Open<'t>>,
    /// The branch that is being read.
    pieces: Vec<Piece>,
}

impl<'c, 'r, 't> Checker<'c, 'r, 't> {
    fn new(names: &'c mut Names, report: &'c mut Report<'r>, text: &'t str, source: Span) -> Self {
        Self {
            names,
            report,
            text,
            source,
            is_body: false,
            is_from_user: false,
            open: Vec::new(),
            pieces: Vec::new(),
        }
    }

    fn run(mut self) -> Template {
        for token in tokens(self.text) {
            match token {
                Token::Text(span) | Token::Raw(span) if span.is_empty() => {}
                Token::Text(span) | Token::Raw(span) => {
                    self.pieces.push(Piece::Text(self.text[span].into()));
                }
                Token::OpenRaw(span) => self.never_closed("raw", span),
                Token::OpenComment(span) => {
                    self.error(span, OPEN_COMMENT.0).help(OPEN_COMMENT.1);
                }
                Token::Tag(tag) => match (tag.block(), tag.else_if()) {
                    (Some(('#', ..)), _) if !self.has_room(&tag, false) => {
                        return Template::default();
                    }
                    (_, Some(_)) if !self.has_room(&tag, true) => return Template::default(),
                    (Some(('#', word, subject)), _) => self.open(&tag, word, subject, false),
                    (Some(_), _) => self.close(&tag),
                    (_, Some((word, subject))) => {
                        if self.otherwise(&tag) {
                            self.open(&tag, word, subject, true);
                        }
                    }
                    _ if tag.inside == "else" => _ = self.otherwise(&tag),
                    _ => {
                        let piece = self.placeholder(&tag);
                        self.pieces.extend(piece);
                    }
                },
            }
        }
        self.report_open_blocks();
        self.pieces.into()
    }

    /// The value of `result`, or else its refusal is reported at `span`.
    fn accept<T>(&mut self, span: Span, result: Result<T, (String, impl Into<Help>)>) -> Option<T> {
        result.map_err(|(message, help)| _ = self.error(span, message).help(help)).ok()
    }

    fn error(&mut self, span: Span, message: impl Into<String>) -> &mut Problem {
        self.report.error(self.in_file(span), message)
    }

    /// Where `span` of the text is written.
    fn in_file(&self, span: Span) -> Span {
        let written = &self.report.text[self.source.clone()];
        // A TOML string differs from its text by its quotes and escapes.
        let start = match self.is_body {
            true => Some(span.start),
            false if self.report.errors() > super::report::MOST_ERRORS => None,
            false => {
                let wanted = &self.text[span.clone()];
                let earlier = self.text[..span.start].matches(wanted).count();
                written.match_indices(wanted).nth(earlier).map(|(at, _)| at)
            }
        };
        let start = start.map(|start| self.source.start + start);
        start.map_or(self.source.clone(), |start| start..start + span.len())
    }
}

pub(super) fn is_variable(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
