//! Certificates and the faults of a connection, the same for both clients.

use std::io;
use std::sync::{Arc, OnceLock};

use http::Uri;
use rustls::pki_types::CertificateDer;

use super::access::Access;
use super::{BackendError, BackendErrorKind};

/// What connections cannot be shared across.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Path {
    pub is_tls: bool,
    pub proxy: Option<String>,
    pub connect_secs: u64,
}

impl Path {
    pub fn to(access: &Access, connect_secs: u64) -> Self {
        let hops = [Some(&access.url), access.proxy.as_ref()];
        let is_tls = hops.into_iter().flatten().any(|url| url.scheme_str() == Some("https"));
        Self { is_tls, proxy: access.proxy.as_ref().map(Uri::to_string), connect_secs }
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
