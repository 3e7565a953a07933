use super::Variable;
use crate::{List, Shared, Text, Value};

/// Checked text with placeholders. Every index in it is valid for its command.
pub type Template = List<Piece>;

/// A part of a template.
#[derive(Debug, Clone, PartialEq)]
pub enum Piece {
    /// Fixed text, which includes partials and schemas.
    Text(Text),
    /// `{{ input }}`.
    Input,
    /// The argument at this index.
    Arg(usize),
    /// The environment variable at this index.
    Env(usize),
    /// `{{#if}}`.
    If(Shared<Block>),
    /// `{{#each}}`.
    Each(Shared<Block>),
    /// Any other value, such as `{{ this.title }}`.
    Value(Shared<Path>),
    /// `$ARGUMENTS`.
    Arguments,
    /// `$N` or `$name`: the word at this position, or the text if there is none.
    Word(u32, Text),
    /// `${…}`: the variable, or the text if it has no value.
    Variable(Variable, Text),
    /// `ARGUMENTS: …`, added when the words end before this position, the first that is used.
    Unclaimed(u32),
    /// A blank line and the input, if there is any.
    Piped,
}

/// The inside of an `#if` or `#each`.
#[derive(Debug, Clone, PartialEq)]
pub struct Block {
    /// The value that decides.
    pub subject: Path,
    /// What it must equal. If this is absent, it must be set.
    pub equals: Value,
    /// Rendered if it passes, or for each of its items.
    pub then: Template,
    /// Rendered if it does not, or has no item.
    pub otherwise: Template,
}

/// The way to a value.
#[derive(Debug, Clone, PartialEq)]
pub struct Path {
    /// Where it starts.
    pub root: Root,
    /// The fields that lead on from there.
    pub keys: List<Text>,
}

/// Where a [`Path`] starts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Root {
    /// The argument at this index.
    Arg(usize),
    /// `input`.
    Input,
    /// `this`: the item of the innermost `#each`.
    This,
    /// `@index`: its place, from 0.
    Index,
    /// `@number`: its place, from 1.
    Number,
    /// `@first`.
    First,
    /// `@last`.
    Last,
}
