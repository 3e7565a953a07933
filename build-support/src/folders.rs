//! One folder or a list of them, as an argument.
//!
//! The parameter of each trait only keeps its two implementations apart, and is always inferred.

use std::path::{Path, PathBuf};

/// Marks the implementations for one path.
#[derive(Debug)]
pub enum One {}

/// Marks the implementations for a list.
#[derive(Debug)]
pub enum Several {}

/// What [`watch`](crate::watch) takes: a path, or an array, a slice or a `Vec` of paths.
pub trait AsFolders<Count> {
    /// The paths.
    fn folders(self) -> Vec<PathBuf>;
}

impl<P: AsRef<Path>> AsFolders<One> for P {
    fn folders(self) -> Vec<PathBuf> {
        vec![self.as_ref().to_owned()]
    }
}

impl<P: AsRef<Path>, const N: usize> AsFolders<Several> for [P; N] {
    fn folders(self) -> Vec<PathBuf> {
        self.as_slice().folders()
    }
}

impl<P: AsRef<Path>> AsFolders<Several> for Vec<P> {
    fn folders(self) -> Vec<PathBuf> {
        self.as_slice().folders()
    }
}

impl<P: AsRef<Path>> AsFolders<Several> for &[P] {
    fn folders(self) -> Vec<PathBuf> {
        self.iter().map(|path| path.as_ref().to_owned()).collect()
    }
}

/// What `Builder::new` takes: whatever becomes a `PathBuf`, or a list of paths.
pub trait IntoFolders<Count> {
    /// The paths.
    fn into_folders(self) -> Vec<PathBuf>;
}

impl<P: Into<PathBuf>> IntoFolders<One> for P {
    fn into_folders(self) -> Vec<PathBuf> {
        vec![self.into()]
    }
}

impl<L: AsFolders<Several>> IntoFolders<Several> for L {
    fn into_folders(self) -> Vec<PathBuf> {
        self.folders()
    }
}
