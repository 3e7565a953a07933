//! The items of an `#each`, and the values that a path can start from.

use super::is_blank;
use crate::ValueRef;
use crate::spec::Root;

/// Where the innermost `#each` is in its list.
#[derive(Clone, Copy)]
pub struct Item<'a> {
    value: ValueRef<'a>,
    index: usize,
    count: usize,
}

impl<'a> Item<'a> {
    /// Outside every `#each`.
    pub const NONE: Self = Self { value: ValueRef::Absent, index: 0, count: 0 };

    /// How many items `list` has.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn count(list: ValueRef<'_>) -> usize {
        if let ValueRef::List(items) = list { items.count() } else { 0 }
    }

    /// The one at `index` of the `count` in `list`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn at(list: ValueRef<'a>, index: usize, count: usize) -> Self {
        let ValueRef::List(items) = list else { return Self::NONE };
        Self { value: items.item(index), index, count }
    }

    /// The value that `root` names here.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn root(&self, root: Root, args: &[ValueRef<'a>], input: &'a str) -> ValueRef<'a> {
        match root {
            Root::Arg(index) => args[index],
            Root::Input if is_blank(input) => ValueRef::Absent,
            Root::Input => ValueRef::Text(input.trim()),
            Root::This => self.value,
            Root::Index => ValueRef::Integer(self.index as i64),
            Root::Number => ValueRef::Integer(self.index as i64 + 1),
            Root::First => ValueRef::Switch(self.index == 0),
            Root::Last => ValueRef::Switch(self.index + 1 == self.count),
        }
    }
}
