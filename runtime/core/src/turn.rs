//! One earlier message of a conversation.

use crate::spec::Role;

/// What the user or the model said earlier. A turn is never a system message.
///
/// With any feature that brings serde in, it serializes as `{"role": "user", "content": "…"}`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Turn {
    role: Role,
    text: String,
}

impl Turn {
    /// What the user said.
    pub fn user(text: impl Into<String>) -> Self {
        Self { role: Role::User, text: text.into() }
    }

    /// What the model said.
    pub fn assistant(text: impl Into<String>) -> Self {
        Self { role: Role::Assistant, text: text.into() }
    }

    /// Who said it.
    pub fn role(&self) -> Role {
        self.role
    }

    /// What was said.
    pub fn text(&self) -> &str {
        &self.text
    }
}

#[cfg(feature = "json")]
mod stored {
    use std::collections::BTreeMap;

    use serde_core::de::{Error, Unexpected};
    use serde_core::{Deserialize, Deserializer, Serialize, Serializer};

    use super::Turn;
    use crate::spec::{Keyword, Role};

    impl Serialize for Turn {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.collect_map([("role", self.role.word()), ("content", &self.text)])
        }
    }

    impl<'de> Deserialize<'de> for Turn {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            let mut fields = BTreeMap::<String, String>::deserialize(deserializer)?;
            let mut take = |key| fields.remove(key).ok_or_else(|| Error::missing_field(key));
            let (role, text) = (take("role")?, take("content")?);
            // Another key may hold a part of what was said, which must not be dropped.
            if let Some(key) = fields.keys().next() {
                return Err(Error::unknown_field(key, &["role", "content"]));
            }
            match Role::from_word(&role) {
                Some(role @ (Role::User | Role::Assistant)) => Ok(Self { role, text }),
                _ => Err(Error::invalid_value(Unexpected::Str(&role), &"`user` or `assistant`")),
            }
        }
    }
}
