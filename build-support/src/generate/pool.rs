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
    let lead = spec.settings.lead.iter().map(|turn| &turn.template);
    let mut texts = Vec::new();
    for piece in lead.chain([&spec.body]).flat_map(|template| all_pieces(template)) {
        if let Piece::Text(text) = piece {
            texts.push(text);
        }
    }
    texts.extend(&spec.settings.output.schema);
    texts
}

/// The pieces of `template`, with those inside its blocks.
pub fn all_pieces(template: &[Piece]) -> Vec<&Piece> {
    let mut pieces: Vec<_> = template.iter().collect();
    let mut next = 0;
    while let Some(&piece) = pieces.get(next) {
        if let Piece::If(block) | Piece::Each(block) = piece {
            pieces.extend(block.then.iter().chain(block.otherwise.iter()));
        }
        next += 1;
    }
    pieces
}
