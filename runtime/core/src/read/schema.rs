//! A schema file that has been read and checked.

use std::path::PathBuf;

use crate::Text;

/// A valid schema that refers to no other file.
#[derive(Debug, Clone)]
pub struct SchemaFile {
    /// The compact JSON, with each file that it refers to merged in.
    pub text: Text,
    /// The file, and then each one that was merged in, with its key under `$defs`.
    pub parts: Vec<(PathBuf, String)>,
}
