use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;

use crate::{Folder, Program, Ran};

/// The end of a user's manifest. Dependencies are built as in a crate that `new` wrote, and so once
/// for all. The crate lies below our workspace, and a user's does not.
pub const PROFILE: &str = "[profile.dev]\ndebug = false\nincremental = false\n\n\
    [profile.dev.package.'*']\ndebug = false\nincremental = false\n\n[workspace]\n";

/// The root of the checkout.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// The workspace's target folder.
pub fn target_dir() -> PathBuf {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.current_dir(repository()).args(["metadata", "--no-deps", "--format-version=1"]);
        let metadata: Value = serde_json::from_slice(&cargo.output().unwrap().stdout).unwrap();
        metadata["target_directory"].as_str().unwrap().into()
    });
    FOLDER.clone()
}

/// Runs cargo in `folder`. All crates share the target folder, and so their dependencies.
pub fn cargo(folder: &Path, args: &[&str]) -> Ran {
    let mut cargo = Command::new(env!("CARGO"));
    // What cargo tells a test about its own crate would make build scripts of others run again.
    let is_ours = |name: &str| {
        ["CARGO_PKG_", "CARGO_MANIFEST_", "OUT_DIR", "INCLUDE_COMMANDS_"]
            .iter()
            .any(|it| name.starts_with(it))
    };
    std::env::vars()
        .filter(|(name, _)| is_ours(name))
        .for_each(|(name, _)| _ = cargo.env_remove(name));
    cargo
        .current_dir(folder)
        .env("CARGO_TARGET_DIR", target_dir())
        .env("CARGO_TERM_COLOR", "never")
        .env("CARGO_NET_OFFLINE", "true");
    cargo.args(args).output().unwrap().into()
}

/// A user's crate, outside the workspace.
pub struct Scratch {
    name: String,
    folder: Folder,
}

impl Scratch {
    /// A crate that has only the workspace's lock file.
    pub fn empty(name: &str) -> Self {
        let folder = Folder::at(target_dir().join("tmp/crates").join(name));
        folder.write("Cargo.lock", std::fs::read(repository().join("Cargo.lock")).unwrap());
        Self { name: name.to_owned(), folder }
    }

    /// A crate that watches `commands`, and depends on nothing but ours, with these features.
    pub fn new(name: &str, features: &[&str], archive: &str) -> Self {
        let (scratch, root) = (Self::empty(name), repository().display());
        let manifest = format!(
            "[package]\nname = '{name}'\nversion = '1.0.0'\nedition = '2024'\n\n[dependencies]\n\
             include-commands = {{ path = '{root}/runtime', default-features = false, features = {features:?} }}\n\n\
             [build-dependencies]\ninclude-commands-build = {{ path = '{root}/build-support' }}\n\n\
             {PROFILE}"
        );
        scratch.write("Cargo.toml", manifest).write(
            "build.rs",
            "fn main() {\n    include_commands_build::watch(\"commands\");\n}\n",
        );
        scratch.unpack(archive);
        scratch
    }

    /// Replaces text in a file.
    pub fn edit(&self, path: &str, from: &str, to: &str) {
        let text = self.text(path);
        assert!(text.contains(from), "`{from}` is not in {path}");
        self.write(path, text.replace(from, to));
    }

    /// Runs cargo with the words of `args`.
    pub fn cargo(&self, args: &str) -> Ran {
        cargo(self, &args.split(' ').collect::<Vec<_>>())
    }

    /// Builds it, and gives its program.
    pub fn build(&self) -> Program {
        self.cargo("build").ok();
        self.program()
    }

    /// The path of its program.
    pub fn path(&self) -> PathBuf {
        target_dir().join("debug").join(&self.name)
    }

    /// Its program, as it was last built.
    pub fn program(&self) -> Program {
        Program::new(self.path())
    }
}

impl std::ops::Deref for Scratch {
    type Target = Folder;

    fn deref(&self) -> &Folder {
        &self.folder
    }
}
