//! Refuses a prompt whose dynamic context a chat model would have to invent.

use std::path::Path;

use include_commands_core::{Mention, Rendered};

use crate::Error;

pub(crate) fn check_resolved(prompt: &Rendered) -> Result<(), Error> {
    let context = prompt.dynamic_context();
    let mut needs = String::new();
    for span in &context.spans {
        needs += &format!("\n  runs `{}`", span.command.replace('\n', "\n    "));
    }
    let names_file = |it: &&Mention| it.is_own_file() || it.find(Path::new(".")).is_some();
    for mention in context.mentions.iter().filter(names_file) {
        needs += &format!("\n  reads `@{}`", mention.name);
    }
    if needs.is_empty() {
        return Ok(());
    }
    Err(Error::Config(format!(
        "`{}` gathers dynamic context, which needs consent, so it was not sent to a chat model:{needs}\n\
         pass `--dynamic-context`, or build the program with the folder option `dynamic_context`\n\
         in a call from Rust, use `Resolver::resolve` or `Prompt::keep_as_written` first",
        prompt.spec().slash_name()
    )))
}
