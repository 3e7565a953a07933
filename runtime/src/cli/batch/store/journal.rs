//! A file beside the log, which is made when it gets its first line.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::errors::{refusal, unusable};
use super::line::{Answered, Note, ROW, TABLE};
use crate::Error;
use crate::cli::batch::places::LineReader;
use crate::cli::lines::{Repair, Sink, is_unfinished};

pub struct Journal {
    path: PathBuf,
    repair: Repair,
    sink: Option<Sink>,
}

impl Journal {
    /// Fails for a file that is not ours.
    pub fn open(path: &Path) -> Result<Self, Error> {
        if path.exists() && !path.is_file() {
            return Err(refusal(path, "it is not a file"));
        }
        let journal = Self { path: path.to_owned(), repair: Repair::None, sink: None };
        let mut repair = Repair::None;
        journal.each_line(|offset, line| {
            let starts = |start: &str| start.bytes().zip(line).all(|(ours, its)| ours == *its);
            repair = if Answered::parse(line).is_some() || Note::parse(line).is_some() {
                Repair::after(line)
            } else if is_unfinished(line) && (starts(ROW) || starts(TABLE)) {
                Repair::Cut(offset)
            } else {
                return Err(refusal(path, "a batch did not write it"));
            };
            Ok(())
        })?;
        Ok(Self { repair, ..journal })
    }

    /// `None` if there is no file.
    pub fn reader(&self) -> Result<Option<LineReader>, Error> {
        match File::open(&self.path).and_then(|file| LineReader::new(&file)) {
            Err(why) if why.kind() == io::ErrorKind::NotFound => Ok(None),
            reader => reader.map(Some).map_err(unusable(&self.path)),
        }
    }

    pub fn each_line(
        &self,
        mut visit: impl FnMut(u64, &[u8]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let Some(mut lines) = self.reader()? else { return Ok(()) };
        while let Some((offset, line)) = lines.next_line().map_err(unusable(&self.path))? {
            visit(offset, line)?;
        }
        Ok(())
    }

    pub fn append(&mut self, line: &[u8]) -> Result<(), Error> {
        let line = format!("{}\n", String::from_utf8_lossy(line.trim_ascii()));
        self.sink().and_then(|sink| sink.write_line(&line)).map_err(unusable(&self.path))
    }

    fn sink(&mut self) -> io::Result<&mut Sink> {
        if self.sink.is_none() {
            let file = File::options().append(true).create(true).open(&self.path)?;
            // On Windows, a file that is open for appending cannot be cut.
            std::mem::take(&mut self.repair)
                .apply(&File::options().write(true).open(&self.path)?)?;
            self.sink = Some(Sink::new(file));
        }
        Ok(self.sink.as_mut().expect("it has just been set"))
    }

    /// Waits until the new lines are on the disk, so that they can go from where they were.
    pub fn flush(&mut self) -> Result<(), Error> {
        self.sink.take().map_or(Ok(()), |sink| sink.file().sync_all()).map_err(unusable(&self.path))
    }

    pub fn remove(&mut self) -> Result<(), Error> {
        (self.sink, self.repair) = (None, Repair::None);
        if self.path.exists() {
            fs::remove_file(&self.path).map_err(unusable(&self.path))
        } else {
            Ok(())
        }
    }
}
