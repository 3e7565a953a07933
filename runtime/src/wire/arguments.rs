//! The arguments of a `program` backend, filled with the values of a request.

use std::borrow::Cow;

use include_commands_core::spec::{BackendSpec, Generation, Piece, Role, Spec, Template, ToolRule};
use include_commands_core::{ValueRef, fill_template};

use crate::routing::Target;
use crate::{ChatMessage, Error};

const NAMES: [&str; 7] = BackendSpec::PROGRAM_VALUES;

/// What Linux allows for one argument. Windows allows less for them all.
const MOST_BYTES: usize = if cfg!(windows) { 30_000 } else { (128 << 10) - 1 };

/// Stands in for a value, to show where that goes. No real argument can hold it.
const MARK: &str = "\0";

pub(crate) struct Arguments<'a> {
    backend: &'a BackendSpec,
    /// In the order of [`NAMES`]. An empty one is not set.
    values: [Cow<'a, str>; NAMES.len()],
}

impl<'a> Arguments<'a> {
    /// With every value but `prompt`, which depends on what the others take.
    pub fn new(
        target: &'a Target,
        spec: &'a Spec,
        generation: &'a Generation,
        messages: &'a [ChatMessage<'_>],
    ) -> Self {
        let join = |rules: &[ToolRule]| {
            rules.iter().map(ToString::to_string).collect::<Vec<_>>().join(",")
        };
        let mut arguments = Self { backend: &target.backend, values: Default::default() };
        arguments.set("model", &*target.model);
        arguments.set("effort", generation.effort.as_deref().unwrap_or_default());
        arguments.set("schema", spec.settings.output.schema.as_deref().unwrap_or_default());
        if let Some(claude) = &spec.claude {
            arguments.set("allowed_tools", join(&claude.allowed_tools));
            arguments.set("disallowed_tools", join(&claude.disallowed_tools));
        }
        if let Some(system) = messages.first().filter(|first| first.role == Role::System) {
            arguments.set("system", system.text());
        }
        arguments
    }

    /// The words with a name in place of the messages. There are none unless `target` is a program.
    pub fn outline(target: &'a Target, spec: &'a Spec) -> Vec<String> {
        let mut arguments = Self::new(target, spec, &target.generation, &[]);
        arguments.set("system", "<system>");
        arguments.set("prompt", "<prompt>");
        arguments.fill(arguments.values.each_ref().map(|value| &**value))
    }

    pub fn set(&mut self, name: &str, value: impl Into<Cow<'a, str>>) {
        self.values[index_of(name)] = value.into();
    }

    pub fn map_rules(&mut self, change: impl Fn(String) -> String) {
        for name in ["allowed_tools", "disallowed_tools"] {
            let rules = self.values[index_of(name)].to_string();
            self.set(name, change(rules));
        }
    }

    /// Whether the value `name` is set, and goes into an argument.
    pub fn take(&self, name: &str) -> bool {
        self.marked(index_of(name)).iter().any(|word| word.contains(MARK))
    }

    /// The program and its arguments, unless a value cannot be passed as it is.
    pub fn words(&self) -> Result<Vec<String>, Error> {
        let words = self.fill(self.values.each_ref().map(|value| &**value));
        for (index, (name, value)) in NAMES.iter().zip(&self.values).enumerate() {
            let marked = self.marked(index);
            let mut options = marked.iter().take_while(|word| *word != "--");
            let is_too_long =
                |word: &String| word.contains(MARK) && word.replace(MARK, value).len() > MOST_BYTES;
            let problem = if value.starts_with('-') && options.any(|it| it.starts_with(MARK)) {
                format!(
                    "starts with `-`, so it would be read as an option; in `command`, write \
                     `--option={{{{ {name} }}}}`, or put `--` before it"
                )
            } else if value.contains(MARK) && self.take(name) {
                "has a NUL character, which no argument can hold".to_owned()
            } else if marked.iter().any(is_too_long) {
                format!(
                    "has {} bytes, and an argument holds at most {MOST_BYTES}; shorten it, or take \
                     it out of `command`, so that it goes to standard input",
                    value.len()
                )
            } else {
                continue;
            };
            let id = &self.backend.id;
            return Err(Error::Input(format!(
                "`{{{{ {name} }}}}` for the backend `{id}` {problem}"
            )));
        }
        Ok(words)
    }

    /// The words with [`MARK`] for the value at `index`, if that is set.
    fn marked(&self, index: usize) -> Vec<String> {
        // A value that no argument can hold is only tested for being set.
        let mut values = self.values.each_ref().map(|value| {
            match value.len() > MOST_BYTES || value.contains(MARK) {
                true => "set",
                false => &**value,
            }
        });
        if !values[index].is_empty() {
            values[index] = MARK;
        }
        self.fill(values)
    }

    fn fill(&self, values: [&str; NAMES.len()]) -> Vec<String> {
        let values = values
            .map(|text| if text.is_empty() { ValueRef::Absent } else { ValueRef::Text(text) });
        let word = |template: &Template| {
            let word = fill_template(template, &values, &[]);
            (!word.is_empty() || !matches!(**template, [Piece::If(_)])).then_some(word)
        };
        self.backend.command.iter().filter_map(word).collect()
    }
}

fn index_of(name: &str) -> usize {
    NAMES.iter().position(|known| *known == name).expect("it is one of the values")
}
