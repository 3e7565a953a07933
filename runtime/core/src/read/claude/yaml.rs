//! YAML frontmatter as people write it, which often is not YAML.

use std::collections::HashMap;

use crate::Text;
use crate::json::{Json, OVER_BUDGET};
use crate::read::Lint;
use crate::read::frontmatter::{is_filler, lines, yaml_key};
use crate::read::report::{Report, Span, brief};
use crate::read::text::MOST_BYTES;

/// A top-level key with its value.
pub(super) struct Field<'a> {
    pub name: String,
    pub value: Json,
    pub key: Span,
    /// All of its lines.
    pub span: Span,
    /// What follows the colon on its first line.
    written: &'a str,
}

impl Field<'_> {
    /// The value as one text, if it is not blank. What YAML takes for a list, such as `[issue]`, is
    /// the text that was written.
    pub fn text(&self) -> Option<Text> {
        let text = match &self.value {
            Json::Null => return None,
            Json::String(text) => text.clone(),
            Json::Array(items) if self.written.is_empty() => items
                .iter()
                .map(|item| scalar(item).unwrap_or_else(|| item.to_string()))
                .collect::<Vec<_>>()
                .join(" "),
            value if self.written.is_empty() => value.to_string(),
            _ => self.written.to_owned(),
        };
        Some(text.trim()).filter(|text| !text.is_empty()).map(Text::from)
    }

    /// As `text`, but a `#` in an unquoted value starts no comment.
    pub fn as_written(&self) -> Option<Text> {
        let is_plain = !self.written.starts_with(['"', '\'', '|', '>']);
        if is_plain && self.written.contains('#') { Some(self.written.into()) } else { self.text() }
    }
}

pub(super) fn scalar(json: &Json) -> Option<String> {
    match json {
        Json::String(text) => Some(text.clone()),
        Json::Bool(_) | Json::Number(_) => Some(json.to_string()),
        _ => None,
    }
}

/// The fields in the order of the file, repeated keys too.
pub(super) fn read<'a>(
    span: Span,
    tell_of_repairs: bool,
    report: &mut Report<'a>,
) -> Vec<Field<'a>> {
    let text = report.text;
    let (mut fields, stray) = outline(text, span.clone());
    let mut budget = 4 * MOST_BYTES as usize;
    match parse(&text[span.clone()], budget) {
        Ok(Json::Null) => return Vec::new(),
        Ok(Json::Object(entries)) => {
            let places: HashMap<_, _> = fields.iter().map(|field| (&field.name, field)).collect();
            let place = |(name, value): (String, Json)| match places.get(&name) {
                Some(at) => Field {
                    name,
                    value,
                    key: at.key.clone(),
                    span: at.span.clone(),
                    written: at.written,
                },
                None => Field { name, value, key: span.clone(), span: span.clone(), written: "" },
            };
            return entries.into_iter().map(place).collect();
        }
        Err(Fault::Limit) => {
            report
                .error(span, "this frontmatter nests too deeply, or its aliases make it too large");
            return Vec::new();
        }
        Ok(_) | Err(Fault::Syntax(_)) => {}
    }
    if let Some(line) = stray {
        report
            .error(line, "this line of the frontmatter is not `key: value`")
            .help("frontmatter is YAML, or TOML if its first line is `key = value`");
    }
    budget /= fields.len().max(1);
    for field in &mut fields {
        let lines = &text[field.span.clone()];
        match parse(lines, budget.max(64 * lines.len())) {
            Ok(Json::Object(mut entries)) if entries.len() == 1 => {
                field.value = entries.remove(0).1
            }
            Err(Fault::Syntax(why)) if field.written.is_empty() => match list_items(lines) {
                Some(items) => field.value = items,
                None => {
                    _ = report.error(
                        field.key.clone(),
                        format!("the value of `{}` is not valid YAML: {why}", brief(&field.name)),
                    )
                }
            },
            _ => {
                let later = lines.lines().skip(1).filter(|line| !is_filler(line)).map(str::trim);
                let folded: Vec<_> = [field.written].into_iter().chain(later).collect();
                field.value = unquoted(&folded.join(" ")).into();
                if tell_of_repairs {
                    report.warn(
                        Lint::RepairedYaml,
                        field.span.clone(),
                        "this is not valid YAML, and was read as text",
                    );
                }
            }
        }
    }
    fields
}

/// The top-level keys by the look of their lines, and the first line that belongs to none.
fn outline(text: &str, span: Span) -> (Vec<Field<'_>>, Option<Span>) {
    let (mut fields, mut stray) = (Vec::<Field<'_>>::new(), None);
    let mut top_level = None;
    for (span, line) in lines(text, span).filter(|(_, line)| !is_filler(line)) {
        let indent = line.len() - line.trim_start().len();
        let is_top_level = indent <= *top_level.get_or_insert(indent);
        let line = &line[indent..];
        match (yaml_key(line).filter(|_| is_top_level), fields.last_mut()) {
            (Some((key, written)), _) => {
                let name = key.trim_matches(['"', '\'']).to_owned();
                let key = span.start + indent..span.start + indent + key.len();
                fields.push(Field { name, value: Json::Null, key, span, written });
            }
            (None, Some(field)) if !is_top_level || line.starts_with(['-', ']', '}']) => {
                field.span.end = span.end
            }
            (None, _) => stray = stray.or(Some(span)),
        }
    }
    (fields, stray)
}

/// A list whose items are one line each, whatever they hold.
fn list_items(lines: &str) -> Option<Json> {
    let items = lines.lines().skip(1).filter(|line| !is_filler(line));
    items.map(|line| line.trim().strip_prefix("- ").map(|item| unquoted(item.trim()))).collect()
}

/// Without quotes around all of it, which a bad escape or an inner quote kept YAML from taking.
fn unquoted(text: &str) -> &str {
    let inside = |quote| {
        text.strip_prefix(quote)?
            .strip_suffix(quote)
            .filter(|it| !it.contains(&format!("{quote} {quote}")))
    };
    inside('"').or(inside('\'')).unwrap_or(text)
}

enum Fault {
    Syntax(String),
    Limit,
}

fn parse(yaml: &str, budget: usize) -> Result<Json, Fault> {
    // The scanner's time grows with the square of the nesting, before any limit of its own applies.
    const MOST_LEVELS: usize = 128;
    let mut depth = 0_usize;
    for byte in yaml.bytes() {
        depth = (depth + usize::from(matches!(byte, b'[' | b'{')))
            .saturating_sub(usize::from(matches!(byte, b']' | b'}')));
        if depth > MOST_LEVELS {
            return Err(Fault::Limit);
        }
    }
    if yaml.lines().all(is_filler) {
        return Ok(Json::Null);
    }
    Json::read(yaml_serde::Deserializer::from_str(yaml), budget).map_err(|error| {
        let why = error.to_string();
        let is_limit = [OVER_BUDGET, "repetition limit exceeded", "recursion limit exceeded"]
            .iter()
            .any(|it| why.contains(it));
        if is_limit {
            Fault::Limit
        } else {
            Fault::Syntax(why.split(" at line ").next().unwrap_or(&why).to_owned())
        }
    })
}
