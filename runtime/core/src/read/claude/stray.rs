//! Lines of YAML frontmatter that belong to no key. Claude Code loads such a file, and so do we,
//! unless a tool rule or a part of the prompt would be lost.

use super::field::YamlField;
use crate::read::Lint;
use crate::read::frontmatter::{Parts, is_toml_line, looks_like_fence, names_tool_rule};
use crate::read::report::{Report, Span};

pub(super) fn check(
    strays: &[Span],
    fields: &[YamlField<'_>],
    parts: &Parts,
    report: &mut Report<'_>,
) {
    const MESSAGE: &str = "this line of the frontmatter is not `key: value`";
    let loss = |span: &Span| Some((span.clone(), loss(span, fields, parts, report.text)?));
    if let Some((span, help)) = strays.iter().find_map(loss) {
        report.error(span, MESSAGE).help(help);
    } else if let Some(span) = strays.first() {
        report
            .warn(Lint::OddLine, span.clone(), format!("{MESSAGE}, and is ignored"))
            .help("indent it to continue the line above, or start it with `#`");
    }
}

/// What to do, if ignoring the line at `span` could lose something.
fn loss(span: &Span, fields: &[YamlField<'_>], parts: &Parts, text: &str) -> Option<&'static str> {
    let line = text[span.clone()].trim();
    let later = fields.partition_point(|field| field.span.start < span.start);
    let follows_rules = fields[..later].last().is_some_and(|it| names_tool_rule(&it.name));
    let above = text[parts.frontmatter.start..span.start].strip_suffix('\n').unwrap_or_default();
    let above = above.rsplit('\n').next().unwrap_or_default();
    let is_last = later == fields.len();
    // A sentence with a colon passes for a key.
    let leads_prose = fields.get(later).is_some_and(|next| next.name.contains(' '));
    let is_set_off = text[span.end..].starts_with("\n\n")
        || (later > 0 && (above.trim().is_empty() || above.starts_with('#')));
    let starts_placeholder = |c: char| c.is_alphabetic() || "{01".contains(c);
    let has_placeholder = line.split('$').skip(1).any(|it| it.starts_with(starts_placeholder));
    if looks_like_fence(line) || looks_like_fence(above) || line.starts_with("---") {
        Some("if the frontmatter has ended, close it with exactly `---`, on a line of its own")
    } else if names_tool_rule(line) || follows_rules || looks_like_rule(line) {
        Some("a tool rule could be lost; write `disallowed-tools: A, B` or `allowed-tools: A, B`")
    } else if is_toml_line(line) {
        Some("frontmatter is YAML, or TOML if its first line is `key = value`")
    } else if has_placeholder || leads_prose || (is_last && (is_set_off || parts.body.is_empty())) {
        Some("if it is a part of the prompt, put a line of `---` above it")
    } else {
        None
    }
}

/// `Bash(rm *)`, or a misspelled key before such a rule.
fn looks_like_rule(line: &str) -> bool {
    let first = line.trim_start_matches(['-', ' ', '"', '\'']);
    let has_pattern = first.split_once('(').is_some_and(|(tool, _)| {
        tool.starts_with(char::is_uppercase) && tool.chars().all(char::is_alphanumeric)
    });
    has_pattern || first.split(' ').next().is_some_and(|key| key.contains("-tools"))
}
