//! The tests of `test_commands!`: a module for each command, and a function for each case.

use std::path::Path;

use include_commands_core::read::Options;
use include_commands_core::read::names::{Namespace, field_name};
use proc_macro2::{TokenStream, TokenTree};
use quote::quote;

use super::syntax::ident;

/// The module `cases`. `names` are sorted.
pub fn tests(
    runtime: &TokenTree,
    folders: &[String],
    options: &Options,
    names: &[&str],
    stamp: Option<&Path>,
) -> TokenStream {
    let private = quote!(#runtime::__private);
    let options = options_value(&private, options);
    let place = quote!(::core::env!("CARGO_MANIFEST_DIR"), &[#(#folders),*], &#options);
    let tests = module(names, 0, &|name| quote!(#private::replay(#place, #name)));
    let stamp = match stamp.and_then(Path::to_str) {
        Some(stamp) => quote!(#private::Some(#stamp)),
        None => quote!(#private::None),
    };
    quote! {
        #[cfg(test)]
        #[allow(non_snake_case)]
        mod cases {
            #tests

            #[test]
            fn added_since_the_build() {
                #private::replay_added(#place, &[#(#names),*], #stamp);
            }
        }
    }
}

/// The items for the cases `names`, which share their first `depth` segments.
fn module(names: &[&str], depth: usize, body: &dyn Fn(&str) -> TokenStream) -> TokenStream {
    let segment = |name: &str| name.split('/').nth(depth).unwrap_or_default().to_owned();
    let (here, below): (Vec<&str>, Vec<&str>) =
        names.iter().partition(|name| name.matches('/').count() == depth);
    let (mut functions, mut modules) = (Namespace::default(), Namespace::default());
    let mut items = TokenStream::new();
    for name in here {
        let (function, body) = (ident(&functions.claim(field_name(&segment(name)))), body(name));
        items.extend(quote!(#[test] fn #function() { #body; }));
    }
    for group in below.chunk_by(|a, b| segment(a) == segment(b)) {
        let name = ident(&modules.claim(field_name(&segment(group[0]))));
        let inner = module(group, depth + 1, body);
        items.extend(quote!(mod #name { #inner }));
    }
    items
}

fn options_value(private: &TokenStream, options: &Options) -> TokenStream {
    let Options { exclude, allow, .. } = options;
    let calls = [
        (!exclude.is_empty()).then(|| quote!(.exclude([#(#exclude),*]))),
        (!allow.is_empty()).then(|| quote!(.allow([#(#allow),*]))),
        options.one_based.then(|| quote!(.one_based())),
        options.deny_warnings.then(|| quote!(.deny_warnings())),
    ];
    quote!(#private::Options::default() #(#calls)*)
}
