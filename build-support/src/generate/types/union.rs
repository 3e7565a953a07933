//! An enum for a union. serde's untagged enums take the first variant that a value can be forced
//! into, so these ask the validator which one it meets.

use include_commands_core::read::names::{Namespace, type_name, variant_name};
use include_commands_core::types::{Id, Type, Variant};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::Types;
use crate::generate::syntax::{doc, field_impl, ident};

/// What the enum needs of each of its variants.
#[derive(Default)]
struct Arms {
    names: Namespace,
    declarations: Vec<TokenStream>,
    writers: Vec<TokenStream>,
    readers: Vec<TokenStream>,
    views: Vec<TokenStream>,
}

impl Arms {
    fn add_constant(&mut self, at: usize, value: &str, text: &str) {
        let name = ident(&self.names.claim(variant_name(value)));
        let doc = doc(text, || format!("\"{value}\""));
        self.declarations.push(quote!(#doc #name));
        self.writers.push(quote!(Self::#name => __to.serialize_str(#value)));
        self.views.push(quote!(Self::#name => __ic::ValueRef::Text(#value)));
        self.readers.push(quote!((#at, __ic::Some(#value)) => __ic::Ok(Self::#name)));
    }

    fn add(&mut self, at: usize, name: &str, doc: &TokenStream, r#type: &TokenStream) {
        let name = ident(&self.names.claim(variant_name(name)));
        self.declarations.push(quote!(#doc #name(#r#type)));
        self.writers
            .push(quote!(Self::#name(__value) => __ic::serde::Serialize::serialize(__value, __to)));
        self.views.push(quote!(Self::#name(__value) => __ic::Field::value(__value)));
        self.readers.push(quote!((#at, _) => __exact.read().map(Self::#name)));
    }
}

impl Types<'_, '_, '_> {
    pub(super) fn union(
        &mut self,
        id: Id,
        name: &Ident,
        variants: &[Variant],
        hint: &str,
    ) -> TokenStream {
        let mut arms = Arms::default();
        for (at, variant) in variants.iter().enumerate() {
            let node = self.model.node(variant.r#type);
            match &node.r#type {
                Type::Constant(value) => arms.add_constant(at, value, &node.doc),
                Type::Enum(values) if node.name.is_none() => {
                    values.iter().for_each(|it| arms.add_constant(at, &it.value, &it.doc));
                }
                inner => {
                    let is_named = matches!(inner, Type::Record(_)) && variant.name != "object";
                    let hint = if is_named {
                        variant_name(&variant.name)
                    } else {
                        format!("{hint}{}", type_name(&variant.name))
                    };
                    let outer = std::mem::replace(&mut self.scope, hint.clone());
                    let r#type = self.of(variant.r#type, &hint).tokens;
                    self.scope = outer;
                    arms.add(at, &variant.name, &doc(&node.doc, || variant.name.clone()), &r#type);
                }
            }
        }
        let Arms { declarations, writers, readers, views, .. } = arms;
        let view = self.are_fields().then(|| {
            field_impl(
                name,
                &quote!(match self { #(#views,)* }),
                &quote!(__ic::deserialize(__value)),
            )
        });
        let (doc, schema) = (self.doc(id), self.lazy_schema());
        quote! {
            #doc
            #[derive(Debug, Clone, PartialEq)]
            pub enum #name { #(#declarations,)* }
            #view

            impl __ic::serde::Serialize for #name {
                fn serialize<__S: __ic::serde::Serializer>(&self, __to: __S) -> __ic::Result<__S::Ok, __S::Error> {
                    match self { #(#writers,)* }
                }
            }

            impl<'de> __ic::serde::Deserialize<'de> for #name {
                fn deserialize<__D: __ic::serde::Deserializer<'de>>(__from: __D) -> __ic::Result<Self, __D::Error> {
                    let (__variant, __value, __exact) = #schema.variant(#id, __from)?;
                    match (__variant, __value.as_str()) {
                        #(#readers,)*
                        _ => __ic::Err(__ic::no_variant()),
                    }
                }
            }
        }
    }

    fn lazy_schema(&mut self) -> Ident {
        if let Some(name) = &self.lazy_schema {
            return name.clone();
        }
        let name = format_ident!("{}", self.site.module.private_name("__SCHEMA"));
        let text = self.site.pool.string(self.schema);
        self.site
            .items
            .extend(quote!(static #name: __ic::LazySchema = __ic::LazySchema::new(#text);));
        self.lazy_schema.insert(name).clone()
    }
}
