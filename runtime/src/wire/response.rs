//! From the bytes of an HTTP response to an answer.

use std::collections::HashMap;
use std::io::Write;
use std::ops::ControlFlow;

use flate2::write::{MultiGzDecoder, ZlibDecoder};
use http::response::Parts;
use include_commands_core::reasoning;
use serde_json::Value;
use serde_json::value::RawValue;

use super::failure::{self, header};
use super::format::{Format, Progress};
use super::sse::Events;
use crate::backend::SentSchema;
use crate::{Answer, BackendError, BackendErrorKind as Kind, Finish, MOST_BYTES, Request};

type Flow = Result<ControlFlow<()>, BackendError>;

/// Of an error page, the start says enough.
const MOST_ERROR_BYTES: usize = 64 << 10;

enum Form {
    /// Servers do not always stream when asked, or only when asked, so the first byte decides.
    Unknown,
    Document,
    Stream(Events),
    /// The body of a response whose status is not success.
    Failure,
}

enum Decoder {
    Gzip(Box<MultiGzDecoder<Vec<u8>>>),
    Deflate(Box<ZlibDecoder<Vec<u8>>>),
}

pub(crate) struct Response {
    head: Parts,
    decoder: Option<Decoder>,
    form: Form,
    pending: Vec<u8>,
    total: usize,
    is_wrapped: bool,
    asked_for_stream: bool,
    reader: AnswerReader,
}

impl Response {
    pub fn new(
        head: Parts,
        format: &'static dyn Format,
        request: &Request<'_>,
    ) -> Result<Self, BackendError> {
        if head.status.is_redirection() {
            return Err(BackendError::redirect(
                header(&head.headers, "location").unwrap_or_default(),
            ));
        }
        let encoding = header(&head.headers, "content-encoding").unwrap_or_default();
        let decoder = match &*encoding.to_ascii_lowercase() {
            "gzip" | "x-gzip" => Some(Decoder::Gzip(MultiGzDecoder::new(Vec::new()).into())),
            "deflate" => Some(Decoder::Deflate(ZlibDecoder::new(Vec::new()).into())),
            "br" | "zstd" | "compress" if !head.status.is_success() => {
                return Err(failure::of_status(&head, b""));
            }
            "br" | "zstd" | "compress" => {
                let message = format!(
                    "the response is in the encoding `{encoding}`, which was not asked for"
                );
                return Err(BackendError::new(Kind::Malformed, message));
            }
            _ => None,
        };
        let progress = Progress { max_tokens: request.max_tokens(), ..Progress::default() };
        Ok(Self {
            form: if head.status.is_success() { Form::Unknown } else { Form::Failure },
            head,
            decoder,
            pending: Vec::new(),
            total: 0,
            is_wrapped: request.schema.is_some_and(|schema| schema.is_wrapped),
            asked_for_stream: request.asks_for_stream(),
            reader: AnswerReader { format, progress, high_surrogate: None },
        })
    }

    /// The answer so far.
    pub fn text(&self) -> &str {
        &self.reader.progress.answer.text
    }

    /// Whether the server has said that it sends no more, and keeps the connection for another call.
    pub fn may_be_reused(&self) -> bool {
        self.reader.progress.is_over && header(&self.head.headers, "connection") != Some("close")
    }

    /// Breaks when no more is needed.
    pub fn feed(&mut self, mut bytes: &[u8]) -> Flow {
        let damaged =
            |why| BackendError::new(Kind::Malformed, format!("the response is damaged: {why}"));
        while !bytes.is_empty() {
            // Each write gives a bounded amount, so the limit holds against a compression bomb.
            let (taken, decoded) = match &mut self.decoder {
                None => return self.feed_plain(bytes),
                Some(Decoder::Gzip(it)) => {
                    (it.write(bytes).and_then(|taken| it.flush().map(|()| taken)), it.get_mut())
                }
                Some(Decoder::Deflate(it)) => {
                    (it.write(bytes).and_then(|taken| it.flush().map(|()| taken)), it.get_mut())
                }
            };
            let (taken, decoded) = (taken.map_err(damaged)?, std::mem::take(decoded));
            if self.feed_plain(&decoded)?.is_break() || taken == 0 {
                return Ok(ControlFlow::Break(()));
            }
            bytes = &bytes[taken..];
        }
        Ok(ControlFlow::Continue(()))
    }

    fn feed_plain(&mut self, bytes: &[u8]) -> Flow {
        self.total += bytes.len();
        if self.total > MOST_BYTES {
            return Err(BackendError::too_large());
        }
        if let Form::Unknown = self.form {
            let is_filler =
                |byte: &u8| byte.is_ascii_whitespace() || "\u{feff}".as_bytes().contains(byte);
            let Some(start) = bytes.iter().position(|byte| !is_filler(byte)) else {
                return Ok(ControlFlow::Continue(()));
            };
            let is_stream = match bytes[start] {
                b'{' => self.asked_for_stream && self.reader.format.streams_lines(),
                b':' | b'd' | b'e' | b'i' | b'r' => true,
                _ => false,
            };
            self.reader.progress.is_stream = is_stream;
            self.form = if is_stream { Form::Stream(Events::default()) } else { Form::Document };
            self.total -= bytes.len() - start;
            return self.feed_plain(&bytes[start..]);
        }
        match &mut self.form {
            Form::Stream(events) => return events.feed(bytes, |data| self.reader.read_event(data)),
            Form::Failure if self.pending.len() > MOST_ERROR_BYTES => {
                return Ok(ControlFlow::Break(()));
            }
            _ => self.pending.extend(bytes),
        }
        Ok(ControlFlow::Continue(()))
    }

    /// `end` is how the bytes ended. What has come may tell more than a connection that broke.
    pub fn finish(mut self, end: Result<(), BackendError>) -> Result<Answer, BackendError> {
        let read = self.read_rest(end);
        let AnswerReader { format, progress: Progress { mut answer, has_reasoned, .. }, .. } =
            self.reader;
        if let Err(mut error) = read {
            error.details.usage = answer.usage;
            error.details.advice = format.advice(&error.details.words);
            return Err(error);
        }
        let truncated = answer.finish == Finish::Truncated;
        if has_reasoned
            && answer.text.trim().is_empty()
            && (truncated || answer.finish == Finish::Complete)
        {
            answer.finish = Finish::OnlyReasoning { truncated };
        }
        if let Some(inner) = self.is_wrapped.then(|| unwrapped(&answer.text)).flatten() {
            answer.text = inner.to_owned();
        }
        Ok(answer)
    }

    fn read_rest(&mut self, end: Result<(), BackendError>) -> Result<(), BackendError> {
        let cut_short =
            || BackendError::new(Kind::Dropped, "the stream ended before the answer did");
        match std::mem::replace(&mut self.form, Form::Unknown) {
            Form::Failure => Err(failure::of_status(&self.head, &self.pending)),
            Form::Unknown => end.and(Err(cut_short())),
            Form::Document => {
                end?;
                self.reader.read(&self.pending)?;
                match self.reader.progress.is_finished {
                    true => Ok(()),
                    false => Err(malformed("the response holds no answer", &self.pending)),
                }
            }
            Form::Stream(_)
                if end.as_ref().is_err_and(|it| it.kind != Kind::Dropped)
                    && !self.reader.progress.is_finished =>
            {
                end
            }
            Form::Stream(events) => {
                // The last event may lack its blank line, or else be cut short.
                match events.finish(|data| self.reader.read_event(data)) {
                    _ if self.reader.progress.is_finished => Ok(()),
                    Err(error) if error.kind != Kind::Malformed => Err(error),
                    _ => end.and(Err(cut_short())),
                }
            }
        }
    }
}

/// The answer within the object that stood in for a root that is none. A server that ignores
/// schemas gives the answer alone.
fn unwrapped(text: &str) -> Option<&str> {
    let wrapper: HashMap<&str, &RawValue> =
        serde_json::from_str(reasoning::after_block(text)?).ok()?;
    wrapper.get(SentSchema::WRAPPER).filter(|_| wrapper.len() == 1).map(|inner| inner.get())
}

fn malformed(what: &str, bytes: &[u8]) -> BackendError {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(MOST_ERROR_BYTES)]);
    BackendError::new(Kind::Malformed, format!("{what}: {start}"))
}

/// Hands the JSON of a response to its format.
struct AnswerReader {
    format: &'static dyn Format,
    progress: Progress,
    /// The escape for the first half of a character, whose second half is in the next event.
    high_surrogate: Option<String>,
}

impl AnswerReader {
    fn read(&mut self, bytes: &[u8]) -> Result<(), BackendError> {
        for json in serde_json::Deserializer::from_slice(bytes).into_iter::<Value>() {
            let json = json.map_err(|_| malformed("the response is not JSON", bytes))?;
            failure::check(&json)?;
            self.format.read(&json, &mut self.progress)?;
        }
        self.progress.is_finished |= self.progress.is_over;
        Ok(())
    }

    fn read_event(&mut self, data: &[u8]) -> Flow {
        let rejoined = self.rejoin_surrogates(data);
        let read = match rejoined.as_ref().map_or(data, String::as_bytes) {
            b"[DONE]" => {
                (self.progress.is_finished, self.progress.is_over) = (true, true);
                Ok(())
            }
            data => self.read(data),
        };
        match read {
            Err(error) if !self.progress.is_finished => Err(error),
            // Once the answer is whole, all that can still be lost is its usage.
            _ if self.progress.is_over => Ok(ControlFlow::Break(())),
            _ => Ok(ControlFlow::Continue(())),
        }
    }

    /// Gateways in JavaScript cut text by UTF-16 units, and so can cut an emoji in two.
    fn rejoin_surrogates(&mut self, data: &[u8]) -> Option<String> {
        if !data.contains(&b'\\') {
            return None;
        }
        let text = std::str::from_utf8(data).ok()?;
        let unit_at = |at: usize| u16::from_str_radix(text.get(at + 2..at + 6)?, 16).ok();
        let (mut rejoined, mut copied) = (String::new(), 0);
        for (at, _) in text.match_indices("\\u") {
            let is_escaped = (at - text[..at].trim_end_matches('\\').len()) % 2 == 1;
            match unit_at(at).filter(|_| !is_escaped) {
                Some(0xdc00..0xe000) if text[..at].ends_with('"') => {
                    rejoined.extend([&text[copied..at], &self.high_surrogate.take()?]);
                    copied = at;
                }
                Some(0xd800..0xdc00) if text[at + 6..].starts_with('"') => {
                    rejoined += &text[copied..at];
                    copied = at + 6;
                    self.high_surrogate = Some(text[at..copied].to_owned());
                }
                _ => {}
            }
        }
        (copied > 0).then(|| rejoined + &text[copied..])
    }
}
