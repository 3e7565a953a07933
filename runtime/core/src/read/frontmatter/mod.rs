//! Splits a command file, and tells its dialect.

mod line;
mod misplaced;
mod prose;

use super::report::{Report, Span};
use super::text::{is_invisible, lines, trimmed};
use super::{FileKind, Lint};
pub(super) use line::{
    is_ban, is_filler, is_toml_line, looks_like_fence, names_tool_rule, yaml_key,
};
use prose::Block;

pub(super) struct Parts {
    pub frontmatter: Span,
    pub body: Span,
    pub is_toml: bool,
}

pub(super) fn split(report: &mut Report<'_>) -> Option<Parts> {
    let errors = report.errors();
    let parts = split_at_fences(report)?;
    misplaced::check(&parts, report);
    // What else seems wrong with such a file follows from its fences.
    (report.errors() == errors).then_some(parts)
}

/// Where the frontmatter of a half-typed command is, and the dialect that it seems to have.
pub fn guess_frontmatter(text: &str) -> Option<(Span, FileKind)> {
    let mut rest = lines(text, 0..text.len()).skip_while(|(_, line)| line.trim().is_empty());
    let (open, _) = rest.next().filter(|(_, first)| line::is_fence(first))?;
    let end = rest.find(|(_, it)| line::is_fence(it)).map_or(text.len(), |(close, _)| close.start);
    let has = |is_such: fn(&str) -> bool| text[open.end..end].lines().any(is_such);
    let is_yaml = has(|it| yaml_key(it).is_some()) && !has(is_toml_line);
    Some((open.end..end, if is_yaml { FileKind::Claude } else { FileKind::Command }))
}

fn split_at_fences(report: &mut Report<'_>) -> Option<Parts> {
    let text = report.text;
    let all = trimmed(text, 0..text.len());
    let no_frontmatter = Some(Parts { frontmatter: 0..0, body: all.clone(), is_toml: false });
    let visible =
        text[all.clone()].trim_start_matches(|c: char| c.is_whitespace() || is_invisible(c));
    let mut rest = lines(text, all.end - visible.len()..all.end);
    let Some((open, first)) = rest.next() else {
        report.error(0..0, "this file is empty").help("write a prompt in it, or delete it");
        return None;
    };
    if first.trim_end() == "+++" {
        report
            .error(open, "frontmatter opens with `+++`")
            .help("write `---` above and below it, for TOML too");
        return None;
    }
    if !line::is_fence(first) {
        return no_frontmatter;
    }
    let start = (open.end + 1).min(all.end);
    let Some((close, _)) = rest.find(|(_, line)| line::is_fence(line)) else {
        let paragraph = text[start..all.end].trim_start().split("\n\n").next().unwrap_or_default();
        let is_settings = paragraph.lines().any(|line| !is_filler(line))
            && matches!(Block::of(paragraph), Block::Toml | Block::Yaml);
        if !is_settings {
            return no_frontmatter;
        }
        never_closed(open, start..all.end, report);
        return None;
    };
    let frontmatter = start..close.start;
    let block = Block::of(&text[frontmatter.clone()]);
    match block {
        Block::Prose => return no_frontmatter,
        Block::Unclear if report.is_skill => {}
        Block::Unclear => {
            let message = "this section could be frontmatter or a part of the prompt";
            report
                .deny(Lint::MisplacedFrontmatter, open, message)
                .help("if it is frontmatter, add a `description`; if not, remove this first `---`");
        }
        Block::Toml | Block::Yaml => {}
    }
    let body = trimmed(text, close.end..all.end);
    Some(Parts { frontmatter, body, is_toml: block == Block::Toml })
}

fn never_closed(open: Span, rest: Span, report: &mut Report<'_>) {
    let bent = lines(report.text, rest).find(|(_, line)| looks_like_fence(line));
    match bent {
        Some((bent, _)) => report
            .error(bent, "this frontmatter is never closed")
            .help("if it ends here, write exactly `---`, at the start of the line"),
        None => report
            .error(open, "this frontmatter is never closed")
            .help("end it with a line of `---`"),
    };
}
