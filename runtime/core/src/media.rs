//! Pictures and PDFs, as parts of a message.

use std::fmt;
use std::sync::Arc;

use crate::InvalidValue;

/// A PNG, JPEG, GIF or WebP picture. Clones share its bytes.
#[derive(Clone, PartialEq, Eq)]
pub struct Image {
    media_type: &'static str,
    bytes: Arc<Vec<u8>>,
}

/// A PDF. Clones share its bytes.
#[derive(Clone, PartialEq, Eq)]
pub struct Document {
    name: Arc<str>,
    bytes: Arc<Vec<u8>>,
}

impl Image {
    /// The picture that `bytes` hold. Its format is told by its content.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Result<Self, InvalidValue> {
        let bytes = bytes.into();
        let media_type = match &bytes[..] {
            [0x89, b'P', b'N', b'G', b'\r', b'\n', 0x1a, b'\n', ..] => "image/png",
            [0xff, 0xd8, 0xff, ..] => "image/jpeg",
            [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => "image/gif",
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => "image/webp",
            _ => return Err(InvalidValue::expected("a PNG, JPEG, GIF or WebP image")),
        };
        Ok(Self { media_type, bytes: Arc::new(bytes) })
    }

    /// Such as `image/png`.
    pub fn media_type(&self) -> &'static str {
        self.media_type
    }

    /// The content of its file.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}

impl Document {
    /// The PDF that `bytes` hold.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Result<Self, InvalidValue> {
        let bytes = bytes.into();
        if !bytes.starts_with(b"%PDF-") {
            return Err(InvalidValue::expected("a PDF"));
        }
        Ok(Self { name: "document.pdf".into(), bytes: Arc::new(bytes) })
    }

    /// The file name that the service is told.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// `application/pdf`.
    pub fn media_type(&self) -> &'static str {
        "application/pdf"
    }

    /// The content of its file.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Image({}, {} bytes)", self.media_type, self.bytes.len())
    }
}

impl fmt::Debug for Document {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Document({:?}, {} bytes)", self.name, self.bytes.len())
    }
}
