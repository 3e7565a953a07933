//! Keep prompts as Markdown files, have them checked at compile time, and call them as typed
//! structs or as the subcommands of one static program.
//!
//! ```
//! // commands/translate.md declares the argument `language`, and uses `{{ input }}`.
//! include_commands::include_commands!("commands", allow = ["unwatched"]);
//!
//! let prompt = Translate::new("French").render("Good morning");
//! assert_eq!(prompt.text(), "Translate the following text into French.\n\nGood morning");
//! ```
//!
//! | Feature | Gives |
//! |---|---|
//! | none | [`include_commands!`] and rendering. No third-party crate is linked |
//! | `cli` (default) | `Cli`, a whole program, and `Invocation`, for a program of your own |
//! | `schema` (default) | Answers that are checked against a JSON Schema, and typed by it |
//! | `mcp` (default) | The built-in `mcp serve` |
//! | `client` | The blocking `Client`. `cli` turns it on |
//! | `async` | `AsyncClient`, on tokio |
//! | `catalog` | `Catalog`, which expands `/name …` |

#[cfg(feature = "catalog")]
pub mod catalog;
#[cfg(feature = "cli")]
mod cli;
mod macros;
#[cfg(any(feature = "client", feature = "async"))]
mod send;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;

#[doc(inline)]
pub use include_commands_core::{
    Bounded, EnvError, InvalidValue, Message, Prompt, Rendered, Upload,
    spec::{CommandSet, Role, Spec},
    typed::{Command, CommandEnum},
};

#[cfg(feature = "catalog")]
#[doc(no_inline)]
pub use catalog::{Catalog, Trust};
#[cfg(feature = "cli")]
pub use cli::{Cli, Invocation};
#[cfg(feature = "async")]
pub use send::AsyncClient;
#[cfg(feature = "client")]
pub use send::Client;
#[cfg(any(feature = "client", feature = "async"))]
pub use {
    include_commands_core::contract::ContractError,
    send::{Answer, Backend, BackendError, BackendErrorKind, Error, Finish, Reply, Request, Usage},
};

/// An answer, or a part of one, that has no better type.
#[cfg(any(feature = "schema", feature = "client", feature = "async"))]
pub type Json = serde_json::Value;

/// An answer that has no better type. It is `serde_json::Value` once there is a client to get one.
#[cfg(not(any(feature = "schema", feature = "client", feature = "async")))]
#[derive(Debug, Clone, PartialEq)]
pub enum Json {}

/// Commands, models and backends as plain data, for generic code.
pub mod spec {
    #[doc(inline)]
    pub use include_commands_core::{List, Shared, Text, Value, spec::*};
}
