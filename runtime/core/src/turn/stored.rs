//! A turn as it is stored. Later releases must read all that this writes.

use std::fmt;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_core::de::{Error, MapAccess, Unexpected, Visitor};
use serde_core::ser::SerializeMap;
use serde_core::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Value, json};

use super::Turn;
use crate::spec::{Keyword, Role};
use crate::{Media, Placed};

impl Serialize for Turn {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let has_media = !self.media.is_empty();
        let mut map = serializer.serialize_map(Some(2 + usize::from(has_media)))?;
        map.serialize_entry("role", self.role.word())?;
        map.serialize_entry("content", &self.text)?;
        if has_media {
            map.serialize_entry("media", &self.media.iter().map(write_media).collect::<Value>())?;
        }
        map.end()
    }
}

fn write_media(placed: &Placed) -> Value {
    let mut json = json!({ "at": placed.range.start });
    json["data"] = BASE64_STANDARD.encode(placed.media.bytes()).into();
    if let Media::Document(document) = &placed.media {
        json["name"] = document.name().into();
    }
    json
}

/// Each must stand at its label in `text`, after the one before it.
fn read_media(stored: &[Value], text: &str) -> Option<Box<[Placed]>> {
    let (mut all, mut end) = (Vec::new(), 0);
    for json in stored {
        let at = usize::try_from(json["at"].as_u64()?).ok().filter(|&at| at >= end)?;
        let media = Media::from_bytes(BASE64_STANDARD.decode(json["data"].as_str()?).ok()?).ok()?;
        if !text.get(at..)?.starts_with(media.label()) {
            return None;
        }
        let placed = Placed::at(at, media.with_name(json["name"].as_str().unwrap_or_default()));
        end = placed.range.end;
        all.push(placed);
    }
    Some(all.into())
}

impl<'de> Deserialize<'de> for Turn {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(TurnVisitor)
    }
}

struct TurnVisitor;

impl<'de> Visitor<'de> for TurnVisitor {
    type Value = Turn;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Turn, A::Error> {
        let (mut role, mut text, mut media) = (None::<String>, None::<String>, Vec::new());
        while let Some(key) = map.next_key::<String>()? {
            match &*key {
                "role" => role = Some(map.next_value()?),
                "content" => text = Some(map.next_value()?),
                "media" => media = map.next_value()?,
                // Another key may hold a part of what was said, which must not be dropped.
                _ => return Err(Error::unknown_field(&key, &["role", "content", "media"])),
            }
        }
        let word = role.ok_or_else(|| Error::missing_field("role"))?;
        let text = text.ok_or_else(|| Error::missing_field("content"))?;
        let role = match Role::from_word(&word) {
            Some(Role::Assistant) if !media.is_empty() => {
                return Err(Error::custom("only a user's turn can have `media`"));
            }
            Some(role @ (Role::User | Role::Assistant)) => role,
            _ => {
                return Err(Error::invalid_value(Unexpected::Str(&word), &"`user` or `assistant`"));
            }
        };
        let media = read_media(&media, &text).ok_or_else(|| {
            Error::custom("each of `media` must be an image or a PDF at its place in `content`")
        })?;
        Ok(Turn { role, text, media })
    }
}
