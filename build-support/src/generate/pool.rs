//! The long texts that stand in several places, as a partial does, each written once.

use std::collections::{HashMap, HashSet};

use include_commands_core::spec::{Piece, Resource, Spec};
use include_commands_core::{List, Text};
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
    /// The lists of files that come with skills.
    files: Vec<List<Resource>>,
}

impl Pool {
    pub fn new<'a>(specs: impl Iterator<Item = &'a Spec>) -> Self {
        let mut pool = Self::default();
        let mut seen = HashSet::new();
        let specs: Vec<_> = specs.collect();
        for files in specs.iter().filter_map(|it| it.resources()).flat_map(|it| &*it.folders) {
            if pool.position(files).is_none() {
                pool.files.push(files.clone());
            }
        }
        for text in specs.into_iter().flat_map(includable_texts) {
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

    fn position(&self, files: &[Resource]) -> Option<usize> {
        self.files.iter().position(|known| std::ptr::eq(&**known, files))
    }

    /// `files` as a `List<Resource>`.
    pub fn files(&self, files: &[Resource]) -> TokenStream {
        let name = format_ident!("FILES_{}", self.position(files).expect("`new` saw every list"));
        quote!(__ic::Static(&__shared::#name))
    }

    /// `emit` writes a file as an expression.
    pub fn into_tokens(self, emit: fn(&Resource, &Self) -> TokenStream) -> TokenStream {
        let mut constants = self.constants.clone();
        if !self.files.is_empty() {
            constants.extend(quote!(
                use super::__ic;
            ));
        }
        for (index, files) in self.files.iter().enumerate() {
            let (name, count) = (format_ident!("FILES_{index}"), files.len());
            let files = files.iter().map(|file| emit(file, &self));
            constants.extend(quote!(pub static #name: [__ic::Resource; #count] = [#(#files),*];));
        }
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
