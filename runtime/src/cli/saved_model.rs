//! The user's default model: a name in a file of the config folder.
//!
//! It is not a model file, so an alias or an id keeps following what it stands for.

use std::io::{self, ErrorKind};
use std::path::Path;

use include_commands_core::read::text::decode;

use crate::Error;

const FILE: &str = "default-model";

pub(super) fn read(folder: &Path) -> Result<Option<String>, Error> {
    match std::fs::read(folder.join(FILE)) {
        Ok(bytes) => Ok(Some(decode(bytes, None).0.trim().to_owned()).filter(|it| !it.is_empty())),
        Err(why) if why.kind() == ErrorKind::NotFound => Ok(None),
        Err(why) => Err(Error::Config(failed("read", folder, &why))),
    }
}

/// Replaces the file in one step, so that another run never reads half a name.
pub(super) fn write(folder: &Path, name: &str) -> Result<(), Error> {
    let draft = folder.join(format!(".{FILE}.{}", std::process::id()));
    let written = std::fs::create_dir_all(folder)
        .and_then(|()| std::fs::write(&draft, format!("{name}\n")))
        .and_then(|()| std::fs::rename(&draft, folder.join(FILE)));
    written.map_err(|why| {
        let _ = std::fs::remove_file(&draft);
        Error::Input(failed("write", folder, &why))
    })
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
