//! Compressed bodies, which some gateways send unasked.

use std::borrow::Cow;
use std::io::Write;

use flate2::write::{MultiGzDecoder, ZlibDecoder};

use crate::{BackendError, BackendErrorKind as Kind};

pub(super) enum Decoder {
    Plain,
    Gzip(Box<MultiGzDecoder<Vec<u8>>>),
    Deflate(Box<ZlibDecoder<Vec<u8>>>),
}

impl Decoder {
    /// A gateway can lose the header that names the `encoding`, or decode the body and pass the
    /// header on, so the first byte of the body has the last word.
    pub fn new(encoding: &str, first: u8) -> Result<Self, BackendError> {
        const GZIP_MAGIC: u8 = 0x1f;
        Ok(match (&*encoding.to_ascii_lowercase(), first) {
            (_, GZIP_MAGIC) => Self::Gzip(MultiGzDecoder::new(Vec::new()).into()),
            (_, b'{' | b':' | b'd' | b'e' | b' ' | b'\n') => Self::Plain,
            ("deflate", _) => Self::Deflate(ZlibDecoder::new(Vec::new()).into()),
            ("br" | "zstd" | "compress", _) => {
                let message = format!(
                    "the response is in the encoding `{encoding}`, which was not asked for"
                );
                return Err(BackendError::new(Kind::Malformed, message));
            }
            _ => Self::Plain,
        })
    }

    /// How many of the bytes it took, and what they hold. That is a bounded amount, so the limit
    /// on a response holds against a compression bomb.
    pub fn decode<'a>(&mut self, bytes: &'a [u8]) -> Result<(usize, Cow<'a, [u8]>), BackendError> {
        let write = |to: &mut dyn Write| {
            to.write(bytes).and_then(|taken| to.flush().map(|()| taken)).map_err(|why| {
                BackendError::new(Kind::Malformed, format!("the response is damaged: {why}"))
            })
        };
        Ok(match self {
            Self::Plain => (bytes.len(), bytes.into()),
            Self::Gzip(it) => (write(it)?, std::mem::take(it.get_mut()).into()),
            Self::Deflate(it) => (write(it)?, std::mem::take(it.get_mut()).into()),
        })
    }
}
