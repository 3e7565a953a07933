//! The seam from a request to its answer, and what passes through it.

mod answer;
mod layer;
mod request;

use std::pin::Pin;

pub use answer::{Answer, Finish};
pub use layer::Layer;
pub(crate) use layer::Passage;
pub use request::{ChatMessage, Part, Request};
pub(crate) use request::{SentSchema, Streaming};

use crate::Error;

/// What a built-in backend tells while it works on a request.
pub(crate) enum Progress<'a> {
    /// The answer as far as it has come.
    Text(&'a str),
    /// The next part of a program's standard error.
    Stderr(&'a str),
}

/// Answers requests in place of the built-in backends: a client of your own, or a fake.
///
/// All else stays as it is. Blank input is refused, a transient error is retried, and the answer is
/// validated against its contract. A closure is a backend:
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
