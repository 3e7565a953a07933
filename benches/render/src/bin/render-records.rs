//! Prints the seconds in which each engine renders 100 records, of a short text and of a long one.

use std::hint::black_box;

use askama::Template as _;
use render::{Cite, CiteDocsItem};
use sailfish::Template as _;

#[derive(askama::Template)]
#[template(
    source = "{% for doc in docs %}[{{ loop.index }}] {{ doc.title }}\
              {% if let Some(url) = doc.url %} ({{ url }}){% endif %}\n{{ doc.text }}\n{% endfor %}{{ input }}",
    ext = "txt"
)]
struct Askama<'a> {
    docs: &'a [CiteDocsItem],
    input: &'a str,
}

#[derive(sailfish::Template)]
#[template(
    source = "<% for (index, doc) in self.docs.iter().enumerate() { %>[<%- index + 1 %>] <%- doc.title %>\
                     <% if let Some(url) = &doc.url { %> (<%- url %>)<% } %>\n<%- doc.text %>\n<% } %><%- self.input %>"
)]
struct Sailfish<'a> {
    docs: &'a [CiteDocsItem],
    input: &'a str,
}

fn main() {
    let input = "What is new?";
    for bytes in [100, 1000] {
        let doc = |index: usize| CiteDocsItem {
            title: format!("Document {index}"),
            text: "Some text.".repeat(bytes / 10),
            url: index.is_multiple_of(2).then(|| format!("https://example.org/{index}")),
        };
        let ours = Cite { docs: (0..100).map(doc).collect() };
        let (askama, sailfish) =
            (Askama { docs: &ours.docs, input }, Sailfish { docs: &ours.docs, input });
        let expected = ours.render(input).into_text();
        let mut race = rig::Race::default();
        let results = [
            race.add(format!("ours\t{bytes}"), || black_box(&ours).render(input).into_text()),
            race.add(format!("limit\t{bytes}"), || black_box(&expected).clone()),
            race.add(format!("sailfish\t{bytes}"), || black_box(&sailfish).render().unwrap()),
            race.add(format!("askama\t{bytes}"), || black_box(&askama).render().unwrap()),
        ];
        assert!(results.iter().all(|it| *it == expected), "an engine did other work");
        race.run();
    }
}
