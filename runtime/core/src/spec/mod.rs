//! Commands, models and backends as plain data.
//!
//! The reader makes these values and the generator writes them out as constants. `EMPTY` is what
//! a file that says nothing gives, so generated code spells out only the differences.

/// Defines an enum whose variants are spelled as fixed words in files.
macro_rules! keywords {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $word:literal,)* }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum $name { $($(#[$variant_doc])* $variant,)* }

        impl $crate::IsKeyword for $name {}

        impl $crate::spec::Keyword for $name {
            const ALL: &[Self] = &[$(Self::$variant),*];

            fn word(self) -> &'static str {
                match self { $(Self::$variant => $word,)* }
            }
        }
    };
}
#[cfg(feature = "parse")]
pub(crate) use keywords;

mod arg;
mod backend;
mod claude;
mod command;
mod dynamic;
mod model;
mod output;
mod owned_set;
mod resources;
mod set;
mod template;

pub use arg::{Arg, ArgKind};
pub use backend::{BackendKind, BackendSpec, KeyHeader, Operation, Protocol};
pub use claude::{Claude, ToolRule, Variable};
pub use command::{Input, InputMode, Role, Settings, Source, Spec, Turn};
pub use dynamic::{Dynamic, Script};
pub use model::{Generation, ModelSpec};
pub use output::{Contract, Format};
pub use owned_set::OwnedSet;
pub use resources::{Resource, Resources, Stored};
pub use set::{CommandSet, Package, RESERVED_NAMES};
pub use template::{Block, Path, Piece, Root, Template};

/// An enum whose variants are spelled as fixed words. This trait is sealed.
pub trait Keyword: crate::IsKeyword + Copy + 'static {
    /// Every variant.
    const ALL: &[Self];

    /// How this variant is spelled.
    fn word(self) -> &'static str;

    /// The variant that is spelled `word`.
    fn from_word(word: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|it| it.word() == word)
    }
}
