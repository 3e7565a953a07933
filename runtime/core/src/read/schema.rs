//! The schema of an output contract: made whole, and checked.

use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use super::Reader;
use super::included::{SCHEMA, blame};
use super::names::Namespace;
use super::report::{Report, Span, brief};
use super::table::At;
use crate::Text;
use crate::json::{Json, array_index, minify, pointer_tokens, unescape_reference};

const MOST_REFERENCES: usize = 1000;

/// A valid schema that refers to no other file.
pub(super) struct Schema {
    pub text: Text,
    json: Json,
}

/// A file that a schema refers to, and its name under `$defs`.
struct Part {
    path: PathBuf,
    name: String,
}

impl Reader<'_> {
    pub(super) fn output_schema(
        &mut self,
        name: &At<String>,
        report: &mut Report<'_>,
    ) -> Option<Rc<Schema>> {
        let path = normal_path(&self.scope_root().join(SCHEMA.path(name)));
        if !self.cache.schemas.contains_key(&path) {
            let file = self.json_file(&path, name, report)?;
            if cfg!(not(feature = "schema")) {
                report
                    .error(name.key.clone(), "`[output] schema` needs the feature `schema`")
                    .help("add it to the features of `include-commands` in Cargo.toml");
                return None;
            }
            let schema = self.bundle(&path, name, report).and_then(|json| {
                let text = if json == file.json { minify(&file.text) } else { json.to_string() };
                let invalid = match text.matches("\"$ref\"").count() {
                    // The validator follows a chain of them by recursion.
                    ..=MOST_REFERENCES => self.validators.compile(&text).err(),
                    _ => Some(format!("it has more than {MOST_REFERENCES} references")),
                };
                self.in_file(&path, &file.text, |inner| {
                    if let Some(why) = invalid {
                        inner.error(
                            locate(inner.text, &why),
                            format!("this is not a valid JSON Schema: {why}"),
                        );
                    }
                    Some(Rc::new(Schema { text: text.into(), json }))
                })
            });
            self.cache.schemas.insert(path.clone(), schema);
        }
        blame(self.cache.schemas[&path].clone(), report)
    }

    /// The schema at `root`, with each file that it refers to moved under its `$defs`.
    fn bundle(&mut self, root: &Path, name: &At<String>, report: &mut Report<'_>) -> Option<Json> {
        let mut parts = vec![Part { path: root.to_owned(), name: String::new() }];
        let mut done = Vec::new();
        let mut names = Namespace::default();
        while let Some(path) = parts.get(done.len()).map(|part| part.path.clone()) {
            let file = self.json_file(&path, name, report)?;
            let mut json = file.json.clone();
            for (name, _) in
                json.get("$defs").filter(|_| done.is_empty()).map_or(&[][..], Json::entries)
            {
                names.claim(name.clone());
            }
            let own_id = json.get("$id").and_then(Json::as_str).map(str::to_owned);
            let mut inner_ids = Vec::new();
            json.subschemas_mut()
                .into_iter()
                .for_each(|inner| each_string(inner, "$id", &mut |id| inner_ids.push(id.clone())));
            let mut refused = Vec::new();
            each_string(&mut json, "$ref", &mut |reference| {
                let (target, fragment) = reference.split_once('#').unwrap_or((reference, ""));
                if inner_ids.iter().any(|id| id == target) {
                    return;
                }
                let is_own = target.is_empty() || own_id.as_deref() == Some(target);
                let target_path = if is_own {
                    path.clone()
                } else {
                    normal_path(&path.with_file_name(unescape_reference(target)))
                };
                if !is_own && (target.contains(':') || self.leaves_scope(&target_path)) {
                    return refused.push(reference.clone());
                }
                let index =
                    parts.iter().position(|part| part.path == target_path).unwrap_or_else(|| {
                        let stem = target_path.file_stem().unwrap_or_default().to_string_lossy();
                        let name =
                            names.claim(stem.replace(|c: char| !c.is_ascii_alphanumeric(), "_"));
                        parts.push(Part { path: target_path, name });
                        parts.len() - 1
                    });
                let is_anchor = !fragment.is_empty() && !fragment.starts_with('/');
                *reference = match index {
                    1.. if !is_anchor => format!("#/$defs/{}{fragment}", parts[index].name),
                    _ => format!("#{fragment}"),
                };
            });
            self.in_file(&path, &file.text, |inner| {
                for reference in refused {
                    let at =
                        inner.text.find(&reference).map_or(0..0, |at| at..at + reference.len());
                    inner
                        .error(
                            at,
                            format!("the `$ref` to `{}` leaves the scope root", brief(&reference)),
                        )
                        .help("nothing is fetched: copy that schema into `schemas/`");
                }
                Some(())
            })?;
            done.push(json);
        }
        let mut whole = done.remove(0);
        if !done.is_empty() {
            let mut definitions = whole.get("$defs").map_or(&[][..], Json::entries).to_vec();
            for (part, mut json) in parts.into_iter().skip(1).zip(done) {
                if let Json::Object(entries) = &mut json {
                    entries.retain(|(key, _)| key != "$id" && key != "$schema");
                }
                definitions.push((part.name, json));
            }
            whole.set("$defs", Json::Object(definitions));
        }
        Some(whole)
    }

    fn leaves_scope(&self, path: &Path) -> bool {
        let below = normal_path(&self.base.join(path))
            .strip_prefix(normal_path(&self.base.join(self.scope_root())))
            .map(Path::to_owned);
        below.map_or(true, |below| below.starts_with("..") || below.has_root())
            || self.is_outside(path)
    }
}

/// `path` without the `.` and `..` that can be taken out.
pub fn normal_path(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() => _ = normal.pop(),
            other => normal.push(other),
        }
    }
    normal
}

/// Visits the string under `keyword` in `schema` and in each schema within it.
fn each_string(schema: &mut Json, keyword: &str, visit: &mut impl FnMut(&mut String)) {
    if let Json::Object(entries) = schema {
        for (key, value) in entries {
            if let (true, Json::String(text)) = (key == keyword, value) {
                visit(text);
            }
        }
    }
    for inner in schema.subschemas_mut() {
        each_string(inner, keyword, visit);
    }
}

/// The key that a message of the form `at /a/b: …` is about, found by following its keys.
fn locate(text: &str, message: &str) -> Span {
    let pointer = message.strip_prefix("at ").and_then(|rest| rest.split(": ").next());
    pointer_tokens(pointer.unwrap_or_default()).fold(0..0, |found, token| {
        let key = format!("\"{token}\"");
        text[found.end..]
            .find(&key)
            .map_or(found.clone(), |at| found.end + at..found.end + at + key.len())
    })
}

impl Schema {
    /// The step of `pointer` that no valid answer can have, and the keys that could stand there.
    pub fn rules_out(&self, pointer: &str) -> Option<(String, Vec<&str>)> {
        const MOST_HOPS: usize = 32;
        let mut schema = &self.json;
        for token in pointer_tokens(pointer) {
            let hops = std::iter::successors(Some(schema), |schema| self.json.referred_by(schema));
            schema = hops.take(MOST_HOPS).last()?;
            let types = schema.schema_types();
            let can_be = |name| types.is_empty() || types.contains(&name);
            let properties = schema.get("properties").map_or(&[][..], Json::entries);
            let is_closed = schema.get("additionalProperties") == Some(&Json::Bool(false))
                && schema.get("patternProperties").is_none();
            schema = match properties.iter().find(|(name, _)| *name == token) {
                Some((_, property)) => property,
                None if array_index(&token).is_some() && can_be("array") => {
                    schema.get("items").filter(|_| schema.get("prefixItems").is_none())?
                }
                None if can_be("object") && !is_closed => return None,
                None => return Some((token, properties.iter().map(|(name, _)| &**name).collect())),
            };
        }
        None
    }
}
