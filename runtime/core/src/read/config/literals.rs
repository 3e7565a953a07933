//! Secrets that are written into a file, and so would ship in the program.

use super::BackendFile;
use crate::json::Json;
use crate::read::Lint;
use crate::read::report::{Report, brief};
use crate::read::secrets::{has_issued_key, is_secret_name, is_secret_pair, looks_like_key};
use crate::read::table::{At, Named};

fn deny<T>(value: &At<T>, place: &str, help: &str, report: &mut Report<'_>) {
    let message = format!("the secret in `{}` would ship in the program", brief(place));
    report.deny(Lint::LiteralSecret, value.span.clone(), message).help(help);
}

pub(super) fn check_backend(file: &BackendFile, report: &mut Report<'_>) {
    const FROM_ENV: &str = "use `api_key_env`, or write `{{ env.NAME }}` in its place";
    if let Some(url) = file.base_url.as_ref().filter(|url| url_has_secret(url)) {
        deny(url, "base_url", FROM_ENV, report);
    }
    for (_, operation) in Named::readable(&file.operations) {
        if let Some(path) = operation.path.as_ref().filter(|path| url_has_secret(path)) {
            deny(path, "path", "move it into `base_url`, as `{{ env.NAME }}`", report);
        }
    }
    for (name, value) in Named::readable(&file.headers) {
        if header_has_secret(name, value) {
            deny(value, name, FROM_ENV, report);
        }
    }
    for (key, words) in [("command", &file.command), ("api_key_command", &file.api_key_command)] {
        if let Some(word) = words.as_ref().and_then(|words| secret_argument(words)) {
            deny(word, key, "let the program read it from a variable or a file", report);
        }
    }
    if let Some([program, .., key]) = file.api_key_command.as_ref().map(|words| &words[..])
        && matches!(program.rsplit('/').next(), Some("echo" | "printf"))
        && !has_issued_key(key)
    {
        deny(key, "api_key_command", "use `api_key_env`", report);
    }
}

fn header_has_secret(name: &str, value: &str) -> bool {
    let has_scheme = value.starts_with("Bearer ") || value.starts_with("Basic ");
    // Base64 can start like a path.
    let is_random = is_secret_name(name) && looks_like_key(value);
    let is_literal = !value.contains("{{");
    has_issued_key(value)
        || (is_literal && (has_scheme || is_random || is_secret_pair(name, value)))
}

fn url_has_secret(url: &str) -> bool {
    let (address, query) = url.split_once('?').unwrap_or((url, ""));
    let authority = address.split_once("://").and_then(|(_, rest)| rest.split('/').next());
    let user = authority.and_then(|it| it.rsplit_once('@')).map(|(user, _)| user);
    let is_secret = |pair: &str| {
        let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
        // Azure Functions take their key as `code`.
        !value.contains("{{") && (name == "code" || is_secret_pair(name, value))
    };
    has_issued_key(url)
        || user.is_some_and(|it| !it.contains("{{"))
        || query.split('&').any(is_secret)
}

/// The word that holds a key: by its shape, as `NAME=KEY`, as a header, or after an option such as
/// `--token`.
fn secret_argument(words: &[At<String>]) -> Option<&At<String>> {
    let mut before = "";
    for word in words {
        let (name, value) = match word.split_once('=') {
            Some(pair) => pair,
            None if before.starts_with("--") => (before, word.as_str()),
            None => ("", ""),
        };
        // Password managers take the name of an entry as `--key` or `--secret`.
        let names_entry = matches!(name, "--key" | "--secret" | "key" | "secret");
        let is_literal = !value.contains("{{") && !names_entry;
        let header = word.split_once(':').filter(|_| matches!(before, "-H" | "--header"));
        let is_in_header =
            header.is_some_and(|(name, value)| header_has_secret(name, value.trim()));
        if has_issued_key(word) || is_in_header || (is_literal && is_secret_pair(name, value)) {
            return Some(word);
        }
        before = if word.contains('=') { "" } else { word };
    }
    None
}

/// Some gateways take a key as a field of the request.
pub(in crate::read) fn check_extra(extra: &Option<At<Named<Json>>>, report: &mut Report<'_>) {
    fn has_secret(name: &str, value: &Json) -> bool {
        match value {
            Json::String(text) => has_issued_key(text) || is_secret_pair(name, text),
            Json::Array(items) => items.iter().any(|item| has_secret(name, item)),
            other => other.entries().iter().any(|(name, value)| has_secret(name, value)),
        }
    }
    for (name, value) in Named::readable(extra) {
        if has_secret(name, value) {
            deny(value, name, "move this setting to a model in your config folder", report);
        }
    }
}
