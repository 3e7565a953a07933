//! Where a command goes: its model, and that model's address and key.

mod endpoint;
mod proxy;
mod route;
mod secrets;
mod settings;
mod target;
mod url;

pub(crate) use endpoint::Endpoint;
pub(crate) use route::Route;
pub(crate) use secrets::Secrets;
pub(crate) use settings::{Handover, Routing};
pub(crate) use target::Target;
