//! The keys of a Claude command, by which its frontmatter is also told from prose.

crate::spec::keywords! {
    /// The keys that are applied.
    Key {
        Description = "description",
        Hint = "argument-hint",
        Arguments = "arguments",
        AllowedTools = "allowed-tools",
        DisallowedTools = "disallowed-tools",
        Model = "model",
        Effort = "effort",
    }
}
