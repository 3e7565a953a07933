//! The tree of modules, and the names within each.

use std::collections::BTreeMap;

use include_commands_core::read::names::{Namespace, RustPath};
use include_commands_core::spec::Spec;
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::syntax::{doc, ident};

/// Where a command's struct is.
pub struct CommandPath<'a> {
    pub spec: &'a Spec,
    pub modules: Vec<String>,
    pub name: String,
}

impl CommandPath<'_> {
    /// The struct, from the outermost module.
    pub fn path(&self) -> TokenStream {
        self.beside(&ident(&self.name))
    }

    /// An item of the same module, from the outermost one.
    pub fn beside(&self, name: &Ident) -> TokenStream {
        let modules = self.modules.iter().map(|module| ident(module));
        quote!(#(#modules::)* #name)
    }
}

#[derive(Default)]
pub struct Module {
    names: Namespace,
    /// The types that the command in hand has declared beside its struct.
    helpers: Vec<Ident>,
    items: TokenStream,
    children: BTreeMap<String, Module>,
}

impl Module {
    /// A name for a type that belongs to the command in hand.
    pub fn helper(&mut self, name: String) -> Ident {
        let name = ident(&self.names.claim(name));
        self.helpers.push(name.clone());
        name
    }

    /// A name for an item that only generated code uses.
    pub fn private_name(&mut self, name: &str) -> String {
        self.names.claim(name.to_owned())
    }

    pub fn has(&self, name: &str) -> bool {
        self.names.has(name)
    }

    /// Adds a command's items, or stand-ins for a broken command's.
    pub fn finish_command(&mut self, command: &CommandPath<'_>, items: Option<TokenStream>) {
        let helpers = std::mem::take(&mut self.helpers);
        self.items.extend(items.unwrap_or_else(|| {
            // The compiler says nothing of a failed import from a module that has a `compile_error!`,
            // nor of any use of the name. So the user sees the file's error, and no cascade.
            let up = command.modules.iter().map(|_| quote!(super::));
            let missing = quote!(#(#up)* super::__broken_command);
            let names = helpers.into_iter().chain([ident(&command.name)]);
            quote!(#(pub use #missing as #names;)*)
        }));
    }

    fn into_tokens(self, path: &str) -> TokenStream {
        let children = self.children.into_iter().map(|(name, child)| {
            let path = format!("{path}{name}/");
            let (doc, name) = (doc("", || format!("The commands in {path}.")), ident(&name));
            let items = child.into_tokens(&path);
            quote!(#doc pub mod #name { use super::{__ic, __shared}; #items })
        });
        let items = self.items;
        quote!(#items #(#children)*)
    }
}

pub struct Modules(Module);

impl Modules {
    /// Names every module and then every struct, so that lesser types give way to them.
    pub fn plan<'a>(specs: impl Iterator<Item = &'a Spec>) -> (Self, Vec<CommandPath<'a>>) {
        let mut root = Module::default();
        root.names.claim("Commands".to_owned());
        root.names.claim("COMMANDS".to_owned());
        let mut modules = Self(root);
        let command = |spec: &'a Spec| {
            let RustPath { modules, name } = RustPath::of(&spec.name);
            CommandPath { spec, modules, name }
        };
        let mut commands: Vec<_> = specs.map(command).collect();
        for command in &commands {
            modules.get(command);
        }
        for command in &mut commands {
            command.name = modules.get(command).names.claim(command.name.clone());
        }
        (modules, commands)
    }

    pub fn get(&mut self, command: &CommandPath<'_>) -> &mut Module {
        command.modules.iter().fold(&mut self.0, |module, name| {
            module.children.entry(name.clone()).or_insert_with(|| {
                module.names.claim(name.clone());
                Module::default()
            })
        })
    }

    pub fn into_tokens(self) -> TokenStream {
        self.0.into_tokens("")
    }
}
