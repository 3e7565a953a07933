//! Server-sent events, from bytes that may be cut anywhere.

use std::ops::ControlFlow;

type Flow<E> = Result<ControlFlow<()>, E>;

#[derive(Default)]
pub(crate) struct Events {
    line: Vec<u8>,
    data: Vec<u8>,
    /// Whether the last byte was a carriage return, which a line feed may still belong to.
    after_return: bool,
}

impl Events {
    /// Gives `take` the data of each event that `bytes` completes, until it breaks.
    pub fn feed<E>(&mut self, bytes: &[u8], mut take: impl FnMut(&[u8]) -> Flow<E>) -> Flow<E> {
        for part in bytes.split_inclusive(|byte| matches!(byte, b'\n' | b'\r')) {
            let after_return = std::mem::replace(&mut self.after_return, part.ends_with(b"\r"));
            match part {
                b"\n" if after_return => {}
                [text @ .., b'\n' | b'\r'] => {
                    self.line.extend(text);
                    if self.end_line(&mut take)?.is_break() {
                        return Ok(ControlFlow::Break(()));
                    }
                }
                text => self.line.extend(text),
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    /// Gives `take` what the stream left unfinished.
    pub fn finish<E>(mut self, take: impl FnMut(&[u8]) -> Flow<E>) -> Flow<E> {
        self.after_return = false;
        self.feed(b"\n\n", take)
    }

    fn end_line<E>(&mut self, take: &mut impl FnMut(&[u8]) -> Flow<E>) -> Flow<E> {
        let line = self.line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.line);
        if let Some(data) = line.strip_prefix(b"data:") {
            self.data.extend(data.iter().chain(b"\n"));
        } else if let Some(error) = line.strip_prefix(b"error:") {
            // How older builds of llama.cpp report an error.
            self.data.extend([b"{\"error\":", error, b"}"].concat());
        }
        // Nothing is to follow the end marker, so not even its blank line is waited for.
        let is_complete = line.is_empty() || self.data.trim_ascii() == b"[DONE]";
        self.line.clear();
        if !is_complete {
            return Ok(ControlFlow::Continue(()));
        }
        let flow = if self.data.trim_ascii().is_empty() {
            Ok(ControlFlow::Continue(()))
        } else {
            take(&self.data)
        };
        self.data.clear();
        flow
    }
}
