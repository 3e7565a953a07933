//! Proxies, certificates and the faults of a connection, the same for both clients.

use std::io;
use std::net::IpAddr;
use std::sync::{Arc, OnceLock};

use http::Uri;
use rustls::pki_types::CertificateDer;

use super::config::Config;
use super::{BackendError, BackendErrorKind};

/// What connections cannot be shared across.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Path {
    pub is_tls: bool,
    pub proxy: Option<String>,
    pub connect_secs: u64,
}

impl Path {
    pub fn to(url: &Uri, connect_secs: u64, config: &Config) -> Self {
        let proxy = proxy_for(url, config);
        let is_tls = url.scheme_str() == Some("https")
            || proxy.as_ref().is_some_and(|it| it.starts_with("https:"));
        Self { is_tls, proxy, connect_secs }
    }

    /// The certificates to trust, which are only loaded for a connection that needs them.
    pub fn roots(&self) -> Result<&'static [CertificateDer<'static>], BackendError> {
        static ROOTS: OnceLock<Result<Vec<CertificateDer<'static>>, BackendError>> =
            OnceLock::new();
        if self.is_tls {
            ROOTS.get_or_init(load_roots).as_deref().map_err(Clone::clone)
        } else {
            Ok(&[])
        }
    }
}

fn load_roots() -> Result<Vec<CertificateDer<'static>>, BackendError> {
    let found = rustls_native_certs::load_native_certs();
    let named = std::env::var_os("SSL_CERT_FILE").filter(|file| !file.is_empty());
    match named {
        _ if !found.certs.is_empty() => Ok(found.certs),
        Some(file) => {
            let message = format!(
                "SSL_CERT_FILE names `{}`, from which no certificate can be read",
                file.display()
            );
            Err(BackendError::new(BackendErrorKind::Tls, message))
        }
        None => Ok(webpki_root_certs::TLS_SERVER_ROOT_CERTS.to_vec()),
    }
}

/// The provider that the program installed, or else ring. That lacks post-quantum key exchange, but
/// builds in a fraction of the time of aws-lc.
pub(super) fn crypto() -> Arc<rustls::crypto::CryptoProvider> {
    #[allow(deprecated)]
    let ring = || Arc::new(rustls::crypto::ring::default_provider());
    rustls::crypto::CryptoProvider::get_default().cloned().unwrap_or_else(ring)
}

/// The proxy for `url`, by curl's rules. The HTTP libraries each have their own, and one of them
/// would send plain HTTP through `HTTPS_PROXY`.
pub(crate) fn proxy_for(url: &Uri, config: &Config) -> Option<String> {
    let var = |name: &str| config.var(name).or_else(|| config.var(&name.to_ascii_uppercase()));
    let proxy = var(&format!("{}_proxy", url.scheme_str()?)).or_else(|| var("all_proxy"))?;
    let host = url.host()?.trim_matches(['[', ']']).to_ascii_lowercase();
    let is_local = match host.parse::<IpAddr>() {
        Ok(address) => address.to_canonical().is_loopback() || address.is_unspecified(),
        Err(_) => is_within(&host, "localhost"),
    };
    let no_proxy = var("no_proxy").unwrap_or_default().to_ascii_lowercase();
    let is_exempt = no_proxy.split([',', ' ']).any(|entry| is_exempt(&host, url.port_u16(), entry));
    (!is_local && !is_exempt)
        .then(|| if proxy.contains("://") { proxy } else { format!("http://{proxy}") })
}

fn is_exempt(host: &str, port: Option<u16>, entry: &str) -> bool {
    let entry = port.and_then(|port| entry.strip_suffix(&format!(":{port}"))).unwrap_or(entry);
    let (name, bits) =
        entry.split_once('/').map_or((entry, None), |(name, bits)| (name, bits.parse().ok()));
    let same_prefix = |a: u128, b: u128, width: u32| {
        (a ^ b).leading_zeros() + width >= 128 + bits.unwrap_or(width).min(width)
    };
    match (host.parse(), name.trim_matches(['[', ']']).parse()) {
        (Ok(IpAddr::V4(a)), Ok(IpAddr::V4(b))) => {
            same_prefix(a.to_bits().into(), b.to_bits().into(), 32)
        }
        (Ok(IpAddr::V6(a)), Ok(IpAddr::V6(b))) => same_prefix(a.to_bits(), b.to_bits(), 128),
        (Ok(_), _) => entry == "*",
        (Err(_), _) => entry == "*" || is_within(host, name.trim_start_matches(['*', '.'])),
    }
}

fn is_within(host: &str, domain: &str) -> bool {
    !domain.is_empty()
        && host.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

pub(super) fn bad_proxy() -> BackendError {
    BackendError::new(
        BackendErrorKind::Unreachable,
        "the proxy's address in the environment is not valid",
    )
}

/// What an error of a connection means, by the deepest cause that tells.
pub(super) fn fault(
    error: &(dyn std::error::Error + 'static),
    otherwise: BackendErrorKind,
) -> BackendError {
    let causes =
        std::iter::successors(Some(error), |error| match error.downcast_ref::<io::Error>() {
            Some(error) => error.get_ref().map(|inner| inner as _),
            None => error.source(),
        });
    let mut found = BackendError::new(otherwise, "");
    for cause in causes {
        found.message = cause.to_string();
        if let Some(error) = cause.downcast_ref::<rustls::Error>() {
            let is_certificate = matches!(error, rustls::Error::InvalidCertificate(_));
            let help = if is_certificate {
                "; SSL_CERT_FILE can name a private certificate authority"
            } else {
                ""
            };
            return BackendError::new(BackendErrorKind::Tls, format!("TLS failed: {error}{help}"));
        }
        use io::ErrorKind::{
            BrokenPipe, ConnectionAborted, ConnectionReset, TimedOut, UnexpectedEof,
        };
        found.kind = match cause.downcast_ref::<io::Error>().map(io::Error::kind) {
            Some(BrokenPipe | ConnectionAborted | ConnectionReset | UnexpectedEof) => {
                BackendErrorKind::Dropped
            }
            Some(TimedOut) => BackendErrorKind::TimedOut,
            _ => found.kind,
        };
    }
    let what = if found.kind == BackendErrorKind::Unreachable {
        "cannot connect"
    } else {
        "the connection failed"
    };
    BackendError::new(found.kind, format!("{what}: {}", found.message))
}

pub(super) fn timed_out(what: &str, secs: u64) -> BackendError {
    BackendError::new(BackendErrorKind::TimedOut, format!("timed out: no {what} within {secs} s"))
}
