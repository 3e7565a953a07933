//! The seam for a client of the user's own, or a fake.

use std::pin::Pin;

use include_commands_core::Rendered;

use super::Error;

/// Answers prompts in place of the built-in backends. The client still refuses blank input and
/// checks the contract; retries are the backend's own affair.
///
/// A closure is a backend:
///
/// ```
/// # #[cfg(feature = "client")] {
/// use include_commands::{Client, Request};
/// # include_commands::include_commands!("commands", allow = ["unwatched"]);
///
/// let client = Client::new(&COMMANDS).backend(|_: &Request| Ok(" Bonjour\n".into()));
/// let reply = client.send(&Translate::new("French").render("Hello"))?;
/// assert_eq!(reply.output, "Bonjour");
/// # }
/// # Ok::<(), include_commands::Error>(())
/// ```
pub trait Backend: Send + Sync + 'static {
    /// Answers for the blocking client.
    fn answer(&self, request: &Request<'_>) -> Result<Answer, Error>;

    /// Answers for the async client. Override it if [`Self::answer`] blocks.
    fn answer_async<'a>(
        &'a self,
        request: &'a Request<'a>,
    ) -> Pin<Box<dyn Future<Output = Result<Answer, Error>> + Send + 'a>> {
        Box::pin(async move { self.answer(request) })
    }
}

impl<F> Backend for F
where
    F: Fn(&Request<'_>) -> Result<Answer, Error> + Send + Sync + 'static,
{
    fn answer(&self, request: &Request<'_>) -> Result<Answer, Error> {
        self(request)
    }
}

/// What a [`Backend`] is asked.
#[derive(Debug)]
#[non_exhaustive]
pub struct Request<'a> {
    /// The messages, and by `spec()` the generation settings, the schema and the tool rules.
    pub prompt: &'a Rendered,
    /// The name of the model that was chosen, if one was.
    pub model: Option<&'a str>,
}

/// What a model said, before the contract is applied.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Answer {
    /// Its text.
    pub text: String,
    /// Why it ended.
    pub finish: Finish,
    /// What it cost, if that is known.
    pub usage: Option<Usage>,
    /// The model that gave it, if that is known.
    pub model: Option<String>,
}

impl<T: Into<String>> From<T> for Answer {
    fn from(text: T) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

/// Why an answer ended.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Finish {
    /// It is whole.
    #[default]
    Complete,
    /// A token limit cut it off.
    Truncated,
    /// The model declined, perhaps with these words.
    Refused(String),
    /// A content filter stopped it.
    Filtered,
    /// The model stopped for this reason, such as to call a tool.
    Unfinished(String),
}

/// The tokens of one call.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Usage {
    /// In the prompt, cached ones included.
    pub input_tokens: u64,
    /// In the answer.
    pub output_tokens: u64,
}
