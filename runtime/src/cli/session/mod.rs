//! `--session`: a conversation in a file.
//!
//! The file is locked only while it is read or appended to. A lock that lasted for a call would
//! deadlock two runs of one pipeline.

mod format;

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use super::input::{MOST_BYTES, too_large};
use super::lines::Sink;
use crate::call::Outcome;
use crate::{Error, Rendered, Turn};
use format::Content;

#[derive(Clone, Copy)]
pub(super) struct Session<'a>(pub &'a Path);

impl Session<'_> {
    /// The stored turns. This changes nothing, and a file that does not exist has none.
    pub fn turns(self) -> Result<Vec<Turn>, Error> {
        let metadata = match self.0.metadata() {
            Err(why) if why.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            found => found.map_err(|why| self.failed(&why))?,
        };
        // Opening a pipe would wait.
        if !metadata.is_file() {
            return Err(self.refuse("it is not a regular file"));
        }
        if metadata.len() > MOST_BYTES {
            return Err(too_large(&format!("the session `{}`", self.0.display())));
        }
        let file = File::open(self.0).and_then(|file| file.lock_shared().map(|()| file));
        Ok(self.read(&file.map_err(|why| self.failed(&why))?)?.turns)
    }

    /// Makes sure that an answer can be stored, before one is paid for.
    pub fn prepare(self, prompt: &Rendered) -> Result<(), Error> {
        let stored = self.open()?.0.metadata().map_err(|why| self.failed(&why))?.len();
        if stored + format::line(&[prompt.last_turn()], "", "").len() as u64 > MOST_BYTES {
            return Err(too_large(&format!(
                "with this message, the session `{}`",
                self.0.display()
            )));
        }
        Ok(())
    }

    /// Stores the last message of `prompt` with its answer.
    pub fn append(self, prompt: &Rendered, outcome: &Outcome) -> Result<(), Error> {
        let turns = [prompt.last_turn(), Turn::assistant(&outcome.checked.text)];
        let line = format::line(&turns, &prompt.spec().slash_name(), &outcome.model);
        let (mut file, content) = self.open()?;
        let write = || {
            content.repair.apply(&file)?;
            file.seek(SeekFrom::End(0))?;
            let mut sink = Sink::new(file);
            sink.write_line(&line)?;
            sink.file().sync_data()
        };
        write().map_err(|why| self.failed(&why))
    }

    /// The file, locked and private, with what it holds now: another run may have added to it.
    fn open(self) -> Result<(File, Content), Error> {
        let mut options = File::options();
        options.read(true).write(true).create(true).truncate(false);
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let file = options.open(self.0).and_then(|file| file.lock().map(|()| file));
        let file = file.map_err(|why| self.failed(&why))?;
        let content = self.read(&file)?;
        #[cfg(unix)]
        make_private(&file).map_err(|why| self.failed(&why))?;
        Ok((file, content))
    }

    fn read(self, mut file: &File) -> Result<Content, Error> {
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).map_err(|why| self.failed(&why))?;
        format::read(&bytes).map_err(|why| self.refuse(&why))
    }

    fn refuse(self, why: &str) -> Error {
        let path = self.0.display();
        Error::Config(format!("`{path}` is left as it is, because {why}; name another `--session`"))
    }

    fn failed(self, why: &io::Error) -> Error {
        Error::Input(format!("cannot use `{}` as the session: {why}", self.0.display()))
    }
}

#[cfg(unix)]
fn make_private(file: &File) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    if file.metadata()?.permissions().mode() & 0o077 == 0 {
        return Ok(());
    }
    file.set_permissions(std::fs::Permissions::from_mode(0o600))
}
