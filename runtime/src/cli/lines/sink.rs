//! Writes whole lines, or nothing.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};

pub(in crate::cli) struct Sink {
    file: File,
    /// Why a line is unfinished that could not be taken back. Another would be glued to it.
    torn_by: Option<io::ErrorKind>,
}

impl Sink {
    pub fn new(file: File) -> Self {
        Self { file, torn_by: None }
    }

    /// Standard output without its buffer, which would hide how much of a line is out.
    pub fn stdout() -> io::Result<Self> {
        #[cfg(unix)]
        let handle = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned()?;
        #[cfg(windows)]
        let handle =
            std::os::windows::io::AsHandle::as_handle(&io::stdout()).try_clone_to_owned()?;
        Ok(Self::new(handle.into()))
    }

    pub fn file(&self) -> &File {
        &self.file
    }

    /// As a rule in one write, so that a kill leaves at most the last line unfinished.
    pub fn write_line(&mut self, line: &str) -> io::Result<()> {
        if let Some(kind) = self.torn_by {
            return Err(kind.into());
        }
        let mut written = 0;
        while written < line.len() {
            let error = match self.file.write(&line.as_bytes()[written..]) {
                Ok(0) => io::ErrorKind::WriteZero.into(),
                Ok(more) => {
                    written += more;
                    continue;
                }
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Err(error) => error,
            };
            if written > 0 && self.take_back(written as u64).is_err() {
                self.torn_by = Some(error.kind());
            }
            return Err(error);
        }
        Ok(())
    }

    fn take_back(&mut self, bytes: u64) -> io::Result<()> {
        let end = self.file.stream_position()?;
        // What another program has written after our bytes must stay.
        if end < bytes || self.file.metadata()?.len() != end {
            return Err(io::ErrorKind::Unsupported.into());
        }
        self.file.set_len(end - bytes)?;
        self.file.seek(SeekFrom::Start(end - bytes)).map(drop)
    }
}
