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
        for property in &record.properties {
            match tag.filter(|(key, _)| *key == property.key) {
                Some((key, value)) => view.add_tag(key, value),
                None => {
                    let field = ident(&names.claim(field_name(&property.key)));
                    fields.push(self.field(&field, property));
                    view.add(&field, property);
                }
            }
        }
        if let Others::Kept(values) = record.others {
            let (field, map) = (ident(&names.claim("other".to_owned())), self.map(values, hint));
            fields.push(quote! {
                /// The properties that have no field.
                #[serde(flatten)]
                pub #field: #map
            });
            view.add_others(&field);
        }
        let derives = self.derives(id);
        let tag = tag.map(|(key, value)| quote!(#[serde(tag = #key, rename = #value)]));
        let view = self.are_fields().then(|| view.items(name, self.has_serde));
        quote! {
            #derives
            #tag
            #[derive(Debug, Clone, PartialEq)]
            pub struct #name { #(#fields,)* }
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
