//! Which types have been declared, so that a schema file is one type in the whole folder.

use std::collections::HashMap;
use std::path::Path;

use include_commands_core::read::{Folder, SchemaFile};
use include_commands_core::spec::ArgKind;
use include_commands_core::types::Node;
use proc_macro2::TokenStream;

/// A file, and a JSON pointer within it.
type Origin<'f> = (&'f Path, String);

pub struct Registry<'f> {
    /// Whether any schema file is an argument's type.
    pub has_arguments: bool,
    /// By their text. Of two files with the same text, the first stands for both.
    files: HashMap<&'f str, &'f SchemaFile>,
    declared: HashMap<(&'static str, Vec<Origin<'f>>), TokenStream>,
}

impl<'f> Registry<'f> {
    pub fn new(folder: &'f Folder) -> Self {
        let mut args = folder.set.commands.iter().flat_map(|spec| spec.args.iter());
        Self {
            has_arguments: args
                .any(|arg| matches!(arg.kind, ArgKind::Record { is_shared: true, .. })),
            files: folder.schemas.iter().rev().map(|file| (&*file.text, file)).collect(),
            declared: HashMap::new(),
        }
    }

    /// The path of the type for `node`, if it has one. Otherwise `path` becomes that.
    pub fn claim(&mut self, schema: &str, node: &Node, path: TokenStream) -> Option<TokenStream> {
        let file = self.files.get(schema)?;
        let key = (node.role, node.sources.iter().map(|it| origin(file, it)).collect());
        let earlier = self.declared.get(&key).cloned();
        self.declared.entry(key).or_insert(path);
        earlier
    }
}

/// Where the part at `pointer` was written, before other files were merged into `file`.
fn origin<'f>(file: &'f SchemaFile, pointer: &str) -> Origin<'f> {
    for (path, key) in &file.parts[1..] {
        let within = pointer.strip_prefix("/$defs/").and_then(|it| it.strip_prefix(&**key));
        if let Some(within) = within.filter(|it| it.is_empty() || it.starts_with('/')) {
            return (path, within.to_owned());
        }
    }
    (&file.parts[0].0, pointer.to_owned())
}
