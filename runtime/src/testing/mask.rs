//! Keeps keys, addresses and the values of variables out of recordings and reports.

use include_commands_core::spec::Spec;

use crate::call::Said;
use crate::routing::{Route, Routing, Secrets, Target};
use crate::{Finish, Usage};

/// What stands for a variable, in a replayed prompt and in an answer that repeats its value.
pub(super) fn placeholder(name: &str) -> String {
    format!("{{{{ env.{name} }}}}")
}

#[derive(Default)]
pub(super) struct Mask<'a> {
    /// The texts of the case and its command. What stands in them is in the repository already, and
    /// to hide it would make an expectation that names it pass or fail for no reason.
    public: &'a [&'a str],
    /// Each value with its placeholder, the longest first.
    variables: Vec<(Secrets, String)>,
    of_backends: Vec<Secrets>,
}

impl<'a> Mask<'a> {
    pub fn of_variables(spec: &Spec, values: &[String], public: &'a [&'a str]) -> Self {
        let mut named: Vec<_> = values.iter().zip(spec.settings.env.iter()).collect();
        named.sort_by_key(|(value, _)| std::cmp::Reverse(value.len()));
        let variables = named.into_iter().map(|(it, name)| (Secrets::whole(it), placeholder(name)));
        let is_private = |(value, _): &(Secrets, _)| !public.iter().any(|text| value.are_in(text));
        Self { public, variables: variables.filter(is_private).collect(), of_backends: Vec::new() }
    }

    /// Adds the secrets of `target` and its fallback. A key that a program gives is known only after
    /// the call.
    pub fn add_backends(&mut self, target: Target, spec: &Spec, routing: &Routing) {
        let fallback = target.fallback.clone().and_then(|it| Target::named(it, spec, routing).ok());
        for target in fallback.into_iter().chain([target]) {
            if let Ok(Route::Http(mut endpoint)) = Route::to(&target, spec, routing) {
                let origin = endpoint.origin();
                let host = origin.split_once("://").map_or("", |(_, host)| host);
                if !self.public.iter().any(|text| text.contains(host)) {
                    endpoint.secrets.add(&origin);
                    endpoint.secrets.add(host);
                }
                self.of_backends.push(endpoint.secrets.distinct());
            }
        }
    }

    /// For an error or a warning, which has no key and needs its address.
    pub fn message(&self, text: &str) -> String {
        let hide = |text: String, (value, label): &(Secrets, String)| value.replace(&text, label);
        self.variables.iter().fold(text.to_owned(), hide)
    }

    /// An answer as it is recorded.
    pub fn answer(&self, mut said: Said) -> Said {
        let hide = |text: &str| {
            let hide = |text: String, secrets: &Secrets| secrets.hide(&text);
            self.message(&self.of_backends.iter().fold(text.to_owned(), hide))
        };
        let answer = &mut said.answer;
        answer.text = hide(&answer.text);
        if let Finish::Refused(words) | Finish::Unfinished(words) = &mut answer.finish {
            *words = hide(words);
        }
        // A local server names its model by a path of that machine.
        answer.model = None;
        answer.usage = answer.usage.map(|it| Usage::new(it.input_tokens, it.output_tokens));
        said
    }
}
