//! The user's default model: a name in a file of the config folder.
//!
//! It is not a model file, so an alias or an id keeps following what it stands for.

use std::io::{self, ErrorKind};
use std::path::Path;

use include_commands_core::read::text::decode;

use crate::Error;
use crate::whole_file::{self, Readers};

const FILE: &str = "default-model";

pub(super) fn read(folder: &Path) -> Result<Option<String>, Error> {
    match std::fs::read(folder.join(FILE)) {
        Ok(bytes) => Ok(Some(decode(bytes, None).0.trim().to_owned()).filter(|it| !it.is_empty())),
        Err(why) if why.kind() == ErrorKind::NotFound => Ok(None),
        Err(why) => Err(Error::Config(failed("read", folder, &why))),
    }
}

pub(super) fn write(folder: &Path, name: &str) -> Result<(), Error> {
    whole_file::write(&folder.join(FILE), format!("{name}\n").as_bytes(), Readers::Usual)
        .map_err(|why| Error::Input(failed("write", folder, &why)))
}

pub(super) fn remove(folder: &Path) -> Result<(), Error> {
    match std::fs::remove_file(folder.join(FILE)) {
        Err(why) if why.kind() != ErrorKind::NotFound => {
            Err(Error::Input(failed("remove", folder, &why)))
        }
        _ => Ok(()),
    }
}

fn failed(verb: &str, folder: &Path, why: &io::Error) -> String {
    format!("cannot {verb} `{}`: {why}", folder.join(FILE).display())
}
