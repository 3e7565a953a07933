//! The two clients. Each is a small driver of a [`Call`](crate::call::Call).

#[cfg(feature = "client")]
mod blocking;
#[cfg(feature = "async")]
mod nonblocking;
mod settings;

#[cfg(feature = "client")]
pub use blocking::Client;
#[cfg(feature = "async")]
pub use nonblocking::AsyncClient;
#[cfg(feature = "cli")]
pub(crate) use settings::extensions;
