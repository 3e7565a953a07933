//! The inside of `include-commands`. Depend on that crate:
//! this one has no stable interface of its own.
//!
//! A command is data. The reader (feature `parse`) turns files into checked [`spec::Spec`] values,
//! and one renderer fills them in, whether they were compiled in or found at run time.

mod bind;
mod bounded;
mod content;
mod dynamic;
mod field;
mod history;
mod media;
#[cfg(feature = "json")]
mod mend;
mod prompt;
#[cfg(feature = "schema")]
mod record;
mod render;
#[cfg(feature = "schema")]
mod rounding;
mod seal;
mod shared;
mod skill;
mod turn;
#[cfg(feature = "schema")]
mod validator;
mod value;
mod words;

#[cfg(feature = "parse")]
pub mod case;
#[cfg(feature = "json")]
pub mod contract;
#[cfg(feature = "json")]
pub mod json;
pub mod providers;
#[cfg(feature = "parse")]
pub mod read;
pub mod reasoning;
#[cfg(feature = "schema")]
pub mod schema;
pub mod spec;
pub mod typed;
#[cfg(feature = "json")]
pub mod types;
#[cfg(feature = "schema")]
pub mod union;

pub use bind::{ArgError, Call};
pub use bounded::{Bounded, InvalidValue};
pub use content::{Content, IntoInput, Placed};
pub use dynamic::{DynamicContext, Gathered, Mention, ShellSpan};
pub use field::{Field, Fields};
pub use history::fixed_lead;
pub use media::{Document, Image, Media};
pub use prompt::{EnvError, Message, Prompt, Rendered, Upload};
pub use render::fill_template;
pub use seal::{IsCommand, IsKeyword, Seal};
pub use shared::{List, Shared, Text};
pub use turn::Turn;
pub use value::{Entries, Items, Value, ValueRef};
pub use words::{Place, Split, Words, split_invocation};
