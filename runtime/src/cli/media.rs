//! Images and PDFs from files and from base64, and the names of binary files that are neither.

use std::path::{Path, PathBuf};

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD};
use include_commands_core::read::text::Encoding;
use include_commands_core::spec::{Arg, ArgKind};
use include_commands_core::{Document, Image, Media, Value};
use infer::MatcherType;
use serde_json::Value as Json;

use crate::Error;

/// The files of `--attach`.
pub(super) fn attachments(paths: &[PathBuf]) -> Result<Vec<Media>, Error> {
    let read =
        |path| Media::from_path(path).map_err(|why| Error::Input(format!("`--attach` {why}")));
    paths.iter().map(read).collect()
}

/// The value of an image or document argument whose flag names `paths`.
pub(super) fn from_files(arg: &Arg, paths: &[PathBuf]) -> Result<Value, Error> {
    let read = |path: &Path| match arg.kind {
        ArgKind::Image => Image::from_path(path).map(Media::from),
        _ => Document::from_path(path).map(Media::from),
    };
    let files: Result<_, _> = paths.iter().map(|path| read(path).map(Value::Media)).collect();
    Ok(arg.gather(files.map_err(|why| Error::Input(format!("`--{}` {why}", arg.name)))?)?)
}

/// The image or PDF under the key `name` of a call: base64, a `data:` URL, or an object with either
/// under `data`, as MCP's image content is. With no `kind`, both are taken.
pub(super) fn from_json(name: &str, json: &Json, kind: Option<&ArgKind>) -> Result<Media, Error> {
    let invalid = |why: &str| Error::Config(format!("invalid value for `{name}`: {why}"));
    const KEYS: [&str; 5] = ["data", "type", "mimeType", "annotations", "_meta"];
    let mut keys = json.as_object().into_iter().flat_map(|object| object.keys());
    if let Some(key) = keys.find(|key| !KEYS.contains(&key.as_str())) {
        return Err(invalid(&format!(
            "`{key}` would not be sent; give the content alone, under `data`"
        )));
    }
    let bytes = json.get("data").unwrap_or(json).as_str().and_then(decode).ok_or_else(|| {
        invalid("expected the content in base64 or as a `data:` URL; no path or URL is opened")
    })?;
    let media = match kind {
        Some(ArgKind::Image) => Image::from_bytes(bytes).map(Media::from),
        Some(_) => Document::from_bytes(bytes).map(Media::from),
        None => Media::from_bytes(bytes),
    };
    media.map_err(|why| invalid(&why.to_string()))
}

fn decode(text: &str) -> Option<Vec<u8>> {
    let data = match text.strip_prefix("data:") {
        Some(url) => url.split_once(";base64,")?.1,
        None => text,
    };
    // The program `base64` breaks its lines, and some encoders leave out the padding.
    BASE64_STANDARD.decode(data).ok().or_else(|| {
        let joined: String = data.split_ascii_whitespace().collect();
        BASE64_STANDARD_NO_PAD.decode(joined.trim_end_matches('=')).ok()
    })
}

/// What `bytes` are, if they are a known kind of file that is no text, such as `an archive (zip)`.
pub(super) fn binary_kind(bytes: &[u8], encoding: Option<&'static Encoding>) -> Option<String> {
    const HEAD: usize = 8 << 10;
    let head = &bytes[..bytes.len().min(HEAD)];
    // Some signatures are a few letters, as `BM` is, so they count only beside a NUL.
    let may_be_text = !head.contains(&0)
        || Encoding::for_bom(head).is_some()
        || encoding.is_some_and(|encoding| !encoding.is_ascii_compatible());
    if may_be_text && Media::type_of(bytes).is_none() {
        return None;
    }
    let found = infer::get(head)?;
    let kind = match found.matcher_type() {
        _ if found.extension() == "pdf" => return Some("a PDF".to_owned()),
        MatcherType::Text => return None,
        MatcherType::Archive => "an archive",
        MatcherType::Audio => "audio",
        MatcherType::Video => "a video",
        MatcherType::Image => "an image",
        MatcherType::Doc | MatcherType::Book => "a document",
        _ => "a binary file",
    };
    Some(format!("{kind} ({})", found.extension()))
}
