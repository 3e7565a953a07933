//! An enum of fixed strings, for an argument or for a part of an answer.

use std::collections::BTreeMap;

use include_commands_core::read::names::{Namespace, variant_name};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::syntax::{field_impl, ident};

pub struct Choice<'a> {
    pub name: Ident,
    values: Vec<&'a str>,
    variants: Vec<Ident>,
}

impl<'a> Choice<'a> {
    pub fn new(name: Ident, values: Vec<&'a str>) -> Self {
        let mut names = Namespace::default();
        names.claim("ALL".to_owned());
        // Of `a` and `a!`, the one that is nothing but its name gets that name.
        let mut order: Vec<_> = values.iter().enumerate().collect();
        order.sort_by_key(|(_, value)| !value.chars().all(char::is_alphanumeric));
        let named: BTreeMap<_, _> = order
            .into_iter()
            .map(|(index, value)| (index, ident(&names.claim(variant_name(value)))))
            .collect();
        let variants = named.into_values().collect();
        Self { name, values, variants }
    }

    /// The variant for one of the values.
    pub fn variant(&self, value: &str) -> TokenStream {
        let name = &self.name;
        let variant =
            self.values.iter().position(|it| *it == value).map(|index| &self.variants[index]);
        quote!(#name::#variant)
    }

    /// What lets the enum stand in a prompt.
    pub fn as_field(&self) -> TokenStream {
        field_impl(
            &self.name,
            &quote!(__ic::ValueRef::Text(self.as_str())),
            &quote!(__ic::choice(__value)),
        )
    }

    /// The enum, with `attributes` on it and what `variant_attributes` gives for the place of each variant.
    pub fn items(
        &self,
        attributes: &TokenStream,
        variant_attributes: impl Fn(usize) -> TokenStream,
    ) -> TokenStream {
        let Self { name, values, variants } = self;
        let variant_attributes = (0..values.len()).map(variant_attributes);
        quote! {
            #attributes
            #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
            pub enum #name { #(#variant_attributes #variants,)* }

            impl #name {
                /// Every value, in the order of the file.
                pub const ALL: &'static [Self] = &[#(Self::#variants),*];

                /// The value as it is written in the file.
                #[must_use]
                pub const fn as_str(self) -> &'static str {
                    match self { #(Self::#variants => #values,)* }
                }
            }

            impl __ic::fmt::Display for #name {
                fn fmt(&self, f: &mut __ic::fmt::Formatter<'_>) -> __ic::fmt::Result {
                    f.pad(self.as_str())
                }
            }

            impl __ic::FromStr for #name {
                type Err = __ic::InvalidValue;

                fn from_str(text: &str) -> __ic::Result<Self, __ic::InvalidValue> {
                    __ic::choose(Self::ALL, Self::as_str, text)
                }
            }
        }
    }
}
