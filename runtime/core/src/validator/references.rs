//! Finds what a `$ref` means.

use std::collections::HashMap;

use serde_json::Value;

use super::cursor::Cursor;
use super::draft::Draft;
use crate::json::{array_index, pointer_tokens, unescape_reference};

/// The schemas that have names.
#[derive(Default)]
pub(super) struct Names<'a> {
    /// By their `$id` as it is written. The reader lets no other spelling of it through.
    ids: HashMap<&'a str, Vec<String>>,
    /// By their resource and their anchor, which is empty for the resource itself.
    anchors: HashMap<(String, &'a str), Cursor<'a>>,
    /// By their `$dynamicAnchor`, which is empty for a `$recursiveAnchor`.
    dynamic: HashMap<&'a str, Vec<Cursor<'a>>>,
}

impl<'a> Names<'a> {
    /// Notes the names of `schema`, and gives it the draft and the resource that it declares.
    pub fn enter(&mut self, schema: &mut Cursor<'a>) -> Result<(), String> {
        if let Some(uri) = schema.get("$schema") {
            let draft = Draft::named(uri.string()?);
            schema.draft = draft.ok_or_else(|| uri.error("names no draft from 4 to 2020-12"))?;
        }
        let mut anchors = Vec::new();
        if let Some(id) = schema.get("$id").or_else(|| schema.get("id")) {
            let (uri, anchor) = split(id.string()?);
            if !uri.is_empty() && !is_only_a_reference(schema) {
                schema.resource = schema.pointer.clone();
                self.ids.entry(uri).or_default().push(schema.pointer.clone());
            }
            anchors.extend(Some(anchor).filter(|it| !it.is_empty()));
        }
        let is_resource = schema.resource == schema.pointer;
        let is_recursive = schema.get("$recursiveAnchor").is_some_and(|it| *it.value == true);
        let dynamic = schema.get("$dynamicAnchor").map(|it| it.string()).transpose()?;
        if let Some(name) = dynamic.or((is_resource && is_recursive).then_some("")) {
            self.dynamic.entry(name).or_default().push(schema.clone());
        }
        anchors.extend(schema.get("$anchor").map(|it| it.string()).transpose()?);
        for anchor in anchors.into_iter().chain(dynamic).chain(is_resource.then_some("")) {
            self.anchors.insert((schema.resource.clone(), anchor), schema.clone());
        }
        Ok(())
    }

    pub fn resolve(&self, keyword: &str, reference: &Cursor<'a>) -> Result<Cursor<'a>, String> {
        let (uri, fragment) = split(reference.string()?);
        let target = self.find(&reference.resource, uri, &unescape_reference(fragment));
        let target = target.ok_or_else(|| reference.error("refers to nothing in the schema"))?;
        let rivals = self.dynamic.get(fragment).map_or(&[][..], Vec::as_slice);
        if keyword == "$ref"
            || rivals.len() < 2
            || rivals.iter().all(|it| it.pointer != target.pointer)
        {
            return Ok(target);
        }
        // The outermost anchor wins. Unless the root has one, that depends on the way here.
        let outermost = rivals.iter().find(|rival| rival.resource.is_empty()).cloned();
        outermost.ok_or_else(|| reference.error("can mean several schemas; use `$ref` for one"))
    }

    /// A relative `$id` can stand in several resources, and means another schema in each.
    fn nearest(&self, base: &str, uri: &str) -> Option<&str> {
        let shared_steps = |pointer: &&str| {
            pointer
                .split('/')
                .zip(base.split('/'))
                .take_while(|(ours, theirs)| ours == theirs)
                .count()
        };
        self.ids.get(uri)?.iter().map(String::as_str).max_by_key(shared_steps)
    }

    fn find(&self, base: &str, uri: &str, fragment: &str) -> Option<Cursor<'a>> {
        let resource = if uri.is_empty() { base } else { self.nearest(base, uri)? }.to_owned();
        let anchors: &HashMap<(String, &str), _> = &self.anchors;
        if !fragment.starts_with('/') {
            return anchors.get(&(resource, fragment)).cloned();
        }
        pointer_tokens(fragment).try_fold(anchors.get(&(resource, ""))?.clone(), |cursor, token| {
            let value = match cursor.value {
                Value::Array(items) => items.get(array_index(&token)?),
                other => other.get(&token),
            };
            Some(cursor.child(&token, value?))
        })
    }
}

/// Up to draft 7, the keywords beside a `$ref` count for nothing.
pub(super) fn is_only_a_reference(schema: &Cursor<'_>) -> bool {
    schema.draft <= Draft::V7 && schema.value.get("$ref").is_some()
}

fn split(reference: &str) -> (&str, &str) {
    reference.split_once('#').unwrap_or((reference, ""))
}
