//! JSON-RPC 2.0, with one message on each line.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::{self, BufRead, Read};

use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use crate::MOST_BYTES;

/// Room for the largest input, with its escapes.
const LONGEST_LINE: usize = 2 * MOST_BYTES;

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
pub(super) const METHOD_NOT_FOUND: i32 = -32601;
pub(super) const INVALID_PARAMS: i32 = -32602;
pub(super) const INTERNAL_ERROR: i32 = -32603;

pub(super) type Object = Map<String, Value>;

/// As JSON text, so that it goes back as it came.
pub(super) struct Id(String);

impl Id {
    fn unknown() -> Self {
        Self("null".to_owned())
    }

    fn of(raw: &RawValue) -> Option<Self> {
        let is_string_or_number = |first: char| matches!(first, '"' | '-' | '0'..='9');
        raw.get().starts_with(is_string_or_number).then(|| Self(raw.get().to_owned()))
    }

    pub fn is(&self, other: &Value) -> bool {
        serde_json::from_str::<Value>(&self.0).is_ok_and(|id| id == *other)
    }

    /// The line that answers the request, with the JSON text of its result.
    pub fn reply(&self, result: Result<String, Fault>) -> String {
        let (key, value) = match result {
            Ok(result) => ("result", result),
            Err(Fault(error)) => ("error", error.to_string()),
        };
        format!("{{\"jsonrpc\":\"2.0\",\"id\":{},\"{key}\":{value}}}\n", self.0)
    }
}

/// The `error` of a response.
pub(super) struct Fault(Value);

impl Fault {
    pub fn new(code: i32, message: impl ToString) -> Self {
        Self(json!({ "code": code, "message": message.to_string() }))
    }

    pub fn with_data(mut self, data: Value) -> Self {
        self.0["data"] = data;
        self
    }
}

pub(super) enum Message {
    Request {
        id: Id,
        method: String,
        params: Object,
    },
    Notification {
        method: String,
        params: Object,
    },
    /// A line that must be answered with an error.
    Faulty(Id, Fault),
    /// A blank line, a response, or a notification that cannot be read.
    Ignored,
}

/// The next message, or `None` at the end of the input.
pub(super) fn read(from: &mut impl BufRead) -> io::Result<Option<Message>> {
    let mut line = Vec::new();
    if from.take(LONGEST_LINE as u64 + 1).read_until(b'\n', &mut line)? == 0 {
        return Ok(None);
    }
    if line.len() > LONGEST_LINE && !line.ends_with(b"\n") {
        from.skip_until(b'\n')?;
        let fault = Fault::new(INVALID_REQUEST, "the line is longer than the limit of 128 MiB");
        return Ok(Some(Message::Faulty(leading_id(&line), fault)));
    }
    Ok(Some(parse(&line)))
}

fn parse(line: &[u8]) -> Message {
    let text = match str::from_utf8(line) {
        Ok(text) => Cow::Borrowed(text),
        Err(_) => String::from_utf8_lossy(line),
    };
    let json = text.trim_start_matches('\u{feff}').trim_ascii();
    if json.is_empty() {
        return Message::Ignored;
    }
    // The members are read apart, so that a fault in one does not cost the id.
    let members: HashMap<String, &RawValue> = match serde_json::from_str(json) {
        Ok(members) => members,
        Err(why) if why.is_data() && serde_json::from_str::<&RawValue>(json).is_ok() => {
            let fault = Fault::new(INVALID_REQUEST, "a line must hold one object");
            return Message::Faulty(Id::unknown(), fault);
        }
        Err(why) => return Message::Faulty(leading_id(line), Fault::new(PARSE_ERROR, why)),
    };
    let has = |key: &str| members.contains_key(key);
    if !has("method") && (has("result") || has("error")) {
        return Message::Ignored;
    }
    let string = |key: &str| serde_json::from_str::<String>(members.get(key)?.get()).ok();
    let id = members.get("id").and_then(|raw| Id::of(raw));
    let is_sound = string("jsonrpc").as_deref() == Some("2.0") && id.is_some() == has("id");
    let Some(method) = string("method").filter(|_| is_sound) else {
        let message =
            "a request needs `\"jsonrpc\": \"2.0\"`, a `method`, and a string or a number as `id`";
        return Message::Faulty(
            id.unwrap_or_else(Id::unknown),
            Fault::new(INVALID_REQUEST, message),
        );
    };
    let params = match text {
        Cow::Borrowed(_) => read_params(members.get("params").copied()),
        Cow::Owned(_) => Err(Fault::new(PARSE_ERROR, "the line is not UTF-8")),
    };
    match (id, params) {
        (Some(id), Ok(params)) => Message::Request { id, method, params },
        (Some(id), Err(fault)) => Message::Faulty(id, fault),
        (None, Ok(params)) => Message::Notification { method, params },
        (None, Err(_)) => Message::Ignored,
    }
}

fn read_params(raw: Option<&RawValue>) -> Result<Object, Fault> {
    match serde_json::from_str(raw.map_or("null", RawValue::get)) {
        Ok(Value::Object(params)) => Ok(params),
        Ok(Value::Null) => Ok(Object::new()),
        Ok(_) => Err(Fault::new(INVALID_PARAMS, "`params` must be an object")),
        Err(why) => Err(Fault::new(PARSE_ERROR, format!("`params` cannot be read: {why}"))),
    }
}

/// The id of a broken line, if it comes before the break. A client waits for the reply that has it.
fn leading_id(line: &[u8]) -> Id {
    use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};

    struct Finder<'a>(&'a mut Option<Id>);

    impl<'de> Visitor<'de> for Finder<'_> {
        type Value = ();

        fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
            while let Some(key) = members.next_key::<String>()? {
                if key == "id" {
                    *self.0 = Id::of(members.next_value()?);
                    break;
                }
                members.next_value::<IgnoredAny>()?;
            }
            Ok(())
        }
    }

    let mut id = None;
    // That the line is broken is known.
    let _ = serde_json::Deserializer::from_slice(line).deserialize_map(Finder(&mut id));
    id.unwrap_or_else(Id::unknown)
}
