//! Splits a command file, and tells its dialect.

use super::report::{Report, Span};

pub(super) struct Parts {
    pub frontmatter: Span,
    pub body: Span,
    pub is_toml: bool,
}

/// The lines of `span`, each with its place.
pub(super) fn lines(text: &str, span: Span) -> impl Iterator<Item = (Span, &str)> {
    let mut at = span.start;
    text[span].split_inclusive('\n').map(move |line| {
        let start = at;
        at += line.len();
        let line = line.strip_suffix('\n').unwrap_or(line);
        (start..start + line.len(), line)
    })
}

pub(super) fn trimmed(text: &str, span: Span) -> Span {
    let start = span.end - text[span.clone()].trim_start().len();
    start..start + text[span].trim().len()
}

pub(super) fn split(report: &mut Report<'_>) -> Option<Parts> {
    let text = report.text;
    let all = trimmed(text, 0..text.len());
    let no_frontmatter = Some(Parts { frontmatter: 0..0, body: all.clone(), is_toml: false });
    let mut rest = lines(text, all.clone());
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
    if first.trim_end() != "---" {
        return no_frontmatter;
    }
    let start = (open.end + 1).min(all.end);
    let close = rest.find(|(_, line)| line.trim_end() == "---").map(|(close, _)| close);
    let frontmatter = start..close.as_ref().map_or(all.end, |close| close.start);
    let first_key = text[frontmatter.clone()].lines().map(str::trim).find(|line| !is_filler(line));
    let is_toml = first_key.is_some_and(is_toml_line);
    match close {
        Some(close) => {
            Some(Parts { frontmatter, body: trimmed(text, close.end..all.end), is_toml })
        }
        None if is_toml || first_key.and_then(yaml_key).is_some() => {
            report
                .error(open, "this frontmatter is never closed")
                .help("end it with a line of `---`");
            None
        }
        // A horizontal rule.
        None => no_frontmatter,
    }
}

pub(super) fn is_filler(line: &str) -> bool {
    let line = line.trim_start();
    line.is_empty() || line.starts_with('#')
}

fn is_key(key: &str) -> bool {
    let is_key_char = |c: char| c.is_alphanumeric() || "_-.\"'".contains(c);
    !key.is_empty() && key.chars().all(is_key_char)
}

fn is_toml_line(line: &str) -> bool {
    match line.strip_prefix('[') {
        Some(_) => line.split('#').next().is_some_and(|header| header.trim_end().ends_with(']')),
        None => {
            line.split_once('=').is_some_and(|(key, _)| key.split('.').map(str::trim).all(is_key))
        }
    }
}

/// The key of a top-level `key: value` line, and the rest.
pub(super) fn yaml_key(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once(':')?;
    let key = key.trim_end();
    (key.split(' ').all(is_key) && !key.starts_with('-')).then_some((key, value))
}
