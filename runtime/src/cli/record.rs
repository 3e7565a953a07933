//! A call as a JSON object: a row of a batch, or the arguments of an MCP tool or prompt.
//!
//! A `file` argument's value is the content. Nothing here opens a path.

use std::borrow::Cow;

use include_commands_core::read::did_you_mean;
use include_commands_core::spec::{Arg, ArgKind, Spec};
use include_commands_core::{Call, Place, Rendered, Shared, Value, Words};
use serde_json::{Map, Value as Json};

use super::input::{MOST_BYTES, too_large};
use crate::Error;
use crate::call::check_input;

/// The key for all the words of a Claude command, as they would be typed.
pub(super) const ARGUMENTS: &str = "arguments";

/// The names of a command's arguments, in either dialect.
pub(super) fn names(spec: &Spec) -> impl Iterator<Item = &str> {
    let claude = spec.claude.iter().flat_map(|claude| claude.names.iter());
    spec.args.iter().map(|arg| &arg.name).chain(claude).map(|name| &**name)
}

/// The key of the input, if the command takes one.
pub(super) fn input_key(spec: &Spec) -> Option<&'static str> {
    spec.input
        .mode
        .map(|_| if names(spec).any(|name| name == "input") { "mcp.input" } else { "input" })
}

/// What is the same for all the records of one command.
pub(super) struct Form<'a> {
    pub spec: &'a Shared<Spec>,
    pub env: &'a [String],
    pub place: Place<'a>,
    /// The flags and words that serve a record that lacks them.
    pub values: &'a [Value],
    pub words: &'a [String],
    /// Keys that mean nothing to the command, and yet are no mistake.
    pub other_keys: &'a [&'a str],
}

impl Form<'_> {
    pub fn render(&self, record: &Map<String, Json>) -> Result<Rendered, Error> {
        let spec = self.spec;
        let known = || {
            names(spec)
                .chain(input_key(spec))
                .chain(spec.claude.as_ref().map(|_| ARGUMENTS))
                .chain(self.other_keys.iter().copied())
        };
        if let Some(key) = record.keys().find(|key| known().all(|known| known != *key)) {
            let help = did_you_mean(key, known()).map(|help| format!("; {help}"));
            return Err(Error::Config(format!(
                "unknown argument `{key}`{}",
                help.unwrap_or_default()
            )));
        }
        let get = |key: &str| record.get(key).filter(|json| !json.is_null());
        let string = |key: &str| get(key).map(|json| text(key, json, &ArgKind::String)).transpose();
        let value = |(index, arg): (usize, &Arg)| match get(&arg.name) {
            Some(json) => value(arg, json),
            None => Ok(self.values.get(index).cloned().unwrap_or_default()),
        };
        let mut call =
            Call::new(spec, spec.args.iter().enumerate().map(value).collect::<Result<_, _>>()?)?;
        call.place = self.place;
        let (named, line);
        if let Some(claude) = &spec.claude {
            let word = |(at, name)| {
                Ok(string(name)?.or(self.words.get(at).map(Cow::from)).unwrap_or_default())
            };
            named = names(spec).enumerate().map(word).collect::<Result<Vec<_>, Error>>()?;
            line =
                if names(spec).any(|name| name == ARGUMENTS) { None } else { string(ARGUMENTS)? };
            call.words = match (&line, names(spec).any(|name| get(name).is_some())) {
                (Some(_), true) => {
                    return Err(Error::Config(format!(
                        "give either `{ARGUMENTS}` or the arguments by name"
                    )));
                }
                (Some(line), false) => Words::typed(line, claude.positions),
                (None, true) => Words::named(&named),
                (None, false) => Words::given(self.words),
            };
        }
        let prompt = call.render(
            self.env,
            input_key(spec).map(string).transpose()?.flatten().unwrap_or_default(),
        );
        check_input(&prompt).map(|()| prompt)
    }
}

fn value(arg: &Arg, json: &Json) -> Result<Value, Error> {
    let items = match json {
        Json::Array(items) if arg.multiple && items.is_empty() => {
            return Ok(Value::List(Shared::default()));
        }
        Json::Array(items) if arg.multiple => items,
        one => std::slice::from_ref(one),
    };
    let texts =
        items.iter().map(|item| text(&arg.name, item, &arg.kind)).collect::<Result<Vec<_>, _>>()?;
    Ok(arg.parse(texts.iter().map(|text| &**text))?)
}

/// A value as a command line would spell it. Strings do for every type, as MCP prompts have no other.
fn text<'a>(name: &str, json: &'a Json, kind: &ArgKind) -> Result<Cow<'a, str>, Error> {
    let expected = match (json, kind) {
        (Json::String(text), _) if text.len() as u64 > MOST_BYTES => {
            return Err(too_large(&format!("`{name}`")));
        }
        (Json::String(text), _) => return Ok(text.into()),
        (Json::Number(number), ArgKind::Integer { .. }) => {
            return Ok(number.to_string().trim_end_matches(".0").to_owned().into());
        }
        (Json::Bool(on), ArgKind::Boolean) => return Ok(on.to_string().into()),
        (_, ArgKind::Integer { .. }) => "a whole number",
        (_, ArgKind::Boolean) => "`true` or `false`",
        _ => "a string",
    };
    Err(Error::Config(format!("invalid value for `{name}`: expected {expected}")))
}
