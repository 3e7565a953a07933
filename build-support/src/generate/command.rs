//! A command's struct.

use proc_macro2::TokenStream;
use quote::quote;

use super::data::Emit;
use super::fields::{self, StructField};
use super::methods::{constructor, render, render_claude};
use super::syntax::{doc, ident};
use super::types::Site;
use super::unroll;

pub fn items(mut site: Site<'_, '_>) -> TokenStream {
    let (command, pool) = (site.command, site.pool);
    let spec = command.spec;
    let name = ident(&command.name);
    let fields = fields::of(&mut site);
    let output = site.answer_type();
    let helpers = site.items;

    let doc = doc(&spec.description, || format!("The command {}.", spec.name));
    let declarations =
        fields.iter().map(|StructField { name, doc, r#type, .. }| quote!(#doc pub #name: #r#type));
    let body = if fields.is_empty() { quote!(;) } else { quote!({ #(#declarations,)* }) };
    let constructor = constructor(&fields);
    let default = fields
        .iter()
        .all(|field| field.initial.is_some())
        .then(|| quote!(impl __ic::Default for #name { fn default() -> Self { Self::new() } }));
    let render = match &spec.claude {
        Some(claude) => render_claude(claude, &fields),
        None => render(spec, &fields, &output, unroll::body(spec, &name, &fields, pool)),
    };
    let data = spec.emit(pool);
    quote! {
        #doc
        #[derive(Debug, Clone, PartialEq)]
        pub struct #name #body

        impl #name {
            #constructor
            #render
        }

        #default

        impl __ic::IsCommand for #name {}

        impl __ic::Command for #name {
            type Output = #output;
            const SPEC: &'static __ic::Spec = &#data;
        }

        #helpers
    }
}
