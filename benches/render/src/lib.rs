//! The same two values through each engine. Templates are parsed and values are made beforehand.

use std::hint::black_box;

use askama::Template as _;
use sailfish::Template as _;

include_commands::include_commands!("commands");

const EXPECTED: &str = "Translate the following text into French.\n\nGood morning";

#[derive(askama::Template)]
#[template(
    source = "Translate the following text into {{ language }}.\n\n{{ input }}",
    ext = "txt"
)]
struct Askama<'a> {
    language: &'a str,
    input: &'a str,
}

#[derive(sailfish::Template)]
#[template(source = "Translate the following text into <%- self.language %>.\n\n<%- self.input %>")]
struct Sailfish<'a> {
    language: &'a str,
    input: &'a str,
}

md_tmpl::template!("---
params:
  - language = str
  - input = str
---
Translate the following text into {{ language }}.

{{ input }}" => markdown);

const JINJA: &str = "Translate the following text into {{ language }}.\n\n{{ input }}";

/// Takes some measure of each engine.
pub trait Meter {
    /// Returns one result of `render`.
    fn measure(&mut self, name: &str, render: impl Fn() -> String + 'static) -> String;

    fn check(&mut self, name: &str, render: impl Fn() -> String + 'static) {
        assert_eq!(self.measure(name, render), EXPECTED, "{name} did other work");
    }
}

pub fn measure_all(meter: &mut impl Meter) {
    let (language, input) = ("French", "Good morning");

    let ours = Translate::new(language);
    meter.check("ours", move || black_box(&ours).render(black_box(input)).into_text());

    meter.check("limit", || black_box(EXPECTED).to_owned());

    let sailfish = Sailfish { language, input };
    meter.check("sailfish", move || black_box(&sailfish).render().unwrap());

    let askama = Askama { language, input };
    meter.check("askama", move || black_box(&askama).render().unwrap());

    let params = markdown::Params { language: language.into(), input: input.into() };
    meter.check("md-tmpl", move || black_box(&params).render().unwrap());

    let jinja =
        Box::leak(Box::new(minijinja::Environment::new())).template_from_str(JINJA).unwrap();
    let context = minijinja::context! { language, input };
    meter.check("minijinja", move || jinja.render(black_box(&context).clone()).unwrap());
}
