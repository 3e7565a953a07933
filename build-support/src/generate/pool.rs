//! The long texts that stand in several places, as a partial does, each written once.

use std::collections::{HashMap, HashSet};

use include_commands_core::Text;
use include_commands_core::spec::{Piece, Spec};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

/// A shorter text costs less to repeat than to name.
const LONG: usize = 256;

/// The reader gives every use of a file the same allocation, so no long text need be hashed.
type Address = *const u8;

#[derive(Default)]
pub struct Pool {
    names: HashMap<Address, Ident>,
    constants: TokenStream,
}

impl Pool {
    pub fn new<'a>(specs: impl Iterator<Item = &'a Spec>) -> Self {
        let mut pool = Self::default();
        let mut seen = HashSet::new();
        for text in specs.flat_map(includable_texts) {
            if text.len() >= LONG && !seen.insert(text.as_ptr()) {
                pool.add(text);
            }
        }
        pool
    }

    fn add(&mut self, text: &str) {
        if !self.names.contains_key(&text.as_ptr()) {
            let name = format_ident!("TEXT_{}", self.names.len());
            self.constants.extend(quote!(pub const #name: &str = #text;));
            self.names.insert(text.as_ptr(), name);
        }
    }

    /// `text` as a `&'static str`.
    pub fn string(&self, text: &str) -> TokenStream {
        match self.names.get(&text.as_ptr()) {
            Some(name) => quote!(__shared::#name),
            None => quote!(#text),
        }
    }

    pub fn into_tokens(self) -> TokenStream {
        let constants = self.constants;
        quote!(mod __shared { #constants })
    }
}

/// The texts of `spec` that can come from a partial or a schema.
fn includable_texts(spec: &Spec) -> Vec<&Text> {
    let mut texts = Vec::new();
    collect_texts(&spec.body, &mut texts);
    for turn in spec.settings.lead.iter() {
        collect_texts(&turn.template, &mut texts);
    }
    texts.extend(&spec.settings.output.schema);
    texts
}

fn collect_texts<'a>(template: &'a [Piece], texts: &mut Vec<&'a Text>) {
    for piece in template {
        match piece {
            Piece::Text(text) => texts.push(text),
            Piece::If(block) | Piece::Each(block) => {
                collect_texts(&block.then, texts);
                collect_texts(&block.otherwise, texts);
            }
            _ => {}
        }
    }
}
