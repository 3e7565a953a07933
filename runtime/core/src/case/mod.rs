//! A test case: one call of a command, and what its answer must be.

mod accents;
mod check;
mod expect;
mod pattern;

use std::io;
use std::path::{Path, PathBuf};

pub(crate) use check::{Check, Count};
pub(crate) use expect::Assertion;
pub use expect::{Expect, Failure};
pub(crate) use pattern::Pattern;

use crate::read::text::{decode, unix_lines};
use crate::spec::{Arg, ArgKind, Spec};
use crate::{
    Call, Content, Document, Gathered, Image, IntoInput, InvalidValue, Media, Place, Rendered,
    Shared, Upload, Value, Words, media,
};

/// The folder of the cases, in the scope root.
pub const FOLDER: &str = "tests";
/// The extension of the folder beside a case that holds its recordings.
pub const RECORDED: &str = "recorded";

/// A case that has been checked against its command.
#[derive(Debug, Clone)]
pub struct Case {
    /// The path below `tests/` without `.toml`, such as `git/review/leak`.
    pub name: String,
    /// Its file, from the base.
    pub path: PathBuf,
    /// The command that it calls.
    pub command: Shared<Spec>,
    /// What the answer must be.
    pub expect: Expect,
    /// One for each argument of a TOML command.
    pub(crate) args: Vec<Given>,
    pub(crate) words: Words<'static>,
    pub(crate) input: Input,
    pub(crate) context: Context,
}

/// What a case gives for each shell span and for each mention, in their order.
#[derive(Debug, Clone)]
pub(crate) struct Context {
    pub outputs: Vec<Input>,
    pub files: Vec<Option<Input>>,
}

/// What a case gives for an argument.
#[derive(Debug, Clone)]
pub(crate) enum Given {
    Value(Value),
    Files(Vec<PathBuf>),
}

#[derive(Debug, Clone)]
pub(crate) enum Input {
    Text(String),
    File(PathBuf),
}

impl Case {
    /// Reads the files that the case names, and renders its prompt. `env` is what
    /// [`Spec::read_env`] gave. An error names the file that cannot be used.
    pub fn render(&self, env: &[String], place: Place<'_>) -> io::Result<Rendered> {
        let args = self.command.args.iter().zip(&self.args);
        let values = args.map(|(arg, given)| self.value(arg, given)).collect::<io::Result<_>>()?;
        let mut call = Call::new(&self.command, values).map_err(io::Error::other)?;
        (call.words, call.place) = (self.words.clone(), place);
        let prompt = match &self.input {
            Input::Text(text) => call.render(env, text.into()),
            Input::File(path) if self.command.input.is_binary() => {
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                call.render_upload(env, Upload::new(name, media::read(path, Ok)?))
            }
            Input::File(path) => call.render_content(env, self.content(path)?),
        };
        Ok(self.gathered()?.apply(prompt))
    }

    fn gathered(&self) -> io::Result<Gathered> {
        let output = |given: &Input| match given {
            Input::Text(text) => Ok(text.clone()),
            Input::File(path) => media::read(path, |bytes| self.text(bytes)),
        };
        let file = |given: &Input| match given {
            Input::Text(text) => Ok(text.clone().into_input()),
            Input::File(path) => self.content(path),
        };
        let files = self.context.files.iter().map(|given| given.as_ref().map(file).transpose());
        Ok(Gathered {
            outputs: self.context.outputs.iter().map(output).collect::<io::Result<_>>()?,
            files: files.collect::<io::Result<_>>()?,
        })
    }

    /// The folder of its recordings, from the base.
    pub fn recordings(&self) -> PathBuf {
        self.path.with_extension(RECORDED)
    }

    fn value(&self, arg: &Arg, given: &Given) -> io::Result<Value> {
        let paths = match given {
            Given::Value(value) => return Ok(value.clone()),
            Given::Files(paths) => paths,
        };
        let read = |path: &PathBuf| match arg.kind {
            ArgKind::Image => Ok(Value::Media(Image::from_path(path)?.into())),
            ArgKind::Document => Ok(Value::Media(Document::from_path(path)?.into())),
            _ => Ok(Value::Text(media::read(path, |bytes| self.text(bytes))?.into())),
        };
        arg.gather(paths.iter().map(read).collect::<io::Result<_>>()?).map_err(io::Error::other)
    }

    fn content(&self, path: &Path) -> io::Result<Content<'static>> {
        media::read(path, |bytes| match Media::type_of(&bytes) {
            Some(_) => Ok(Media::from_bytes(bytes)?.with_name(path).into_input()),
            None => Ok(self.text(bytes)?.into_input()),
        })
    }

    /// Git may check a file out with other line ends, which must not outdate its recordings.
    fn text(&self, bytes: Vec<u8>) -> Result<String, InvalidValue> {
        let (text, replaced) = decode(bytes, None);
        if (replaced || text.contains('\0')) && !self.command.input.lossy {
            return Err(InvalidValue::expected("text in UTF-8, or in UTF-16 with a BOM"));
        }
        Ok(unix_lines(text))
    }
}
