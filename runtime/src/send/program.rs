//! Local programs: the backend type `program`, and `api_key_command`. No shell is involved.

use std::io::{self, Read, Write};
use std::process::Command;
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use include_commands_core::spec::{BackendSpec, Keyword, Piece, Role, Spec, Template, ToolRule};
use include_commands_core::{Rendered, ValueRef};

use super::children::{self, Running};
use super::secrets::Secrets;
use super::target::Target;
use super::{BackendError, BackendErrorKind as Kind, Error};

/// A program and all that it is given.
pub(crate) struct Launch {
    pub argv: Vec<String>,
    pub stdin: String,
    needs_terminal: bool,
}

pub(super) enum Output {
    Bytes(Vec<u8>),
    End(Result<(), BackendError>),
}

/// An agent that is not told of a ban would run without it.
pub(super) fn check_tool_rules(backend: &BackendSpec, spec: &Spec) -> Result<(), Error> {
    fn is_told(template: &Template) -> bool {
        template.iter().any(|piece| match piece {
            Piece::Arg(index) => BackendSpec::PROGRAM_VALUES[*index] == "disallowed_tools",
            Piece::If(block) => {
                BackendSpec::PROGRAM_VALUES[block.arg] == "disallowed_tools" && is_told(&block.then)
            }
            _ => false,
        })
    }
    if spec.claude.as_ref().is_none_or(|it| it.disallowed_tools.is_empty())
        || backend.command.iter().any(is_told)
    {
        return Ok(());
    }
    Err(Error::Config(format!(
        "`{}` has `disallowed-tools`, and the backend `{}` is not told them; put `{{{{ disallowed_tools }}}}` in its `command`",
        spec.slash_name(),
        backend.id
    )))
}

impl Launch {
    pub fn new(prompt: &Rendered, target: &Target) -> Self {
        let join = |rules: &[ToolRule]| {
            rules.iter().map(ToString::to_string).collect::<Vec<_>>().join(",")
        };
        let claude = prompt.spec().claude.as_ref();
        let (allowed, disallowed) = claude
            .map(|it| (join(&it.allowed_tools), join(&it.disallowed_tools)))
            .unwrap_or_default();
        let values = [
            &target.model,
            target.generation.effort.as_deref().unwrap_or_default(),
            &allowed,
            &disallowed,
        ];
        let values = values
            .map(|text| if text.is_empty() { ValueRef::Absent } else { ValueRef::Text(text) });
        let word = |template: &Template| {
            let word = template.fill(&values, &[]);
            (!word.is_empty() || !matches!(**template, [Piece::If(_)])).then_some(word)
        };
        let stdin = match &prompt.messages()[..] {
            [only] => without_headings(only.content),
            all => all
                .iter()
                .map(|it| format!("[{}]\n{}", it.role.word(), without_headings(it.content)))
                .collect::<Vec<_>>()
                .join("\n\n"),
        };
        Self {
            argv: target.backend.command.iter().filter_map(word).collect(),
            stdin,
            needs_terminal: false,
        }
    }

    /// Starts it. `send` is called on another thread until it returns false, last with `End`.
    pub(super) fn start(
        self,
        mut send: impl FnMut(Output) -> bool + Send + 'static,
    ) -> Result<Running, BackendError> {
        let name = self.argv.first().cloned().unwrap_or_default();
        let mut command = Command::new(&name);
        command.args(self.argv.iter().skip(1));
        let (running, mut stdin, stdout, stderr) = children::spawn(command, self.needs_terminal)
            .map_err(|why| {
                BackendError::new(Kind::Unreachable, format!("cannot start `{name}`: {why}"))
            })?;
        // A program may well answer without reading all of its input.
        thread::spawn(move || stdin.write_all(self.stdin.as_bytes()));
        let (tell, last_words) = mpsc::channel();
        thread::spawn(move || tell.send(tail(stderr)));
        let waited = Arc::clone(&running.0);
        thread::spawn(move || {
            let read = each_chunk(stdout, |bytes| send(Output::Bytes(bytes.to_vec())));
            let end = match read.and_then(|()| children::wait(&waited)) {
                Ok(status) if status.success() => Ok(()),
                // Something that it started may keep the pipe open.
                Ok(status) => Err(format!(
                    "{status}: {}",
                    last_words.recv_timeout(Duration::from_millis(200)).unwrap_or_default()
                )),
                Err(why) => Err(why.to_string()),
            };
            let failed =
                |why: String| format!("`{name}` failed with {}", why.trim_end_matches([':', ' ']));
            send(Output::End(end.map_err(|why| BackendError::new(Kind::Program, failed(why)))))
        });
        Ok(running)
    }

    /// Runs it to its end, to the time limit, or until `take` fails. While the program is silent,
    /// `take` gets nothing now and then.
    pub(super) fn run(
        self,
        secs: u64,
        mut take: impl FnMut(&[u8]) -> Result<(), BackendError>,
    ) -> Result<(), BackendError> {
        let deadline = Instant::now() + Duration::from_secs(secs);
        let (send, outputs) = mpsc::sync_channel(16);
        let _running = self.start(move |output| send.send(output).is_ok())?;
        while Instant::now() < deadline {
            match outputs.recv_timeout(Duration::from_millis(50)) {
                Ok(Output::Bytes(bytes)) => take(&bytes)?,
                Ok(Output::End(end)) => return end,
                Err(_) => take(&[])?,
            }
        }
        Err(super::network::timed_out("answer", secs))
    }
}

/// Puts a backslash before each line that could pass for a heading such as `[system]`. A line that
/// already has some gets one more, so a program can restore the text.
fn without_headings(content: &str) -> String {
    let is_heading = |line: &str| {
        let line = line.trim_start_matches('\\').trim();
        let inside = line.strip_prefix('[').and_then(|it| it.strip_suffix(']')).map(str::trim);
        inside.is_some_and(|word| Role::ALL.iter().any(|it| it.word().eq_ignore_ascii_case(word)))
    };
    let mut text = String::with_capacity(content.len());
    for line in
        content.split_inclusive(['\n', '\r', '\x0b', '\x0c', '\u{85}', '\u{2028}', '\u{2029}'])
    {
        text.extend([if is_heading(line) { "\\" } else { "" }, line]);
    }
    text
}

fn each_chunk(mut from: impl Read, mut take: impl FnMut(&[u8]) -> bool) -> io::Result<()> {
    let mut buffer = [0; 16 << 10];
    loop {
        match from.read(&mut buffer) {
            Ok(length) if length > 0 && take(&buffer[..length]) => {}
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            end => return end.map(drop),
        }
    }
}

fn tail(stderr: impl Read) -> String {
    const MOST_BYTES: usize = 400;
    let mut tail = Vec::new();
    let _ = each_chunk(stderr, |bytes| {
        tail.extend(bytes);
        tail.drain(..tail.len().saturating_sub(MOST_BYTES));
        true
    });
    String::from_utf8_lossy(&tail).trim().to_owned()
}

/// The first line that a backend's `api_key_command` prints.
pub(super) fn fetch_key(backend: &BackendSpec) -> Result<String, Error> {
    const MOST_BYTES: usize = 64 << 10;
    let launch = Launch {
        argv: backend.api_key_command.iter().map(ToString::to_string).collect(),
        stdin: String::new(),
        needs_terminal: true,
    };
    let mut printed = Vec::new();
    let end = launch.run(backend.request_secs, |bytes| {
        printed.extend(bytes);
        if printed.len() > MOST_BYTES {
            Err(BackendError::new(Kind::TooLarge, "it printed too much"))
        } else {
            Ok(())
        }
    });
    let key = String::from_utf8_lossy(&printed)
        .trim()
        .lines()
        .next()
        .unwrap_or_default()
        .trim_end()
        .to_owned();
    let why = match end {
        Ok(()) if !key.is_empty() => return Ok(key),
        Ok(()) => "it printed nothing".to_owned(),
        Err(why) => why.message,
    };
    let mut secrets = Secrets::default();
    secrets.add_key(&key);
    Err(Error::Config(format!(
        "the `api_key_command` of the backend `{}` gave no key: {}",
        backend.id,
        secrets.quote(&why)
    )))
}
