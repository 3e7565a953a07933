//! What can stand at the cursor. Completion offers all of it, and hover picks what is written there.

use std::ops::Range;
use std::path::Path;

use include_commands_core::read::{FileKind, Role, Workspace, guess_frontmatter};

use super::names;
use super::placeholders::Command;
use super::symbol::Symbol;
use super::toml_cursor::{End, follow, is_bare};

pub struct Slot {
    /// The word at the cursor, which may be empty.
    pub span: Range<usize>,
    pub symbols: Vec<Symbol>,
    /// Whether it is in TOML, and not within quotes.
    pub is_bare_toml: bool,
}

pub fn slot_at(workspace: &Workspace, file: &Path, text: &str, at: usize) -> Option<Slot> {
    let role = workspace.role(file)?;
    let in_toml = |offset: usize, end: End| {
        let rest = text[at..].lines().next().unwrap_or_default();
        let length = match end.quote {
            Some(quote) => rest.find(quote).unwrap_or(0),
            None => rest.find(|c| !is_bare(c)).unwrap_or(rest.len()),
        };
        let span = offset + end.start..at + length;
        let symbols = names::in_toml(workspace, &role, &end, &text[span.clone()]);
        // A range must not span lines.
        let is_one_line = !text[span.clone()].contains('\n');
        is_one_line.then_some(Slot { span, symbols, is_bare_toml: end.quote.is_none() })
    };
    let Role::Command(spec, root) = &role else {
        return in_toml(0, follow(&text[..at], |_, _| {})?);
    };
    let command = Command { spec, file, root };
    let in_template = |(start, symbols)| word(text, start, at, symbols);
    let Some((frontmatter, kind)) = guess_frontmatter(text) else {
        return command.after_dollar(&text[..at]).map(in_template);
    };
    let is_claude = kind == FileKind::Claude || file.ends_with("SKILL.md") && spec.claude.is_some();
    match (at, is_claude) {
        _ if at <= frontmatter.start => None,
        (_, true) if at > frontmatter.end => command.after_dollar(&text[..at]).map(in_template),
        (_, false) if at > frontmatter.end => {
            command.in_tag(&text[..at], frontmatter.end).map(in_template)
        }
        (_, true) => {
            let line = text[..at].rsplit('\n').next().filter(|line| line.chars().all(is_bare))?;
            Some(word(text, at - line.len(), at, names::claude_keys()))
        }
        (_, false) => {
            let end = follow(&text[frontmatter.start..at], |_, _| {})?;
            let is_template =
                end.keys.first().is_some_and(|key| key == "system" || key == "examples");
            match is_template && end.is_value {
                true => command.in_tag(&text[..at], frontmatter.start + end.start).map(in_template),
                false => in_toml(frontmatter.start, end),
            }
        }
    }
}

fn word(text: &str, start: usize, at: usize, symbols: Vec<Symbol>) -> Slot {
    let is_inner = |c: char| c.is_alphanumeric() || "_-@#/".contains(c);
    let end = text[at..].find(|c| !is_inner(c)).map_or(text.len(), |length| at + length);
    Slot { span: start..end, symbols, is_bare_toml: false }
}

/// Where a command's frontmatter first has the last of these `keys`, or else the last that it has.
pub fn declaration(text: &str, keys: &[String]) -> Option<Range<usize>> {
    let (frontmatter, kind) = guess_frontmatter(text).filter(|_| !keys.is_empty())?;
    let (inside, mut found) = (&text[frontmatter.clone()], None);
    if kind == FileKind::Claude {
        found = inside.find(&format!("\n{}", keys[0])).map(|at| at + 1..at + 1 + keys[0].len());
    } else {
        let mut depth = 0;
        follow(inside, |path, span| {
            if path.len() > depth && keys.starts_with(path) {
                (depth, found) = (path.len(), Some(span));
            }
        });
    }
    found.map(|span| frontmatter.start + span.start..frontmatter.start + span.end)
}
