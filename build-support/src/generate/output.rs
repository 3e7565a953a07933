//! The Rust type of an answer, from its JSON Schema.

use std::collections::{HashMap, HashSet};

use include_commands_core::json::{Json, last_of_each, unescape_reference};
use include_commands_core::read::names::{Namespace, field_name, type_name};
use include_commands_core::spec::Format;
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::choice::Choice;
use super::modules::{CommandPath, Module};
use super::syntax::{doc, ident};

/// The type, with its declarations added to `items`.
pub fn answer_type(
    command: &CommandPath<'_>,
    module: &mut Module,
    items: &mut TokenStream,
) -> TokenStream {
    let contract = &command.spec.settings.output;
    let Some(root) = contract.schema.as_deref().and_then(|schema| Json::parse(schema).ok()) else {
        return if contract.format == Format::Json {
            quote!(__ic::Json)
        } else {
            quote!(__ic::String)
        };
    };
    let name = &*command.spec.name;
    items.extend(quote!(__ic::require_schema!(#name);));
    let mut types = Types {
        root: &root,
        prefix: &command.name,
        module,
        items,
        named: HashMap::new(),
        open: Vec::new(),
    };
    types.of(&root, "Output").tokens
}

#[derive(Clone)]
struct Type {
    tokens: TokenStream,
    admits_null: bool,
}

impl Type {
    fn plain(tokens: TokenStream) -> Self {
        Self { tokens, admits_null: false }
    }

    fn any() -> Self {
        Self { tokens: quote!(__ic::Json), admits_null: true }
    }

    fn or_null(self) -> Self {
        let tokens = &self.tokens;
        if self.admits_null {
            self
        } else {
            Self { tokens: quote!(__ic::Option<#tokens>), admits_null: true }
        }
    }
}

struct Types<'a, 'm> {
    root: &'a Json,
    prefix: &'a str,
    module: &'m mut Module,
    items: &'m mut TokenStream,
    /// Each part of the schema that has its type, so that all references to it share one.
    named: HashMap<*const Json, Type>,
    /// The parts that enclose the one in hand, with the name of each that is a struct.
    open: Vec<(&'a Json, Option<Ident>)>,
}

impl<'a> Types<'a, '_> {
    const MOST_LEVELS: usize = 64;

    fn of(&mut self, schema: &'a Json, hint: &str) -> Type {
        if let Some(known) = self.named.get(&std::ptr::from_ref(schema)) {
            return known.clone();
        }
        match self.open.iter().find(|(open, _)| std::ptr::eq(*open, schema)) {
            Some((_, Some(name))) => {
                let boxed = Type::plain(quote!(__ic::Box<#name>));
                return if schema.schema_types().contains(&"null") {
                    boxed.or_null()
                } else {
                    boxed
                };
            }
            Some((_, None)) => return Type::any(),
            None if self.open.len() == Self::MOST_LEVELS => return Type::any(),
            None => self.open.push((schema, None)),
        }
        let found = self.infer(schema, hint);
        self.open.pop();
        self.named.insert(schema, found.clone());
        found
    }

    /// The type of the items of a `Vec` or a map, which need no box to be recursive.
    fn of_items(&mut self, schema: Option<&'a Json>, hint: &str) -> TokenStream {
        let Some(schema) = schema else { return Type::any().tokens };
        let target =
            self.root.referred_by(schema).filter(|target| !target.schema_types().contains(&"null"));
        match self
            .open
            .iter()
            .find(|(open, _)| target.is_some_and(|target| std::ptr::eq(*open, target)))
        {
            Some((_, Some(name))) => quote!(#name),
            _ => self.of(schema, hint).tokens,
        }
    }

    fn infer(&mut self, schema: &'a Json, hint: &str) -> Type {
        if let Some(reference) = schema.get("$ref") {
            let name = reference
                .as_str()
                .and_then(|it| it.rsplit_once('/'))
                .map_or(hint, |(_, name)| name);
            let target =
                self.root.referred_by(schema).filter(|_| schema.get("properties").is_none());
            return target.map_or_else(Type::any, |target| {
                self.of(target, &type_name(&unescape_reference(name)))
            });
        }
        if let Some(values) = schema.get("enum").map(Json::items)
            && let Some(choice) = self.choice(schema, values, hint)
        {
            return choice;
        }
        let mut types = schema.schema_types();
        let admits_null = types.contains(&"null");
        types.retain(|name| *name != "null");
        let found = match types[..] {
            ["string"] => Type::plain(quote!(__ic::String)),
            ["integer"] => Type::plain(quote!(i64)),
            ["number"] | ["integer", "number"] | ["number", "integer"] => Type::plain(quote!(f64)),
            ["boolean"] => Type::plain(quote!(bool)),
            ["array"] => {
                let items = schema.get("items").filter(|_| schema.get("prefixItems").is_none());
                let item = self.of_items(items, &format!("{hint}Item"));
                Type::plain(quote!(__ic::Vec<#item>))
            }
            ["object"] => self.object(schema, hint),
            [] if !admits_null && schema.get("properties").is_some() => self.object(schema, hint),
            [] => self.alternatives(schema, hint),
            _ => Type::any(),
        };
        if admits_null { found.or_null() } else { found }
    }

    /// One alternative, perhaps beside `null`.
    fn alternatives(&mut self, schema: &'a Json, hint: &str) -> Type {
        let list = ["anyOf", "oneOf", "allOf"].into_iter().find_map(|key| schema.get(key));
        let (nulls, others): (Vec<_>, Vec<_>) =
            list.iter().flat_map(|it| it.items()).partition(|it| it.schema_types() == ["null"]);
        match others[..] {
            [only] if nulls.is_empty() => self.of(only, hint),
            [only] => self.of(only, hint).or_null(),
            _ => Type::any(),
        }
    }

    fn choice(&mut self, schema: &Json, values: &[Json], hint: &str) -> Option<Type> {
        let strings = values.iter().filter(|value| **value != Json::Null).map(Json::as_str);
        let mut strings =
            strings.collect::<Option<Vec<_>>>().filter(|strings| !strings.is_empty())?;
        let mut seen = HashSet::new();
        strings.retain(|value| seen.insert(*value));
        let name = self.module.helper(format!("{}{hint}", self.prefix));
        let attributes = attributes(schema);
        self.items.extend(
            Choice::new(name.clone(), strings)
                .items(&attributes, |value| quote!(#[serde(rename = #value)])),
        );
        let found = Type::plain(quote!(#name));
        Some(if values.contains(&Json::Null) { found.or_null() } else { found })
    }

    fn object(&mut self, schema: &'a Json, hint: &str) -> Type {
        let others = other_properties(schema);
        let properties = schema.get("properties").map_or(&[][..], Json::entries);
        if properties.is_empty() {
            let values = others.filter(|values| !values.entries().is_empty());
            return values.map_or_else(Type::any, |values| Type::plain(self.map(values, hint)));
        }
        let name = self.module.helper(format!("{}{hint}", self.prefix));
        if let Some((_, open)) = self.open.last_mut() {
            *open = Some(name.clone());
        }
        let required: HashSet<_> = required(schema).collect();
        let mut names = Namespace::default();
        let mut fields = Vec::new();
        for (key, property) in last_of_each(properties.iter(), |(key, _)| key) {
            let field = ident(&names.claim(field_name(key)));
            fields.push(self.field(&field, key, property, required.contains(key.as_str())));
        }
        if let Some(others) = others {
            let (field, map) = (ident(&names.claim("other".to_owned())), self.map(others, hint));
            fields.push(quote! {
                /// The properties that have no field.
                #[serde(flatten)]
                pub #field: #map
            });
        }
        let attributes = attributes(schema);
        self.items.extend(quote! {
            #attributes
            #[derive(Debug, Clone, PartialEq)]
            pub struct #name { #(#fields,)* }
        });
        Type::plain(quote!(#name))
    }

    fn field(
        &mut self,
        name: &Ident,
        key: &str,
        schema: &'a Json,
        is_required: bool,
    ) -> TokenStream {
        let found = self.of(schema, &type_name(key));
        let found = if is_required { found } else { found.or_null() };
        let is_any = found.tokens.to_string() == Type::any().tokens.to_string();
        let is_absent = if is_any { "__ic::Json::is_null" } else { "__ic::Option::is_none" };
        let optional = (!is_required).then(|| quote!(, default, skip_serializing_if = #is_absent));
        let (doc, tokens) = (doc(description(schema), || key.to_owned()), found.tokens);
        quote!(#doc #[serde(rename = #key #optional)] pub #name: #tokens)
    }

    fn map(&mut self, values: &'a Json, hint: &str) -> TokenStream {
        let value = self.of_items(Some(values), &format!("{hint}Value"));
        quote!(__ic::BTreeMap<__ic::String, #value>)
    }
}

fn required(schema: &Json) -> impl Iterator<Item = &str> {
    schema.get("required").into_iter().flat_map(Json::items).filter_map(Json::as_str)
}

/// The schema of the properties that `properties` does not list, if it invites any. A struct without
/// a place for them would lose them.
fn other_properties(schema: &Json) -> Option<&Json> {
    const BRANCHES: [&str; 7] =
        ["allOf", "anyOf", "dependencies", "dependentSchemas", "else", "oneOf", "then"];
    static ANY: Json = Json::Bool(true);
    let declares = |json: &Json| {
        ["\"properties\"", "\"$ref\""].iter().any(|key| json.to_string().contains(key))
    };
    let is_listed = |name| schema.get("properties").is_some_and(|it| it.get(name).is_some());
    let has_more = BRANCHES.iter().filter_map(|key| schema.get(key)).any(declares)
        || schema.get("unevaluatedProperties").is_some_and(|it| *it != Json::Bool(false))
        || !required(schema).all(is_listed);
    match schema.get("additionalProperties") {
        _ if schema.get("patternProperties").is_some() => Some(&ANY),
        Some(Json::Bool(false)) => None,
        declared => declared.or(has_more.then_some(&ANY)),
    }
}

fn description(schema: &Json) -> &str {
    schema.get("description").or(schema.get("title")).and_then(Json::as_str).unwrap_or_default()
}

fn attributes(schema: &Json) -> TokenStream {
    let doc = doc(description(schema), || "An answer, or a part of one.".to_owned());
    quote! {
        #doc
        #[derive(__ic::serde::Deserialize, __ic::serde::Serialize)]
        #[serde(crate = "__ic::serde")]
    }
}
