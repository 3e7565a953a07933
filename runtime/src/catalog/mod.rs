//! Expands `/name …` in a program that takes text from a person: an agent, a bot, an editor.
//!
//! ```
//! use include_commands::Catalog;
//!
//! let catalog = Catalog::builder().command("fix-issue", "Fix issue $0 at $1 priority.").build();
//! let expansion = catalog.expand("/fix-issue 123 high")?.expect("it is a command");
//! assert_eq!(expansion.message, "Fix issue 123 at high priority.");
//! assert_eq!(catalog.expand("/usr/bin/env")?, None);
//! # Ok::<(), include_commands::catalog::ExpandError>(())
//! ```
//!
//! The host has a part to play:
//!
//! - Expand only what a person typed, before any hook sees it, and never the output of a tool or a
//!   model.
//! - A catalog runs and reads nothing. [`Expansion::resolve`] does, for a command that you trust.
//! - Keep the model, the effort and `disallowed_tools` in force across hand-overs and a resume.
//! - Treat `allowed_tools` as a grant for the one run that the command starts, and only where you
//!   ask for permissions at all.

mod builder;
mod expansion;
mod loader;

use std::collections::BTreeMap;

use include_commands_core::spec::Spec;
use include_commands_core::{Place, Shared, split_invocation};

pub use builder::{CatalogBuilder, Trust};
pub use expansion::{ExpandError, Expansion, Listing, Resolved, Source, ToolRule, Turn};
#[doc(inline)]
pub use include_commands_core::read::{Diagnostic, Fix, Lint, Location, Options, Severity};

/// The commands that a person can type, from code and from folders.
#[derive(Debug, Clone)]
pub struct Catalog {
    /// By their slash names.
    commands: BTreeMap<String, (Shared<Spec>, Source)>,
    diagnostics: Vec<Diagnostic>,
    project_dir: Option<String>,
}

impl Catalog {
    /// Starts with no source. Only those that you name are read.
    pub fn builder() -> CatalogBuilder {
        CatalogBuilder::default()
    }

    /// The expansion of `text`, or `None` if it names no command and is to be sent on as it is.
    ///
    /// Only a TOML command can fail, since only it has types.
    pub fn expand(&self, text: &str) -> Result<Option<Expansion>, ExpandError> {
        self.expand_at(text, None)
    }

    /// As [`Self::expand`], with a value for `${CLAUDE_SESSION_ID}`.
    pub fn expand_in_thread(
        &self,
        text: &str,
        thread_id: &str,
    ) -> Result<Option<Expansion>, ExpandError> {
        self.expand_at(text, Some(thread_id))
    }

    fn expand_at(
        &self,
        text: &str,
        session_id: Option<&str>,
    ) -> Result<Option<Expansion>, ExpandError> {
        let place =
            Place { project_dir: self.project_dir.as_deref(), session_id, ..Place::NOWHERE };
        let found = split_invocation(text)
            .and_then(|(name, arguments)| Some((self.commands.get(name)?, arguments)));
        found
            .map(|((spec, source), arguments)| Expansion::new(spec, source, arguments, place))
            .transpose()
    }

    /// Every command, sorted by name, for a menu.
    pub fn list(&self) -> Vec<Listing> {
        self.commands.values().map(|(spec, source)| Listing::new(spec, source)).collect()
    }

    /// The command with this name, as data.
    pub fn spec(&self, name: &str) -> Option<&Spec> {
        self.commands.get(name).map(|(spec, _)| &**spec)
    }

    /// The problems in the files. An error means that a file was skipped; a warning skips nothing.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}
