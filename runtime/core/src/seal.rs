//! What keeps users from making their own specs and commands. `include-commands` names these only
//! in `__private`.

/// A field of each struct that the renderer and the clients trust to be checked.
///
/// It is not `Clone`, so nobody can take one from a spec, or get a spec of their own to change.
/// `non_exhaustive` would not do: it keeps generated code out too, and the `const fn` that this would
/// then need cannot borrow the nested literals for `'static`.
#[derive(Debug, PartialEq)]
pub struct Seal;

/// Seals `Command`.
#[diagnostic::on_unimplemented(
    message = "`Command` is sealed, so `{Self}` cannot implement it",
    note = "a command comes from a Markdown file, by `include_commands!`"
)]
pub trait IsCommand {}

/// Seals `Keyword`.
pub trait IsKeyword {}
