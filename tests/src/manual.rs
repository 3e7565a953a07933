use std::fs;
use std::path::{Path, PathBuf};

/// The README and the pages of `docs/`.
pub fn pages(repository: &Path) -> Vec<PathBuf> {
    let docs = fs::read_dir(repository.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut pages: Vec<_> = docs.chain([repository.join("README.md")]).collect();
    pages.retain(|page| page.extension().is_some_and(|it| it == "md") && page.is_file());
    pages.sort();
    pages
}

/// The fenced blocks of a page, each with what follows its opening fence.
pub fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("\n```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
}
