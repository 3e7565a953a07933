use std::fmt;

use super::Dynamic;
use super::Resources;
use crate::Shared::Static;
use crate::{List, Shared, Text};

/// What only a command in Claude Code's format has.
#[derive(Debug, Clone, PartialEq)]
pub struct Claude {
    /// `argument-hint`, as written.
    pub hint: Option<Text>,
    /// The names of the first positions.
    pub names: List<Text>,
    /// `user-invocable`: whether the command line and menus offer it.
    pub user_invocable: bool,
    /// The files that come with it.
    #[doc(hidden)]
    pub resources: Option<Shared<Resources>>,
    /// How many words the body can reach; the rest need not be split.
    #[doc(hidden)]
    pub positions: usize,
    /// The variables that the body needs from the host.
    pub variables: List<Variable>,
    /// `allowed-tools`.
    pub allowed_tools: List<ToolRule>,
    /// `disallowed-tools`.
    pub disallowed_tools: List<ToolRule>,
    /// Whether the body has shell commands that Claude Code would run first.
    pub inline_shell: bool,
    /// The shell spans and the file mentions of the body.
    #[doc(hidden)]
    pub dynamic: List<Dynamic>,
    /// Whether it has some, and the folder option `dynamic_context` lets the command line resolve them.
    pub has_consent: bool,
    /// The other keys of the frontmatter, each with its value as JSON.
    pub extra: List<(Text, Text)>,
}

impl Claude {
    /// No frontmatter and no placeholder.
    #[doc(hidden)]
    pub const EMPTY: Self = Self {
        hint: None,
        names: Static(&[]),
        user_invocable: true,
        resources: None,
        positions: 0,
        variables: Static(&[]),
        allowed_tools: Static(&[]),
        disallowed_tools: Static(&[]),
        inline_shell: false,
        dynamic: Static(&[]),
        has_consent: false,
        extra: Static(&[]),
    };

    /// Whether the command was written for an agent that has tools.
    pub fn needs_tools(&self) -> bool {
        self.inline_shell || self.has_tool_rules()
    }

    /// Whether it has `allowed-tools` or `disallowed-tools`.
    pub fn has_tool_rules(&self) -> bool {
        !self.allowed_tools.is_empty() || !self.disallowed_tools.is_empty()
    }
}

keywords! {
    /// A value that comes from the host.
    #[non_exhaustive]
    Variable {
        /// The project root.
        ProjectDir = "project_dir",
        /// The thread id.
        SessionId = "session_id",
        /// The reasoning effort. The command has one of its own, so no host need give it.
        Effort = "effort",
    }
}

/// A rule such as `Bash(gh issue view *)`, which is also how it is displayed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ToolRule {
    /// `Bash`.
    pub tool: Text,
    /// `gh issue view *`.
    pub pattern: Option<Text>,
}

impl fmt::Display for ToolRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.pattern {
            Some(pattern) => write!(f, "{}({pattern})", self.tool),
            None => f.write_str(&self.tool),
        }
    }
}
