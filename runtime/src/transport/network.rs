//! Certificates and connection errors, the same for both clients.

use std::io;
use std::sync::{Arc, OnceLock};

use http::Uri;
use rustls::pki_types::CertificateDer;

use crate::routing::Endpoint;
use crate::{BackendError, BackendErrorKind as Kind};

/// What connections cannot be shared across.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct PoolKey {
    pub is_tls: bool,
    pub proxy: Option<String>,
    pub connect_secs: u64,
}

impl PoolKey {
    pub fn new(endpoint: &Endpoint, connect_secs: u64) -> Self {
        let hops = [Some(&endpoint.url), endpoint.proxy.as_ref()];
        let is_tls = hops.into_iter().flatten().any(|url| url.scheme_str() == Some("https"));
        Self { is_tls, proxy: endpoint.proxy.as_ref().map(Uri::to_string), connect_secs }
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
            Err(BackendError::new(Kind::Tls, message))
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
    BackendError::new(Kind::Unreachable, "the proxy's address in the environment is not valid")
}

/// What an error of a connection means, by the deepest cause that tells.
pub(super) fn fault(
    error: impl std::error::Error + Send + Sync + 'static,
    otherwise: Kind,
) -> BackendError {
    use io::ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, TimedOut, UnexpectedEof};
    let (mut kind, mut words) = (otherwise, String::new());
    let mut next: Option<&(dyn std::error::Error + 'static)> = Some(&error);
    while let Some(cause) = next {
        if let Some(tls) = cause.downcast_ref::<rustls::Error>() {
            let help = match tls {
                rustls::Error::InvalidCertificate(_) => {
                    "; SSL_CERT_FILE can name a private certificate authority"
                }
                _ => "",
            };
            return BackendError::new(Kind::Tls, format!("TLS failed: {tls}{help}"))
                .with_source(error);
        }
        let io = cause.downcast_ref::<io::Error>();
        kind = match io.map(io::Error::kind) {
            Some(BrokenPipe | ConnectionAborted | ConnectionReset | UnexpectedEof) => Kind::Dropped,
            Some(TimedOut) => Kind::TimedOut,
            _ => kind,
        };
        words = cause.to_string();
        // The `source` of an I/O error skips the error that it wraps.
        next = io.map_or_else(|| cause.source(), |io| io.get_ref().map(|inner| inner as _));
    }
    let what = if kind == Kind::Unreachable { "cannot connect" } else { "the connection failed" };
    BackendError::new(kind, format!("{what}: {words}")).with_source(error)
}
