//! Why a file cannot serve a batch.

use std::io;
use std::path::Path;

use crate::Error;

pub fn refusal(path: &Path, why: &str) -> Error {
    let path = path.display();
    Error::Config(format!("`{path}` is left as it is, because {why}; name another `--output`"))
}

pub fn unusable(path: &Path) -> impl Fn(io::Error) -> Error + Copy {
    move |why| Error::Input(format!("cannot use `{}` as the output: {why}", path.display()))
}
