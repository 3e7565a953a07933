//! The procedural macros behind `include-commands`. Use them through that crate.

use include_commands_build::macros;
use proc_macro::TokenStream;

/// What `include_commands::include_commands!` expands to.
#[proc_macro]
pub fn include_commands(input: TokenStream) -> TokenStream {
    macros::include_commands(input.into()).into()
}

/// What `include_commands::include_generated!` expands to.
#[proc_macro]
pub fn include_generated(input: TokenStream) -> TokenStream {
    macros::include_generated(input.into()).into()
}

/// What `include_commands::test_commands!` expands to.
#[proc_macro]
pub fn test_commands(input: TokenStream) -> TokenStream {
    macros::test_commands(input.into()).into()
}
