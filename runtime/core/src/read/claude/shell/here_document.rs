//! Here-documents. A quoted one expands no variable, so it is rewritten as an unquoted one.

use super::lexer::{HOLE, Lexer};
use super::quoting::Quoting;

const OWN_DELIMITER: &str = "%end-of-quoted-text%";

pub(super) struct HereDocument {
    delimiter: String,
    is_quoted: bool,
    strips_tabs: bool,
}

impl Lexer {
    /// What follows `<<`.
    pub fn open_here_document(&mut self) {
        let strips_tabs = self.take("-");
        while self.take(" ") || self.take("\t") {}
        let (mut delimiter, mut is_quoted, mut open) = (String::new(), false, None);
        while let Some(c) = self.peek().filter(|&c| open.is_some() || !" \t\n;&|()<>".contains(c)) {
            self.skip(c.len_utf8());
            match c {
                HOLE => {
                    self.holes.pop();
                    self.shell.arguments += 1;
                    self.shell.obstacle = Some("an argument would end a here-document");
                }
                _ if open == Some(c) => open = None,
                '\'' | '"' | '\\' if open.is_none() => {
                    (is_quoted, open) = (true, Some(c).filter(|&c| c != '\\'));
                }
                _ => delimiter.push(c),
            }
        }
        self.copy += if is_quoted { OWN_DELIMITER } else { &delimiter };
        self.here_documents.push(HereDocument { delimiter, is_quoted, strips_tabs });
    }

    /// Copies the here-documents of the line that has just ended.
    pub fn here_document_bodies(&mut self) {
        for document in std::mem::take(&mut self.here_documents) {
            while self.peek().is_some() && !self.close(&document) {
                while let Some(c) = self.peek()
                    && !self.take("\n")
                {
                    if document.is_quoted {
                        self.literal(c)
                    } else {
                        self.expanded(c, Quoting::Double)
                    }
                }
            }
        }
    }

    /// Copies the next line if it ends `document`.
    fn close(&mut self, document: &HereDocument) -> bool {
        let line = self.rest().split('\n').next().unwrap_or_default();
        let text = if document.strips_tabs { line.trim_start_matches('\t') } else { line };
        if text != document.delimiter {
            return false;
        }
        self.skip(line.len());
        self.copy += if document.is_quoted { OWN_DELIMITER } else { &document.delimiter };
        self.take("\n");
        true
    }

    fn literal(&mut self, c: char) {
        match c {
            HOLE => return self.hole(Quoting::Double),
            '\\' | '$' | '`' => self.copy.push('\\'),
            _ => {}
        }
        self.pass(c.len_utf8());
    }
}
