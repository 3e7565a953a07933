//! The command that a command line names, with what it was given.

use std::borrow::Cow;
use std::path::PathBuf;

use clap::ArgMatches;
use clap::error::ErrorKind;
use include_commands_core::spec::{ArgKind, CommandSet, Input, Piece, Spec, Variable};
use include_commands_core::{Call, Place, Rendered, Shared, Text, Value, Words};

use super::flags::{FILE, flag_id};
use super::node::Node;
use super::options::Options;
use super::terminal::Stop;
use super::tree::find_slash;
use super::variables::Variables;
use super::{files, hinted, input, media};
use crate::Error;
use crate::call::Config;

#[derive(Debug, Clone)]
enum Given {
    Texts(Vec<String>),
    /// Not read before the rest of the set-up is known to be right.
    Files(Vec<PathBuf>),
}

#[derive(Debug, Clone)]
pub(super) struct Selection {
    pub index: usize,
    pub spec: Shared<Spec>,
    flags: Vec<Given>,
    pub words: Vec<String>,
    pub files: Vec<PathBuf>,
    effort: Option<Text>,
}

fn many<T: Clone + Send + Sync + 'static>(matches: &ArgMatches, id: &str) -> Vec<T> {
    matches.try_get_many(id).ok().flatten().into_iter().flatten().cloned().collect()
}

impl Selection {
    /// `matches` are those of the level above the commands.
    pub fn read(set: &CommandSet, mut matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut node = Some(Node::root(set));
        let mut found: Option<Self> = None;
        while let Some((name, inner)) = matches.subcommand() {
            if found.is_some_and(|above| above.has_arguments()) {
                let message = format!(
                    "`{name}` names a command, so the arguments before it would be lost; put `--` before words\n"
                );
                return Err(clap::Error::raw(ErrorKind::ArgumentConflict, message));
            }
            node = node.and_then(|node| node.child(name));
            found = node
                .as_ref()
                .map_or_else(|| find_slash(set, name), Node::own)
                .map(|index| Self::at(set, index, inner));
            matches = inner;
        }
        found.ok_or_else(|| {
            clap::Error::raw(ErrorKind::MissingSubcommand, "a command is required\n")
        })
    }

    fn at(set: &CommandSet, index: usize, matches: &ArgMatches) -> Self {
        let spec = set.commands[index].clone();
        let flags = spec.args.iter().map(|arg| match arg.kind {
            ArgKind::File | ArgKind::Image | ArgKind::Document => {
                Given::Files(many(matches, &flag_id(arg)))
            }
            _ => Given::Texts(many(matches, &flag_id(arg))),
        });
        Self {
            index,
            flags: flags.collect(),
            words: hinted::words(&spec, matches),
            files: many(matches, FILE),
            effort: None,
            spec,
        }
    }

    /// Finds the effort that the run will have, if the body shows it.
    pub fn with_effort(mut self, compiled: &Config, options: &Options) -> Result<Self, Stop> {
        if self.spec.body.iter().any(|it| matches!(it, Piece::Variable(Variable::Effort, _))) {
            let config = options.config(compiled)?;
            // A model that is missing or wrong is reported where it is needed.
            let of_target = config.target(&self.spec).ok().map(|target| target.generation);
            self.effort = of_target.or(options.generation.clone()).and_then(|it| it.effort);
        }
        Ok(self)
    }

    pub fn place<'a>(&'a self, variables: &'a Variables) -> Place<'a> {
        Place { effort: self.effort.as_deref(), ..variables.place() }
    }

    pub fn has_arguments(&self) -> bool {
        let is_given = |given: &Given| match given {
            Given::Texts(texts) => !texts.is_empty(),
            Given::Files(paths) => !paths.is_empty(),
        };
        !self.words.is_empty() || !self.files.is_empty() || self.flags.iter().any(is_given)
    }

    /// Whether a flag names an image or a PDF.
    pub fn has_media(&self) -> bool {
        let mut flags = self.spec.args.iter().zip(&self.flags);
        flags.any(|(arg, given)| {
            arg.kind.is_media() && matches!(given, Given::Files(paths) if !paths.is_empty())
        })
    }

    /// The values of the flags, for which file arguments are read.
    pub fn values(&self, options: &Options) -> Result<Vec<Value>, Error> {
        let mut values = Vec::new();
        for (arg, given) in self.spec.args.iter().zip(&self.flags) {
            let mut contents = Vec::new();
            let texts = match given {
                Given::Texts(texts) if matches!(arg.kind, ArgKind::Record { .. }) => {
                    for text in texts {
                        contents.push(match text.strip_prefix('@') {
                            Some(path) => input::file_text(path.as_ref(), Input::EMPTY, options)?,
                            None => text.clone(),
                        });
                    }
                    &contents
                }
                Given::Texts(texts) => texts,
                Given::Files(paths) if arg.kind.is_media() && !paths.is_empty() => {
                    values.push(media::from_files(arg, paths)?);
                    continue;
                }
                Given::Files(paths) => {
                    for path in paths {
                        contents.push(input::file_text(path, self.spec.input, options)?);
                    }
                    &contents
                }
            };
            values.push(arg.parse(texts.iter().map(String::as_str))?);
        }
        Ok(values)
    }

    pub fn call<'a>(
        &'a self,
        variables: &'a Variables,
        options: &Options,
    ) -> Result<Call<'a>, Error> {
        let mut call = Call::new(&self.spec, self.values(options)?)?;
        (call.words, call.place) = (Words::given(&self.words), self.place(variables));
        Ok(call)
    }

    /// Reads file arguments and then the input, unless that is `given`, and renders.
    pub fn render(
        &self,
        env: &[String],
        options: &Options,
        given: Option<Cow<'_, str>>,
    ) -> Result<Rendered, Error> {
        let variables = Variables::of(&self.spec);
        let call = self.call(&variables, options)?;
        let (file, spec) = (self.files.first().map(PathBuf::as_path), &*self.spec);
        let attachments = media::attachments(&options.attach)?;
        let prompt = match given {
            Some(_) if spec.input.mode.is_none() || spec.input.is_binary() => {
                Err(Error::Config(format!("`{}` takes no text as its input", spec.slash_name())))
            }
            Some(text) => Ok(call.render(env, text)),
            None if spec.input.is_binary() => {
                Ok(call.render_upload(env, input::upload(file, options)?))
            }
            None => match files::content(&self.files, spec, options) {
                Ok(content) => Ok(call.render_content(env, content)),
                Err(error) if options.offers_text => {
                    Err(files::with_advice(error, &self.files, spec))
                }
                Err(error) => Err(error),
            },
        };
        Ok(attachments.into_iter().fold(prompt?, Rendered::attach))
    }
}
