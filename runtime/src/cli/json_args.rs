//! A call as a JSON object: a row of a batch, or the arguments of an MCP tool or prompt.
//!
//! The value of a `file`, `image` or `document` argument is the content. Nothing here opens a path.

use std::borrow::Cow;

use include_commands_core::read::did_you_mean;
use include_commands_core::spec::{Arg, ArgKind, Spec};
use include_commands_core::{Call, IntoInput, Media, Place, Rendered, Shared, Value, Words};
use serde_json::Map;

use super::input::{MOST_BYTES, too_large};
use super::media;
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

/// What is the same for all the calls of one command.
pub(super) struct Form<'a> {
    pub spec: &'a Shared<Spec>,
    pub env: &'a [String],
    pub place: Place<'a>,
    /// The flags and words that serve an object that lacks them.
    pub values: &'a [Value],
    pub words: &'a [String],
    /// Added to every prompt.
    pub attachments: &'a [Media],
    /// Keys that mean nothing to the command, and yet are no mistake.
    pub other_keys: &'a [&'a str],
}

type Object = Map<String, serde_json::Value>;

impl Form<'_> {
    pub fn render(&self, object: &Object) -> Result<Rendered, Error> {
        self.check_keys(object)?;
        let mut call = Call::new(self.spec, self.values(object)?)?;
        call.place = self.place;
        let named = self.named_words(object)?;
        if let Some(claude) = &self.spec.claude {
            let is_named = names(self.spec).any(|name| get(object, name).is_some());
            call.words = match (self.line(object)?, is_named) {
                (Some(_), true) => {
                    let message = format!("give either `{ARGUMENTS}` or the arguments by name");
                    return Err(Error::Config(message));
                }
                (Some(line), false) => Words::typed(line, claude.positions),
                (None, true) => Words::named(&named),
                (None, false) => Words::given(self.words),
            };
        }
        // A string is always text, whatever it looks like.
        let input = match input_key(self.spec).and_then(|key| Some((key, get(object, key)?))) {
            Some((key, json)) if json.get("data").is_some() => {
                media::from_json(key, json, None)?.into_input()
            }
            Some((key, json)) => text(key, json, &ArgKind::String)?.into_input(),
            None => "".into_input(),
        };
        let prompt = self
            .attachments
            .iter()
            .cloned()
            .fold(call.render_content(self.env, input), Rendered::attach);
        check_input(&prompt)?;
        Ok(prompt)
    }

    fn check_keys(&self, object: &Object) -> Result<(), Error> {
        let mut known: Vec<_> = names(self.spec).collect();
        known.extend(input_key(self.spec));
        if self.spec.claude.is_some() {
            known.push(ARGUMENTS);
        }
        known.extend(self.other_keys);
        let Some(key) = object.keys().find(|key| !known.contains(&key.as_str())) else {
            return Ok(());
        };
        Err(Error::Config(match did_you_mean(key, known) {
            Some(help) => format!("unknown argument `{key}`; {help}"),
            None => format!("unknown argument `{key}`"),
        }))
    }

    /// The values of a TOML command's arguments.
    fn values(&self, object: &Object) -> Result<Vec<Value>, Error> {
        let mut values = Vec::new();
        for (index, arg) in self.spec.args.iter().enumerate() {
            values.push(match get(object, &arg.name) {
                Some(json) => value(arg, json)?,
                None => self.values.get(index).cloned().unwrap_or_default(),
            });
        }
        Ok(values)
    }

    /// The words for the names that a Claude command declares.
    fn named_words<'a>(&'a self, object: &'a Object) -> Result<Vec<&'a str>, Error> {
        let Some(claude) = &self.spec.claude else { return Ok(Vec::new()) };
        let mut words = Vec::new();
        for (index, name) in claude.names.iter().enumerate() {
            let from_command_line = self.words.get(index).map_or("", String::as_str);
            words.push(string(object, name)?.unwrap_or(from_command_line));
        }
        Ok(words)
    }

    /// All the words as one text, unless the command has taken that key for a name.
    fn line<'a>(&self, object: &'a Object) -> Result<Option<&'a str>, Error> {
        if names(self.spec).any(|name| name == ARGUMENTS) {
            return Ok(None);
        }
        string(object, ARGUMENTS)
    }
}

/// `null` counts as left out.
fn get<'a>(object: &'a Object, key: &str) -> Option<&'a serde_json::Value> {
    object.get(key).filter(|json| !json.is_null())
}

fn string<'a>(object: &'a Object, key: &str) -> Result<Option<&'a str>, Error> {
    let Some(json) = get(object, key) else { return Ok(None) };
    text(key, json, &ArgKind::String)?;
    Ok(json.as_str())
}

fn value(arg: &Arg, json: &serde_json::Value) -> Result<Value, Error> {
    let items = match json {
        _ if matches!(arg.kind, ArgKind::Record { .. }) => return record(arg, json),
        serde_json::Value::Array(items) if arg.multiple && items.is_empty() => {
            return Ok(Value::List(Shared::default()));
        }
        serde_json::Value::Array(items) if arg.multiple => items,
        one => std::slice::from_ref(one),
    };
    if arg.kind.is_media() {
        let read = |item| media::from_json(&arg.name, item, Some(&arg.kind)).map(Value::Media);
        return Ok(arg.gather(items.iter().map(read).collect::<Result<_, _>>()?)?);
    }
    let texts =
        items.iter().map(|item| text(&arg.name, item, &arg.kind)).collect::<Result<Vec<_>, _>>()?;
    Ok(arg.parse(texts.iter().map(|text| &**text))?)
}

/// A string that is no value of the type is read as JSON, as MCP prompts have nothing but strings.
fn record(arg: &Arg, json: &serde_json::Value) -> Result<Value, Error> {
    match (arg.parse([&*json.to_string()]), json.as_str()) {
        (Err(_), Some(text)) => Ok(arg.parse([text])?),
        (value, _) => Ok(value?),
    }
}

/// A value as a command line would spell it. Strings do for every type, as MCP prompts have no other.
fn text<'a>(
    name: &str,
    json: &'a serde_json::Value,
    kind: &ArgKind,
) -> Result<Cow<'a, str>, Error> {
    let expected = match (json, kind) {
        (serde_json::Value::String(text), _) if text.len() as u64 > MOST_BYTES => {
            return Err(too_large(&format!("`{name}`")));
        }
        (serde_json::Value::String(text), _) => return Ok(text.into()),
        (serde_json::Value::Number(number), ArgKind::Integer { .. }) => {
            return Ok(number.to_string().trim_end_matches(".0").to_owned().into());
        }
        (serde_json::Value::Number(number), ArgKind::Number { .. }) => {
            return Ok(number.to_string().into());
        }
        (serde_json::Value::Bool(on), ArgKind::Boolean) => return Ok(on.to_string().into()),
        (_, ArgKind::Integer { .. }) => "a whole number",
        (_, ArgKind::Number { .. }) => "a number",
        (_, ArgKind::Boolean) => "`true` or `false`",
        _ => "a string",
    };
    Err(Error::Config(format!("invalid value for `{name}`: expected {expected}")))
}
