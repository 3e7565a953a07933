//! Specs as constant expressions.

use std::any::Any;

use include_commands_core::spec::{
    Arg, ArgKind, BackendKind, BackendSpec, Block, Claude, Contract, Dynamic, Format, Generation,
    Input, InputMode, ModelSpec, Operation, Path, Piece, Protocol, Resource, Resources, Role, Root,
    Script, Settings, Source, Spec, Stored, ToolRule, Turn, Variable,
};
use include_commands_core::{List, Seal, Shared, Text, Value};
use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

use super::pool::Pool;

pub trait Emit {
    fn emit(&self, pool: &Pool) -> TokenStream;
}

/// For the commonest values, a call or a constant. That compiles in half the time of a literal.
fn shorthand(value: &dyn Any, pool: &Pool) -> Option<TokenStream> {
    if let Some(Piece::Text(text)) = value.downcast_ref() {
        let text = pool.string(text);
        return Some(quote!(__ic::text(#text)));
    }
    if let Some(arg @ Arg { required, .. }) = value.downcast_ref() {
        let (name, description) = (&*arg.name, &*arg.description);
        let plain = Arg {
            name: arg.name.clone(),
            description: arg.description.clone(),
            required: *required,
            ..Arg::EMPTY
        };
        return (*arg == plain).then(|| quote!(__ic::string_arg(#name, #description, #required)));
    }
    let settings = value.downcast_ref::<Settings>()?;
    (*settings == Settings::EMPTY).then(|| quote!(__ic::Settings::EMPTY))
}

impl Emit for Seal {
    fn emit(&self, _: &Pool) -> TokenStream {
        quote!(__ic::Seal)
    }
}

impl Emit for Resources {
    fn emit(&self, pool: &Pool) -> TokenStream {
        let folders = self.folders.iter().map(|files| pool.files(files));
        let (skill_dir, linked) = (self.skill_dir.emit(pool), self.linked.emit(pool));
        quote!(__ic::Resources {
            folders: __ic::Static(&[#(#folders),*]),
            skill_dir: #skill_dir,
            linked: #linked,
            root: __ic::None,
        })
    }
}

impl Emit for Stored {
    fn emit(&self, _: &Pool) -> TokenStream {
        let Self::OnDisk(path) = self else { unreachable!("the reader embeds nothing") };
        let path = &**path;
        quote!(__ic::Stored::Embedded(::core::include_bytes!(#path)))
    }
}

impl Emit for Text {
    fn emit(&self, pool: &Pool) -> TokenStream {
        let text = pool.string(self);
        quote!(__ic::Static(#text))
    }
}

impl<T: Emit> Emit for List<T> {
    fn emit(&self, pool: &Pool) -> TokenStream {
        let items =
            self.iter().map(|item| shorthand(item, pool).unwrap_or_else(|| item.emit(pool)));
        quote!(__ic::Static(&[#(#items),*]))
    }
}

impl<T: Emit> Emit for Shared<T> {
    fn emit(&self, pool: &Pool) -> TokenStream {
        let value = shorthand(&**self, pool).unwrap_or_else(|| (**self).emit(pool));
        quote!(__ic::Static(&#value))
    }
}

impl<T: Emit> Emit for Option<T> {
    fn emit(&self, pool: &Pool) -> TokenStream {
        let value = self.as_ref().map(|value| value.emit(pool));
        value.map_or_else(|| quote!(__ic::None), |value| quote!(__ic::Some(#value)))
    }
}

impl<A: Emit, B: Emit> Emit for (A, B) {
    fn emit(&self, pool: &Pool) -> TokenStream {
        let (first, second) = (self.0.emit(pool), self.1.emit(pool));
        quote!((#first, #second))
    }
}

macro_rules! scalars {
    ($($type:ty => $literal:expr,)*) => {$(
        impl Emit for $type {
            fn emit(&self, _: &Pool) -> TokenStream {
                let literal = $literal(*self);
                quote!(#literal)
            }
        }
    )*};
}

scalars! {
    bool => std::convert::identity,
    char => Literal::character,
    f64 => Literal::f64_unsuffixed,
    i64 => Literal::i64_unsuffixed,
    u32 => Literal::u32_unsuffixed,
    u64 => Literal::u64_unsuffixed,
    usize => Literal::usize_unsuffixed,
}

macro_rules! keywords {
    ($($type:ident)*) => {$(
        impl Emit for $type {
            fn emit(&self, _: &Pool) -> TokenStream {
                let variant = format_ident!("{}", format!("{self:?}"));
                quote!(__ic::$type::#variant)
            }
        }
    )*};
}

keywords!(BackendKind Format InputMode Protocol Role Variable);

/// A field that is missing from a list below does not compile.
macro_rules! structs {
    ($($type:ident $(: $empty:ident)? { $($field:ident)* })*) => {$(
        impl Emit for $type {
            fn emit(&self, pool: &Pool) -> TokenStream {
                let Self { $($field),* } = self;
                let empty = None::<Self> $(.or(Some(Self::$empty)))?;
                let (mut fields, mut rest) = (TokenStream::new(), TokenStream::new());
                $(if empty.as_ref().is_some_and(|empty| empty.$field == *$field) {
                    rest = quote!(..__ic::$type::EMPTY);
                } else {
                    let value = $field.emit(pool);
                    fields.extend(quote!($field: #value,));
                })*
                quote!(__ic::$type { #fields #rest })
            }
        }
    )*};
}

structs! {
    Arg: EMPTY { name short description kind required multiple default }
    BackendSpec: EMPTY {
        id kind base_url api_key_env api_key_command headers env structured_output max_tokens_field
        operations command interactive retries connect_secs request_secs path untrusted
    }
    Block { subject equals then otherwise }
    Claude: EMPTY { hint names user_invocable resources positions variables allowed_tools disallowed_tools inline_shell dynamic has_consent extra }
    Contract: EMPTY { format schema max_lines extract mend reask allow_truncated strip_reasoning }
    Dynamic { start end inner script }
    Generation: EMPTY { temperature max_tokens top_p seed stop effort context_length cache extra }
    Input { mode allow_empty lossy }
    ModelSpec { id backend operation model fallback generation path }
    Operation { name method path protocol }
    Path { root keys }
    Script { text values calculates needs_bash refusal }
    Settings: EMPTY { lead system env model generation output partials schemas }
    Resource { path is_executable stored }
    Source { id path }
    Spec { name description args input body settings claude seal }
    ToolRule { tool pattern }
    Turn { role template }
}

macro_rules! enums {
    ($($type:ident { $($variant:ident $(($($field:ident),*))? $({$($named:ident),*})?)* })*) => {$(
        impl Emit for $type {
            fn emit(&self, pool: &Pool) -> TokenStream {
                match self {$(
                    Self::$variant $(($($field),*))? $({$($named),*})? => {
                        $($(let $field = $field.emit(pool);)*)?
                        $($(let $named = $named.emit(pool);)*)?
                        quote!(__ic::$type::$variant $(($(#$field),*))? $({$($named: #$named),*})?)
                    }
                )*
                    #[allow(unreachable_patterns, reason = "not all of them are `non_exhaustive`")]
                    other => unreachable!("{other:?} is missing from the list below"),
                }
            }
        }
    )*};
}

enums! {
    ArgKind { String Enum(values) Integer{min, max} Number{min, max} Record{schema, is_shared} File Boolean Image Document }
    Piece {
        Text(text) Input Arg(index) Env(index) If(block) Each(block) Value(path)
        Arguments Word(position, written) Variable(variable, written) Unclaimed(first) Piped
    }
    Root { Arg(index) Input This Index Number First Last }
    Value { Absent Text(text) Integer(number) Number(number) Switch(on) List(items) }
}
