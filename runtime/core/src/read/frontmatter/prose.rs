//! Tells frontmatter from a section of the prompt between two horizontal rules.

use super::line::{is_filler, is_toml_line, names_tool_rule, yaml_key};
use crate::read::claude_key::Key;
use crate::read::text::is_invisible;
use crate::spec::Keyword;

/// What stands between a file's first two `---`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Block {
    Toml,
    Yaml,
    Prose,
    Unclear,
}

impl Block {
    pub fn of(text: &str) -> Self {
        let Some(first) = text.lines().find(|line| !is_filler(line)) else {
            return Self::of_comments(text);
        };
        if is_toml_line(first.trim().trim_start_matches(is_invisible)) {
            return Self::Toml;
        }
        let is_flow_table = first.trim_start().starts_with('{') && text.trim_end().ends_with('}');
        let signs = Signs::count(text, indent(first));
        let has_heading = text.lines().any(|line| line.starts_with('#'));
        if is_flow_table {
            return Self::Yaml;
        }
        if signs.has_our_key || signs.keys >= signs.sentences.max(1) {
            let is_mostly_prose = match signs.has_our_key {
                true => yaml_key(first.trim()).is_none() && signs.sentences > signs.keys.max(1),
                false => has_heading && signs.keys == signs.labelled_sentences,
            };
            return if is_mostly_prose { Self::Unclear } else { Self::Yaml };
        }
        let reads_as_prose = signs.sentences + signs.labelled_sentences > 0;
        match (signs.has_metadata, reads_as_prose) {
            (true, false) => Self::Yaml,
            (false, true) => Self::Prose,
            (false, false) if has_heading => Self::Prose,
            _ => Self::Unclear,
        }
    }

    /// A comment touches its fence, and a heading is set off from a rule or has a level.
    fn of_comments(text: &str) -> Self {
        if text.starts_with("## ") || (text.starts_with('\n') && text.contains('#')) {
            return Self::Prose;
        }
        let has_capital =
            text.strip_prefix("# ").is_some_and(|it| it.starts_with(char::is_uppercase));
        if has_capital && !text.contains([':', '=']) { Self::Unclear } else { Self::Yaml }
    }
}

/// The kinds of the lines that are not indented.
#[derive(Default)]
struct Signs {
    has_our_key: bool,
    /// `Title: …` and the like.
    has_metadata: bool,
    /// `lower-case: …`.
    keys: usize,
    /// `Task: you draw maps.`
    labelled_sentences: usize,
    /// Lines without a key.
    sentences: usize,
}

impl Signs {
    fn count(text: &str, top_level: usize) -> Self {
        const METADATA: [&str; 8] =
            ["author", "category", "date", "license", "name", "tags", "title", "version"];
        let mut signs = Self::default();
        let mut follows_key = false;
        for line in text.lines().filter(|line| !is_filler(line) && indent(line) <= top_level) {
            let line = line.trim().trim_start_matches(is_invisible);
            signs.has_our_key |= names_tool_rule(line);
            let Some((key, value)) = yaml_key(line).filter(|it| !it.1.starts_with("//")) else {
                let first_word = line.split(' ').next().unwrap_or_default();
                signs.has_our_key |= is_toml_line(line) || Key::from_word(first_word).is_some();
                signs.sentences += usize::from(!(follows_key && line.starts_with(['-', ']', '}'])));
                continue;
            };
            let key = key.trim_matches(['"', '\'']);
            let is_sentence =
                value.trim_end().ends_with(['.', '!', '?', '。']) || value.contains('$');
            let lower = key.to_lowercase();
            follows_key =
                !key.contains(' ') && key.starts_with(|c: char| c.is_lowercase() || c == '_');
            if follows_key {
                signs.has_our_key |= Key::from_word(key).is_some();
                signs.keys += 1;
                signs.labelled_sentences += usize::from(is_sentence);
            } else if METADATA.contains(&&*lower) || Key::from_word(&lower).is_some() {
                (signs.has_metadata, follows_key) = (true, true);
            } else if is_sentence {
                signs.labelled_sentences += 1;
            }
        }
        signs
    }
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}
