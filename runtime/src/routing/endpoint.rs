//! How a target is reached over HTTP: its address, proxy, headers and key.

use http::Uri;
use http::header::{HeaderMap, HeaderName, HeaderValue};
use include_commands_core::spec::KeyHeader;

use super::proxy::proxy_for;
use super::secrets::Secrets;
use super::settings::Routing;
use super::target::Target;
use super::url::{base_url, fill, own_base_url, unset};
use crate::{Error, lock};

pub(crate) struct Endpoint {
    pub url: Uri,
    pub proxy: Option<Uri>,
    /// Those that may hold a secret are marked as sensitive.
    pub headers: HeaderMap,
    pub secrets: Secrets,
}

impl Endpoint {
    pub(super) fn new(target: &Target, routing: &Routing) -> Result<Self, Error> {
        let url = url(target, routing)?;
        let proxy =
            if routing.ignore_proxy { None } else { proxy_for(&url, |name| routing.var(name))? };
        let secrets = Secrets::in_query(&url);
        let mut endpoint = Self { url, proxy, headers: HeaderMap::new(), secrets };
        endpoint.add_headers(target, routing)?;
        Ok(endpoint)
    }

    /// The address alone, which needs no key.
    pub fn url(target: &Target, routing: &Routing) -> Result<Uri, Error> {
        url(target, routing)
    }

    /// The scheme, host and port. A path or a query can hold a token.
    pub fn origin(&self) -> String {
        let authority = self.url.authority().map_or("", |it| it.as_str());
        format!("{}://{authority}", self.url.scheme_str().unwrap_or_default())
    }

    fn add_headers(&mut self, target: &Target, routing: &Routing) -> Result<(), Error> {
        let backend = &target.backend;
        match key(target, routing)? {
            Some((KeyHeader::Bearer, key)) => {
                self.add_secret("Authorization", &format!("Bearer {key}"), target)?;
            }
            Some((KeyHeader::ApiKey, key)) => self.add_secret("x-api-key", &key, target)?,
            None => {}
        }
        for (name, template) in backend.headers.iter() {
            self.add_secret(name, &fill(template, backend, routing)?, target)?;
        }
        // A server can echo a token without the rest of the header or path that it stands in.
        for value in backend.env.iter().filter_map(|name| routing.var(name)) {
            if !value.contains("://") && !self.origin().contains(&value) {
                self.secrets.add(&value);
            }
        }
        let Some(provider) = target.provider else { return Ok(()) };
        for (variable, name) in provider.header_variables {
            if let Some(value) = routing.var(variable) {
                let (name, value) = header(name, &value, target)?;
                self.headers.insert(name, value);
            }
        }
        let lines = provider.headers_variable.and_then(|name| routing.var(name));
        for (name, value) in
            lines.iter().flat_map(|it| it.lines()).filter_map(|it| it.split_once(':'))
        {
            self.add_secret(name.trim(), value.trim(), target)?;
        }
        Ok(())
    }

    fn add_secret(&mut self, name: &str, value: &str, target: &Target) -> Result<(), Error> {
        self.secrets.add(value);
        let (name, mut value) = header(name, value, target)?;
        value.set_sensitive(true);
        self.headers.insert(name, value);
        Ok(())
    }
}

fn header(name: &str, value: &str, target: &Target) -> Result<(HeaderName, HeaderValue), Error> {
    let id = &target.backend.id;
    let Ok(parsed) = HeaderName::try_from(name) else {
        return Err(Error::Config(format!("a header of the backend `{id}` has no valid name")));
    };
    let Ok(value) = HeaderValue::from_str(value) else {
        return Err(Error::Config(format!(
            "the header `{name}` of the backend `{id}` has a line break or a control character"
        )));
    };
    Ok((parsed, value))
}

fn url(target: &Target, routing: &Routing) -> Result<Uri, Error> {
    let base = base_url(&target.backend, target.provider, routing)?;
    let (base, query) = base.split_once('?').unwrap_or((&base, ""));
    let base = base.trim_end_matches('/');
    let usual = target.backend.kind.usual_path(target.operation.protocol);
    // Anthropic's SDKs take a base URL without the version, and OpenAI's one with it.
    let usual = usual.strip_prefix("/v1").filter(|_| base.ends_with("/v1")).unwrap_or(usual);
    let path = target.operation.path.as_deref().unwrap_or(usual);
    let mut url = [base, path.trim_start_matches('/')].join("/");
    if !query.is_empty() {
        url = format!("{url}{}{query}", if path.contains('?') { '&' } else { '?' });
    }
    checked(url).map_err(|problem| {
        Error::Config(match target.provider {
            Some(provider) if !routing.base_urls.contains_key(provider.id) => {
                format!("{} {problem}", provider.url_variable)
            }
            _ => format!("the base URL of `{}` {problem}", target.backend.id),
        })
    })
}

fn checked(url: String) -> Result<Uri, &'static str> {
    const NO_ADDRESS: &str = "is not an address that starts with `http://` or `https://`";
    let url = Uri::try_from(url).map_err(|_| NO_ADDRESS)?;
    let authority = url.authority().ok_or(NO_ADDRESS)?;
    if authority.as_str().contains('@') {
        return Err("has a password in it; send that in an `Authorization` header");
    }
    // A port that is not a number would be taken for the default one.
    let has_bad_port = authority.as_str() != authority.host() && authority.port_u16().is_none();
    if has_bad_port || !matches!(url.scheme_str(), Some("http" | "https")) {
        return Err(NO_ADDRESS);
    }
    Ok(url)
}

fn key(target: &Target, routing: &Routing) -> Result<Option<(KeyHeader, String)>, Error> {
    let backend = &target.backend;
    let header = backend.kind.key_header();
    let fetched = || lock(&routing.fetched_keys).get(&*backend.id).map(|(key, _)| key.clone());
    if let Some(key) = routing.api_keys.get(&*backend.id).cloned().or_else(fetched) {
        return Ok(Some((header, key)));
    }
    let own = backend.api_key_env.as_deref().map(|variable| (variable, header));
    let variables = target.provider.map_or(own.as_slice(), |provider| provider.key_variables);
    for (variable, header) in variables {
        if let Some(key) = routing.var(variable) {
            return Ok(Some((*header, key)));
        }
    }
    let is_optional = target.provider.is_some_and(|provider| {
        !provider.needs_key || own_base_url(backend, Some(provider), routing).is_some()
    });
    if is_optional || variables.is_empty() {
        return Ok(None);
    }
    // The name that the vendor's own docs teach, which is not always the one that wins.
    let usual = format!("{}_API_KEY", backend.id.to_ascii_uppercase());
    let is_usual = |(variable, _): &&(&str, _)| *variable == usual;
    Err(unset(variables.iter().find(is_usual).unwrap_or(&variables[0]).0, backend))
}
