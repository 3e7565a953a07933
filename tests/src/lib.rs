//! What the tests stand on: folders, programs, crates and servers.

mod authority;
mod editor;
mod folder;
mod manual;
mod program;
mod project;
mod scratch;
mod server;

pub use authority::{Authority, Identity};
pub use editor::Editor;
pub use folder::{Folder, files_below};
pub use manual::{blocks, pages};
pub use program::{Program, Ran, built, wait_until};
pub use project::Project;
pub use scratch::{PROFILE, Scratch, cargo, repository, target_dir};
pub use server::{Received, Response, Server, closed_port};
