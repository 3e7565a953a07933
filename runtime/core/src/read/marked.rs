//! Finds the words that braces or a `$` mark, as a mistyped or foreign placeholder does.

use super::report::Span;
use super::text::{is_invisible, lines};

/// A word with its marks.
pub(super) struct Marked<'a> {
    /// With the marks.
    pub span: Span,
    pub word: &'a str,
    /// The text after the word.
    pub after: &'a str,
    /// The braces before it.
    pub opens: usize,
    /// The braces after it.
    pub closes: usize,
    /// Whether a `$` leads it.
    pub has_dollar: bool,
    /// Whether `{%` leads it.
    pub is_jinja: bool,
    /// Whether two braces on one side are no part of JSON or code around it.
    pub has_double_brace: bool,
}

impl Marked<'_> {
    pub fn is_braced(&self) -> bool {
        self.has_double_brace || (self.opens > 0 && self.closes > 0)
    }

    /// Whether the word is one that a TOML command has between braces.
    pub fn is_our_name(&self) -> bool {
        let has_table = |(table, id): (&str, &str)| {
            table == "args"
                || (matches!(table, "env" | "partials" | "schemas") && !id.contains('.'))
        };
        self.word == "input" || self.word.split_once('.').is_some_and(has_table)
    }

    /// Whether it opens one of our blocks.
    pub fn is_our_block(&self) -> bool {
        let has_subject = self.after.trim_start_matches(' ').starts_with("args.");
        self.opens > 0 && has_subject && matches!(self.word, "#if" | "#unless" | "#each")
    }

    /// Whether a filter or a format follows it, as in `{input | upper}` or `{input!r}`.
    pub fn has_filter(&self) -> bool {
        let after = self.after.trim_start_matches(is_gap);
        ["|", "!r", "!s", ":<", ":>", ":^", ":."].iter().any(|start| after.starts_with(start))
    }

    pub fn is_alone_on_its_line(&self, text: &str) -> bool {
        let before = text[..self.span.start].trim_end_matches(is_gap);
        let after = text[self.span.end..].trim_start_matches(is_gap);
        (before.is_empty() || before.ends_with('\n'))
            && (after.is_empty() || after.starts_with('\n'))
    }
}

const OPEN: [char; 3] = ['{', '｛', '﹛'];
const CLOSE: [char; 3] = ['}', '｝', '﹜'];
const OTHER_BRACKETS: [(&str, &str); 8] = [
    ("[[", "]]"),
    ("((", "))"),
    ("<<", ">>"),
    ("%", "%"),
    ("%=", "%"),
    ("{[", "]}"),
    ("{(", ")}"),
    ("$(", ")"),
];

fn is_gap(c: char) -> bool {
    (c.is_whitespace() && c != '\n') || is_invisible(c)
}

fn is_in_word(c: char) -> bool {
    // The scripts from here on put no space between a placeholder and the next word.
    const CJK: char = '\u{2e80}';
    (c.is_alphanumeric() && c < CJK) || matches!(c, '_' | '-' | '.')
}

/// The marked words at `span`. `depth` counts the braces that are open, from one span to the next.
pub(super) fn marked_words<'a>(text: &'a str, span: Span, depth: &mut usize) -> Vec<Marked<'a>> {
    let mut found = Vec::new();
    let mut open_above = None;
    for (span, line) in lines(text, span) {
        // A `{{` at the end of a line marks the first word of the next.
        let within = open_above.unwrap_or(span.start)..span.end;
        open_above = line.trim_end().strip_suffix("{{").map(|before| span.start + before.len());
        if within == span && !may_have_marks(line) {
            continue;
        }
        let mut at = span.start;
        while let Some(c) = text[at..span.end].chars().next() {
            let start = at;
            at += c.len_utf8();
            if is_in_word(c) || matches!(c, '#' | '/' | '@') {
                at = span.end - text[at..span.end].trim_start_matches(is_in_word).len();
                let word = text[start..at].trim_end_matches(['.', '-']);
                found.extend(mark(text, &within, start..start + word.len(), *depth));
            } else if OPEN.contains(&c) {
                *depth += 1;
            } else if CLOSE.contains(&c) {
                *depth = depth.saturating_sub(1);
            }
        }
    }
    found
}

/// Most lines have none, and a macro runs without optimizations.
fn may_have_marks(line: &str) -> bool {
    // The first byte of each full-width mark.
    const WIDE: u8 = 0xef;
    let mut previous = 0;
    for &byte in line.as_bytes() {
        match byte {
            b'{' | b'}' | b'$' | b'%' | WIDE => return true,
            b'[' | b'(' | b'<' if byte == previous => return true,
            _ => previous = byte,
        }
    }
    false
}

fn mark<'a>(text: &'a str, within: &Span, word: Span, depth: usize) -> Option<Marked<'a>> {
    let (before, after) = (&text[within.start..word.start], &text[word.end..within.end]);
    let is_word = |c: char| c.is_ascii_alphanumeric();
    if before.trim_ascii_end().ends_with(is_word) && after.trim_ascii_start().starts_with(is_word) {
        return None;
    }
    let is_left = |c| OPEN.contains(&c) || is_gap(c) || c == '\n';
    let left = &before[before.trim_end_matches(is_left).len()..];
    let right = after.trim_start_matches(|c| CLOSE.contains(&c) || is_gap(c));
    let (left, right) = (
        left.trim_start_matches(is_gap),
        after[..after.len() - right.len()].trim_end_matches(is_gap),
    );
    let (opens, closes) = (left.matches(OPEN).count(), right.matches(CLOSE).count());
    let mut span = word.start - left.len()..word.end + right.len();

    // Before any other word, `$ ` is a shell's prompt.
    let is_between = if &text[word.clone()] == "ARGUMENTS" { is_gap } else { is_invisible };
    let lead = text[within.start..span.start].trim_end_matches(is_between);
    let dollar = lead.strip_suffix(['$', '＄']).filter(|it| !it.ends_with('\\'));
    span.start = dollar.map_or(span.start, |before| within.start + before.len());
    let is_enclosed = OTHER_BRACKETS.iter().any(|(open, close)| {
        before.trim_end_matches(is_gap).ends_with(open)
            && after.trim_start_matches(is_gap).starts_with(close)
    });
    // `{{ key: …` starts an object in JSX.
    let has_double_brace = (opens >= 2 && !after.starts_with(':')) || closes > depth.max(1);
    let has_dollar = dollar.is_some();
    let is_jinja = before.trim_end_matches([' ', '-']).ends_with("{%");
    let is_marked = opens > 0 || is_jinja || has_double_brace || has_dollar || is_enclosed;
    let word = &text[word];
    is_marked.then_some(Marked {
        span,
        word,
        after,
        opens,
        closes,
        has_dollar,
        is_jinja,
        has_double_brace,
    })
}
