//! What generated code stands on.

use crate::Shared::Static;
use crate::render::Scope;
pub use crate::render::{Item, Sink, Writing, print_value};
use crate::spec::{Arg, CommandSet, Piece, Spec};
use crate::{
    Content, Field, Fields, IntoInput, InvalidValue, IsCommand, Place, Prompt, Rendered, Upload,
    Value, ValueRef, Words,
};

/// Implemented by every generated struct. This trait is sealed.
pub trait Command: IsCommand {
    /// The type of its answer.
    type Output;
    /// Its file, as data.
    const SPEC: &'static Spec;
}

/// Implemented by the generated enum `Commands`. This trait is sealed.
pub trait CommandEnum: Sized + 'static {
    /// The folder: `COMMANDS`.
    const SET: &'static CommandSet;
    /// For each command of the set, what makes its variant. Only generated code can name its type.
    #[doc(hidden)]
    const VARIANTS: &'static [fn(&mut Fields<'_>) -> Self];
}

/// Fixed text.
pub const fn text(text: &'static str) -> Piece {
    Piece::Text(Static(text))
}

/// A string argument that has no other key.
pub const fn string_arg(name: &'static str, description: &'static str, required: bool) -> Arg {
    Arg { name: Static(name), description: Static(description), required, ..Arg::EMPTY }
}

/// Renders a TOML command.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn render<'a, T, const N: usize>(
    spec: &'static Spec,
    fields: [&dyn Field; N],
    env: &[String],
    input: impl IntoInput<'a>,
) -> Prompt<T> {
    let (args, input) = (&fields.map(|field| field.value()), input.into_input());
    Rendered::new(spec, Static(spec), Scope { args, env, call: None }, input).into()
}

/// Renders a TOML command whose `body` was written out as statements.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn render_unrolled<'a, T, const N: usize>(
    body: impl Writing,
    spec: &'static Spec,
    fields: [&dyn Field; N],
    env: &[String],
    input: impl IntoInput<'a>,
) -> Prompt<T> {
    let scope = Scope { args: &fields.map(|field| field.value()), env, call: None };
    Rendered::with_body(spec, Static(spec), scope, body, input.into_input()).into()
}

/// Renders a `binary` command.
pub fn render_upload<T, const N: usize>(
    spec: &'static Spec,
    fields: [&dyn Field; N],
    env: &[String],
    upload: Upload,
) -> Prompt<T> {
    let scope = Scope { args: &fields.map(|field| field.value()), env, call: None };
    Rendered::new(spec, Static(spec), scope, Content::default()).with_upload(upload).into()
}

/// Renders a Claude command from what a person typed after its name.
pub fn render_line(spec: &'static Spec, line: &str, place: Place<'_>) -> Prompt {
    let positions = spec.claude.as_ref().map_or(0, |claude| claude.positions);
    render_words(spec, &Words::typed(line, positions), place)
}

/// Renders a Claude command from its named arguments.
pub fn render_named(spec: &'static Spec, values: &[&String], place: Place<'_>) -> Prompt {
    render_words(spec, &Words::named(values), place)
}

fn render_words(spec: &'static Spec, words: &Words<'_>, place: Place<'_>) -> Prompt {
    let scope = Scope { args: &[], env: &[], call: Some((words, place)) };
    Rendered::new(spec, Static(spec), scope, Content::default()).into()
}

/// The one of `all` that is spelled `text`.
pub fn choose<T: Copy>(
    all: &[T],
    spell: fn(T) -> &'static str,
    text: &str,
) -> Result<T, InvalidValue> {
    let found = all.iter().copied().find(|&choice| spell(choice) == text);
    found.ok_or_else(|| InvalidValue::not_among(all.iter().map(|&choice| spell(choice))))
}

/// The field `key` of a generated record.
pub fn entry<T: Field>(record: &Value, key: &str) -> Option<T> {
    let Value::Record(entries) = record else { return None };
    let found = entries.iter().find(|(name, _)| **name == *key);
    T::from_value(found.map_or(&Value::Absent, |(_, value)| value))
}

/// Visits a field that JSON leaves out when it has no value.
pub fn visit_optional(visit: &mut dyn FnMut(&str, ValueRef<'_>), key: &str, value: ValueRef<'_>) {
    if !matches!(value, ValueRef::Absent) {
        visit(key, value);
    }
}

/// The generated enum for a value of its argument.
pub fn choice<T: std::str::FromStr>(value: &Value) -> Option<T> {
    let Value::Text(text) = value else { return None };
    text.parse().ok()
}
