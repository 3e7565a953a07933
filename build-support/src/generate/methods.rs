//! The methods of a command's struct: `new` and `render`.

use include_commands_core::read::names::Namespace;
use include_commands_core::spec::{Claude, Keyword, Spec, Variable};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::fields::StructField;
use super::syntax::ident;

pub fn constructor(fields: &[StructField]) -> TokenStream {
    // A name without letter case, such as `_1`, could be a unit struct's, and so be a pattern.
    let has_case = |name: &Ident| name.to_string().contains(char::is_lowercase);
    let mut taken = Namespace::default();
    for field in fields {
        taken.claim(field.name.to_string());
    }
    let (mut parameters, mut values) = (Vec::new(), Vec::new());
    for StructField { name, r#type, initial, is_text, .. } in fields {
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

/// `unrolled` declares `__Body`, if the body is written as statements.
pub fn render(
    spec: &Spec,
    fields: &[StructField],
    output: &TokenStream,
    unrolled: Option<TokenStream>,
) -> TokenStream {
    let names = fields.iter().map(|field| &field.name);
    let args = quote!([#(&self.#names),*]);
    let (lifetime, parameter, render, input) = match spec.input.mode {
        None => (None, None, quote!(render), quote!("")),
        Some(_) if spec.input.is_binary() => {
            (None, Some(quote!(input: __ic::Upload)), quote!(render_upload), quote!(input))
        }
        Some(_) => (
            Some(quote!(<'a>)),
            Some(quote!(input: impl __ic::IntoInput<'a>)),
            quote!(render),
            quote!(input),
        ),
    };
    let call = |env: TokenStream| {
        let rest = quote!(<Self as __ic::Command>::SPEC, #args, #env, #input);
        match unrolled {
            Some(_) => quote!(__ic::render_unrolled(__Body(self, #env), #rest)),
            None => quote!(__ic::#render(#rest)),
        }
    };
    if spec.settings.env.is_empty() {
        let call = call(quote!(&[]));
        return quote! {
            /// Renders the prompt.
            #[must_use]
            pub fn render #lifetime (&self, #parameter) -> __ic::Prompt<#output> {
                #unrolled
                #call
            }
        };
    }
    let call = call(quote!(&__env));
    quote! {
        /// Renders the prompt.
        ///
        /// # Errors
        ///
        /// If an environment variable that the file reads is not set.
        pub fn render #lifetime (&self, #parameter) -> __ic::Result<__ic::Prompt<#output>, __ic::EnvError> {
            #unrolled
            let __env = <Self as __ic::Command>::SPEC.read_env()?;
            __ic::Ok(#call)
        }
    }
}

pub fn render_claude(claude: &Claude, fields: &[StructField]) -> TokenStream {
    let (words, variables) = fields.split_at(claude.names.len());
    let place = Variable::ALL.iter().map(|variable| {
        let name = ident(variable.word());
        let Some(at) = claude.variables.iter().position(|used| used == variable) else {
            return quote!(#name: __ic::None);
        };
        let field = &variables[at].name;
        quote!(#name: __ic::Some(&self.#field))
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
