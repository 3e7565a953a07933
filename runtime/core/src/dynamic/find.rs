//! Fills in the spans and mentions that the reader found. Only a command that has one pays for this.

use std::fmt::Write;
use std::ops::Range;

use super::{DynamicContext, Mention, ShellSpan, folder_mark};
use crate::render::{Scope, fill};
use crate::spec::{Dynamic, Piece, Script};

impl Scope<'_> {
    #[cold]
    pub(crate) fn dynamic_context(self, body: &[Piece], all: &[Dynamic]) -> DynamicContext {
        let mut context = DynamicContext::default();
        let (mut piece, mut offset) = (0, 0);
        for dynamic in all {
            let start = offset + self.text_of(&body[piece..dynamic.start]).len();
            let written = self.text_of(&body[dynamic.start..dynamic.end]);
            (piece, offset) = (dynamic.end, start + written.len());
            match &dynamic.script {
                Some(script) => {
                    let command = self.text_of(&dynamic.inner);
                    context.spans.push(self.span(script, start..offset, command.trim(), written));
                }
                None => context.mentions.push(self.mention(&dynamic.inner, &written)),
            }
        }
        context
    }

    fn mention(self, path: &[Piece], written: &str) -> Mention {
        let name = match (path, self.call) {
            // A path without quotes ends at white space, so `@$ARGUMENTS` names the first word.
            ([before @ .., Piece::Arguments], Some((words, _))) if !written.starts_with("@\"") => {
                self.text_of(before) + words.all().first().map_or("", String::as_str)
            }
            _ => self.text_of(path),
        };
        let folder = match path.first() {
            Some(Piece::Text(text)) => folder_mark(text).map(str::to_owned),
            _ => None,
        };
        Mention { name, folder }
    }

    fn text_of(self, pieces: &[Piece]) -> String {
        fill((self, pieces), "".into())
    }

    fn span(self, from: &Script, range: Range<usize>, command: &str, written: String) -> ShellSpan {
        let mut refusal = from.refusal.as_deref().map(str::to_owned);
        let (mut parameters, mut unknown_folders) = (Vec::new(), Vec::new());
        for (piece, is_number) in from.values.iter() {
            let value = self.parameter(piece);
            if *is_number && value.parse::<i64>().is_err() {
                refusal.get_or_insert(format!(
                    "it calculates with `{value}`, which is not an integer"
                ));
            }
            if let Piece::Text(_) = piece {
                unknown_folders.push(parameters.len());
            }
            parameters.push(value);
        }
        let takes_words = from.text.contains(&Piece::Arguments)
            || from.values.iter().any(|it| matches!(it.0, Piece::Arguments | Piece::Word(..)));
        if from.calculates && takes_words && has_index_with_code(&self.text_of(&[Piece::Arguments]))
        {
            let why = "it calculates, and an argument has `[` with `$` or a backtick, which Bash would run";
            refusal.get_or_insert(why.to_owned());
        }
        let first_word = parameters.len();
        if let Some((words, _)) = self.call.filter(|_| from.text.contains(&Piece::Arguments)) {
            parameters.extend(words.all());
        }

        // Variables outlast `shift` and reach into functions. This adds no line to the script.
        let mut script = String::new();
        for index in 0..parameters.len() {
            let _ = write!(script, "{}=${{{}}}; ", Script::variable(index), index + 1);
        }
        script += "set --; ";
        let words =
            (first_word..parameters.len()).map(|at| format!("\"${}\"", Script::variable(at)));
        let words = words.collect::<Vec<_>>().join(" ");
        for piece in from.text.iter() {
            script += if let Piece::Text(text) = piece { text } else { &words };
        }
        ShellSpan {
            range,
            command: command.to_owned(),
            refusal,
            script,
            needs_bash: from.needs_bash,
            parameters,
            unknown_folders,
            written,
        }
    }

    /// A word that was not given is empty here, as the shell's own `$1` would be.
    fn parameter(self, piece: &Piece) -> String {
        match piece {
            Piece::Word(position, _) => self.text_of(&[Piece::Word(*position, "".into())]),
            other => self.text_of(std::slice::from_ref(other)),
        }
    }
}

fn has_index_with_code(arguments: &str) -> bool {
    arguments.contains('[') && arguments.contains(['$', '`'])
}
