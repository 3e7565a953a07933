//! A command's struct.

use include_commands_core::Value;
use include_commands_core::read::names::{Namespace, field_name, type_name};
use include_commands_core::spec::{Arg, ArgKind, Claude, Keyword, Spec, Variable};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, quote};

use super::choice::Choice;
use super::data::{Emit, Pool};
use super::modules::{Module, Place};
use super::output;
use super::syntax::{doc, ident};

struct Field {
    name: Ident,
    doc: TokenStream,
    r#type: TokenStream,
    /// Its value in `new`, or `None` if `new` takes it.
    initial: Option<TokenStream>,
    /// Whether it is one `String`, which `new` takes as any text.
    is_text: bool,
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

pub fn items(place: &Place<'_>, module: &mut Module, pool: &mut Pool) -> TokenStream {
    let spec = place.spec;
    let name = ident(&place.name);
    let mut helpers = TokenStream::new();
    let names = field_names(spec).into_iter();
    let fields: Vec<_> = match &spec.claude {
        Some(claude) => claude_fields(claude, names),
        None => spec
            .args
            .iter()
            .zip(names)
            .map(|(arg, name)| arg_field(arg, name, place, module, &mut helpers))
            .collect(),
    };
    let output = output::answer_type(place, module, &mut helpers);

    let doc = doc(&spec.description, || format!("The command {}.", spec.name));
    let declarations =
        fields.iter().map(|Field { name, doc, r#type, .. }| quote!(#doc pub #name: #r#type));
    let body = if fields.is_empty() { quote!(;) } else { quote!({ #(#declarations,)* }) };
    let constructor = constructor(&fields);
    let default = fields
        .iter()
        .all(|field| field.initial.is_some())
        .then(|| quote!(impl __ic::Default for #name { fn default() -> Self { Self::new() } }));
    let render = match &spec.claude {
        Some(claude) => render_claude(claude, &fields),
        None => render(spec, &fields, &output),
    };
    let data = spec.emit(pool);
    quote! {
        #doc
        #[derive(Debug, Clone, PartialEq)]
        pub struct #name #body

        impl #name {
            #constructor
            #render
        }

        #default

        impl __ic::Command for #name {
            type Output = #output;
            const SPEC: &'static __ic::Spec = &#data;
        }

        #helpers
    }
}

fn claude_fields(claude: &Claude, names: impl Iterator<Item = Ident>) -> Vec<Field> {
    let words =
        (0..claude.names.len()).map(|position| format!("The argument at position {position}."));
    let variables = claude.variables.iter().map(|variable| match variable {
        Variable::ProjectDir => "The project root.".to_owned(),
        Variable::SessionId => "The host's thread id.".to_owned(),
    });
    let field = |(text, name): (String, _)| Field {
        name,
        doc: doc("", || text),
        r#type: quote!(__ic::String),
        initial: None,
        is_text: true,
    };
    words.chain(variables).zip(names).map(field).collect()
}

fn arg_field(
    arg: &Arg,
    name: Ident,
    place: &Place<'_>,
    module: &mut Module,
    helpers: &mut TokenStream,
) -> Field {
    let doc = doc(&arg.description, || format!("The argument {}.", arg.name));
    let mut choice = None;
    let one = match &arg.kind {
        ArgKind::String | ArgKind::File => quote!(__ic::String),
        ArgKind::Boolean => quote!(bool),
        ArgKind::Integer { min: i64::MIN, max: i64::MAX } => quote!(i64),
        ArgKind::Integer { min, max } => {
            let (min, max) = (constant(*min), constant(*max));
            quote!(__ic::Bounded<#min, #max>)
        }
        ArgKind::Enum(values) => {
            let name = module.helper(format!("{}{}", place.name, type_name(&arg.name)));
            let choice =
                choice.insert(Choice::new(name.clone(), values.iter().map(|it| &**it).collect()));
            helpers.extend([choice.items(&doc, |_| TokenStream::new()), choice_as_field(&name)]);
            quote!(#name)
        }
    };
    let r#type = match arg {
        _ if arg.multiple => quote!(__ic::Vec<#one>),
        _ if arg.is_optional() => quote!(__ic::Option<#one>),
        _ => one,
    };
    let initial = (!arg.required).then(|| literal(&arg.default, arg, choice.as_ref()));
    let is_text = matches!(arg.kind, ArgKind::String | ArgKind::File) && !arg.multiple;
    Field { name, doc, r#type, initial, is_text }
}

fn choice_as_field(name: &Ident) -> TokenStream {
    quote! {
        impl __ic::Field for #name {
            fn value(&self) -> __ic::ValueRef<'_> {
                __ic::ValueRef::Text(self.as_str())
            }

            fn from_value(value: &__ic::Value) -> __ic::Option<Self> {
                __ic::choice(value)
            }
        }
    }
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
    }
}

fn constructor(fields: &[Field]) -> TokenStream {
    // A name without letter case, such as `_1`, could be a unit struct's, and so be a pattern.
    let has_case = |name: &Ident| name.to_string().contains(char::is_lowercase);
    let mut taken = Namespace::default();
    fields.iter().for_each(|field| _ = taken.claim(field.name.to_string()));
    let (mut parameters, mut values) = (Vec::new(), Vec::new());
    for Field { name, r#type, initial, is_text, .. } in fields {
        if let Some(initial) = initial {
            values.push(quote!(#name: #initial));
            continue;
        }
        let given = match has_case(name) {
            true => name.clone(),
            false => {
                ident(&taken.claim(format!("the_{}", name.to_string().trim_start_matches('_'))))
            }
        };
        if *is_text {
            parameters.push(quote!(#given: impl __ic::Into<__ic::String>));
            values.push(quote!(#name: #given.into()));
        } else {
            parameters.push(quote!(#given: #r#type));
            values.push(if given == *name { quote!(#name) } else { quote!(#name: #given) });
        }
    }
    let value = if fields.is_empty() { quote!(Self) } else { quote!(Self { #(#values),* }) };
    quote! {
        /// The command with its required arguments, and defaults for the others.
        #[must_use]
        pub fn new(#(#parameters),*) -> Self { #value }
    }
}

fn render(spec: &Spec, fields: &[Field], output: &TokenStream) -> TokenStream {
    let names = fields.iter().map(|field| &field.name);
    let args = quote!([#(&self.#names),*]);
    let (lifetime, parameter, render, input) = match spec.input.mode {
        None => (None, None, quote!(render), quote!("")),
        Some(_) if spec.input.is_binary() => {
            (None, Some(quote!(input: __ic::Upload)), quote!(render_upload), quote!(input))
        }
        Some(_) => (
            Some(quote!(<'a>)),
            Some(quote!(input: impl __ic::Into<__ic::Cow<'a, str>>)),
            quote!(render),
            quote!(input),
        ),
    };
    if spec.settings.env.is_empty() {
        return quote! {
            /// Renders the prompt.
            #[must_use]
            pub fn render #lifetime (&self, #parameter) -> __ic::Prompt<#output> {
                __ic::#render(<Self as __ic::Command>::SPEC, #args, &[], #input)
            }
        };
    }
    quote! {
        /// Renders the prompt.
        ///
        /// # Errors
        ///
        /// If an environment variable that the file reads is not set.
        pub fn render #lifetime (&self, #parameter) -> __ic::Result<__ic::Prompt<#output>, __ic::EnvError> {
            let spec = <Self as __ic::Command>::SPEC;
            __ic::Ok(__ic::#render(spec, #args, &spec.read_env()?, #input))
        }
    }
}

fn render_claude(claude: &Claude, fields: &[Field]) -> TokenStream {
    let (words, variables) = fields.split_at(claude.names.len());
    let place = Variable::ALL.iter().map(|variable| {
        let name = ident(variable.word());
        match claude
            .variables
            .iter()
            .position(|used| used == variable)
            .map(|at| &variables[at].name)
        {
            Some(field) => quote!(#name: __ic::Some(&self.#field)),
            None => quote!(#name: __ic::None),
        }
    });
    let place = if variables.is_empty() {
        quote!(__ic::Place::NOWHERE)
    } else {
        quote!(__ic::Place { #(#place),* })
    };
    let names = words.iter().map(|field| &field.name);
    let (parameter, render, arguments) = match words {
        [] => (
            Some(quote!(arguments: impl __ic::AsRef<str>)),
            quote!(render_line),
            quote!(arguments.as_ref()),
        ),
        _ => (None, quote!(render_named), quote!(&[#(&self.#names),*])),
    };
    quote! {
        /// Expands the command.
        #[must_use]
        pub fn render(&self, #parameter) -> __ic::Prompt {
            __ic::#render(<Self as __ic::Command>::SPEC, #arguments, #place)
        }
    }
}
