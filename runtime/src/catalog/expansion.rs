//! What a catalog gives its host.

use std::fmt;
use std::path::PathBuf;

use include_commands_core::spec::{self, Keyword, Spec};
use include_commands_core::{
    ArgError, Call, DynamicContext, EnvError, Place, Placed, Rendered, Shared, Split, Value, Words,
};
use serde::{Deserialize, Serialize};

use crate::{ContextError, ContextErrorKind, Resolver};

/// Where a command came from.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", tag = "kind", content = "path")]
#[non_exhaustive]
pub enum Source {
    /// This file of a managed folder.
    Managed(PathBuf),
    /// The program: compiled in, or a name and a template.
    Code,
    /// This file of one of the host's folders.
    Host(PathBuf),
    /// This file of the project.
    Project(PathBuf),
    /// This file of the person's home.
    Home(PathBuf),
}

/// An entry of a menu.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Listing {
    /// The name, without its slash.
    pub name: String,
    /// What it does.
    pub description: String,
    /// What to type after the name.
    pub hint: Option<String>,
    /// Where it came from.
    pub source: Source,
}

/// A command, expanded. It can be stored in a checkpoint.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Expansion {
    /// The name, without its slash.
    pub name: String,
    /// What was typed after the name, trimmed.
    pub arguments: String,
    /// The message to send in place of what was typed.
    pub message: String,
    /// A TOML command's system message and examples, which go before it.
    pub lead: Vec<Turn>,
    /// Where the command came from.
    pub source: Source,
    /// The model that the command names.
    pub model: Option<String>,
    /// The reasoning effort that it names.
    pub effort: Option<String>,
    /// Tools that need no permission during the run that this starts.
    pub allowed_tools: Vec<ToolRule>,
    /// Tools that must not be used.
    pub disallowed_tools: Vec<ToolRule>,
    /// The shell spans and file mentions of the message, which stand there as they were written.
    #[serde(default, skip_serializing_if = "DynamicContext::is_empty")]
    pub dynamic_context: DynamicContext,
}

/// The message of an [`Expansion`], with its dynamic context.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Resolved {
    /// The message to send. `[image]` or `[document]` stands for each of `media`.
    pub message: String,
    /// The images and PDFs that it mentions, in their order.
    pub media: Vec<Placed>,
}

/// A message before the last.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Turn {
    /// `system`, `user` or `assistant`.
    pub role: String,
    /// What is said.
    pub content: String,
}

/// A rule such as `Bash(gh issue view *)`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolRule {
    /// `Bash`.
    pub tool: String,
    /// `gh issue view *`.
    pub pattern: Option<String>,
}

/// Why what was typed does not fit a TOML command.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum ExpandError {
    /// An argument is missing or has a wrong value, as this says.
    Argument(String),
    /// The command needs an input, and none follows its arguments.
    NoInput,
    /// The command takes no input, so this text would be lost.
    Leftover(String),
    /// The command reads a variable that is not set.
    Env(EnvError),
}

impl fmt::Display for ExpandError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Argument(why) => f.write_str(why),
            Self::NoInput => f.write_str("the command needs some text after its arguments"),
            Self::Leftover(text) => {
                write!(f, "the command takes no input, so `{text}` would be lost")
            }
            Self::Env(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for ExpandError {}

impl Listing {
    pub(super) fn new(spec: &Spec, source: &Source) -> Self {
        let written = spec.claude.as_ref().and_then(|claude| claude.hint.as_deref());
        Self {
            name: spec.slash_name(),
            description: spec.description.to_string(),
            hint: written.map(str::to_owned).or_else(|| hint_from_arguments(spec)),
            source: source.clone(),
        }
    }
}

fn hint_from_arguments(spec: &Spec) -> Option<String> {
    let mut words = Vec::new();
    if let Some(claude) = &spec.claude {
        words.extend(claude.names.iter().map(|name| format!("[{name}]")));
    } else {
        let required = spec.args.iter().filter(|arg| arg.required);
        words.extend(required.map(|arg| format!("<{}>", arg.name)));
        if spec.input.mode.is_some() {
            words.push(if spec.input.allow_empty { "[input]" } else { "<input>" }.to_owned());
        }
    }
    if words.is_empty() { None } else { Some(words.join(" ")) }
}

impl Expansion {
    /// Runs its shell spans, and reads the files that it mentions.
    pub fn resolve(&self, resolver: &Resolver) -> Result<Resolved, ContextError> {
        let (context, mut end) = (&self.dynamic_context, 0);
        for span in &context.spans {
            if span.range.start < end || self.message.get(span.range.clone()) != Some(&span.written)
            {
                let message = "the message was changed after it was expanded, so nothing was run";
                return Err(ContextErrorKind::Refused.because(message));
            }
            end = span.range.end;
        }
        let content = resolver.gather(context)?.splice(context, &self.message, &[]);
        Ok(Resolved { message: content.text().to_owned(), media: content.media().to_vec() })
    }

    pub(super) fn new(
        spec: &Shared<Spec>,
        source: &Source,
        arguments: &str,
        place: Place<'_>,
    ) -> Result<Self, ExpandError> {
        let prompt = render(spec, arguments, place)?;
        let in_place = spec.resources().and_then(|it| Some((it, it.root.as_ref()?)));
        let prompt = match in_place {
            Some((_, root)) => prompt.with_files_in(root),
            // The files of a compiled skill are in no folder, and a catalog writes none.
            None => prompt.with_linked_files().unwrap_or(prompt),
        };
        let mut dynamic_context = prompt.dynamic_context().clone();
        if let Some(resources) = spec.resources() {
            // The message has these already.
            dynamic_context
                .mentions
                .retain(|it| !(it.lacks_folder() && resources.links(it.path())));
        }
        let fill = |pattern: &str| match in_place {
            Some((resources, root)) => resources.fill(pattern, root),
            None => pattern.to_owned(),
        };
        let mut lead = prompt.messages();
        lead.pop();
        let claude = spec.claude.as_deref().unwrap_or(&spec::Claude::EMPTY);
        let rule = |rule: &spec::ToolRule| ToolRule {
            tool: rule.tool.to_string(),
            pattern: rule.pattern.as_deref().map(fill),
        };
        Ok(Self {
            name: spec.slash_name(),
            arguments: arguments.to_owned(),
            lead: lead
                .iter()
                .map(|it| Turn { role: it.role.word().to_owned(), content: it.content.to_owned() })
                .collect(),
            dynamic_context,
            message: prompt.into_text(),
            source: source.clone(),
            model: spec.settings.model.as_deref().map(str::to_owned),
            effort: spec.settings.generation.effort.as_deref().map(str::to_owned),
            allowed_tools: claude.allowed_tools.iter().map(rule).collect(),
            disallowed_tools: claude.disallowed_tools.iter().map(rule).collect(),
        })
    }
}

/// For a TOML command, the first words are its required arguments, and the rest is its input.
fn render(spec: &Shared<Spec>, arguments: &str, place: Place<'_>) -> Result<Rendered, ExpandError> {
    let mut words = Split::new(arguments);
    let given = spec.args.iter().map(|arg| {
        if arg.required { arg.parse(words.next().as_deref()) } else { Ok(Value::Absent) }
    });
    let call = given.collect::<Result<_, ArgError>>().and_then(|given| Call::new(spec, given));
    let mut call = call.map_err(|why| ExpandError::Argument(why.to_string()))?;
    let input = match &spec.claude {
        Some(claude) => {
            (call.words, call.place) = (Words::typed(arguments, claude.positions), place);
            ""
        }
        None => words.rest(),
    };
    if spec.input.mode.is_none() && !input.is_empty() {
        return Err(ExpandError::Leftover(input.to_owned()));
    }
    let prompt = call.render(&spec.read_env().map_err(ExpandError::Env)?, input.into());
    if prompt.lacks_input() { Err(ExpandError::NoInput) } else { Ok(prompt) }
}
