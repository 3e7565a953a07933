//! Users' text as Rust names and documentation.

use include_commands_core::read::text::is_harmful;
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

const KEYWORDS: [&str; 48] = [
    "abstract", "as", "async", "await", "become", "box", "break", "const", "continue", "do", "dyn",
    "else", "enum", "extern", "false", "final", "fn", "for", "gen", "if", "impl", "in", "let",
    "loop", "macro", "match", "mod", "move", "mut", "override", "priv", "pub", "ref", "return",
    "static", "struct", "trait", "true", "try", "type", "typeof", "unsafe", "unsized", "use",
    "virtual", "where", "while", "yield",
];

/// The identifier for a name that the reader's `names` made.
pub fn ident(name: &str) -> Ident {
    let new = if KEYWORDS.binary_search(&name).is_ok() { Ident::new_raw } else { Ident::new };
    new(name, Span::call_site())
}

/// Documentation that shows `text`, or else `fallback`, as it is. One line without markup can hold
/// no doctest, link or HTML.
pub fn doc(text: &str, fallback: impl FnOnce() -> String) -> TokenStream {
    let text = if text.trim().is_empty() { &fallback() } else { text };
    let mut line = String::with_capacity(text.len() + 1);
    for word in text.split_whitespace() {
        line.push(' ');
        for c in word.chars().filter(|&c| !is_harmful(c)) {
            // A heading, a rule or a list can only start the line.
            let starts_block = line[1..].bytes().all(|byte| byte.is_ascii_digit());
            if matches!(c, '\\' | '`' | '~' | '*' | '_' | '[' | ']' | '<' | '>' | '&')
                || (starts_block && c.is_ascii_punctuation())
            {
                line.push('\\');
            }
            line.push(c);
        }
    }
    quote!(#[doc = #line])
}

/// `impl Field`, from the bodies of its two functions. The second reads `__value`.
pub fn field_impl(name: &Ident, value: &TokenStream, from_value: &TokenStream) -> TokenStream {
    quote! {
        impl __ic::Field for #name {
            #[inline]
            fn value(&self) -> __ic::ValueRef<'_> { #value }

            fn from_value(__value: &__ic::Value) -> __ic::Option<Self> { #from_value }
        }
    }
}
