//! `trust`: a folder's backends can run programs and send keys anywhere, so `run` asks first.

use std::io;
use std::path::{Path, PathBuf};

use clap::ArgMatches;
use etcetera::BaseStrategy;
use include_commands_core::fill_template;
use include_commands_core::read::{Folder, Options, read_folders};
use include_commands_core::spec::{BackendKind, BackendSpec, Template};
use include_commands_core::{Text, ValueRef};
use ring::digest::{Context, SHA256};

use crate::{Failure, folders, print, report};

pub fn run(matches: &ArgMatches, options: &Options) -> Result<(), Failure> {
    let mut folder = read_folders(Path::new(""), &folders::given(matches, "FOLDER"), options);
    folder.diagnostics.retain(|diagnostic| diagnostic.is_error());
    report(&folder)?;
    if folder.set.backends.is_empty() {
        return print("The folder has no backends, so it needs no trust.");
    }
    let store = || {
        let Grant { file, digest } = Grant::of(&folder)?;
        file.parent().map(std::fs::create_dir_all).transpose()?;
        std::fs::write(file, digest)
    };
    store().map_err(|why| Failure::Message(format!("cannot store the trust: {why}")))?;
    print(format_args!("Trusted until a backend file changes:{}", effects(&folder)))
}

/// Makes every request through one of the folder's backends fail, unless the user trusts them.
pub fn withhold_backends(folder: &mut Folder) {
    if folder.set.backends.is_empty() || Grant::of(folder).is_ok_and(|it| it.is_stored()) {
        return;
    }
    let reason = Text::from(format!(
        "the backends beside `{0}` are not trusted, so nothing was sent or run{1}\n\
         to allow that, run `include-commands trust {0}`, or put `--trust` before the folder",
        folder.main.display(),
        effects(folder)
    ));
    let withhold = |mut backend: BackendSpec| {
        backend.untrusted = Some(reason.clone());
        backend
    };
    folder.set.backends = folder.set.backends.iter().cloned().map(withhold).collect();
}

/// What is stored for a folder. It holds for these files at this place only.
struct Grant {
    file: PathBuf,
    digest: String,
}

impl Grant {
    fn of(folder: &Folder) -> io::Result<Self> {
        let root = Path::new(".").join(Folder::scope_root(&folder.main)).canonicalize()?;
        let mut parts = Vec::new();
        for backend in folder.set.backends.iter() {
            parts.push(backend.path.as_bytes().to_vec());
            parts.push(std::fs::read(root.join(&*backend.path))?);
        }
        let data = etcetera::base_strategy::choose_native_strategy().map(|it| it.data_dir());
        let data = data.ok().filter(|folder| folder.is_absolute());
        let data = data.ok_or_else(|| io::Error::other("there is no home folder"))?;
        let name = digest(&[root.into_os_string().into_encoded_bytes()]);
        Ok(Self { file: data.join("include-commands/trusted").join(name), digest: digest(&parts) })
    }

    fn is_stored(&self) -> bool {
        std::fs::read_to_string(&self.file).is_ok_and(|stored| stored == self.digest)
    }
}

pub fn digest(parts: &[Vec<u8>]) -> String {
    let mut hash = Context::new(&SHA256);
    for part in parts {
        hash.update(&(part.len() as u64).to_le_bytes());
        hash.update(part);
    }
    hash.finish().as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
}

/// A line for each backend, with what it would do.
fn effects(folder: &Folder) -> String {
    folder.set.backends.iter().map(|it| format!("\n  {} {}", it.path, effect(it))).collect()
}

fn effect(backend: &BackendSpec) -> String {
    let variables: Vec<_> = backend.env.iter().map(|name| format!("${name}")).collect();
    if backend.kind == BackendKind::Program {
        let names = BackendSpec::PROGRAM_VALUES.map(|name| format!("<{name}>"));
        let values = names.each_ref().map(|name| ValueRef::Text(name));
        // Each `#if` is shown both ways, so that a branch hides nothing.
        let absent = values.map(|_| ValueRef::Absent);
        let word = |word: &Template| match (
            fill_template(word, &values, &[]),
            fill_template(word, &absent, &[]),
        ) {
            (set, unset) if set.contains(&unset) => set,
            (set, unset) => format!("{set} | {unset}"),
        };
        return format!("runs {:?}", backend.command.iter().map(word).collect::<Vec<_>>());
    }
    let mut effect = format!("sends to {:?}", fill_template(&backend.base_url, &[], &variables));
    let key = backend.api_key_env.iter().map(|name| format!("${name}"));
    let sent: Vec<_> = key.chain(variables).collect();
    if !sent.is_empty() {
        effect += &format!(", with {}", sent.join(" and "));
    }
    if !backend.api_key_command.is_empty() {
        effect += &format!(", and runs {:?}", backend.api_key_command);
    }
    effect
}
