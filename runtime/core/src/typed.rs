//! What generated code stands on.

use std::borrow::Cow;

use crate::Shared::Static;
use crate::render::Scope;
use crate::spec::{CommandSet, Spec};
use crate::{Fields, InvalidValue, Place, Prompt, Rendered, Upload, Value, ValueRef, Words};

/// Implemented by every generated struct.
pub trait Command {
    /// The type of its answer.
    type Output;
    /// Its file, as data.
    const SPEC: &'static Spec;
}

/// Implemented by the generated enum `Commands`.
pub trait CommandEnum: Sized + 'static {
    /// The folder: `COMMANDS`.
    const SET: &'static CommandSet;
    /// For each command of the set, what makes its variant.
    #[doc(hidden)]
    const VARIANTS: &'static [fn(&mut Fields<'_>) -> Self];
}

/// Renders a TOML command.
#[inline(always)]
pub fn render<T>(
    spec: &'static Spec,
    args: &[ValueRef<'_>],
    env: &[String],
    input: Cow<'_, str>,
) -> Prompt<T> {
    Rendered::new(spec, Static(spec), Scope { args, env, call: None }, input).into()
}

/// Renders a `binary` command.
pub fn render_upload<T>(
    spec: &'static Spec,
    args: &[ValueRef<'_>],
    env: &[String],
    upload: Upload,
) -> Prompt<T> {
    let scope = Scope { args, env, call: None };
    Rendered::new(spec, Static(spec), scope, "".into()).with_upload(upload).into()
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
    Rendered::new(spec, Static(spec), scope, "".into()).into()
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

/// The generated enum for a value of its argument.
pub fn choice<T: std::str::FromStr>(value: &Value) -> Option<T> {
    let Value::Text(text) = value else { return None };
    text.parse().ok()
}
