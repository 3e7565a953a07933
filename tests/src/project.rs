use crate::{Folder, Program, Ran, Server, files_below};

/// A folder of commands and cases, for `include-commands test`.
pub struct Project {
    folder: Folder,
    home: Folder,
}

impl Project {
    /// With the files of `archive`, and a home of its own.
    pub fn new(archive: &str) -> Self {
        Self { folder: Folder::new(archive), home: Folder::new("") }
    }

    /// The home of the person who records.
    pub fn home(&self) -> &Folder {
        &self.home
    }

    /// `test` for that person, whose `openai` is `server`.
    pub fn test(&self, server: &Server, args: &str) -> Program {
        let test = Program::tool(&self.folder, "test").args(args);
        test.env("HOME", &*self.home).env("OPENAI_BASE_URL", &server.url)
    }

    /// Runs `test` as CI would, with no home and no variable.
    pub fn replay(&self, args: &str) -> Ran {
        Program::tool(&self.folder, "test").args(args).run()
    }

    /// The paths of all recordings.
    pub fn recordings(&self) -> Vec<std::path::PathBuf> {
        let mut files = files_below(&self.folder.join("tests"));
        files.retain(|file| file.to_string_lossy().contains(".recorded/"));
        files
    }

    /// The text of all recordings.
    pub fn recorded(&self) -> String {
        self.recordings().iter().map(|file| std::fs::read_to_string(file).unwrap()).collect()
    }

    /// Replaces text in a file.
    pub fn edit(&self, path: &str, from: &str, to: &str) {
        let text = self.text(path);
        assert!(text.contains(from), "`{from}` is not in {path}");
        self.write(path, text.replace(from, to));
    }
}

impl std::ops::Deref for Project {
    type Target = Folder;

    fn deref(&self) -> &Folder {
        &self.folder
    }
}
