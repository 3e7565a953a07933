//! Reads a log of answers, with what a kill or a full disk has left in it.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::errors::{refusal, unusable};
use super::line::{Answered, DIGEST, ROW, VERSION};
use crate::Error;
use crate::cli::batch::places::LineReader;
use crate::cli::lines::{is_several_lines, is_unfinished};

type Visit<'v> = &'v mut dyn FnMut(u64, &[u8], &Answered<'_>) -> Result<(), Error>;

/// Visits each answer with its offset and its line. Tells whether all lines are whole.
pub(super) fn read(file: &File, path: &Path, visit: Visit<'_>) -> Result<bool, Error> {
    let failed = unusable(path);
    let foreign = |number| refusal(path, &format!("its line {number} is not an answer of a batch"));
    let (mut lines, mut is_whole) = (LineReader::new(file).map_err(failed)?, true);
    // A foreign file is refused by its first byte, however long its lines are.
    if lines.peek().map_err(failed)?.is_some_and(|first| !b"{ ".contains(&first)) {
        return Err(foreign(1));
    }
    for number in 1_u64.. {
        let Some((offset, line)) = lines.next_line().map_err(failed)? else { break };
        match Answered::parse(line).map(|answer| (0, answer)).or_else(|| unglue(line)) {
            Some((_, answer)) if answer.version.is_some_and(|it| it > VERSION) => {
                return Err(refusal(path, "a newer version of this program wrote it"));
            }
            Some((scrap, answer)) => {
                is_whole &= scrap == 0 && line.ends_with(b"\n");
                visit(offset + scrap as u64, &line[scrap..], &answer)?;
            }
            None if offset > 0 && line.trim_ascii().is_empty() => is_whole = false,
            None if is_unfinished(line) && starts_like_ours(line, offset > 0) => is_whole = false,
            None => return Err(foreign(number)),
        }
    }
    Ok(is_whole)
}

/// Whether the file at `path` starts as a log does.
pub(super) fn starts_file(path: &Path) -> bool {
    let mut start = Vec::new();
    File::open(path).and_then(|file| file.take(64).read_to_end(&mut start)).is_ok()
        && starts_like_ours(&start, false)
}

/// The whole line that version 0.1.0 glued to the start of another, and the length of that start.
fn unglue(line: &[u8]) -> Option<(usize, Answered<'_>)> {
    if !starts_like_ours(line, true) || is_several_lines(line) {
        return None;
    }
    let mut starts = (1..line.len()).filter(|&at| line[at..].starts_with(ROW.as_bytes()));
    starts.find_map(|at| Some((at, Answered::parse(&line[at..])?)))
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
