//! Checks the tags of a `{{ }}` template, so that rendering it cannot fail.

use std::collections::{HashMap, HashSet};

use super::report::{Problem, Report, Span, brief, either};
use super::syntax::{Tag, Token, tokens};
use super::table::At;
use crate::spec::{Block, Piece, Template};
use crate::{Shared, Text};

const MOST_LEVELS: usize = 16;

/// What a template may do with an argument.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    Always,
    Optional,
    List,
    /// Its declaration has an error, so no use of it is blamed.
    Unknown,
}

pub(super) struct Slot {
    pub index: usize,
    pub shape: Shape,
    pub used: bool,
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
        Checker { names: self, report, text, source: span, is_body: true, open: Vec::new() }.run()
    }

    /// The template in a TOML string.
    pub fn string(&mut self, string: &At<String>, report: &mut Report<'_>) -> Template {
        let source = string.span.clone();
        Checker { names: self, report, text: string, source, is_body: false, open: Vec::new() }
            .run()
    }
}

struct Open<'t> {
    word: &'t str,
    span: Span,
    arg: Option<usize>,
    /// The pieces before the block.
    outer: Vec<Piece>,
    /// The first branch, once `{{else}}` has ended it.
    then: Option<Vec<Piece>>,
}

struct Checker<'c, 'r, 't> {
    names: &'c mut Names,
    report: &'c mut Report<'r>,
    text: &'t str,
    /// Where the text is written in the file.
    source: Span,
    is_body: bool,
    open: Vec<Open<'t>>,
}

impl<'t> Checker<'_, '_, 't> {
    fn run(mut self) -> Template {
        let mut pieces = Vec::new();
        for token in tokens(self.text) {
            match token {
                Token::Text(span) | Token::Raw(span) => {
                    pieces.extend((!span.is_empty()).then(|| Piece::Text(self.text[span].into())));
                }
                Token::OpenRaw(span) => self.never_closed("raw", span),
                Token::Tag(tag) => match tag.block() {
                    Some(('#', ..)) if self.open.len() == MOST_LEVELS => {
                        self.error(
                            tag.span,
                            format!("blocks nest deeper than {MOST_LEVELS} levels"),
                        );
                        return Template::default();
                    }
                    Some(('#', word, subject)) => self.open(&tag, word, subject, &mut pieces),
                    Some((_, word, _)) => self.close(&tag, word, &mut pieces),
                    None if tag.inside == "else" => self.otherwise(&tag, &mut pieces),
                    None => pieces.extend(self.placeholder(&tag)),
                },
            }
        }
        for block in std::mem::take(&mut self.open) {
            if matches!(block.word, "if" | "each") {
                self.never_closed(block.word, block.span);
            }
        }
        pieces.into()
    }

    fn error(&mut self, span: Span, message: impl Into<String>) -> &mut Problem {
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
        self.report
            .error(start.map_or(self.source.clone(), |start| start..start + span.len()), message)
    }

    fn never_closed(&mut self, word: &str, span: Span) {
        self.error(span, format!("this `#{word}` is never closed"))
            .help(format!("end it with `{{{{/{word}}}}}`"));
    }

    fn open(&mut self, tag: &Tag<'t>, word: &'t str, subject: &str, pieces: &mut Vec<Piece>) {
        let arg = match word {
            "if" | "each" => self.subject(tag, word, subject),
            _ => {
                self.error(
                    tag.span.clone(),
                    format!("unknown block `#{}`", brief(&tag.inside[1..])),
                )
                .help("the blocks are `#if`, `#each` and `#raw`")
                .suggest(word, ["if", "each"]);
                None
            }
        };
        let outer = std::mem::take(pieces);
        self.open.push(Open { word, span: tag.span.clone(), arg, outer, then: None });
    }

    fn subject(&mut self, tag: &Tag<'_>, word: &str, subject: &str) -> Option<usize> {
        let Some(slot) = self.names.args.get_mut(subject) else {
            if subject.starts_with("args.") && !subject.contains(char::is_whitespace) {
                self.unknown(tag, subject);
            } else {
                self.error(
                    tag.span.clone(),
                    format!("`#{word}` takes one argument, and no expression"),
                )
                .help(format!("write `{{{{#{word} args.NAME}}}}`"));
            }
            return None;
        };
        slot.used = true;
        let index = slot.index;
        self.names.shown.extend((word == "each").then(|| subject.to_owned()));
        if word == "each" && !matches!(slot.shape, Shape::List | Shape::Unknown) {
            self.error(
                tag.span_of_tail(subject),
                format!("`#each` needs a list, and `{subject}` is not one"),
            )
            .help("declare it with `multiple = true`");
        }
        Some(index)
    }

    fn otherwise(&mut self, tag: &Tag<'_>, pieces: &mut Vec<Piece>) {
        let message = match self.open.last_mut() {
            Some(Open { then: then @ None, .. }) => return *then = Some(std::mem::take(pieces)),
            Some(_) => "this block already has an `{{else}}`",
            None => "`{{else}}` is outside any block",
        };
        self.error(tag.span.clone(), message);
    }

    fn close(&mut self, tag: &Tag<'_>, word: &str, pieces: &mut Vec<Piece>) {
        let closing = brief(tag.inside);
        let Some(block) = self.open.pop() else {
            self.error(tag.span.clone(), format!("`{{{{{closing}}}}}` closes no block"));
            return;
        };
        if matches!(block.word, "if" | "each") && tag.block() != Some(('/', block.word, "")) {
            self.error(
                tag.span.clone(),
                format!("`{{{{{closing}}}}}` does not close `#{}`", block.word),
            )
            .help(format!("write `{{{{/{}}}}}`", block.word));
        }
        let last = std::mem::replace(pieces, block.outer);
        let (then, otherwise) = match block.then {
            Some(then) => (then.into(), last.into()),
            None => (last.into(), Template::default()),
        };
        let piece = if word == "each" { Piece::Each } else { Piece::If };
        pieces.extend(block.arg.map(|arg| piece(Shared::new(Block { arg, then, otherwise }))));
    }

    /// Whether this is in the first branch of a block that `fits`, or of a broken one.
    fn is_inside(&self, fits: impl Fn(&Open<'_>) -> bool) -> bool {
        self.open.iter().any(|block| block.arg.is_none() || (block.then.is_none() && fits(block)))
    }

    fn placeholder(&mut self, tag: &Tag<'_>) -> Option<Piece> {
        let name = tag.inside;
        let span = tag.span_of_tail(name);
        self.names.shown.insert(name.to_owned());
        if let Some(text) = self.names.texts.get(name) {
            return Some(Piece::Text(text.clone()));
        }
        if let Some(slot) = self.names.args.get_mut(name) {
            slot.used = true;
            let (index, shape) = (slot.index, slot.shape);
            if shape == Shape::Optional && !self.is_inside(|block| block.arg == Some(index)) {
                self.error(span, format!("`{name}` may have no value")).help(format!(
                    "set `required = true`, give it a `default`, or put this inside `{{{{#if {name}}}}}`"
                ));
            } else if shape == Shape::List {
                self.error(span, format!("`{name}` is a list"))
                    .help(format!("write `{{{{#each {name}}}}}{{{{ this }}}}{{{{/each}}}}`"));
            }
            return Some(Piece::Arg(index));
        }
        match (name, name.strip_prefix("env.").filter(|name| is_variable(name))) {
            ("input", _) if self.is_body => {
                self.names.uses_input = true;
                return Some(Piece::Input);
            }
            ("input", _) if self.names.in_command => {
                self.error(span, "`input` can only be used in the body");
            }
            ("this", _) if self.is_inside(|block| block.word == "each") => {
                return Some(Piece::This);
            }
            ("this", _) => _ = self.error(span, "`this` is outside any `#each`"),
            (_, Some(variable)) if self.names.env_access == EnvAccess::Allowed => {
                let next = self.names.env.len();
                return Some(Piece::Env(
                    *self.names.env.entry(variable.to_owned()).or_insert(next),
                ));
            }
            (_, Some(_)) if self.names.env_access == EnvAccess::Forbidden => {
                self.error(span, "this program does not let command files read the environment");
            }
            _ => self.unknown(tag, name),
        }
        None
    }

    fn unknown(&mut self, tag: &Tag<'_>, name: &str) {
        const KINDS: [(&str, &str); 3] =
            [("args", "argument"), ("partials", "partial"), ("schemas", "schema")];
        if self.names.lacks_args && name.starts_with("args.") {
            return self.report.fail();
        }
        let names = std::mem::take(self.names);
        let declared = || names.args.keys().chain(names.texts.keys()).map(String::as_str);
        let kind = name
            .split_once('.')
            .filter(|(_, id)| names.in_command && !id.contains([' ', '}', '\n']));
        let kind =
            kind.and_then(|(table, id)| Some((KINDS.iter().find(|kind| kind.0 == table)?, id)));
        if let Some(((table, what), id)) = kind {
            let ids = declared().filter_map(|name| name.strip_prefix(table)?.strip_prefix('.'));
            let shown = brief(id);
            let declaration =
                if *table == "args" { format!("[args.{shown}]") } else { format!("[{table}]") };
            self.error(tag.span_of_tail(id), format!("unknown {what} `{shown}`"))
                .help(format!("declare it under `{declaration}`"))
                .suggest(id, ids);
        } else {
            let help = match names.in_command {
                _ if name.contains("{{") => "a `}}` is missing before the next `{{`".to_owned(),
                true => "use `input`, `args.NAME`, `env.NAME`, `partials.ID` or `schemas.ID`, or \
                         enclose plain braces in `{{#raw}}` and `{{/raw}}`"
                    .to_owned(),
                false if names.args.is_empty() => "only `env.NAME` can be used here".to_owned(),
                false => format!("use {}", either(crate::spec::BackendSpec::PROGRAM_VALUES)),
            };
            let as_arg = format!("args.{name}");
            let meant = if names.args.contains_key(&as_arg) { &as_arg } else { name };
            self.error(
                tag.span.clone(),
                format!("unknown placeholder `{}`", brief(&self.text[tag.span.clone()])),
            )
            .help(help)
            .suggest(meant, declared().chain(names.in_command.then_some("input")));
        }
        *self.names = names;
    }
}

pub(super) fn is_variable(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
