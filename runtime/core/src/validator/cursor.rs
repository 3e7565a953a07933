//! A value within a schema, read as the type that its keyword needs.

use fancy_regex::Regex;
use serde_json::Value;

use super::draft::Draft;
use super::values::{has_type, located, shown, step};

#[derive(Clone)]
pub(super) struct Cursor<'a> {
    pub value: &'a Value,
    pub pointer: String,
    pub draft: Draft,
    /// The pointer of the nearest schema with an `$id`, to which `#` refers.
    pub resource: String,
}

impl<'a> Cursor<'a> {
    pub fn child(&self, key: &str, value: &'a Value) -> Self {
        let pointer = format!("{}{}", self.pointer, step(key));
        Self { value, pointer, draft: self.draft, resource: self.resource.clone() }
    }

    /// The value of a keyword that the draft has.
    pub fn get(&self, keyword: &str) -> Option<Self> {
        let value = self.value.get(keyword).filter(|_| self.draft.has(keyword))?;
        Some(self.child(keyword, value))
    }

    pub fn error(&self, complaint: &str) -> String {
        located(&self.pointer, &format!("{} {complaint}", shown(self.value)))
    }

    pub fn require(&self, name: &str) -> Result<(), String> {
        if has_type(self.value, name) { Ok(()) } else { Err(self.is_not(name)) }
    }

    fn is_not(&self, name: &str) -> String {
        self.error(&format!("is not of type \"{name}\""))
    }

    pub fn string(&self) -> Result<&'a str, String> {
        self.value.as_str().ok_or_else(|| self.is_not("string"))
    }

    pub fn count(&self) -> Result<usize, String> {
        self.require("integer")?;
        let count = self.value.as_f64().filter(|count| *count >= 0.0);
        count.map(|count| count as usize).ok_or_else(|| self.error("is less than the minimum of 0"))
    }

    pub fn items(&self) -> Result<Vec<Self>, String> {
        let items = self.value.as_array().ok_or_else(|| self.is_not("array"))?;
        Ok(items.iter().enumerate().map(|(at, item)| self.child(&at.to_string(), item)).collect())
    }

    pub fn some_items(&self) -> Result<Vec<Self>, String> {
        let items = self.items()?;
        if items.is_empty() { Err(self.error("has less than 1 item")) } else { Ok(items) }
    }

    pub fn entries(&self) -> Result<Vec<(&'a str, Self)>, String> {
        let entries = self.value.as_object().ok_or_else(|| self.is_not("object"))?;
        Ok(entries.iter().map(|(key, value)| (&**key, self.child(key, value))).collect())
    }

    /// Compiles an ECMAScript pattern that stands here.
    pub fn regex(&self, pattern: &str) -> Result<Regex, String> {
        let translated = jsonschema_regex::to_rust_regex(pattern).ok();
        let regex = translated.and_then(|pattern| Regex::new(&pattern).ok());
        let complaint = || format!("{} is not a regular expression", Value::from(pattern));
        regex.ok_or_else(|| located(&self.pointer, &complaint()))
    }
}
