//! A simple command of a span, and what its words tell.

/// What can stand before a command's name.
const OPENERS: [&str; 9] = ["if", "then", "elif", "else", "while", "until", "do", "!", "{"];
/// These run the command that follows their own options.
const WRAPPERS: [&str; 9] =
    ["command", "env", "exec", "nice", "nohup", "sudo", "time", "timeout", "xargs"];
/// These read their words as code.
const EVALUATORS: [&str; 5] = ["alias", "ssh", "su", "trap", "watch"];
/// These take a program as their first word, in an option, or from standard input.
const INTERPRETERS: [&str; 13] = [
    ".", "source", "sh", "bash", "dash", "ksh", "zsh", "fish", "python", "node", "perl", "ruby",
    "php",
];
/// The options of those wrappers whose value is a word of its own.
const WRAPPER_OPTIONS: [&str; 7] = ["-s", "--signal", "-u", "-g", "-C", "-I", "-a"];
const VERSION: [&str; 3] = ["--version", "-V", "-v"];

#[derive(Default)]
pub(super) struct Command {
    /// Without redirections.
    words: Vec<Word>,
    /// How many of them are keywords and assignments.
    before_name: usize,
}

pub(super) struct Word {
    /// Without quotes and placeholders.
    pub text: String,
    pub has_argument: bool,
    /// Its offset in the rewritten script.
    pub start: usize,
}

impl Word {
    /// `python` for `/usr/bin/python3.12`.
    fn program(&self) -> &str {
        let name = self.text.rsplit('/').next().unwrap_or_default();
        if name == "." {
            name
        } else {
            name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')
        }
    }

    pub fn is_assignment(&self) -> bool {
        let is_name = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        self.text.split_once('=').is_some_and(|(name, _)| !name.is_empty() && is_name(name))
    }
}

impl Command {
    pub fn push(&mut self, word: Word) {
        let opens = OPENERS.contains(&&*word.text) && !word.has_argument;
        if self.named().is_empty() && (opens || word.is_assignment()) {
            self.before_name += 1;
        }
        self.words.push(word);
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    pub fn words(&self) -> &[Word] {
        &self.words
    }

    /// The words from its name on.
    pub fn named(&self) -> &[Word] {
        &self.words[self.before_name..]
    }

    pub fn is(&self, name: &str) -> bool {
        self.named().first().is_some_and(|word| word.text == name)
    }

    /// The words from the program's name on, past `env`, `xargs` and their like.
    fn unwrapped(&self) -> &[Word] {
        let words = self.named();
        // `command -v` only looks a name up.
        if self.is("command") && words.get(1).is_some_and(|it| it.text.eq_ignore_ascii_case("-v")) {
            return &[];
        }
        let wraps = |word: &Word| WRAPPERS.contains(&word.program());
        if !words.first().is_some_and(wraps) {
            return words;
        }
        let is_option = |word: &Word| {
            word.is_assignment()
                || word.text.starts_with(|c: char| "-{".contains(c) || c.is_ascii_digit())
        };
        let mut at = 0;
        while let Some(word) = words.get(at).filter(|word| wraps(word) || is_option(word)) {
            at += if WRAPPER_OPTIONS.contains(&&*word.text) { 2 } else { 1 };
        }
        words.get(at..).unwrap_or_default()
    }

    /// Where its name starts, if it is a search that exits with 1 when it finds nothing.
    pub fn search_start(&self) -> Option<usize> {
        let (name, rest) = self.named().split_first()?;
        let is_search = match name.program() {
            "git" => rest.first().is_some_and(|word| word.text == "grep"),
            name => matches!(name, "grep" | "egrep" | "fgrep" | "rg"),
        };
        (is_search && self.words[0].text != "!").then_some(name.start)
    }

    /// Why it could run an argument that its span has.
    pub fn hazard(&self) -> Option<String> {
        let words = self.unwrapped();
        if words.first()?.program() != "find" {
            return hazard_of(words);
        }
        let starts_command = |word: &Word| matches!(&*word.text, "-exec" | "-execdir");
        words.split(starts_command).find_map(hazard_of)
    }

    /// Whether it has the words of a rule such as `git push *`, in their order. After the first, an
    /// argument may be any of them.
    pub fn may_match(&self, pattern: &str) -> bool {
        let mut words = self.words.iter();
        let mut wanted = pattern.trim_end_matches(":*").split_whitespace().enumerate();
        wanted.all(|(index, wanted)| {
            let glob = glob::Pattern::new(wanted);
            let fits = |text: &str| glob.as_ref().map_or(true, |glob| glob.matches(text));
            wanted == "*"
                || words.any(|it| {
                    fits(&it.text) || fits(it.program()) || (index > 0 && it.has_argument)
                })
        })
    }
}

/// Why the program that `words` start could run an argument.
fn hazard_of(words: &[Word]) -> Option<String> {
    let (name, rest) = words.split_first()?;
    if name.has_argument {
        return Some("an argument would name the program to run".to_owned());
    }
    let runs_it = match name.program() {
        "eval" => true,
        name if EVALUATORS.contains(&name) => rest.iter().any(|word| word.has_argument),
        name if INTERPRETERS.contains(&name) => {
            let only_tells = matches!(rest, [word] if VERSION.contains(&&*word.text));
            !only_tells && program_of(rest).is_none_or(|code| code.has_argument)
        }
        "awk" | "gawk" | "sed" => program_of(rest).is_some_and(|code| code.has_argument),
        _ => false,
    };
    runs_it.then(|| format!("`{}` could run an argument as code", name.text))
}

/// An interpreter's code or script file: the first word that is neither an option nor the value of one.
fn program_of(words: &[Word]) -> Option<&Word> {
    let mut words = words.iter();
    loop {
        let word = words.next()?;
        let Some(option) = word.text.strip_prefix('-') else { return Some(word) };
        match word.has_argument {
            true if !option.starts_with(['v', 'F']) => return Some(word),
            // As in `awk -v a=1` and `bash -euo pipefail`.
            false if matches!(option, "v" | "F") || option.ends_with('o') => _ = words.next(),
            _ => {}
        }
    }
}
