//! How a folder is read.

crate::spec::keywords! {
    /// A finding that `allow` can turn off.
    #[non_exhaustive]
    Lint {
        /// An argument that no template uses.
        UnusedArgument = "unused-argument",
        /// `$1` in a file without `$0`; an error if nothing else takes the first word.
        OneBased = "one-based",
        /// `$N` that may be code, and is replaced.
        DollarInText = "dollar-in-text",
        /// A key that looks like a typo of a known one.
        MisspelledKey = "misspelled-key",
        /// A key that Claude Code acts on and we do not.
        UnsupportedKey = "unsupported-key",
        /// A name that the command line uses for something else.
        ShadowedName = "shadowed-name",
        /// A secret that would be compiled into the program.
        LiteralSecret = "literal-secret",
        /// No build script watches the folder.
        Unwatched = "unwatched",
        /// The errors for a mistyped placeholder.
        NearMiss = "near-miss",
        /// Frontmatter that is not YAML and was read line by line. Only a catalog reports it.
        RepairedYaml = "repaired-yaml",
        /// The errors for settings that would be sent as text, or text that would be read as settings.
        MisplacedFrontmatter = "misplaced-frontmatter",
        /// A line of YAML frontmatter that belongs to no key.
        OddLine = "odd-line",
        /// The errors for a `disallowed-tools` or `arguments` that would not be applied.
        LostKey = "lost-key",
        /// The errors for the keys and placeholders of another prompt tool.
        ForeignFormat = "foreign-format",
        /// The error for an output schema whose name is both a file and an id.
        AmbiguousSchema = "ambiguous-schema",
        /// The errors for an output schema that checks less than it seems to.
        UncheckedSchema = "unchecked-schema",
        /// A provider or a model that looks like a typo of a known one.
        MisspelledModel = "misspelled-model",
        /// Recordings whose case is gone.
        StrayRecording = "stray-recording",
        /// `test_commands!` found nothing to test.
        NoCase = "no-case",
        /// A file in or beside a skill that is not compiled in.
        LeftOut = "left-out",
        /// A shell span that could run an argument as code, and so is not run.
        UnsafeSpan = "unsafe-span",
    }
}

/// The options of a folder, the same wherever it is read.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// Glob patterns, from the folder, of files and folders to leave out.
    pub exclude: Vec<String>,
    /// Whether `$N` counts from 1 in files without `$0`.
    pub one_based: bool,
    /// The names of the warnings to leave out.
    pub allow: Vec<String>,
    /// Whether warnings are errors.
    pub deny_warnings: bool,
    /// Whether the command line runs shell spans and reads mentioned files without being asked to.
    pub dynamic_context: bool,
}

impl Options {
    /// Leaves out what these glob patterns match, such as `drafts/**`.
    #[must_use]
    pub fn exclude(mut self, patterns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.exclude.extend(patterns.into_iter().map(Into::into));
        self
    }

    /// Counts `$N` from 1 in the Claude commands that have no `$0`.
    #[must_use]
    pub fn one_based(mut self) -> Self {
        self.one_based = true;
        self
    }

    /// Lets the command line run shell spans and read mentioned files. A catalog never does.
    #[must_use]
    pub fn dynamic_context(mut self) -> Self {
        self.dynamic_context = true;
        self
    }

    /// Turns off the warnings with these names.
    #[must_use]
    pub fn allow(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.allow.extend(names.into_iter().map(Into::into));
        self
    }

    /// Makes every warning an error.
    #[must_use]
    pub fn deny_warnings(mut self) -> Self {
        self.deny_warnings = true;
        self
    }
}
