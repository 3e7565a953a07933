use std::ops::{Deref, DerefMut};

use super::{CommandSet, Package};
use crate::{List, Seal};

/// A [`CommandSet`] that our own crates can start, clone and change, as users must not.
#[derive(Debug, PartialEq)]
pub struct OwnedSet(CommandSet);

impl From<&CommandSet> for OwnedSet {
    fn from(set: &CommandSet) -> Self {
        Self(CommandSet {
            commands: set.commands.clone(),
            models: set.models.clone(),
            backends: set.backends.clone(),
            package: set.package.clone(),
            seal: Seal,
        })
    }
}

impl Clone for OwnedSet {
    fn clone(&self) -> Self {
        Self::from(&self.0)
    }
}

impl Default for OwnedSet {
    fn default() -> Self {
        Self(CommandSet {
            commands: List::default(),
            models: List::default(),
            backends: List::default(),
            package: Package::default(),
            seal: Seal,
        })
    }
}

impl Deref for OwnedSet {
    type Target = CommandSet;

    fn deref(&self) -> &CommandSet {
        &self.0
    }
}

impl DerefMut for OwnedSet {
    fn deref_mut(&mut self) -> &mut CommandSet {
        &mut self.0
    }
}
