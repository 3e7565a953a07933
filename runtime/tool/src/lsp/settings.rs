//! The folders and folder options in an editor's `initializationOptions`.

use std::path::PathBuf;

use include_commands_core::read::{Options, near_or_all};
use serde_json::{Value, from_value};

const KEYS: [&str; 6] =
    ["folders", "exclude", "allow", "one_based", "dynamic_context", "deny_warnings"];

/// Adds them to those of the command line, and gives what is wrong with them.
pub fn read(given: &Value, folders: &mut Vec<PathBuf>, options: &mut Options) -> Vec<String> {
    let mut problems = Vec::new();
    for (key, value) in given.as_object().into_iter().flatten() {
        let list = || from_value::<Vec<String>>(value.clone());
        let switch = |on: &mut bool| from_value(value.clone()).map(|new: bool| *on |= new);
        let read = match key.as_str() {
            "folders" => list().map(|list| folders.extend(list.into_iter().map(PathBuf::from))),
            "exclude" => list().map(|list| options.exclude.extend(list)),
            "allow" => list().map(|list| options.allow.extend(list)),
            "one_based" => switch(&mut options.one_based),
            "dynamic_context" => switch(&mut options.dynamic_context),
            "deny_warnings" => switch(&mut options.deny_warnings),
            _ => {
                problems.push(format!("unknown option `{key}`; {}", near_or_all(key, KEYS)));
                continue;
            }
        };
        problems.extend(read.err().map(|why| format!("the option `{key}` is left out: {why}")));
    }
    problems
}
