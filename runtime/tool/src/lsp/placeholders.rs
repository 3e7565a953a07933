//! The names within a `{{ }}` tag, and after a `$`.

use std::path::Path;

use include_commands_core::read::normal_path;
use include_commands_core::spec::{Source, Spec};

use super::symbol::{Kind, Symbol, Types, arguments};

/// Each with its type and what it stands for.
const ROOTS: [(&str, &str, &str); 5] = [
    ("input", "string", "The command's input."),
    ("args", "", "The arguments under `[args]`."),
    ("partials", "", "The files under `[partials]`."),
    ("schemas", "", "The files under `[schemas]`."),
    ("env", "", "The environment variables."),
];
const POSITIONS: [(&str, &str, &str); 4] = [
    ("@index", "integer", "The item's position, from 0."),
    ("@number", "integer", "The item's position, from 1."),
    ("@first", "boolean", "Whether this is the first item."),
    ("@last", "boolean", "Whether this is the last item."),
];
const BLOCKS: [&str; 9] =
    ["#if", "#unless", "#each", "#raw", "else", "/if", "/unless", "/each", "/raw"];

pub struct Command<'a> {
    pub spec: &'a Spec,
    pub file: &'a Path,
    /// Its scope root.
    pub root: &'a Path,
}

impl Command<'_> {
    /// Where the last word of `text` starts, and what it can be in a Claude command.
    pub fn after_dollar(&self, text: &str) -> Option<(usize, Vec<Symbol>)> {
        let before = text.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_');
        let all = Symbol::new(Kind::Variable, "ARGUMENTS")
            .about("string", "All that follows the command's name.");
        let symbols = [all].into_iter().chain(arguments(self.spec, self.file));
        before.ends_with('$').then(|| (before.len(), symbols.collect()))
    }

    /// The same if `text` ends in a tag of the template that begins at `start`.
    pub fn in_tag(&self, text: &str, start: usize) -> Option<(usize, Vec<Symbol>)> {
        let (earlier, tag) = text.get(start..)?.rsplit_once("{{")?;
        if tag.contains(['}', '\n']) || tag.starts_with('!') {
            return None;
        }
        let this = self.this(earlier);
        if let Some((subject, literal)) = tag.split_once("==").or(tag.split_once("!=")) {
            let (_, typed) = literal.split_once(['"', '\''])?;
            let types = self.types(subject.split_whitespace().last()?, this.as_ref())?;
            return (!typed.contains(['"', '\'']))
                .then(|| (text.len() - typed.len(), types.values()));
        }
        let path = tag.rsplit(char::is_whitespace).next()?;
        let Some((parent, typed)) = path.rsplit_once('.') else {
            return Some((text.len() - path.len(), roots(this.as_ref(), tag.trim_start() == path)));
        };
        let symbols = match parent {
            "args" => arguments(self.spec, self.file),
            "partials" => self.sources(&self.spec.settings.partials, "partial"),
            "schemas" => self.sources(&self.spec.settings.schemas, "schema"),
            _ => self.types(parent, this.as_ref())?.fields(),
        };
        Some((text.len() - typed.len(), symbols))
    }

    /// What `this` is at the end of `text`.
    fn this(&self, text: &str) -> Option<Types> {
        let mut open = Vec::<Option<Types>>::new();
        for (tag, _) in text.split("{{").filter_map(|rest| rest.split_once("}}")) {
            if let Some(list) = tag.trim().strip_prefix("#each") {
                let list = self.types(list.trim(), open.last().and_then(Option::as_ref));
                open.push(list.and_then(|list| list.item()));
            } else if tag.trim() == "/each" {
                open.pop();
            }
        }
        open.pop()?
    }

    fn types(&self, path: &str, this: Option<&Types>) -> Option<Types> {
        let mut keys = path.split('.');
        let root = match keys.next()? {
            "args" => Types::of_argument(self.spec, self.file, keys.next()?)?,
            "this" => this?.clone(),
            _ => return None,
        };
        Some(keys.fold(root, |types, key| types.field(key)))
    }

    fn sources(&self, sources: &[Source], what: &str) -> Vec<Symbol> {
        let symbol = |source: &Source| {
            let file = normal_path(&self.root.join(&*source.path));
            Symbol::new(Kind::Key, &source.id).about(what, &source.path).declared_in(&file, &[])
        };
        sources.iter().map(symbol).collect()
    }
}

fn roots(this: Option<&Types>, starts_tag: bool) -> Vec<Symbol> {
    let variable = |(name, r#type, doc)| Symbol::new(Kind::Variable, name).about(r#type, doc);
    let mut symbols: Vec<_> = ROOTS.map(variable).into();
    if let Some(this) = this {
        symbols.push(
            Symbol::new(Kind::Variable, "this").about(&this.outline(), "The item of the `#each`."),
        );
        symbols.extend(POSITIONS.map(variable));
    }
    if starts_tag {
        symbols.extend(BLOCKS.map(|word| Symbol::new(Kind::Word, word)));
    }
    symbols
}
