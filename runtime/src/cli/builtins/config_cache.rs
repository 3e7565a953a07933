//! `config cache clear`.

use clap::Command;

use super::{group, leaf};
use crate::Error;
use crate::cli::Cli;
use crate::cli::options::cache_folder;
use crate::cli::terminal::{self, Stop};

pub(super) fn command() -> Command {
    group("cache", "Empty the cache", [leaf("clear", "Remove the cached answers")])
}

pub(super) fn run(cli: &Cli) -> Result<(), Stop> {
    let folder = cache_folder(cli.set())?;
    let place = folder.display();
    let removed = crate::cache::clear(&folder)
        .map_err(|why| Error::Input(format!("cannot clear `{place}`: {why}")))?;
    let plural = if removed == 1 { "" } else { "s" };
    terminal::write_line(&format!("Removed {removed} answer{plural} from {place}"))
}
