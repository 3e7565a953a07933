//! From the bytes of a response to an answer.

use std::ops::ControlFlow;

use http::response::Parts;
use serde_json::Value;

use super::wire::{Events, Progress, Wire, error_message};
use super::{Answer, BackendError, BackendErrorKind as Kind, MOST_BYTES, retry};

/// Of an error page, the start says enough.
const MOST_ERROR_BYTES: usize = 64 << 10;

enum Form {
    /// A server may answer a request for a stream with one document, so the first byte decides.
    StreamOrDocument(Wire),
    Document(Wire),
    Stream(Wire, Events),
    /// The body of a response whose status is not success.
    Failure(BackendError),
    /// What a program prints.
    Text,
}

pub(super) struct Reading {
    form: Form,
    pending: Vec<u8>,
    total: usize,
    progress: Progress,
}

impl Reading {
    fn new(form: Form) -> Self {
        Self { form, pending: Vec::new(), total: 0, progress: Progress::default() }
    }

    pub fn of_program() -> Self {
        Self::new(Form::Text)
    }

    pub fn of_response(
        head: &Parts,
        wire: Wire,
        asked_for_stream: bool,
    ) -> Result<Self, BackendError> {
        let header =
            |name| head.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
        let kind = match head.status.as_u16() {
            200..=299
                if asked_for_stream || header("content-type").starts_with("text/event-stream") =>
            {
                return Ok(Self::new(Form::StreamOrDocument(wire)));
            }
            200..=299 => return Ok(Self::new(Form::Document(wire))),
            300..=399 => return Err(redirect(header("location"))),
            status @ (401 | 403) => Kind::Unauthorized(status),
            429 => Kind::RateLimited,
            status => Kind::Status(status),
        };
        let message = format!(
            "{} {}",
            head.status.as_u16(),
            head.status.canonical_reason().unwrap_or_default()
        );
        Ok(Self::new(Form::Failure(BackendError {
            kind,
            message,
            retry_after: retry::retry_after(&head.headers),
        })))
    }

    pub fn text(&self) -> &str {
        &self.progress.answer.text
    }

    /// Breaks when no more is needed.
    pub fn feed(&mut self, bytes: &[u8]) -> Result<ControlFlow<()>, BackendError> {
        self.total += bytes.len();
        if self.total > MOST_BYTES {
            return Err(BackendError::new(
                Kind::TooLarge,
                "the answer is larger than the limit of 64 MiB",
            ));
        }
        if let (Form::StreamOrDocument(wire), Some(first)) =
            (&self.form, bytes.trim_ascii_start().first())
        {
            self.form = if b"{[<".contains(first) {
                Form::Document(*wire)
            } else {
                Form::Stream(*wire, Events::default())
            };
        }
        match &mut self.form {
            Form::Stream(wire, events) => {
                return events.feed(bytes, |data| wire.read_event(data, &mut self.progress));
            }
            Form::Failure(_) if self.pending.len() > MOST_ERROR_BYTES => {
                return Ok(ControlFlow::Break(()));
            }
            Form::Failure(_) | Form::Document(_) | Form::StreamOrDocument(_) => {
                self.pending.extend(bytes)
            }
            Form::Text => {
                self.pending.extend(bytes);
                let valid = self.pending.utf8_chunks().next().map_or("", |chunk| chunk.valid());
                self.progress.answer.text.push_str(valid);
                self.pending.drain(..valid.len());
                if self.pending.len() >= 4 {
                    return Err(not_text());
                }
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    /// `end` is how the bytes ended. What has come may tell more than a connection that broke.
    pub fn finish(mut self, end: Result<(), BackendError>) -> Result<Answer, BackendError> {
        match self.form {
            Form::Failure(error) => return Err(with_body(error, &self.pending)),
            Form::Stream(wire, events) => {
                // The last event may lack its blank line, or else be cut short.
                let last = events.finish(|data| wire.read_event(data, &mut self.progress));
                last.map(drop).or_else(|error| {
                    if error.kind == Kind::Malformed { Ok(()) } else { Err(error) }
                })?;
                if !self.progress.is_finished {
                    return Err(end.err().unwrap_or_else(cut_short));
                }
            }
            Form::StreamOrDocument(_) => return Err(end.err().unwrap_or_else(cut_short)),
            Form::Document(wire) => {
                end.and_then(|()| wire.read_document(&self.pending, &mut self.progress))?
            }
            Form::Text if end.is_ok() && !self.pending.is_empty() => return Err(not_text()),
            Form::Text => end.map_err(|error| with_last_line(error, &self.progress.answer.text))?,
        }
        Ok(self.progress.answer)
    }
}

pub(super) fn redirect(location: &str) -> BackendError {
    let location = location.split('?').next().unwrap_or_default();
    BackendError::new(Kind::Redirect, format!("a redirect to `{location}` was not followed"))
}

fn cut_short() -> BackendError {
    BackendError::new(Kind::Dropped, "the stream ended before the answer did")
}

fn not_text() -> BackendError {
    BackendError::new(Kind::Program, "the program printed bytes that are not UTF-8")
}

/// Some programs explain a failure on standard output.
fn with_last_line(mut error: BackendError, printed: &str) -> BackendError {
    if let (Kind::Program, Some(line)) = (error.kind, printed.trim().lines().next_back()) {
        error.message += &format!("; it last printed: {line}");
    }
    error
}

fn with_body(mut error: BackendError, body: &[u8]) -> BackendError {
    let words = serde_json::from_slice::<Value>(body).ok().as_ref().and_then(error_message);
    let words = words.unwrap_or_else(|| String::from_utf8_lossy(body).into_owned());
    // Gemini refuses a key with this status.
    if error.kind == Kind::Status(400)
        && ["API key not valid", "pass a valid API key"].iter().any(|it| words.contains(it))
    {
        error.kind = Kind::Unauthorized(400);
    }
    if !words.trim().is_empty() {
        error.message = format!("{}: {words}", error.message);
    }
    error
}
