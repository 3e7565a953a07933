//! Follows the commands and words of a script, and copies it.

use std::collections::HashSet;

use super::Shell;
use super::command::{Command, Word};
use super::here_document::HereDocument;
use crate::dynamic::folder_mark;
use crate::spec::Piece;

/// Marks a placeholder in the source, and the place of the words in the copy. No script has one.
pub(super) const HOLE: char = '\0';
const BASH_OPERATORS: [&str; 6] = ["&>", "|&", "<<<", "<(", ">(", "(("];
const SEARCH: &str = "__search() { \"$@\" || [ $? = 1 ]; }; ";

pub(super) struct Lexer {
    source: String,
    at: usize,
    /// The placeholders that are still to come, with the next one last.
    pub holes: Vec<Piece>,
    pub copy: String,
    /// The text of the current word, without its quotes.
    pub word: String,
    pub depth: usize,
    /// Those that start on the next line.
    pub here_documents: Vec<HereDocument>,
    /// The script's own variables that may hold an argument.
    pub holders: HashSet<String>,
    pub shell: Shell,
}

impl Lexer {
    pub fn new(pieces: &[Piece]) -> Self {
        let (mut source, mut holes) = (String::new(), Vec::new());
        for piece in pieces {
            if let Piece::Text(text) = piece {
                let mut rest = &**text;
                while let Some(c) = rest.chars().next() {
                    let mark = folder_mark(rest);
                    holes.extend(mark.map(|mark| Piece::Text(mark.into())));
                    source.extend(if mark.is_some() {
                        Some(HOLE)
                    } else {
                        (c != HOLE).then_some(c)
                    });
                    rest = &rest[mark.map_or(c.len_utf8(), str::len)..];
                }
            } else {
                source.push(HOLE);
                holes.push(piece.clone());
            }
        }
        holes.reverse();
        let (copy, word, here_documents, holders, shell) = Default::default();
        Self { source, at: 0, holes, copy, word, depth: 0, here_documents, holders, shell }
    }

    pub fn finish(mut self) -> Shell {
        self.commands(None);
        // Only the last command gives the script its status.
        if let Some(start) = self.shell.commands.last().and_then(Command::search_start) {
            self.copy.insert_str(start, "__search ");
            self.copy.insert_str(0, SEARCH);
        }
        let parts = self.copy.split(HOLE).map(|text| Piece::Text(text.into()));
        self.shell.text = parts.flat_map(|text| [Piece::Arguments, text]).skip(1).collect();
        self.shell
    }

    pub fn rest(&self) -> &str {
        &self.source[self.at..]
    }

    pub fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    pub fn skip(&mut self, bytes: usize) {
        self.at += bytes;
    }

    pub fn pass(&mut self, bytes: usize) {
        self.copy += &self.source[self.at..self.at + bytes];
        self.at += bytes;
    }

    /// Copies `text` if that comes next.
    pub fn take(&mut self, text: &str) -> bool {
        self.rest().starts_with(text).then(|| self.pass(text.len())).is_some()
    }

    /// Copies commands up to `end`, and that too.
    pub fn commands(&mut self, end: Option<char>) {
        let mut command = Command::default();
        let (mut open_cases, mut is_pattern, mut is_redirected) = (0_usize, false, false);
        while let Some(c) = self.peek() {
            if Some(c) == end && !(is_pattern && c == ')') {
                self.pass(1);
                break;
            }
            self.shell.needs_bash |= BASH_OPERATORS.iter().any(|it| self.rest().starts_with(it));
            match c {
                ' ' | '\t' => self.pass(1),
                '\\' if self.take("\\\n") => {}
                '#' => self.comment(end),
                '<' if self.take("<<<") => is_redirected = true,
                '<' if self.take("<<") => self.open_here_document(),
                '<' | '>' => {
                    self.pass(1);
                    is_redirected = true;
                    let _ = self.take("&") || self.take("|");
                }
                '(' | ')' | '|' if is_pattern => {
                    self.pass(1);
                    is_pattern = c != ')';
                }
                '(' if self.take("((") => self.nested(Self::arithmetic),
                '\n' | ';' | '&' | '|' | '(' | ')' => {
                    self.end_command(std::mem::take(&mut command));
                    is_pattern |= open_cases > 0 && self.rest().starts_with(";;");
                    is_redirected = false;
                    self.pass(1);
                    match c {
                        '\n' => self.here_document_bodies(),
                        '(' => self.nested(|lexer| lexer.commands(Some(')'))),
                        _ => {}
                    }
                }
                _ => {
                    let takes_words = !command.named().is_empty() && !command.is("case");
                    let word = self.word(end, takes_words && !is_redirected);
                    let is_descriptor =
                        self.rest().starts_with(['<', '>']) && word.text.parse::<u8>().is_ok();
                    if word.text == "esac" && command.is_empty() {
                        (open_cases, is_pattern) = (open_cases.saturating_sub(1), false);
                        command.push(word);
                    } else if word.text == "in" && command.is("case") {
                        (open_cases, is_pattern) = (open_cases + 1, true);
                        self.end_command(std::mem::take(&mut command));
                    } else if !(std::mem::take(&mut is_redirected) || is_pattern || is_descriptor) {
                        command.push(word);
                    }
                }
            }
        }
        self.end_command(command);
    }

    fn end_command(&mut self, command: Command) {
        if !command.is_empty() {
            self.note_holders(&command);
            self.shell.calculates |= command.calculates();
            self.shell.needs_bash |= command.needs_bash();
            self.shell.commands.push(command);
        }
    }

    /// A comment is left out, with its placeholders.
    fn comment(&mut self, end: Option<char>) {
        let ends = |c| c == '\n' || (c == '`' && end == Some(c));
        let length = self.rest().find(ends).unwrap_or(self.rest().len());
        let holes = self.rest()[..length].matches(HOLE).count();
        self.holes.truncate(self.holes.len() - holes);
        self.skip(length);
    }

    /// Where it `may_be_several`, a bare `$ARGUMENTS` gives each of its words.
    fn word(&mut self, end: Option<char>, may_be_several: bool) -> Word {
        let ends = |c: char| " \t\n;&|()<>".contains(c) || Some(c) == end;
        let (start, arguments) = (self.copy.len(), self.shell.arguments);
        let outer = std::mem::take(&mut self.word);
        let is_alone =
            self.rest().strip_prefix(HOLE).is_some_and(|it| it.chars().next().is_none_or(ends));
        if may_be_several && is_alone && self.holes.pop_if(|it| *it == Piece::Arguments).is_some() {
            self.shell.arguments += 1;
            self.pass(1);
        }
        while let Some(c) = self.peek().filter(|&c| !ends(c)) {
            self.unquoted(c);
        }
        let text = std::mem::replace(&mut self.word, outer);
        // An array.
        self.shell.needs_bash |= text.ends_with('=') && self.rest().starts_with('(');
        Word { text, has_argument: self.shell.arguments > arguments, start }
    }

    /// Reads a construct within another. Past a limit, the script is cut short, and so fails.
    pub fn nested(&mut self, read: impl FnOnce(&mut Self)) {
        const DEEPEST: usize = 64;
        if self.depth == DEEPEST {
            self.shell.obstacle = Some("it is nested too deeply");
            self.at = self.source.len();
            return;
        }
        self.depth += 1;
        read(self);
        self.depth -= 1;
    }
}
