//! The code of the macro, from a build script: a file that an editor can open and a debugger can
//! step through.
//!
//! ```
//! let prompt = with_builder::release::Notes::new("v2.0").render("Drop the old format");
//! assert!(prompt.text().starts_with("Write the release notes of v2.0"));
//! ```

include_commands::include_generated!("commands");
