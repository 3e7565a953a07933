//! The fields of a command's struct: their names, types and defaults.

use include_commands_core::Value;
use include_commands_core::read::names::{Namespace, field_name, type_name};
use include_commands_core::spec::{Arg, ArgKind, Claude, Keyword, Spec, Variable};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, quote};

use super::choice::Choice;
use super::syntax::{doc, ident};
use super::types::Site;

pub struct StructField {
    pub name: Ident,
    pub doc: TokenStream,
    pub r#type: TokenStream,
    /// Its value in `new`, or `None` if `new` takes it.
    pub initial: Option<TokenStream>,
    /// Whether it is one `String`, which `new` takes as any text.
    pub is_text: bool,
}

/// The names of a struct's fields, in their order.
pub fn field_names(spec: &Spec) -> Vec<Ident> {
    let claude = spec.claude.iter().flat_map(|claude| {
        let variables = claude.variables.iter().map(|variable| variable.word());
        claude.names.iter().map(|name| &**name).chain(variables)
    });
    let written: Vec<_> = spec.args.iter().map(|arg| &*arg.name).chain(claude).collect();
    let mut taken = Namespace::default();
    written.into_iter().map(|name| ident(&taken.claim(field_name(name)))).collect()
}

/// The fields. The types that they need are declared at `site`.
pub fn of(site: &mut Site<'_, '_>) -> Vec<StructField> {
    let spec = site.command.spec;
    let names = field_names(spec).into_iter();
    if let Some(claude) = &spec.claude {
        return claude_fields(claude, names);
    }
    spec.args.iter().zip(names).map(|(arg, name)| arg_field(arg, name, site)).collect()
}

fn claude_fields(claude: &Claude, names: impl Iterator<Item = Ident>) -> Vec<StructField> {
    let words =
        (0..claude.names.len()).map(|position| format!("The argument at position {position}."));
    let variables = claude.variables.iter().map(|variable| match variable {
        Variable::ProjectDir => "The project root.".to_owned(),
        Variable::SessionId => "The host's thread id.".to_owned(),
        other => format!("The variable {}.", other.word()),
    });
    let field = |(text, name): (String, _)| StructField {
        name,
        doc: doc("", || text),
        r#type: quote!(__ic::String),
        initial: None,
        is_text: true,
    };
    words.chain(variables).zip(names).map(field).collect()
}

fn arg_field(arg: &Arg, name: Ident, site: &mut Site<'_, '_>) -> StructField {
    let doc = doc(&arg.description, || format!("The argument {}.", arg.name));
    let mut choice = None;
    let one = match &arg.kind {
        ArgKind::String | ArgKind::File => quote!(__ic::String),
        ArgKind::Boolean => quote!(bool),
        ArgKind::Image => quote!(__ic::Image),
        ArgKind::Document => quote!(__ic::Document),
        ArgKind::Integer { min: i64::MIN, max: i64::MAX } => quote!(i64),
        ArgKind::Integer { min, max } => {
            let (min, max) = (constant(*min), constant(*max));
            quote!(__ic::Bounded<#min, #max>)
        }
        ArgKind::Number { .. } => quote!(f64),
        ArgKind::Record { schema, is_shared } => site.record_type(arg, schema, *is_shared),
        ArgKind::Enum(values) => {
            let name = site.module.helper(format!("{}{}", site.command.name, type_name(&arg.name)));
            let choice =
                choice.insert(Choice::new(name.clone(), values.iter().map(|it| &**it).collect()));
            let value_doc = |at: usize| super::syntax::doc("", || format!("\"{}\"", values[at]));
            site.items.extend([choice.items(&doc, value_doc), choice.as_field()]);
            quote!(#name)
        }
        other => unreachable!("{other:?} has no Rust type"),
    };
    let r#type = match arg {
        _ if arg.multiple => quote!(__ic::Vec<#one>),
        _ if arg.is_optional() => quote!(__ic::Option<#one>),
        _ => one,
    };
    let initial = (!arg.required).then(|| literal(&arg.default, arg, choice.as_ref()));
    let is_text = matches!(arg.kind, ArgKind::String | ArgKind::File) && !arg.multiple;
    StructField { name, doc, r#type, initial, is_text }
}

/// `number` as a generic argument.
fn constant(number: i64) -> TokenStream {
    match number {
        i64::MIN => quote!({ ::core::primitive::i64::MIN }),
        i64::MAX => quote!({ ::core::primitive::i64::MAX }),
        number => Literal::i64_unsuffixed(number).into_token_stream(),
    }
}

fn literal(value: &Value, arg: &Arg, choice: Option<&Choice<'_>>) -> TokenStream {
    match (value, choice) {
        (Value::Absent, _) if arg.multiple => quote!(__ic::Vec::new()),
        (Value::Absent, _) if arg.kind == ArgKind::Boolean => quote!(false),
        (Value::Absent, _) => quote!(__ic::None),
        (Value::Number(number), _) => Literal::f64_unsuffixed(*number).into_token_stream(),
        (Value::Switch(on), _) => quote!(#on),
        (Value::Text(text), Some(choice)) => choice.variant(text),
        (Value::Text(text), None) if text.is_empty() => quote!(__ic::String::new()),
        (Value::Text(text), None) => {
            let text = &**text;
            quote!(__ic::String::from(#text))
        }
        (Value::Integer(number), _)
            if arg.kind == (ArgKind::Integer { min: i64::MIN, max: i64::MAX }) =>
        {
            Literal::i64_unsuffixed(*number).into_token_stream()
        }
        (Value::Integer(number), _) => {
            let number = constant(*number);
            quote!(__ic::Bounded::of::<#number>())
        }
        (Value::List(items), _) => {
            let items = items.iter().map(|item| literal(item, arg, choice));
            quote!(__ic::Vec::from([#(#items),*]))
        }
        (other, _) => unreachable!("{other:?} has no literal"),
    }
}
