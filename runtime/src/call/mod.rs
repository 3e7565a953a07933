//! One call, from its prompt to its checked answer, with no I/O.
//!
//! A [`Call`] gives a request, takes its result, and says whether to ask again. Whoever drives it
//! only moves bytes and waits, so every entry point behaves alike.

mod config;
mod engine;
mod event;
mod input;
mod outlet;
mod partial;
mod plan;
mod policy;
mod quirk;
mod reask;
mod reply;
#[cfg(feature = "test")]
mod said;
mod sent_schemas;
mod stream_filter;
#[cfg(feature = "tracing")]
mod trace;
pub(crate) mod typing;
mod unresolved;

pub(crate) use config::Config;
#[cfg(feature = "client")]
pub(crate) use engine::ReadAs;
pub(crate) use engine::{Call, CallOptions, Show, Step};
pub use event::Event;
#[cfg(any(feature = "cli", feature = "test"))]
pub(crate) use input::check_input;
pub(crate) use reply::Outcome;
pub use reply::Reply;
#[cfg(feature = "cli")]
pub(crate) use {
    plan::Plan, policy::LONGEST_WAIT, sent_schemas::SentSchemas, unresolved::check_resolved,
};
#[cfg(feature = "test")]
pub(crate) use {plan::lead_length, said::Said};
