//! Tells a table that a batch wrote from one that holds a person's work.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;

use crate::Error;
use crate::cli::batch::store::{Journal, Note, refusal, table_line, unusable};
use crate::digest::{Digest, Hasher};

/// Fails unless the file at `path` is absent, empty, or just as the history has it.
pub fn check(path: &Path, history: &Journal) -> Result<(), Error> {
    if path.metadata().map_or(true, |metadata| metadata.len() == 0) {
        return Ok(());
    }
    let content = File::open(path).and_then(|file| digest_of(&file)).map_err(unusable(path))?;
    let (mut was_ours, mut is_ours) = (false, false);
    history.each_line(|_, line| {
        let written = Note::parse(line).and_then(|note| note.table);
        was_ours |= written.is_some();
        is_ours |= written == Some(content);
        Ok(())
    })?;
    match (is_ours, was_ours) {
        (true, _) => Ok(()),
        (false, false) => Err(refusal(path, "a batch did not write it")),
        (false, true) => Err(Error::Config(format!(
            "`{}` is left as it is, because it has been edited; give it another name, and the \
             next run writes a new one from the answers that it has",
            path.display()
        ))),
    }
}

/// Notes a table before it takes its name, so that a kill cannot leave one that seems foreign.
pub(super) fn note(draft: &File, path: &Path, history: &mut Journal) -> Result<(), Error> {
    history.append(table_line(digest_of(draft).map_err(unusable(path))?).as_bytes())?;
    history.flush()
}

fn digest_of(mut file: &File) -> io::Result<Digest> {
    const PART: u64 = 64 << 10;
    let (mut hasher, mut part) = (Hasher::new(), Vec::new());
    file.rewind()?;
    while file.take(PART).read_to_end(&mut part)? > 0 {
        hasher.add("part", &part);
        part.clear();
    }
    Ok(hasher.finish())
}
