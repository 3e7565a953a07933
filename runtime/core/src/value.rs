//! The value of an argument, owned and borrowed.

use crate::{List, Text};

/// An argument's value when its type is only known at run time.
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub enum Value {
    /// Not given.
    #[default]
    Absent,
    /// A string, an enum's value or a file's content.
    Text(Text),
    /// An integer.
    Integer(i64),
    /// A switch.
    Switch(bool),
    /// The items of a `multiple` argument.
    List(List<Value>),
}

/// What the renderer sees of a [`Value`] or a struct's field.
#[derive(Clone, Copy)]
pub enum ValueRef<'a> {
    /// Not given.
    Absent,
    /// Text.
    Text(&'a str),
    /// An integer.
    Integer(i64),
    /// A switch.
    Switch(bool),
    /// A list.
    List(&'a dyn Items),
}

impl<'a> ValueRef<'a> {
    #[inline]
    pub(crate) fn as_text(self) -> Option<&'a str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// Whether `#if` takes its first branch.
    pub(crate) fn is_set(self) -> bool {
        match self {
            Self::Absent => false,
            Self::Text(_) | Self::Integer(_) => true,
            Self::Switch(on) => on,
            Self::List(items) => items.item(0).is_some(),
        }
    }
}

/// A list whose item type the renderer need not know.
pub trait Items {
    /// The item at `index`.
    fn item(&self, index: usize) -> Option<ValueRef<'_>>;
}
