//! The input that the positional files give.

use std::path::PathBuf;

use include_commands_core::Content;
use include_commands_core::spec::Spec;

use super::input::{self, MOST_BYTES};
use super::options::Options;
use crate::Error;

/// One file as it is, or several with each under its name, as `head` shows them.
pub(super) fn content(
    files: &[PathBuf],
    spec: &Spec,
    options: &Options,
) -> Result<Content<'static>, Error> {
    if files.len() < 2 {
        return input::content(files.first().map(PathBuf::as_path), spec, options);
    }
    if files.iter().filter(|file| input::named(Some(file)).is_none()).count() > 1 {
        return Err(Error::Config("`-` is given twice, and there is one standard input".into()));
    }
    let (mut all, mut is_blank, mut media_bytes) = (Content::default(), true, 0);
    for file in files {
        let content = input::content(Some(file), spec, options)?;
        let name =
            input::named(Some(file)).map_or("standard input".into(), |it| it.to_string_lossy());
        let gap = if all.text().is_empty() { "" } else { "\n\n" };
        all.push(format!("{gap}==> {name} <==\n"));
        is_blank &= content.text().trim().is_empty();
        media_bytes +=
            content.media().iter().map(|placed| placed.media.bytes().len()).sum::<usize>();
        match content.media() {
            [] => all.push(content.text().trim_end_matches(['\r', '\n'])),
            _ => all.push(content),
        }
        if (all.text().len() + media_bytes) as u64 > MOST_BYTES {
            return Err(input::too_large("the content of the files together"));
        }
    }
    // Names alone are nothing to work on.
    Ok(if is_blank { Content::default() } else { all })
}

/// Adds advice to the error for a `FILE` that does not exist, which may have been meant as text.
pub(super) fn with_advice(error: Error, files: &[PathBuf], spec: &Spec) -> Error {
    let is_missing = |file: &PathBuf| {
        input::named(Some(file)).is_some_and(|path| matches!(path.try_exists(), Ok(false)))
    };
    let Error::Input(message) = error else { return error };
    let place = match spec.args.iter().any(|arg| &*arg.name == "text") {
        true => " before the command's name",
        false => "",
    };
    Error::Input(match files.iter().any(is_missing) {
        true => format!("{message}\nto give the input itself, use `--text`{place}"),
        false => message,
    })
}
