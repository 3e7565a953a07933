//! How the renderer sees a record's struct.

use include_commands_core::types::Property;
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use crate::generate::syntax::field_impl;

/// The parts of `impl Entries` and `impl Field`, a property at a time.
#[derive(Default)]
pub struct View {
    getters: Vec<TokenStream>,
    visits: Vec<TokenStream>,
    readers: Vec<TokenStream>,
}

impl View {
    pub fn add(&mut self, field: &Ident, Property { key, required, .. }: &Property) {
        let value = quote!(__ic::Field::value(&self.#field));
        self.getters.push(quote!(#key => #value));
        self.visits.push(match required {
            true => quote!(__visit(#key, #value)),
            false => quote!(__ic::visit_optional(__visit, #key, #value)),
        });
        self.readers.push(quote!(#field: __ic::entry(__value, #key)?));
    }

    /// Adds the constant of a union's variant, which has no field.
    pub fn add_tag(&mut self, key: &str, value: &str) {
        self.getters.push(quote!(#key => __ic::ValueRef::Text(#value)));
        self.visits.push(quote!(__visit(#key, __ic::ValueRef::Text(#value))));
    }

    pub fn add_others(&mut self, field: &Ident) {
        self.visits.push(quote!(__ic::Entries::each_entry(&self.#field, __visit)));
    }

    pub fn items(self, name: &Ident, has_serde: bool) -> TokenStream {
        let Self { getters, visits, readers } = self;
        let from_value = match has_serde {
            true => quote!(__ic::deserialize(__value)),
            false => quote!(__ic::Some(Self { #(#readers),* })),
        };
        let field = field_impl(name, &quote!(__ic::ValueRef::Record(self)), &from_value);
        quote! {
            #field

            impl __ic::Entries for #name {
                #[inline]
                fn get(&self, __key: &str) -> __ic::ValueRef<'_> {
                    match __key { #(#getters,)* _ => __ic::ValueRef::Absent }
                }

                fn each_entry(&self, __visit: &mut dyn ::core::ops::FnMut(&str, __ic::ValueRef<'_>)) {
                    #(#visits;)*
                }
            }
        }
    }
}
