//! What several `--set` come to.

use include_commands_core::Text;
use include_commands_core::json::Json;
use include_commands_core::spec::Generation;

/// Each `--set`, over those before it.
pub(super) fn combined(settings: Vec<Generation>) -> Option<Generation> {
    settings.into_iter().reduce(|earlier, later| {
        // `extra.a.b=1` and `extra.a.c=2` fill one table.
        let joined = |(key, value): &(Text, Text)| {
            let before = earlier.extra.iter().find(|(name, _)| name == key);
            match (before.map(|(_, it)| Json::parse(it)), Json::parse(value)) {
                (Some(Ok(before)), Ok(now)) => {
                    (key.clone(), merged(&before, now).to_string().into())
                }
                _ => (key.clone(), value.clone()),
            }
        };
        Generation { extra: later.extra.iter().map(joined).collect(), ..later }.over(&earlier)
    })
}

/// `later`, and if both are objects, also what only `earlier` has, to any depth.
fn merged(earlier: &Json, later: Json) -> Json {
    let Json::Object(later) = later else { return later };
    let mut entries = earlier.entries().to_vec();
    for (key, value) in later {
        match entries.iter_mut().find(|(name, _)| *name == key) {
            Some((_, before)) => *before = merged(before, value),
            None => entries.push((key, value)),
        }
    }
    Json::Object(entries)
}
