//! The form in which a backend is sent a schema, which is worked out once for a client.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use include_commands_core::json::Json;
use include_commands_core::spec::Keyword;

use crate::backend::SentSchema;
use crate::routing::Target;
use crate::{lock, wire};

/// By the backend's type, the protocol and the schema.
type Forms = HashMap<(&'static str, &'static str, String), Option<Arc<SentSchema>>>;

#[derive(Default)]
pub(crate) struct SentSchemas(Mutex<Forms>);

impl SentSchemas {
    /// `None` if the target is not sent `schema`.
    pub(super) fn get(&self, schema: &str, target: &Target) -> Option<Arc<SentSchema>> {
        let format = wire::format_of(target).filter(|_| target.backend.structured_output)?;
        let make = || {
            let json = Json::parse(schema).ok().filter(|json| matches!(json, Json::Object(_)))?;
            format.schema(json).map(Arc::new)
        };
        let key = (target.backend.kind.word(), target.operation.protocol.word(), schema.to_owned());
        lock(&self.0).entry(key).or_insert_with(make).clone()
    }
}
