//! What must change in a tree for it to have a type.

use std::rc::Rc;

use super::log::Mend;
use super::refusal::Cause;

/// It mirrors the tree only where something changes, and is cheap to share and to compare.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Change<'t> {
    Keep,
    /// Write this text as a string.
    String(&'t str, Mend),
    /// Write this text as it is.
    Literal(&'t str, Mend),
    /// Leave the property out.
    Omit,
    Refuse(Cause),
    /// Change these members, which are in their order.
    Members(Rc<Vec<Member<'t>>>),
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Member<'t> {
    pub index: usize,
    /// The key that a property should have had.
    pub key: Option<&'t str>,
    pub change: Change<'t>,
}

/// How well a value fits a type, from the best to the worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Grade {
    Exact,
    Mended,
    Ambiguous,
    Unfit,
}

#[derive(Debug, Clone)]
pub(super) struct Fit<'t> {
    pub grade: Grade,
    pub change: Change<'t>,
}

impl<'t> Fit<'t> {
    pub const EXACT: Self = Self { grade: Grade::Exact, change: Change::Keep };
    pub const UNFIT: Self = Self { grade: Grade::Unfit, change: Change::Keep };

    pub fn mended(change: Change<'t>) -> Self {
        Self { grade: Grade::Mended, change }
    }

    pub fn ambiguous(why: &'static str) -> Self {
        Self { grade: Grade::Ambiguous, change: Change::Refuse(Cause::Ambiguous(why)) }
    }
}

/// Gathers the fits of an array's or an object's members.
pub(super) struct Members<'t> {
    pub grade: Grade,
    changed: Vec<Member<'t>>,
}

impl<'t> Members<'t> {
    pub fn new() -> Self {
        Self { grade: Grade::Exact, changed: Vec::new() }
    }

    pub fn add(&mut self, index: usize, key: Option<&'t str>, fit: Fit<'t>) {
        let least = if key.is_some() { Grade::Mended } else { Grade::Exact };
        self.grade = self.grade.max(fit.grade).max(least);
        if key.is_some() || !matches!(fit.change, Change::Keep) {
            self.changed.push(Member { index, key, change: fit.change });
        }
    }

    pub fn finish(self) -> Fit<'t> {
        let is_same = self.changed.is_empty();
        let change = if is_same { Change::Keep } else { Change::Members(self.changed.into()) };
        Fit { grade: self.grade, change }
    }
}
