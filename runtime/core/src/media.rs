//! Images and PDFs, which are told by their content.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;
use std::{fmt, fs};

use crate::{Field, InvalidValue, Value, ValueRef};

pub(crate) const MOST_BYTES: usize = 64 << 20;
const PDF: &str = "application/pdf";

/// A PNG, JPEG, GIF or WebP picture of at most 64 MiB. Clones share its bytes.
///
/// ```
/// # use include_commands_core::Image;
/// assert_eq!(Image::from_bytes(*b"\x89PNG\r\n\x1a\n")?.media_type(), "image/png");
/// assert!(Image::from_bytes("some text").is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Image {
    media_type: &'static str,
    bytes: Arc<Vec<u8>>,
}

/// A PDF of at most 64 MiB. Clones share its bytes.
#[derive(Clone, PartialEq, Eq)]
pub struct Document {
    name: Arc<str>,
    bytes: Arc<Vec<u8>>,
}

/// An image or a PDF.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Media {
    /// A picture.
    Image(Image),
    /// A PDF.
    Document(Document),
}

impl Image {
    /// The picture that `bytes` hold. Its format is detected from its content.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Result<Self, InvalidValue> {
        let bytes = within_limit(bytes.into())?;
        match Media::type_of(&bytes) {
            Some(PDF) => {
                Err(InvalidValue::expected("a PNG, JPEG, GIF or WebP image, and got a PDF"))
            }
            Some(media_type) => Ok(Self { media_type, bytes: Arc::new(bytes) }),
            None => Err(InvalidValue::expected("a PNG, JPEG, GIF or WebP image")),
        }
    }

    /// The picture in a file. The error names the file, and is `InvalidData` for other content.
    pub fn from_path(path: impl AsRef<Path>) -> io::Result<Self> {
        read(path.as_ref(), Self::from_bytes)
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
    /// The PDF that `bytes` hold, under the name `document.pdf`.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Result<Self, InvalidValue> {
        let bytes = within_limit(bytes.into())?;
        match Media::type_of(&bytes) {
            Some(PDF) => Ok(Self { name: "document.pdf".into(), bytes: Arc::new(bytes) }),
            Some(_) => Err(InvalidValue::expected("a PDF, and got an image")),
            None => Err(InvalidValue::expected("a PDF")),
        }
    }

    /// The PDF in a file, under that file's name. The error names the file, and is `InvalidData`
    /// for other content.
    pub fn from_path(path: impl AsRef<Path>) -> io::Result<Self> {
        Ok(read(path.as_ref(), Self::from_bytes)?.with_name(path))
    }

    /// The same PDF under the last part of `path`. Services go by the ending `.pdf`, so a name
    /// that lacks it gets it.
    #[must_use]
    pub fn with_name(self, path: impl AsRef<Path>) -> Self {
        let Some(name) = path.as_ref().file_name() else { return self };
        let name = name.to_string_lossy();
        let ending = if name.to_ascii_lowercase().ends_with(".pdf") { "" } else { ".pdf" };
        Self { name: format!("{name}{ending}").into(), ..self }
    }

    /// The file name that the service is told.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// `application/pdf`.
    pub fn media_type(&self) -> &'static str {
        PDF
    }

    /// The content of its file.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}

impl Media {
    /// The media type of `bytes`, if they are an image or a PDF.
    pub fn type_of(bytes: &[u8]) -> Option<&'static str> {
        Some(match bytes {
            [0x89, b'P', b'N', b'G', b'\r', b'\n', 0x1a, b'\n', ..] => "image/png",
            [0xff, 0xd8, 0xff, ..] => "image/jpeg",
            // A text can start with these letters too, but every such file has a NUL.
            [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] if bytes.contains(&0) => "image/gif",
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => "image/webp",
            [b'%', b'P', b'D', b'F', b'-', b'1'..=b'9', ..] => PDF,
            _ => return None,
        })
    }

    /// The image or the PDF that `bytes` hold.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Result<Self, InvalidValue> {
        let bytes = within_limit(bytes.into())?;
        match Self::type_of(&bytes) {
            Some(PDF) => Document::from_bytes(bytes).map(Self::Document),
            Some(_) => Image::from_bytes(bytes).map(Self::Image),
            None => Err(InvalidValue::expected("a PNG, JPEG, GIF or WebP image, or a PDF")),
        }
    }

    /// The image or the PDF in a file. The error names the file, and is `InvalidData` for other
    /// content.
    pub fn from_path(path: impl AsRef<Path>) -> io::Result<Self> {
        Ok(read(path.as_ref(), Self::from_bytes)?.with_name(path))
    }

    /// Names a PDF, as [`Document::with_name`] does. An image has no name.
    #[must_use]
    pub fn with_name(self, path: impl AsRef<Path>) -> Self {
        match self {
            Self::Document(document) => document.with_name(path).into(),
            image => image,
        }
    }

    /// Such as `image/png`.
    pub fn media_type(&self) -> &'static str {
        match self {
            Self::Image(image) => image.media_type(),
            Self::Document(document) => document.media_type(),
        }
    }

    /// The content of its file.
    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Image(image) => image.bytes(),
            Self::Document(document) => document.bytes(),
        }
    }

    /// What stands for it in a text.
    pub(crate) fn label(&self) -> &'static str {
        match self {
            Self::Image(_) => "[image]",
            Self::Document(_) => "[document]",
        }
    }
}

fn too_large() -> InvalidValue {
    InvalidValue::because("it is larger than the limit of 64 MiB".to_owned())
}

fn within_limit(bytes: Vec<u8>) -> Result<Vec<u8>, InvalidValue> {
    if bytes.len() > MOST_BYTES { Err(too_large()) } else { Ok(bytes) }
}

/// What `make` gives for the bytes of a file. The error names the file.
pub(crate) fn read<T>(
    path: &Path,
    make: impl FnOnce(Vec<u8>) -> Result<T, InvalidValue>,
) -> io::Result<T> {
    let invalid = |why| io::Error::new(io::ErrorKind::InvalidData, why);
    let made = || {
        let size = fs::metadata(path)?.len();
        if size > MOST_BYTES as u64 {
            return Err(invalid(too_large()));
        }
        // A pipe or a device tells no size, and may have no end.
        let mut bytes = Vec::with_capacity(size as usize + 1);
        File::open(path)?.take(MOST_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        make(bytes).map_err(invalid)
    };
    made().map_err(|why| {
        io::Error::new(why.kind(), format!("cannot use `{}`: {why}", path.display()))
    })
}

impl From<Image> for Media {
    fn from(image: Image) -> Self {
        Self::Image(image)
    }
}

impl From<Document> for Media {
    fn from(document: Document) -> Self {
        Self::Document(document)
    }
}

impl Field for Image {
    fn value(&self) -> ValueRef<'_> {
        ValueRef::Image(self)
    }

    fn from_value(value: &Value) -> Option<Self> {
        let Value::Media(Media::Image(image)) = value else { return None };
        Some(image.clone())
    }
}

impl Field for Document {
    fn value(&self) -> ValueRef<'_> {
        ValueRef::Document(self)
    }

    fn from_value(value: &Value) -> Option<Self> {
        let Value::Media(Media::Document(document)) = value else { return None };
        Some(document.clone())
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
