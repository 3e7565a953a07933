//! The lines of a session file. Later releases must read all that this writes.
//!
//! A question and its answer share one line, so neither can be stored without the other.

use serde::{Deserialize, Serialize};

use crate::Turn;
use crate::cli::lines::{Repair, is_unfinished};

/// A line that an older release would misread gets a higher number.
const VERSION: u64 = 1;
/// How every line that we write starts.
const START: &[u8] = br#"{"session":1,"turns":["#;
const BOM: &[u8] = b"\xef\xbb\xbf";

/// `command` and `model` are for people and their scripts, and are not read back.
pub(super) fn line(turns: &[Turn], command: &str, model: &str) -> String {
    #[derive(Serialize)]
    struct Line<'a> {
        session: u64,
        turns: &'a [Turn],
        command: &'a str,
        model: &'a str,
    }
    let line = Line { session: VERSION, turns, command, model };
    serde_json::to_string(&line).expect("it holds only text") + "\n"
}

#[derive(Default)]
pub(super) struct Content {
    pub turns: Vec<Turn>,
    pub repair: Repair,
}

/// An error says why this is no session.
pub(super) fn read(file: &[u8]) -> Result<Content, String> {
    let mut content = Content::default();
    let mut offset = if file.starts_with(BOM) { BOM.len() } else { 0 };
    for (index, line) in file[offset..].split_inclusive(|&byte| byte == b'\n').enumerate() {
        if (line.starts_with(START) || START.starts_with(line)) && is_unfinished(line) {
            content.repair = Repair::Cut(offset as u64);
            break;
        }
        if !line.trim_ascii().is_empty() {
            let turns = turns_of(line).map_err(|why| format!("its line {} {why}", index + 1))?;
            content.turns.extend(turns);
        }
        content.repair = Repair::after(line);
        offset += line.len();
    }
    Ok(content)
}

fn turns_of(line: &[u8]) -> Result<Vec<Turn>, String> {
    let json: serde_json::Value = serde_json::from_slice(line).unwrap_or_default();
    match (json["session"].as_u64(), json.get("turns")) {
        (Some(VERSION), Some(turns)) => {
            Vec::deserialize(turns).map_err(|why| format!("has a turn that is wrong: {why}"))
        }
        (Some(version), Some(_)) if version > VERSION => {
            Err(format!("is in session format {version}, which needs a newer release"))
        }
        _ => Err("is not a line of a session".to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_write_that_ends_at_any_byte_leaves_both_turns_or_neither() {
        let turns = [Turn::user("é\n\"}]}"), Turn::assistant("日本")];
        let line = line(&turns, "x", "m");
        let file = line.repeat(2);
        for length in 0..=file.len() {
            let content = read(&file.as_bytes()[..length]).unwrap();
            let whole = (length + 1) / line.len();
            assert_eq!(content.turns, vec![turns.clone(); whole].concat(), "at {length}");
            let repaired = match content.repair {
                Repair::None => length,
                Repair::LineEnd => length + 1,
                Repair::Cut(end) => end as usize,
            };
            assert_eq!(repaired, whole * line.len(), "at {length}");
        }
    }
}
