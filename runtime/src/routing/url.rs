//! The base URL of a backend.

use include_commands_core::fill_template;
use include_commands_core::providers::Provider;
use include_commands_core::spec::{BackendKind, BackendSpec, Piece, Template};

use super::settings::Routing;
use crate::Error;

/// The address that the user gave in place of the usual one.
pub(super) fn own_base_url(
    backend: &BackendSpec,
    provider: Option<&Provider>,
    routing: &Routing,
) -> Option<String> {
    let from_env = || routing.var(provider?.url_variable);
    routing.base_urls.get(&*backend.id).cloned().or_else(from_env)
}

pub(super) fn base_url(
    backend: &BackendSpec,
    provider: Option<&Provider>,
    routing: &Routing,
) -> Result<String, Error> {
    let url = match (own_base_url(backend, provider, routing), provider) {
        (Some(url), _) => url,
        (None, Some(provider)) => provider.url.to_owned(),
        (None, None) => fill(&backend.base_url, backend, routing)?,
    };
    Ok(if backend.kind == BackendKind::Ollama { ollama_url(&url) } else { url.trim().to_owned() })
}

/// A template of a backend file, with the variables that it reads.
pub(super) fn fill(
    template: &Template,
    backend: &BackendSpec,
    routing: &Routing,
) -> Result<String, Error> {
    let mut values = Vec::new();
    for (index, name) in backend.env.iter().enumerate() {
        match routing.raw_var(name) {
            None if template.contains(&Piece::Env(index)) => return Err(unset(name, backend)),
            value => values.push(value.unwrap_or_default()),
        }
    }
    Ok(fill_template(template, &[], &values))
}

pub(super) fn unset(variable: &str, backend: &BackendSpec) -> Error {
    Error::Config(format!(
        "the environment variable `{variable}` is not set, and the backend `{}` needs it",
        backend.id
    ))
}

/// As Ollama reads `OLLAMA_HOST`: a host, a host and port, `:port` or a URL, perhaps in quotes.
fn ollama_url(written: &str) -> String {
    let written = written.trim().trim_matches(['"', '\'']).trim().trim_end_matches('/');
    let written = written.trim_end_matches("/v1").trim_end_matches("/api");
    let (scheme, rest, usual_port) = match written.split_once("://") {
        Some((scheme, rest)) => (scheme, rest, ""),
        None if written == "ollama.com" => ("https", written, ""),
        None => ("http", written, "11434"),
    };
    let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let bracketed = format!("[{authority}]");
    let (host, port) = match authority.rsplit_once(':') {
        _ if authority.parse::<std::net::Ipv6Addr>().is_ok() => (&*bracketed, usual_port),
        Some((host, port)) if !port.ends_with(']') => (host, port),
        _ => (authority, usual_port),
    };
    // The server's way to say "every interface" is no address to connect to on Windows.
    let host = match host {
        "" | "0.0.0.0" => "127.0.0.1",
        "[::]" => "[::1]",
        host => host,
    };
    format!("{scheme}://{host}{}{port}{path}", if port.is_empty() { "" } else { ":" })
}

#[cfg(test)]
mod tests {
    #[test]
    fn ollama_host_is_read_as_ollama_reads_it() {
        let cases = [
            ("example.com", "http://example.com:11434"),
            ("example.com:81/ollama/", "http://example.com:81/ollama"),
            (":81", "http://127.0.0.1:81"),
            ("0.0.0.0", "http://127.0.0.1:11434"),
            ("http://0.0.0.0:81", "http://127.0.0.1:81"),
            ("::1", "http://[::1]:11434"),
            ("[::]:81", "http://[::1]:81"),
            ("https://example.com/v1", "https://example.com"),
            ("ollama.com", "https://ollama.com"),
            (" \"ollama.com\" ", "https://ollama.com"),
            ("'example.com:81'", "http://example.com:81"),
        ];
        for (written, url) in cases {
            assert_eq!(super::ollama_url(written), url);
        }
    }
}
