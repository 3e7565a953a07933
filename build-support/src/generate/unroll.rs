//! A body with `#each` as statements, which call the renderer's own steps.
//!
//! Walking such a template would cost a dynamic call for each field of each item. Any other body
//! stays data, which builds sooner and renders as quickly.

use include_commands_core::spec::{Path, Piece, Spec};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::data::Emit;
use super::fields::StructField;
use super::pool::{Pool, all_pieces};

/// More statements would slow the build for little.
const MOST_PIECES: usize = 200;

/// The type `__Body`, which writes the body of the struct `name`, if that gains from one.
pub fn body(spec: &Spec, name: &Ident, fields: &[StructField], pool: &Pool) -> Option<TokenStream> {
    let pieces = all_pieces(&spec.body);
    let has_loop = pieces.iter().any(|piece| matches!(piece, Piece::Each(_)));
    if !has_loop || pieces.len() > MOST_PIECES || spec.input.is_binary() {
        return None;
    }
    let names = fields.iter().map(|field| &field.name);
    let statements = statements(&spec.body, pool);
    Some(quote! {
        #[derive(Clone, Copy)]
        struct __Body<'a>(&'a #name, &'a [__ic::String]);

        impl __ic::Writing for __Body<'_> {
            fn write(self, __input: &str, __sink: &mut impl __ic::Sink) {
                let Self(__command, __env) = self;
                let __args = [#(__ic::Field::value(&__command.#names)),*];
                let __item = __ic::Item::NONE;
                #statements
            }
        }
    })
}

fn statements(template: &[Piece], pool: &Pool) -> TokenStream {
    template.iter().map(|piece| statement(piece, pool)).collect()
}

fn statement(piece: &Piece, pool: &Pool) -> TokenStream {
    match piece {
        Piece::Text(text) => {
            let text = pool.string(text);
            quote!(__sink.text(#text);)
        }
        Piece::Input => quote!(__sink.write(__input, true);),
        Piece::Env(index) => quote!(__sink.text(&__env[#index]);),
        Piece::Arg(index) => quote!(__ic::print_value(__args[#index], __sink);),
        Piece::Value(path) => {
            let value = value(path, pool);
            quote!(__ic::print_value(#value, __sink);)
        }
        Piece::If(block) if block.then.is_empty() && block.otherwise.is_empty() => quote!(),
        Piece::If(block) => {
            let (subject, literal) = (value(&block.subject, pool), block.equals.emit(pool));
            let (then, otherwise) =
                (statements(&block.then, pool), statements(&block.otherwise, pool));
            let otherwise = (!otherwise.is_empty()).then(|| quote!(else { #otherwise }));
            quote!(if #subject.passes(&#literal) { #then } #otherwise)
        }
        Piece::Each(block) => {
            let list = value(&block.subject, pool);
            let (then, otherwise) =
                (statements(&block.then, pool), statements(&block.otherwise, pool));
            quote! {
                let __list = #list;
                match __ic::Item::count(__list) {
                    0 => { #otherwise }
                    __count => for __index in 0..__count {
                        let __item = __ic::Item::at(__list, __index, __count);
                        #then
                    }
                }
            }
        }
        other => unreachable!("{other:?} is only in a Claude command, which has no `#each`"),
    }
}

fn value(path: &Path, pool: &Pool) -> TokenStream {
    let (root, keys) = (path.root.emit(pool), path.keys.iter().map(|key| &**key));
    quote!(__item.root(#root, &__args, __input)#(.field(#keys))*)
}
