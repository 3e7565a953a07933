//! What the measuring programs share.

pub mod http;
mod race;

pub use race::Race;
