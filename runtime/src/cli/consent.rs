//! Dynamic context on the command line, in batches and in MCP: resolved with consent, or refused.

use include_commands_core::spec::Spec;
use include_commands_core::{Prompt, Rendered};

use super::options::Options;
use super::selection::Selection;
use super::variables::{Variables, project_dir};
use crate::call::check_resolved;
use crate::routing::Target;
use crate::{Client, Error, Resolver};

/// What resolves the context of `spec`, if it has some, and its author or the user consents.
pub(super) fn resolver(spec: &Spec, user_consents: bool) -> Result<Option<Resolver>, Error> {
    if !is_given(spec, user_consents) || spec.dynamic().is_empty() {
        return Ok(None);
    }
    let root =
        project_dir().ok_or_else(|| Error::Input("the working folder is gone".to_owned()))?;
    Ok(Some(Resolver::new(root, ".")))
}

fn is_given(spec: &Spec, user_consents: bool) -> bool {
    user_consents || spec.claude.as_ref().is_some_and(|claude| claude.has_consent)
}

/// `prompt` with its context, or as it is written if there is no consent.
pub(super) fn resolve(prompt: Rendered, options: &Options) -> Result<Rendered, Error> {
    let Some(resolver) = resolver(prompt.spec(), options.dynamic_context)? else {
        return Ok(prompt);
    };
    Ok(resolver.resolve::<String>(Prompt::from(prompt))?.into())
}

/// Gives the refusal that the call would end in, before the input is read.
pub(super) fn check(
    selection: &Selection,
    client: &Client,
    target: &Target,
    options: &Options,
) -> Result<(), Error> {
    let spec = &*selection.spec;
    let is_moot = spec.dynamic().is_empty() || options.reply.is_some();
    if is_moot || is_given(spec, options.dynamic_context) || client.config.runs_program(target) {
        return Ok(());
    }
    check_resolved(&selection.call(&Variables::of(spec), options)?.render(&[], "".into()))
}
