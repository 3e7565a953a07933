use super::Variable;
use crate::{List, Shared, Text};

/// Checked text with holes. Every index in it is valid for its command.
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
    /// `{{ this }}`.
    This,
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
    /// The index of the argument that decides.
    pub arg: usize,
    /// Rendered if it is set, or for each of its items.
    pub then: Template,
    /// What follows `{{else}}`.
    pub otherwise: Template,
}
