//! The prompt of one run, with the turns of its `--session` and the text of `--reply`.

use std::borrow::Cow;

use include_commands_core::fixed_lead;

use super::media::attachments;
use super::options::Options;
use super::selection::Selection;
use super::session::Session;
use super::terminal::Level;
use super::variables::Variables;
use crate::{Error, Prompt, Rendered};

const NO_FILES: &str =
    "`--reply` does not send the files of the command's body; `--attach` adds one";

/// Reads the input, unless that is `given` or the run is a reply, and renders.
pub(super) fn prompt(
    selection: &Selection,
    env: &[String],
    options: &Options,
    given: Option<Cow<'_, str>>,
) -> Result<Prompt, Error> {
    let Some(session) = options.session.as_deref().map(Session) else {
        return Ok(selection.render(env, options, given)?.into());
    };
    let turns = session.turns()?;
    let Some(reply) = &options.reply else {
        let prompt = Prompt::from(selection.render(env, options, given)?);
        // Read again, as the run that wrote our input may have added to the session since.
        return Ok(prompt.with_history(session.turns()?));
    };
    if turns.is_empty() {
        return Err(Error::Config(format!(
            "`{}` holds no conversation to reply to; start one without `--reply`",
            session.0.display()
        )));
    }
    if reply.trim().is_empty() {
        return Err(Error::Input("the reply is blank, so nothing was sent".to_owned()));
    }
    let prompt = Prompt::from(lead(selection, env, options)?).resume(turns, reply);
    Ok(attachments(&options.attach)?.into_iter().fold(prompt, Prompt::attach))
}

/// The system message and the examples, which are all that a reply takes from its command.
fn lead(selection: &Selection, env: &[String], options: &Options) -> Result<Rendered, Error> {
    let Some(lead) = fixed_lead(&selection.spec) else {
        let variables = Variables::of(&selection.spec);
        let prompt = selection.call(&variables, options)?.render(env, "".into());
        if !prompt.media().is_empty() {
            options.level.say(Level::Warn, NO_FILES);
        }
        return Ok(prompt);
    };
    if selection.has_media() {
        return Err(Error::Config(NO_FILES.to_owned()));
    }
    if selection.has_arguments() {
        let warning = "`--reply` sends only its text, so the command's flags have no effect";
        options.level.say(Level::Warn, warning);
    }
    Ok(lead)
}
