//! How a target is reached: its address, headers and key.

use std::time::{Duration, Instant};

use http::Uri;
use http::header::{AUTHORIZATION, HeaderMap, HeaderName, HeaderValue};
use include_commands_core::providers::Provider;
use include_commands_core::spec::{BackendKind, BackendSpec, Piece, Spec, Template};

use super::config::Config;
use super::proxy::proxy_for;
use super::secrets::Secrets;
use super::target::Target;
use super::{Error, lock, program, wire};

/// A target whose set-up has been checked.
#[derive(Clone)]
pub(crate) struct Route {
    pub target: Target,
    /// `None` for a program.
    pub access: Option<Access>,
}

#[derive(Clone)]
pub(crate) struct Access {
    pub url: Uri,
    pub proxy: Option<Uri>,
    pub headers: HeaderMap,
    pub secrets: Secrets,
}

impl Access {
    /// The scheme, host and port. A path or a query can hold a token.
    pub fn origin(&self) -> String {
        let authority = self.url.authority().map_or("", |it| it.as_str());
        format!("{}://{authority}", self.url.scheme_str().unwrap_or_default())
    }
}

/// A token from `api_key_command` may expire, so a long-lived client asks again after this.
const KEY_LIFETIME: Duration = Duration::from_secs(300);

impl Config {
    /// Blocks if the backend has an `api_key_command`.
    #[cfg(feature = "client")]
    pub fn route(&self, target: Target, spec: &Spec) -> Result<Route, Error> {
        let key = self.fetched_key(&target.backend)?;
        self.route_with_key(target, spec, key)
    }

    /// `fetched` is what `api_key_command` printed.
    pub fn route_with_key(
        &self,
        target: Target,
        spec: &Spec,
        fetched: Option<String>,
    ) -> Result<Route, Error> {
        let backend = &target.backend;
        check_trust(backend)?;
        if backend.kind == BackendKind::Program {
            program::check_tool_rules(backend, spec)?;
            return Ok(Route { target, access: None });
        }
        // With a slip in that name, the text would go to the very address that was to be avoided.
        let is_unknown = |id: &&String| self.set.backend_or_provider(id).is_none();
        if let Some(id) = self.base_urls.keys().find(is_unknown) {
            return Err(Error::Config(format!("`base_url` names the unknown backend `{id}`")));
        }
        let url = self.url(&target)?;
        let proxy = if self.ignore_proxy { None } else { proxy_for(&url, |name| self.var(name))? };
        let mut access =
            Access { secrets: Secrets::in_query(&url), url, proxy, headers: HeaderMap::new() };
        if let Some((name, key)) = self.credential(&target, fetched)? {
            access.secrets.add_key(&key);
            let value = if name == AUTHORIZATION { format!("Bearer {key}") } else { key };
            access.headers.insert(name, header_value(&value, "the key", backend)?);
        }
        // A server can echo a token without the rest of the header or path that it stands in.
        let origin = access.origin();
        let values = backend.env.iter().filter_map(|name| self.var(name));
        values
            .filter(|it| !it.contains("://") && !origin.contains(it))
            .for_each(|it| access.secrets.add_header(&it));
        for (name, template) in backend.headers.iter() {
            let value = self.fill(template, backend)?;
            access.secrets.add_header(&value);
            let value = header_value(&value, &format!("the header `{name}`"), backend)?;
            let name = HeaderName::try_from(&**name)
                .map_err(|_| Error::Config(format!("`{name}` is not a header")))?;
            access.headers.insert(name, value);
        }
        Ok(Route { target, access: Some(access) })
    }

    fn fill(&self, template: &Template, backend: &BackendSpec) -> Result<String, Error> {
        let read = |(index, name): (usize, &include_commands_core::Text)| match self.raw_var(name) {
            None if template.contains(&Piece::Env(index)) => Err(unset(name, backend)),
            value => Ok(value.unwrap_or_default()),
        };
        let env = backend.env.iter().enumerate().map(read).collect::<Result<Vec<_>, _>>()?;
        Ok(template.fill(&[], &env))
    }

    /// The address that the user gave in place of the usual one.
    fn own_base_url(&self, id: &str, provider: Option<&Provider>) -> Option<String> {
        let from_env = || {
            let url = self.var(provider?.url_variable)?;
            Some(if id == "ollama" { ollama_url(&url) } else { url })
        };
        self.base_urls.get(id).cloned().or_else(from_env)
    }

    pub(super) fn base_url_of(
        &self,
        backend: &BackendSpec,
        provider: Option<&Provider>,
    ) -> Result<String, Error> {
        let known =
            self.own_base_url(&backend.id, provider).or(provider.map(|it| it.url.to_owned()));
        known.map_or_else(|| self.fill(&backend.base_url, backend), Ok)
    }

    fn url(&self, target: &Target) -> Result<Uri, Error> {
        let base = self.base_url_of(&target.backend, target.provider)?;
        let (base, query) = base.trim().split_once('?').unwrap_or((base.trim(), ""));
        let base = base.trim_end_matches('/');
        let path =
            target.operation.path.as_deref().unwrap_or_else(|| wire::usual_path(target, base));
        let mut url = format!("{base}/{}", path.trim_start_matches('/'));
        if !query.is_empty() {
            url = format!("{url}{}{query}", if path.contains('?') { '&' } else { '?' });
        }
        let source = match target.provider {
            Some(provider) if !self.base_urls.contains_key(provider.id) => {
                provider.url_variable.to_owned()
            }
            _ => format!("the base URL of `{}`", target.backend.id),
        };
        let url = url
            .parse::<Uri>()
            .ok()
            .filter(|url| matches!(url.scheme_str(), Some("http" | "https")));
        match url.as_ref().and_then(Uri::authority) {
            Some(it) if it.as_str().contains('@') => Err(Error::Config(format!(
                "{source} has a password in it; send that in an `Authorization` header"
            ))),
            // A port that is not a number would be taken for the default one.
            Some(it) if it.as_str() == it.host() || it.port_u16().is_some() => {
                Ok(url.unwrap_or_default())
            }
            _ => Err(Error::Config(format!(
                "{source} is not an address that starts with `http://` or `https://`"
            ))),
        }
    }

    fn credential(
        &self,
        target: &Target,
        fetched: Option<String>,
    ) -> Result<Option<(HeaderName, String)>, Error> {
        let backend = &target.backend;
        let header = match backend.kind {
            BackendKind::Anthropic => HeaderName::from_static("x-api-key"),
            _ => AUTHORIZATION,
        };
        let variable = target.provider.map(|it| it.key_variable).or(backend.api_key_env.as_deref());
        let key =
            self.api_keys.get(&*backend.id).cloned().or(fetched).or_else(|| self.var(variable?));
        if let Some(key) = key {
            return Ok(Some((header, key)));
        }
        let provider = target.provider.map(|provider| provider.id);
        let second_choice = match provider {
            Some("anthropic") => self.var("ANTHROPIC_AUTH_TOKEN"),
            Some("gemini") => self.var("GOOGLE_API_KEY"),
            _ => None,
        };
        let is_optional = provider
            .is_some_and(|id| id == "ollama" || self.own_base_url(id, target.provider).is_some());
        match (second_choice, variable) {
            (Some(token), _) => Ok(Some((AUTHORIZATION, token))),
            (None, Some(variable)) if !is_optional => Err(unset(variable, backend)),
            (None, _) => Ok(None),
        }
    }

    /// Whether [`Self::fetched_key`] may block.
    pub fn fetches_key(&self, backend: &BackendSpec) -> bool {
        !backend.api_key_command.is_empty() && !self.api_keys.contains_key(&*backend.id)
    }

    pub(super) fn fetched_key(&self, backend: &BackendSpec) -> Result<Option<String>, Error> {
        if !self.fetches_key(backend) {
            return Ok(None);
        }
        check_trust(backend)?;
        // Held while the program runs, so that calls side by side ask a password manager once.
        let mut keys = lock(&self.fetched_keys);
        if let Some((key, _)) =
            keys.get(&*backend.id).filter(|(_, when)| when.elapsed() < KEY_LIFETIME)
        {
            return Ok(Some(key.clone()));
        }
        let key = program::fetch_key(backend)?;
        keys.insert(backend.id.to_string(), (key.clone(), Instant::now()));
        Ok(Some(key))
    }
}

fn check_trust(backend: &BackendSpec) -> Result<(), Error> {
    backend.untrusted.as_ref().map_or(Ok(()), |why| Err(Error::Config(why.to_string())))
}

fn unset(variable: &str, backend: &BackendSpec) -> Error {
    Error::Config(format!(
        "the environment variable `{variable}` is not set, and the backend `{}` needs it",
        backend.id
    ))
}

fn header_value(value: &str, what: &str, backend: &BackendSpec) -> Result<HeaderValue, Error> {
    let mut value = HeaderValue::from_str(value).map_err(|_| {
        Error::Config(format!(
            "{what} of the backend `{}` has a line break or a control character",
            backend.id
        ))
    })?;
    value.set_sensitive(true);
    Ok(value)
}

/// `OLLAMA_HOST` can be a host, a host and port, `:port`, or a URL.
fn ollama_url(host: &str) -> String {
    let host = host.trim_end_matches('/').trim_end_matches("/v1");
    if host.contains("://") {
        return format!("{host}/v1");
    }
    let (authority, path) = host.split_at(host.find('/').unwrap_or(host.len()));
    let (name, port) = match authority.rsplit_once(':') {
        _ if authority.parse::<std::net::Ipv6Addr>().is_ok() => {
            (&*format!("[{authority}]"), "11434")
        }
        Some((name, port)) if !port.ends_with(']') => (name, port),
        _ => (authority, "11434"),
    };
    // The server's way to say "every interface" is no address to connect to on Windows.
    let name = if matches!(name, "" | "0.0.0.0") { "127.0.0.1" } else { name };
    format!("http://{name}:{port}{path}/v1")
}
