//! Rust types for the type model of a schema.

mod record;
mod registry;
mod union;
mod view;

use std::collections::HashMap;

use include_commands_core::json::Json;
use include_commands_core::read::names::type_name;
use include_commands_core::spec::{Arg, Format};
use include_commands_core::types::{Choice as Value, Id, Model, Type, Width};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

pub use registry::Registry;

use super::choice::Choice;
use super::modules::{CommandPath, Module};
use super::pool::Pool;
use super::syntax::doc;

/// Where the types of one command are declared.
pub struct Site<'a, 'f> {
    pub command: &'a CommandPath<'a>,
    pub module: &'a mut Module,
    pub registry: &'a mut Registry<'f>,
    pub pool: &'a Pool,
    pub items: TokenStream,
}

impl Site<'_, '_> {
    /// The type of the command's answer.
    pub fn answer_type(&mut self) -> TokenStream {
        let contract = &self.command.spec.settings.output;
        let Some(schema) = &contract.schema else {
            return if contract.format == Format::Json {
                quote!(__ic::Json)
            } else {
                quote!(__ic::String)
            };
        };
        let name = &*self.command.spec.name;
        self.items.extend(quote!(__ic::require_schema!(#name);));
        let model = Model::of(&Json::parse(schema).unwrap_or(Json::Null));
        let tokens = Types::new(self, schema, &model, true).of(model.root, "Output").tokens;
        let usual = format!("{}Output", self.command.name);
        if !self.module.has(&usual) {
            let usual = self.module.helper(usual);
            self.items.extend(quote!(#[doc = "The answer."] pub type #usual = #tokens;));
        }
        tokens
    }

    /// The type of one value of `arg`, which meets `schema`.
    pub fn record_type(&mut self, arg: &Arg, schema: &str, is_shared: bool) -> TokenStream {
        let name = &*self.command.spec.name;
        self.items.extend(match is_shared {
            true => quote!(__ic::require_schema!(#name);),
            false => quote!(__ic::require_schema_to_parse!(#name);),
        });
        let model = Model::of(&arg.kind.schema());
        let hint = type_name(&arg.name) + if arg.multiple { "Item" } else { "" };
        let mut types = Types::new(self, schema, &model, is_shared);
        types.scope.clone_from(&hint);
        types.of(model.root, &hint).tokens
    }
}

#[derive(Clone)]
struct RustType {
    tokens: TokenStream,
    /// How it holds `null`, if it can.
    null: Option<Null>,
}

#[derive(Clone, Copy)]
enum Null {
    Option,
    Json,
}

impl RustType {
    fn plain(tokens: TokenStream) -> Self {
        Self { tokens, null: None }
    }

    fn json() -> Self {
        Self { tokens: quote!(__ic::Json), null: Some(Null::Json) }
    }

    fn or_null(self) -> Self {
        let tokens = &self.tokens;
        if self.null.is_some() {
            self
        } else {
            Self { tokens: quote!(__ic::Option<#tokens>), null: Some(Null::Option) }
        }
    }
}

/// The types of one schema.
struct Types<'s, 'a, 'f> {
    site: &'s mut Site<'a, 'f>,
    schema: &'s str,
    model: &'s Model,
    /// Whether they implement serde's traits. An argument's `fields` do without any other crate.
    has_serde: bool,
    /// The static that its unions choose their variants by, once there is one.
    lazy_schema: Option<Ident>,
    done: HashMap<Id, RustType>,
    /// The types that enclose the one in hand, with the name of each that has one.
    open: Vec<(Id, Option<Ident>)>,
    /// What the names of the types within an unnamed variant start with.
    scope: String,
}

impl<'s, 'a, 'f> Types<'s, 'a, 'f> {
    fn new(site: &'s mut Site<'a, 'f>, schema: &'s str, model: &'s Model, has_serde: bool) -> Self {
        Self {
            has_serde,
            site,
            schema,
            model,
            lazy_schema: None,
            done: HashMap::new(),
            open: Vec::new(),
            scope: String::new(),
        }
    }

    /// `hint` names the type, unless it is a definition.
    fn of(&mut self, id: Id, hint: &str) -> RustType {
        let id = self.model.resolve(id);
        if let Some(done) = self.done.get(&id) {
            return done.clone();
        }
        if let Some(name) = self.open_name(id) {
            return RustType::plain(quote!(__ic::Box<#name>));
        }
        // Only a type with a name can hold itself.
        let mut unnamed = self.open.iter().rev().take_while(|(_, name)| name.is_none());
        if unnamed.any(|(open, _)| *open == id) {
            return RustType::json();
        }
        let name = self.model.node(id).name.as_deref().map(type_name);
        let scope =
            if name.is_some() { std::mem::take(&mut self.scope) } else { self.scope.clone() };
        self.open.push((id, None));
        let made = self.make(id, name.as_deref().unwrap_or(hint));
        self.open.pop();
        self.scope = scope;
        self.done.insert(id, made.clone());
        made
    }

    fn open_name(&self, id: Id) -> Option<&Ident> {
        self.open.iter().find_map(|(open, name)| name.as_ref().filter(|_| *open == id))
    }

    /// The type of the items of a `Vec` or a map, which need no box to be recursive.
    fn of_items(&mut self, id: Id, hint: &str) -> TokenStream {
        match self.open_name(self.model.resolve(id)) {
            Some(name) => quote!(#name),
            None => self.of(id, hint).tokens,
        }
    }

    fn map(&mut self, values: Id, hint: &str) -> TokenStream {
        let value = self.of_items(values, &format!("{hint}Value"));
        quote!(__ic::BTreeMap<__ic::String, #value>)
    }

    fn make(&mut self, id: Id, hint: &str) -> RustType {
        RustType::plain(match &self.model[id] {
            Type::Any | Type::FreeForm | Type::Null | Type::Media | Type::Alias(_) => {
                return RustType::json();
            }
            Type::Union(variants) if variants.is_empty() => return RustType::json(),
            Type::Optional(inner) => return self.of(*inner, hint).or_null(),
            Type::Boolean => quote!(bool),
            Type::Integer(Width::I64) => quote!(i64),
            Type::Integer(Width::U64) => quote!(u64),
            Type::Integer(Width::I128) => quote!(i128),
            Type::Integer(Width::U128) => quote!(u128),
            Type::Number => quote!(f64),
            Type::Text | Type::Constant(_) => quote!(__ic::String),
            Type::List(item) => {
                let item = self.of_items(*item, &format!("{hint}Item"));
                quote!(__ic::Vec<#item>)
            }
            Type::Tuple(items) => {
                let items = items
                    .iter()
                    .enumerate()
                    .map(|(at, item)| self.of(*item, &format!("{hint}Item{at}")).tokens);
                quote!((#(#items,)*))
            }
            Type::Map(values) => self.map(*values, hint),
            Type::Enum(values) => {
                self.named(id, hint, |types, name| types.choice(id, name, values))
            }
            Type::Record(record) => {
                self.named(id, hint, |types, name| types.record(id, name, record, hint))
            }
            Type::Union(variants) => {
                self.named(id, hint, |types, name| types.union(id, name, variants, hint))
            }
        })
    }

    /// Gives a type its name here. If another command has declared it, that name is an alias; but
    /// `declare` still runs, so that the types within it get their names too.
    fn named(
        &mut self,
        id: Id,
        hint: &str,
        declare: impl FnOnce(&mut Self, &Ident) -> TokenStream,
    ) -> TokenStream {
        let command = self.site.command;
        let name = self.site.module.helper(format!("{}{hint}", command.name));
        if let Some((_, open)) = self.open.last_mut() {
            *open = Some(name.clone());
        }
        let (node, path) = (self.model.node(id), command.beside(&name));
        let earlier =
            self.has_serde.then(|| self.site.registry.claim(self.schema, node, path)).flatten();
        let declaration = declare(self, &name);
        let up = command.modules.iter().map(|_| quote!(super::));
        self.site.items.extend(match earlier {
            Some(path) => quote!(pub use self::#(#up)* #path as #name;),
            None => declaration,
        });
        quote!(#name)
    }

    /// Whether the types can stand in a prompt, which costs some time to compile.
    fn are_fields(&self) -> bool {
        !self.has_serde || self.site.registry.has_arguments
    }

    fn doc(&self, id: Id) -> TokenStream {
        let what = if self.has_serde { "An answer" } else { "An argument" };
        doc(&self.model.node(id).doc, || format!("{what}, or a part of one."))
    }

    /// `#[serde(…)]`, where serde is used.
    fn serde(&self, settings: TokenStream) -> Option<TokenStream> {
        self.has_serde.then(|| quote!(#[serde(#settings)]))
    }

    fn derives(&self, id: Id) -> TokenStream {
        self.deriving(id, &quote!(__ic::serde::Deserialize, __ic::serde::Serialize))
    }

    fn deriving(&self, id: Id, traits: &TokenStream) -> TokenStream {
        let (doc, path) = (self.doc(id), self.serde(quote!(crate = "__ic::serde")));
        let derive = self.has_serde.then(|| quote!(#[derive(#traits)]));
        quote!(#doc #derive #path)
    }

    fn choice(&self, id: Id, name: &Ident, values: &[Value]) -> TokenStream {
        let choice = Choice::new(name.clone(), values.iter().map(|it| &*it.value).collect());
        let mut items = choice.items(&self.derives(id), |at| {
            let Value { value, doc: text } = &values[at];
            let (doc, rename) =
                (doc(text, || format!("\"{value}\"")), self.serde(quote!(rename = #value)));
            quote!(#doc #rename)
        });
        items.extend(self.are_fields().then(|| choice.as_field()));
        items
    }
}
