//! Prompts as typed structs, for a program that has a model client of its own.
//!
//! ```
//! use include_commands::{Bounded, Role};
//! use render_only::{Explain, ExplainLanguage};
//!
//! let explain = Explain { language: ExplainLanguage::CPlusPlus, sentences: Bounded::of::<2>() };
//! let prompt = explain.render("auto x = std::move(y);");
//!
//! assert_eq!(prompt.text(), "Explain this in at most 2 sentences:\n\nauto x = std::move(y);");
//! assert_eq!(prompt.messages()[0].role, Role::System);
//! assert_eq!(prompt.messages()[0].content, "You explain C++ to a reader who is new to it.");
//! ```

include_commands::include_commands!("commands");
