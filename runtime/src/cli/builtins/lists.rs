//! `model list` and `backend list`.

use std::path::Path;

use include_commands_core::providers::{ALIASES, PROVIDERS};
use include_commands_core::spec::{CommandSet, Keyword};

use crate::cli::layout::table;
use crate::routing::Routing;

/// A compiled file is known by its path from the scope root, and a user's by its whole path.
fn origin(path: &str, folder: &str) -> String {
    if Path::new(path).parent() == Some(Path::new(folder)) {
        format!("{path} (compiled in)")
    } else {
        path.to_owned()
    }
}

pub(super) fn models(routing: &Routing) -> String {
    let set = &routing.set;
    let files = set.models.iter().map(|it| {
        [it.id.to_string(), format!("{}/{}", it.backend, it.model), origin(&it.path, "models")]
    });
    let aliases = ALIASES.iter().filter(|alias| set.model(alias.name).is_none());
    let aliases = aliases.map(|it| {
        [it.name.to_owned(), format!("anthropic/{}", routing.model_of(it)), "built in".to_owned()]
    });
    table(
        &[["ID", "MODEL", "DEFINED"].map(str::to_owned)]
            .into_iter()
            .chain(files)
            .chain(aliases)
            .collect::<Vec<_>>(),
    )
}

pub(super) fn backends(set: &CommandSet) -> String {
    let files = set
        .backends
        .iter()
        .map(|it| [it.id.to_string(), it.kind.word().to_owned(), origin(&it.path, "backends")]);
    let providers = PROVIDERS.iter().filter(|provider| set.backend(provider.id).is_none());
    let providers = providers.map(|it| {
        [it.id.to_owned(), it.kind.word().to_owned(), format!("built in; {}", it.url_variable)]
    });
    table(
        &[["ID", "TYPE", "DEFINED"].map(str::to_owned)]
            .into_iter()
            .chain(files)
            .chain(providers)
            .collect::<Vec<_>>(),
    )
}
