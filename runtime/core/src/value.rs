//! The value of an argument, owned and borrowed.

use std::fmt;

use crate::{Document, Image, List, Media, Text};

/// An argument's value when its type is only known at run time.
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub enum Value {
    /// Not given, or `null`.
    #[default]
    Absent,
    /// A string, an enum's value or a file's content.
    Text(Text),
    /// An integer.
    Integer(i64),
    /// A number.
    Number(f64),
    /// A number that is neither of those, as JSON spells it.
    Digits(Text),
    /// A switch.
    Switch(bool),
    /// The items of a list.
    List(List<Value>),
    /// The fields of a record, in the order of their declaration.
    Record(List<(Text, Value)>),
    /// An image or a PDF.
    Media(Media),
}

/// What the renderer sees of a [`Value`] or a struct's field.
#[derive(Clone, Copy)]
pub enum ValueRef<'a> {
    /// Not given, or `null`.
    Absent,
    /// Text.
    Text(&'a str),
    /// An integer.
    Integer(i64),
    /// A number.
    Number(f64),
    /// A number that is neither of those.
    Digits(&'a dyn fmt::Display),
    /// A switch.
    Switch(bool),
    /// A list.
    List(&'a dyn Items),
    /// A record or a map.
    Record(&'a dyn Entries),
    /// An image.
    Image(&'a Image),
    /// A PDF.
    Document(&'a Document),
}

impl<'a> ValueRef<'a> {
    #[inline]
    pub(crate) fn as_text(self) -> Option<&'a str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// The field `key` of a record.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn field(self, key: &str) -> Self {
        if let Self::Record(record) = self { record.get(key) } else { Self::Absent }
    }

    /// Whether `#if` takes its first branch. With no `literal` to equal, the value must be set.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn passes(self, literal: &Value) -> bool {
        match (self, literal) {
            (Self::Absent, _) => false,
            (Self::Switch(on), Value::Absent) => on,
            (Self::List(items), Value::Absent) => items.count() > 0,
            (_, Value::Absent) => true,
            _ => self.equals(literal),
        }
    }

    fn equals(self, literal: &Value) -> bool {
        match (self, literal) {
            (Self::Text(text), Value::Text(other)) => text == &**other,
            (Self::Switch(on), Value::Switch(other)) => on == *other,
            (Self::Integer(number), Value::Integer(other)) => number == *other,
            (_, Value::Integer(other)) => self.as_float() == Some(*other as f64),
            (_, Value::Number(other)) => self.as_float() == Some(*other),
            _ => false,
        }
    }

    fn as_float(self) -> Option<f64> {
        match self {
            Self::Integer(number) => Some(number as f64),
            Self::Number(number) => Some(number),
            Self::Digits(digits) => digits.to_string().parse().ok(),
            _ => None,
        }
    }
}

/// A list whose item type the renderer need not know.
pub trait Items {
    /// How many items it has.
    fn count(&self) -> usize;

    /// The item at `index`.
    fn item(&self, index: usize) -> ValueRef<'_>;
}

/// A record whose type the renderer need not know.
pub trait Entries {
    /// The value of the field `key`.
    fn get(&self, key: &str) -> ValueRef<'_>;

    /// Visits the fields that its JSON has.
    fn each_entry(&self, visit: &mut dyn FnMut(&str, ValueRef<'_>));
}
