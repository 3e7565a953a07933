//! Between `file:` URIs and paths.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use include_commands_core::read::whole_path;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~').remove(b':');

/// The whole path, if `uri` names a file of this machine.
pub fn to_path(uri: &str) -> Option<PathBuf> {
    let rest = uri.strip_prefix("file:")?;
    let rest = rest.strip_prefix("//localhost").or(rest.strip_prefix("//")).unwrap_or(rest);
    let path = percent_decode_str(rest).decode_utf8().ok()?;
    let from_root = path.strip_prefix('/')?;
    // A drive stands behind the slash, as in `/C:/commands`.
    Some(whole_path(Path::new(if cfg!(windows) { from_root } else { &path })))
}

pub fn from_path(path: &Path) -> String {
    let path = path.to_string_lossy().replace(MAIN_SEPARATOR, "/");
    format!("file:///{}", utf8_percent_encode(path.trim_start_matches('/'), ESCAPED))
}
