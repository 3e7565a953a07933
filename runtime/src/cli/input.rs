//! Reads the input and file arguments.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use include_commands_core::Upload;
use include_commands_core::read::text::decode;
use include_commands_core::spec::{Input, Spec};

use super::options::Options;
use crate::Error;

pub(super) const MOST_BYTES: u64 = 64 << 20;

pub(super) fn too_large(what: &str) -> Error {
    Error::Input(format!("{what} is larger than the limit of 64 MiB"))
}

/// The text of `file`, or else of standard input, if the command takes any.
pub(super) fn text(file: Option<&Path>, spec: &Spec, options: &Options) -> Result<String, Error> {
    // Piped text is an extra for a Claude command, so it does not wait for a person to type.
    if spec.input.mode.is_none() || (spec.claude.is_some() && io::stdin().is_terminal()) {
        return Ok(String::new());
    }
    match named(file) {
        Some(path) => file_text(path, spec.input, options),
        None => to_text(stdin(options)?, "standard input", spec.input, options),
    }
}

pub(super) fn upload(file: Option<&Path>, options: &Options) -> Result<Upload, Error> {
    Ok(match named(file) {
        Some(path) => {
            Upload::new(path.file_name().unwrap_or_default().to_string_lossy(), file_bytes(path)?)
        }
        None => Upload::new("recording", stdin(options)?),
    })
}

pub(super) fn file_text(path: &Path, input: Input, options: &Options) -> Result<String, Error> {
    to_text(file_bytes(path)?, &quoted(path), input, options)
}

/// `file`, unless it is `-`.
pub(super) fn named(file: Option<&Path>) -> Option<&Path> {
    file.filter(|path| path.as_os_str() != "-")
}

fn quoted(path: &Path) -> String {
    format!("`{}`", path.display())
}

pub(super) fn unreadable(path: &Path, error: &io::Error) -> Error {
    Error::Input(format!("cannot read {}: {error}", quoted(path)))
}

fn file_bytes(path: &Path) -> Result<Vec<u8>, Error> {
    let file = File::open(path).map_err(|error| unreadable(path, &error))?;
    match file.metadata().map_or(0, |metadata| metadata.len()) {
        size if size > MOST_BYTES => Err(too_large(&quoted(path))),
        size => capped(file, size, &quoted(path)),
    }
}

fn stdin(options: &Options) -> Result<Vec<u8>, Error> {
    if options.no_input {
        return Ok(Vec::new());
    }
    let (level, mut stdin) = (options.level, io::stdin().lock());
    if stdin.is_terminal() {
        level.hint(format!(
            "type the input, and end it with {}",
            if cfg!(windows) { "Ctrl-Z and Enter" } else { "Ctrl-D" }
        ));
    } else {
        let (_waiting, silence) = mpsc::channel::<()>();
        std::thread::spawn(move || {
            if silence.recv_timeout(Duration::from_secs(2)) == Err(mpsc::RecvTimeoutError::Timeout)
            {
                level.hint(
                    "waiting for standard input; close it, or pass `--no-input` if none is to come",
                );
            }
        });
        // A failure here is met again below.
        let _ = io::BufRead::fill_buf(&mut stdin);
    }
    capped(stdin, 0, "standard input")
}

fn capped(from: impl Read, expected: u64, what: &str) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::with_capacity(expected as usize + 1);
    from.take(MOST_BYTES + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| Error::Input(format!("cannot read {what}: {error}")))?;
    if bytes.len() as u64 > MOST_BYTES { Err(too_large(what)) } else { Ok(bytes) }
}

fn to_text(bytes: Vec<u8>, what: &str, input: Input, options: &Options) -> Result<String, Error> {
    let (text, replaced) = decode(bytes, options.encoding);
    // NULs are valid UTF-8, but they mean UTF-16 without a BOM, or no text at all.
    if input.lossy || !(replaced || (options.encoding.is_none() && text.contains('\0'))) {
        return Ok(text);
    }
    let expected =
        options.encoding.map_or("UTF-8, or in UTF-16 with a BOM", |encoding| encoding.name());
    Err(Error::Input(format!(
        "{what} is not text in {expected}; `--encoding` names another, such as `windows-1252`"
    )))
}
