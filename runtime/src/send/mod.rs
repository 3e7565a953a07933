//! From a prompt to a checked answer.
//!
//! [`exchange`] holds the policy and [`wire`] the protocols, both free of I/O. The two clients only
//! move bytes for them.

mod access;
mod backend;
#[cfg(feature = "client")]
mod blocking;
mod children;
mod config;
#[cfg(feature = "client")]
mod connector;
mod error;
mod exchange;
mod network;
#[cfg(feature = "async")]
mod nonblocking;
pub(crate) mod program;
mod proxy;
mod reading;
mod reply;
mod retry;
mod secrets;
mod shown;
mod target;
pub(crate) mod wire;

pub use backend::{Answer, Backend, Finish, Request, Usage};
#[cfg(feature = "client")]
pub use blocking::Client;
pub use error::{BackendError, BackendErrorKind, Error};
#[cfg(feature = "async")]
pub use nonblocking::AsyncClient;
pub use reply::Reply;
#[cfg(feature = "cli")]
pub(crate) use {
    access::Route, blocking::Event, config::Config, exchange::check_input, reply::Outcome,
    retry::LONGEST_WAIT, target::Target,
};

/// The most that an input or an answer can have.
pub(crate) const MOST_BYTES: usize = 64 << 20;

/// A panic on another thread leaves none of our state half changed, so poison is ignored.
pub(crate) fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
