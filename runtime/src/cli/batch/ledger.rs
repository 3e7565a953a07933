//! The output of a batch, which is also the record of what is done.

use std::fs::{File, TryLockError};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::de::IgnoredAny;
use serde_json::Value;

use super::job::Job;
use crate::Error;
use crate::call::Outcome;
use crate::cli::json_result;
use crate::cli::lines::{Repair, Sink, is_several_lines, is_unfinished};
use crate::cli::terminal::{self, Stop};
use crate::digest::Digest;

#[derive(Default)]
pub(super) struct Ledger {
    path: PathBuf,
    /// `None` for a terminal.
    sink: Option<Sink>,
    writes_stdout: bool,
    is_rerun: bool,
    done: Vec<(u64, Digest)>,
    repair: Repair,
    /// Where a line that was cut off has the next one glued to it, as version 0.1.0 left them.
    scraps: Vec<Range<u64>>,
}

impl Ledger {
    pub fn stdout() -> Result<Self, Stop> {
        let sink = (!terminal::is_terminal()).then(Sink::stdout).transpose();
        Ok(Self {
            sink: sink.map_err(terminal::unwritten)?,
            writes_stdout: true,
            ..Self::default()
        })
    }

    /// Reads what the file holds, and changes nothing in it.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let mut ledger =
            Self { path: path.to_owned(), is_rerun: path.is_file(), ..Self::default() };
        // A pipe or a device has no past, and reading it would wait.
        let has_past = path.metadata().map_or(true, |metadata| metadata.is_file());
        let file = File::options()
            .read(has_past)
            .append(true)
            .create(true)
            .open(path)
            .map_err(|why| ledger.failed(&why))?;
        if has_past {
            if let Err(TryLockError::WouldBlock) = file.try_lock() {
                return Err(Error::Config(format!("another run is writing `{}`", path.display())));
            }
            ledger.read(&file)?;
        }
        Ok(Self { sink: Some(Sink::new(file)), ..ledger })
    }

    /// For a dry run: knows what the file holds, and writes to standard output.
    pub fn preview(path: &Path) -> Result<Self, Stop> {
        let mut ledger = Self { path: path.to_owned(), ..Self::stdout()? };
        if path.is_file() {
            ledger.read(&File::open(path).map_err(|why| ledger.failed(&why))?)?;
        }
        Ok(ledger)
    }

    fn read(&mut self, file: &File) -> Result<(), Error> {
        let (mut reader, mut line, mut length) = (BufReader::new(file), Vec::new(), 0);
        for number in 1.. {
            line.clear();
            // A foreign file is refused by its first byte, however long its lines are.
            let first = reader.fill_buf().map_err(|why| self.failed(&why))?.first().copied();
            let is_ours =
                |first: u8| b"{ ".contains(&first) || (first.is_ascii_whitespace() && length > 0);
            if first.is_some_and(is_ours) {
                reader.read_until(b'\n', &mut line).map_err(|why| self.failed(&why))?;
            }
            match parse(&line) {
                _ if first.is_none() => break,
                Some(done) => self.done.push(done),
                None if length > 0 && !line.is_empty() && line.trim_ascii().is_empty() => {}
                None => match unglue(&line) {
                    Some((scrap, done)) => {
                        self.scraps.push(length..length + scrap as u64);
                        self.done.push(done);
                    }
                    None if is_cut_off(&line, length > 0) => {
                        self.repair = Repair::Cut(length);
                        break;
                    }
                    None => {
                        let why = format!("its line {number} is not an answer of a batch");
                        return Err(self.refuse(&why));
                    }
                },
            }
            length += line.len() as u64;
            self.repair = Repair::after(&line);
        }
        self.done.sort_unstable_by_key(|(row, _)| *row);
        match self.done.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            Some(pair) => Err(self.refuse(&format!("it has row {} twice", pair[0].0))),
            None => Ok(()),
        }
    }

    pub fn done(&self) -> u64 {
        self.done.len() as u64
    }

    /// Whether an earlier run had the same file, even one that got no answer.
    pub fn is_rerun(&self) -> bool {
        self.is_rerun
    }

    /// The rows that have a line, in order.
    pub fn take_done(&mut self) -> Vec<(u64, Digest)> {
        std::mem::take(&mut self.done)
    }

    pub fn refuse(&self, why: &str) -> Error {
        Error::Config(format!(
            "`{}` is left as it is, because {why}; name another `--output`",
            self.path.display()
        ))
    }

    fn failed(&self, why: &io::Error) -> Error {
        Error::Input(format!("cannot use `{}` as the output: {why}", self.path.display()))
    }

    /// Makes the file ready for more lines, once it is known to be this batch's.
    pub fn mend(&self) -> Result<(), Error> {
        let is_whole = self.scraps.is_empty() && matches!(self.repair, Repair::None);
        match &self.sink {
            Some(sink) if !is_whole => self.edit(sink.file()).map_err(|why| self.failed(&why)),
            _ => Ok(()),
        }
    }

    /// Opens the file again, as `locked` can only append. On Windows, its lock would bar that.
    fn edit(&self, locked: &File) -> io::Result<()> {
        if cfg!(windows) {
            locked.unlock()?;
        }
        let mut file = File::options().write(true).open(&self.path)?;
        // JSON skips spaces, so no answer has to move and the disk needs no room.
        for scrap in &self.scraps {
            file.seek(SeekFrom::Start(scrap.start))?;
            io::copy(&mut io::repeat(b' ').take(scrap.end - scrap.start), &mut file)?;
        }
        self.repair.apply(&file)?;
        if cfg!(windows) { locked.lock() } else { Ok(()) }
    }

    pub fn append(&mut self, row: u64, job: &Job, outcome: Outcome) -> Result<(), Stop> {
        let (output, model) = (json_result::output(&outcome), Value::from(outcome.model));
        let line = format!(
            "{ROW}{row}{DIGEST}{}\",\"id\":{},\"output\":{output},\"model\":{model}}}\n",
            job.digest, job.id
        );
        self.write_line(&line)
    }

    pub fn write_line(&mut self, line: &str) -> Result<(), Stop> {
        let Some(sink) = &mut self.sink else { return terminal::write(line) };
        match sink.write_line(line) {
            Err(why) if !self.writes_stdout => Err(self.failed(&why).into()),
            written => written.map_err(terminal::unwritten),
        }
    }
}

const ROW: &str = "{\"row\":";
const DIGEST: &str = ",\"digest\":\"";

fn parse(line: &[u8]) -> Option<(u64, Digest)> {
    #[derive(serde::Deserialize)]
    struct Line<'a> {
        row: std::num::NonZeroU64,
        digest: &'a str,
        #[serde(rename = "output")]
        _output: IgnoredAny,
    }
    let Line { row, digest, .. } = serde_json::from_slice(line).ok()?;
    Some((row.get(), Digest::parse(digest)?))
}

/// The whole line that follows the start of another, and the length of that start.
fn unglue(line: &[u8]) -> Option<(usize, (u64, Digest))> {
    if !starts_like_ours(line, true) || is_several_lines(line) {
        return None;
    }
    let mut starts = (1..line.len()).filter(|&at| line[at..].starts_with(ROW.as_bytes()));
    starts.find_map(|at| Some((at, parse(&line[at..])?)))
}

fn is_cut_off(line: &[u8], follows_others: bool) -> bool {
    is_unfinished(line) && starts_like_ours(line, follows_others)
}

/// With no whole line to vouch for the file, more of `line` must match.
fn starts_like_ours(line: &[u8], is_vouched_for: bool) -> bool {
    let next_brace = (1..line.len()).find(|&at| line[at] == b'{');
    let text = String::from_utf8_lossy(&line[..next_brace.unwrap_or(line.len())]);
    let after_row =
        text.strip_prefix(ROW).map(|rest| rest.trim_start_matches(|c: char| c.is_ascii_digit()));
    match after_row {
        Some(rest) => rest.starts_with(DIGEST) || (is_vouched_for && DIGEST.starts_with(rest)),
        None => is_vouched_for && !text.is_empty() && ROW.starts_with(&*text),
    }
}
