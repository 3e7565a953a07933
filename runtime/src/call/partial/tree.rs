//! A value that grows only at its end.

use serde_json::Value;

use super::Lost;

/// serde_json reads no deeper, and a `Value` is dropped by recursion.
const MOST_LEVELS: usize = 128;
/// Each change looks up the keys above it, which must take a bounded time.
const LONGEST_KEY: usize = 1024;

#[derive(Default)]
pub(super) struct Tree {
    root: Value,
    /// The objects, the arrays and the string that have not ended, from the root inwards.
    open: Vec<Open>,
    has_changed: bool,
}

struct Open {
    /// Its key, if it stands in an object.
    key: Option<String>,
    is_object: bool,
}

impl Tree {
    pub fn root(&self) -> &Value {
        &self.root
    }

    /// Whether it has changed since this was last asked.
    pub fn take_changed(&mut self) -> bool {
        std::mem::take(&mut self.has_changed)
    }

    /// The bracket that ends the innermost open object or array, if there is one.
    pub fn closer(&self) -> Option<char> {
        self.open.last().map(|open| if open.is_object { '}' } else { ']' })
    }

    /// Adds a whole value to the innermost open one.
    pub fn add(&mut self, key: Option<String>, value: Value) -> Result<(), Lost> {
        match (self.innermost().ok_or(Lost)?, key) {
            (Value::Object(entries), Some(key)) if !entries.contains_key(&key) => {
                entries.insert(key, value);
            }
            (Value::Array(items), None) => items.push(value),
            (root @ Value::Null, None) => *root = value,
            _ => return Err(Lost),
        }
        self.has_changed = true;
        Ok(())
    }

    /// Adds an empty object, array or string, which takes what follows until it is closed.
    pub fn open(&mut self, key: Option<String>, empty: Value) -> Result<(), Lost> {
        if self.open.len() == MOST_LEVELS || key.as_ref().is_some_and(|it| it.len() > LONGEST_KEY) {
            return Err(Lost);
        }
        let is_object = empty.is_object();
        self.add(key.clone(), empty)?;
        self.open.push(Open { key, is_object });
        Ok(())
    }

    pub fn close(&mut self) {
        self.open.pop();
    }

    /// Makes the open string longer.
    pub fn append(&mut self, more: &str) {
        if let Some(Value::String(text)) = self.innermost() {
            text.push_str(more);
            self.has_changed = true;
        }
    }

    fn innermost(&mut self) -> Option<&mut Value> {
        let mut value = &mut self.root;
        for open in self.open.iter().skip(1) {
            value = match &open.key {
                Some(key) => value.get_mut(key)?,
                None => value.as_array_mut()?.last_mut()?,
            };
        }
        Some(value)
    }
}
