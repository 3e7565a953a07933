//! What a test run is asked to do.

use include_commands_core::read::Options;

/// Where the answers come from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Mode {
    /// From the recordings alone.
    #[default]
    Replay,
    /// From the model where no recording is fresh, and they are stored.
    Record,
    /// From the model, and nothing is stored.
    Live,
}

/// The options of a test run.
#[derive(Debug, Clone, Default)]
pub struct Settings {
    /// The folders of the commands, as the user names them.
    pub folders: Vec<String>,
    /// How they are read.
    pub options: Options,
    /// Where the answers come from.
    pub mode: Mode,
    /// Whether all that would be sent or stored is left undone.
    pub is_dry_run: bool,
    /// With none, a case has its command's model and those that it has recordings of.
    pub models: Vec<String>,
    /// With none, as often as was recorded.
    pub repeat: Option<usize>,
    /// With none, the one that was recorded.
    pub judge: Option<String>,
}

impl Settings {
    pub(super) fn sends(&self) -> bool {
        self.mode != Mode::Replay && !self.is_dry_run
    }

    /// The command line that records the cases that `filters` match, with `more` options.
    pub fn record_command(&self, filters: &[&str], more: &str) -> String {
        let mut words = vec!["include-commands test".to_owned()];
        let (first, others) = self.folders.split_at(self.folders.len().min(1));
        words.extend(first.iter().map(|folder| shell_word(folder)));
        words.extend(filters.iter().map(|filter| shell_word(filter)));
        words.extend(self.options.one_based.then(|| "--one-based".to_owned()));
        let repeat = self.repeat.map(|count| count.to_string());
        let valued = [
            ("folder", others),
            ("exclude", &self.options.exclude),
            ("allow", &self.options.allow),
            ("model", &self.models),
            ("repeat", repeat.as_slice()),
            ("judge", self.judge.as_slice()),
        ];
        for (name, values) in valued {
            words.extend(values.iter().map(|value| format!("--{name} {}", shell_word(value))));
        }
        format!("{} --record{more}", words.join(" "))
    }
}

fn shell_word(word: &str) -> String {
    let is_plain = word.chars().all(|c| c.is_alphanumeric() || "-_./:@+".contains(c));
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}
