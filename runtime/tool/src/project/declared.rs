//! Reads the folders and options of `include_commands!` and `Builder` from a crate's source.

use std::path::{Path, PathBuf};

use include_commands_core::read::Options;
use include_commands_core::read::text::read_file;
use proc_macro2::{TokenStream, TokenTree};
use walkdir::WalkDir;

use super::Project;

/// What the crate in `root` builds.
pub fn projects(root: &Path) -> Vec<Project> {
    let sources = WalkDir::new(root.join("src")).sort_by_file_name().into_iter().flatten();
    let files = sources.map(walkdir::DirEntry::into_path).chain([root.join("build.rs")]);
    let mut found = Vec::new();
    for file in files.filter(|file| file.extension().is_some_and(|it| it == "rs")) {
        let text = read_file(&file).ok().filter(|text| text.contains("include_commands"));
        if let Some(tokens) = text.and_then(|text| text.parse().ok()) {
            search(tokens, root, &mut found);
        }
    }
    found
}

fn search(tokens: TokenStream, root: &Path, found: &mut Vec<Project>) {
    use TokenTree::{Group, Ident, Punct};
    let tokens: Vec<_> = tokens.into_iter().collect();
    for at in 0..tokens.len() {
        match &tokens[at..] {
            [Ident(name), Punct(bang), Group(input), ..]
                if name == "include_commands" && bang.as_char() == '!' =>
            {
                found.extend(project(root, &input.stream().into_iter().collect::<Vec<_>>(), ','));
            }
            [Ident(name), Punct(_), Punct(_), Ident(new), calls @ ..]
                if name == "Builder" && new == "new" =>
            {
                let chain = calls.split(|it| is_mark(it, ';')).next().unwrap_or_default();
                found.extend(project(root, chain, '.'));
            }
            [Group(inner), ..] => search(inner.stream(), root, found),
            _ => {}
        }
    }
}

/// Both forms are the folders, and then after each `separator` a name with its strings.
fn project(root: &Path, tokens: &[TokenTree], separator: char) -> Option<Project> {
    let mut parts = tokens.split(|token| is_mark(token, separator));
    let folders: Vec<_> = parts.next()?.iter().flat_map(strings).map(PathBuf::from).collect();
    let mut options = Options::default();
    for (name, values) in parts.filter_map(<[_]>::split_first) {
        let values = values.iter().flat_map(strings);
        options = match &*name.to_string() {
            "exclude" => options.exclude(values),
            "allow" => options.allow(values),
            "one_based" => options.one_based(),
            "dynamic_context" => options.dynamic_context(),
            "deny_warnings" => options.deny_warnings(),
            _ => options,
        };
    }
    let exists = folders.iter().any(|folder| root.join(folder).is_dir());
    exists.then(|| Project { root: root.to_owned(), folders, options: Some(options) })
}

fn is_mark(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(it) if it.as_char() == mark)
}

fn strings(token: &TokenTree) -> Vec<String> {
    match token {
        TokenTree::Group(group) => group.stream().into_iter().flat_map(|it| strings(&it)).collect(),
        TokenTree::Literal(literal) => match literal.to_string() {
            raw if raw.starts_with('r') => {
                vec![raw[1..].trim_matches('#').trim_matches('"').into()]
            }
            // The escapes that a path or a glob has are the same in JSON.
            quoted => serde_json::from_str::<String>(&quoted).into_iter().collect(),
        },
        _ => Vec::new(),
    }
}
