//! The command that a command line names, with what it was given.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use clap::ArgMatches;
use clap::error::ErrorKind;
use include_commands_core::spec::{ArgKind, CommandSet, Spec, Variable};
use include_commands_core::{Call, Place, Rendered, Shared, Value, Words};

use super::input;
use super::node::Node;
use super::options::Options;
use super::tree::{FILE, WORDS, find_slash, flag_id};
use crate::Error;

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
    pub file: Option<PathBuf>,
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
            ArgKind::File => Given::Files(many(matches, &flag_id(arg))),
            _ => Given::Texts(many(matches, &flag_id(arg))),
        });
        Self {
            index,
            flags: flags.collect(),
            words: many(matches, WORDS),
            file: many(matches, FILE).pop(),
            spec,
        }
    }

    fn has_arguments(&self) -> bool {
        let is_given = |given: &Given| match given {
            Given::Texts(texts) => !texts.is_empty(),
            Given::Files(paths) => !paths.is_empty(),
        };
        !self.words.is_empty() || self.file.is_some() || self.flags.iter().any(is_given)
    }

    /// The values of the flags, for which file arguments are read.
    pub fn values(&self, options: &Options) -> Result<Vec<Value>, Error> {
        let value = |(arg, given): (&include_commands_core::spec::Arg, &Given)| {
            let texts = match given {
                Given::Texts(texts) => Cow::Borrowed(texts),
                Given::Files(paths) => Cow::Owned(
                    paths
                        .iter()
                        .map(|path| input::file_text(path, self.spec.input, options))
                        .collect::<Result<_, _>>()?,
                ),
            };
            Ok(arg.parse(texts.iter().map(String::as_str))?)
        };
        self.spec.args.iter().zip(&self.flags).map(value).collect()
    }

    pub fn call<'a>(&'a self, site: &'a Site, options: &Options) -> Result<Call<'a>, Error> {
        let mut call = Call::new(&self.spec, self.values(options)?)?;
        (call.words, call.place) = (Words::given(&self.words), site.place());
        Ok(call)
    }

    /// Reads file arguments and then the input, unless that is `given`, and renders.
    pub fn render(
        &self,
        env: &[String],
        options: &Options,
        given: Option<Cow<'_, str>>,
    ) -> Result<Rendered, Error> {
        let site = Site::of(&self.spec);
        let call = self.call(&site, options)?;
        let (file, spec) = (self.file.as_deref(), &*self.spec);
        match given {
            Some(_) if spec.input.mode.is_none() || spec.input.is_binary() => {
                Err(Error::Config(format!("`{}` takes no text as its input", spec.slash_name())))
            }
            Some(text) => Ok(call.render(env, text)),
            None if spec.input.is_binary() => {
                Ok(call.render_upload(env, input::upload(file, options)?))
            }
            None => Ok(call.render(env, input::text(file, spec, options)?.into())),
        }
    }
}

/// The values of a Claude command's variables on a command line.
pub(super) struct Site {
    project_dir: Option<String>,
    session_id: Option<String>,
}

impl Site {
    pub fn of(spec: &Spec) -> Self {
        let uses = |variable| {
            spec.claude.as_ref().is_some_and(|claude| claude.variables.contains(&variable))
        };
        let project_dir = || {
            let here = std::env::current_dir().ok()?;
            let checkout = here.ancestors().find(|folder: &&Path| folder.join(".git").exists());
            Some(checkout.unwrap_or(&here).display().to_string())
        };
        Self {
            project_dir: uses(Variable::ProjectDir).then(project_dir).flatten(),
            session_id: uses(Variable::SessionId).then(new_session_id),
        }
    }

    pub fn place(&self) -> Place<'_> {
        Place { project_dir: self.project_dir.as_deref(), session_id: self.session_id.as_deref() }
    }
}

/// Not `Uuid::new_v4`, which in a static program needs `/dev/urandom`. ring asks the kernel.
fn new_session_id() -> String {
    let random = ring::rand::generate(&ring::rand::SystemRandom::new());
    let bytes = random.map_or_else(|_| fastrand::u128(..).to_le_bytes(), |it| it.expose());
    uuid::Builder::from_random_bytes(bytes).into_uuid().to_string()
}
