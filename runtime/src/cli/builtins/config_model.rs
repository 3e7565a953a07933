//! `config model`: shows, saves or forgets the user's default model.

use clap::{Arg, ArgAction, ArgMatches, Command};
use include_commands_core::providers::PROVIDERS;

use super::leaf;
use crate::Error;
use crate::cli::options::Options;
use crate::cli::terminal::{self, Level, Stop};
use crate::cli::{Cli, saved_model};

pub(super) fn command() -> Command {
    let name = Arg::new("NAME").help("The model to save: an id, PROVIDER/MODEL or an alias");
    let unset = Arg::new("unset").long("unset").action(ArgAction::SetTrue).conflicts_with("NAME");
    leaf("model", "Save or show your default model")
        .args([name, unset.help("Forget the saved model")])
}

pub(super) fn run(cli: &Cli, matches: &ArgMatches, options: &Options) -> Result<(), Stop> {
    let misuse = |message: &str| Stop::from(Error::Config(message.to_owned()));
    if options.model.is_some() {
        return Err(misuse("`config model` takes the name alone, without `--model`"));
    }
    let Some(folder) = options.config_folder(cli.set()) else {
        return Err(misuse("there is no home folder; name a config folder with `--config-dir`"));
    };
    if matches.get_flag("unset") {
        return Ok(saved_model::remove(&folder)?);
    }
    let Some(name) = matches.get_one::<String>("NAME").map(|name| name.trim()) else {
        return match saved_model::read(&folder)? {
            Some(name) => terminal::write_line(&name),
            None => Err(misuse("no default model is saved; `config model NAME` saves one")),
        };
    };
    let config = if folder.is_dir() { options.config(&cli.config)? } else { cli.config.clone() };
    if config.backend.is_none() && config.routing.set.resolve(name).is_none() {
        let providers = PROVIDERS.map(|provider| provider.id).join(", ");
        return Err(misuse(&format!(
            "unknown model `{name}`\nname one from `model list`, or write PROVIDER/MODEL\nproviders: {providers}"
        )));
    }
    saved_model::write(&folder, name)?;
    let variable = cli.set().package.model_variable();
    if config.routing.var(&variable).is_some() {
        options.level.say(Level::Warn, format_args!("{variable} is set, and wins over this"));
    }
    Ok(())
}
