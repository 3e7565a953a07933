//! Tool rules, such as `Bash(gh issue view *)`.

use super::yaml::{Field, scalar};
use crate::List;
use crate::json::Json;
use crate::read::report::{Report, brief};
use crate::spec::ToolRule;

pub(super) fn read(field: Option<&Field<'_>>, report: &mut Report<'_>) -> List<ToolRule> {
    let Some(field) = field else { return List::default() };
    let texts = match &field.value {
        Json::Null => Some(Vec::new()),
        Json::Array(items) => {
            items.iter().filter(|item| **item != Json::Null).map(item_text).collect()
        }
        value => scalar(value).map(|text| vec![text]),
    };
    // In `[Bash(a, b)]`, YAML splits at the comma; joining the items mends that.
    let rules = match texts {
        Some(texts) => split(&texts.join(", ")),
        None => Err(format!("`{}` must be a list of rules, or rules in a string", field.name)),
    };
    rules
        .map_err(|message| _ = report.error(field.span.clone(), message))
        .unwrap_or_default()
        .into()
}

/// To YAML, the item `Bash(git commit: *)` is a table.
fn item_text(item: &Json) -> Option<String> {
    match item.entries() {
        [(key, value)] => Some(format!("{key}: {}", scalar(value)?)),
        _ => scalar(item),
    }
}

fn split(text: &str) -> Result<Vec<ToolRule>, String> {
    // A list that YAML could not read comes with its brackets and quotes.
    let text = match text.trim().strip_prefix('[') {
        Some(list) => {
            list.strip_suffix(']').ok_or("this list of tools has a `[` that is never closed")?
        }
        None => text,
    };
    let mut depth = 0_usize;
    let words = text.split(|c: char| {
        depth = (depth + usize::from(c == '(')).saturating_sub(usize::from(c == ')'));
        depth == 0 && (c == ',' || c.is_whitespace())
    });
    words
        .map(|word| word.trim_matches(['"', '\'']))
        .filter(|word| !word.is_empty())
        .map(rule)
        .collect()
}

fn rule(word: &str) -> Result<ToolRule, String> {
    let Some((tool, rest)) = word.split_once('(') else {
        return Ok(ToolRule { tool: word.into(), pattern: None });
    };
    match rest.rsplit_once(')').filter(|_| word.matches('(').count() <= word.matches(')').count()) {
        Some((pattern, _)) => Ok(ToolRule { tool: tool.into(), pattern: Some(pattern.into()) }),
        None => Err(format!("the tool rule `{}` has a `(` that is never closed", brief(word))),
    }
}
