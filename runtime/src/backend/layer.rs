//! Wrappers around a backend.

use std::pin::Pin;
use std::sync::Arc;

use super::answer::Answer;
use super::request::Request;
use crate::Error;

/// Sees each request on its way to the backend, built in or your own, and each result on its way
/// back. One layer serves blocking and async calls alike, and it never sees a key.
///
/// ```
/// # #[cfg(feature = "client")] {
/// use include_commands::{Answer, Client, Error, Layer, Request};
/// # include_commands::include_commands!("commands", allow = ["unwatched"]);
///
/// struct Greetings;
///
/// impl Layer for Greetings {
///     fn before(&self, request: &mut Request<'_>) -> Result<Option<Answer>, Error> {
///         request.generation.max_tokens.get_or_insert(500);
///         Ok(request.prompt.text().ends_with("Hello").then(|| "Bonjour".into()))
///     }
/// }
///
/// let client = Client::new(&COMMANDS).default_model("ollama/llama3.2").layer(Greetings);
/// assert_eq!(client.send(&Translate::new("French").render("Hello"))?.output, "Bonjour");
/// # }
/// # Ok::<(), include_commands::Error>(())
/// ```
pub trait Layer: Send + Sync + 'static {
    /// May change the request. `Ok(None)` passes it on, and anything else is its result.
    fn before(&self, request: &mut Request<'_>) -> Result<Option<Answer>, Error> {
        let _ = request;
        Ok(None)
    }

    /// The same for the async client. Override it if [`Self::before`] blocks.
    fn before_async<'a>(
        &'a self,
        request: &'a mut Request<'_>,
    ) -> Pin<Box<dyn Future<Output = Result<Option<Answer>, Error>> + Send + 'a>> {
        Box::pin(async move { self.before(request) })
    }

    /// Gets a request as this layer passed it on, and may change its result.
    ///
    /// Streamed text has been shown by now. To change the text, turn [`Request::stream`] off in
    /// [`Self::before`].
    fn after(&self, request: &Request<'_>, result: Result<Answer, Error>) -> Result<Answer, Error> {
        let _ = request;
        result
    }
}

/// The layers that have passed a request on, for the way back.
#[derive(Default)]
pub(crate) struct Passage<'a>(Vec<(&'a Arc<dyn Layer>, Request<'a>)>);

impl<'a> Passage<'a> {
    pub fn passed(&mut self, layer: &'a Arc<dyn Layer>, request: &Request<'a>) {
        self.0.push((layer, request.clone()));
    }

    pub fn back(self, mut result: Result<Answer, Error>) -> Result<Answer, Error> {
        for (layer, request) in self.0.iter().rev() {
            result = layer.after(request, result);
        }
        result
    }
}
