//! Whether a prompt has something to work on.

use include_commands_core::Rendered;

use crate::Error;

/// Refuses a prompt that has nothing to work on.
pub(crate) fn check_input(prompt: &Rendered) -> Result<(), Error> {
    if prompt.lacks_input() {
        return Err(Error::Input("the input is blank, so nothing was sent".to_owned()));
    }
    let spec = prompt.spec();
    if spec.input.is_binary() && prompt.history().next().is_some() {
        let name = spec.slash_name();
        return Err(Error::Config(format!("`{name}` transcribes, so it takes no earlier turns")));
    }
    let may_be_blank = spec.input.is_binary() || (spec.input.allow_empty && spec.claude.is_none());
    if !may_be_blank && prompt.text().trim_start().is_empty() {
        return Err(Error::Input("the prompt is blank, so nothing was sent".to_owned()));
    }
    Ok(())
}
