//! The batch interfaces of hosted services: files of requests out, and files of results in.

mod collect;
mod custom_id;
mod export;
mod matching;
mod results;
mod service;

pub(super) use collect::Collector;
pub(super) use export::export;
