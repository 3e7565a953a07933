//! A struct for a record.

use include_commands_core::read::names::{Namespace, field_name, type_name};
use include_commands_core::types::{Id, Others, Property, Record, Type};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::view::View;
use super::{Null, Types};
use crate::generate::syntax::{doc, ident};

impl<'s> Types<'s, '_, '_> {
    pub(super) fn record(
        &mut self,
        id: Id,
        name: &Ident,
        record: &'s Record,
        hint: &str,
    ) -> TokenStream {
        let tag = self.tag(id, record);
        let (mut names, mut fields, mut view) = (Namespace::default(), Vec::new(), View::default());
        let mut readers = Vec::new();
        for property in &record.properties {
            match tag.filter(|(key, _)| *key == property.key) {
                Some((key, value)) => view.add_tag(key, value),
                None => {
                    let field = ident(&names.claim(field_name(&property.key)));
                    fields.push(self.field(&field, property));
                    view.add(&field, property);
                    let key = &property.key;
                    let take = if property.required { quote!(required) } else { quote!(optional) };
                    readers.push(quote!(#field: __all.#take::<_, __D::Error>(#key)?));
                }
            }
        }
        let mut reader = None;
        if let Others::Kept(values) = record.others {
            let (field, map) = (ident(&names.claim("other".to_owned())), self.map(values, hint));
            fields.push(quote! {
                /// The properties that have no field.
                #[serde(flatten)]
                pub #field: #map
            });
            view.add_others(&field);
            readers.push(quote!(#field: __all.others::<_, __D::Error>()?));
            reader = self.has_serde.then(|| deserialize_impl(name, &readers));
        }
        let derives = match reader {
            Some(_) => self.deriving(id, &quote!(__ic::serde::Serialize)),
            None => self.derives(id),
        };
        let tag = tag.map(|(key, value)| quote!(#[serde(tag = #key, rename = #value)]));
        let view = self.are_fields().then(|| view.items(name, self.has_serde));
        quote! {
            #derives
            #tag
            #[derive(Debug, Clone, PartialEq)]
            pub struct #name { #(#fields,)* }
            #reader
            #view
        }
    }

    /// The constant by which a union tells this record. The variant says it, so it gets no field.
    fn tag(&self, id: Id, record: &'s Record) -> Option<(&'s str, &'s str)> {
        let model = self.model;
        let constant = |property: &'s Property| match &model[property.r#type] {
            Type::Constant(value) if property.required => Some((&*property.key, &**value)),
            _ => None,
        };
        let tag = record.properties.iter().find_map(constant)?;
        let has_it = |r#type: &Type| matches!(r#type, Type::Union(all) if all.iter().any(|it| model.resolve(it.r#type) == id));
        (!matches!(record.others, Others::Kept(_)) && model.types().any(has_it)).then_some(tag)
    }

    fn field(&mut self, name: &Ident, property: &Property) -> TokenStream {
        let Property { key, required, .. } = property;
        let found = self.of(property.r#type, &format!("{}{}", self.scope, type_name(key)));
        let found = if *required { found } else { found.or_null() };
        let is_absent = match found.null {
            Some(Null::Json) => "__ic::Json::is_null",
            _ => "__ic::Option::is_none",
        };
        let optional = (!required).then(|| quote!(, default, skip_serializing_if = #is_absent));
        let (doc, tokens) = (doc(&property.doc, || key.clone()), found.tokens);
        let serde = self.serde(quote!(rename = #key #optional));
        quote!(#doc #serde pub #name: #tokens)
    }
}

/// Under `#[serde(flatten)]`, a derived one would round the integers beyond 64 bits.
fn deserialize_impl(name: &Ident, readers: &[TokenStream]) -> TokenStream {
    quote! {
        impl<'de> __ic::serde::Deserialize<'de> for #name {
            fn deserialize<__D: __ic::serde::Deserializer<'de>>(__from: __D) -> __ic::Result<Self, __D::Error> {
                let mut __all = __ic::Properties::read(__from)?;
                __ic::Ok(Self { #(#readers,)* })
            }
        }
    }
}
