//! Runs a local program, and passes on what it prints. No shell reads its arguments.

use std::io::{self, Read, Write};
use std::process::Command;
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use crate::process::{self, Running};
use crate::wire::Launch;
use crate::{BackendError, BackendErrorKind as Kind};

pub(super) enum Output {
    Bytes(Vec<u8>),
    Stderr(String),
    End(Result<(), BackendError>),
}

/// The next part of what a program writes.
pub(super) enum Stream<'a> {
    Stdout(&'a [u8]),
    #[cfg_attr(not(feature = "client"), allow(dead_code))]
    Stderr(&'a str),
}

/// Whether a program may ask on the terminal.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Terminal {
    Shared,
    Withheld,
}

/// Starts it. `send` is called on other threads until it returns false, last with `End`.
pub(super) fn start(
    launch: Launch,
    terminal: Terminal,
    mut send: impl FnMut(Output) -> bool + Clone + Send + 'static,
) -> Result<Running, BackendError> {
    let (name, command) = command(&launch);
    let (running, mut stdin, stdout, stderr) =
        process::spawn(command, terminal == Terminal::Shared)
            .map_err(|why| not_started(&name, why))?;
    // A program may well answer without reading all of its input.
    thread::spawn(move || stdin.write_all(launch.stdin.as_bytes()));
    let (tell, last_words) = mpsc::channel();
    let mut relay = send.clone();
    thread::spawn(move || tell.send(pass_on(stderr, |text| _ = relay(Output::Stderr(text)))));
    let waited = Arc::clone(&running.0);
    thread::spawn(move || {
        let read = each_chunk(stdout, |bytes| send(Output::Bytes(bytes.to_vec())));
        let status = read.and_then(|()| process::wait(&waited));
        // Something that it started may keep the pipe open.
        let last_words = last_words.recv_timeout(Duration::from_millis(200)).unwrap_or_default();
        let why = match status {
            Ok(status) if status.success() => return send(Output::End(Ok(()))),
            Ok(status) => format!("{status}: {last_words}"),
            Err(why) => why.to_string(),
        };
        let message = format!("`{name}` failed with {}", why.trim_end_matches([':', ' ']));
        send(Output::End(Err(BackendError::new(Kind::Program, message))))
    });
    Ok(running)
}

/// The program's name, and the program with its arguments.
pub(super) fn command(launch: &Launch) -> (String, Command) {
    let name = launch.argv.first().cloned().unwrap_or_default();
    let mut command = Command::new(&name);
    command.args(launch.argv.iter().skip(1));
    (name, command)
}

pub(super) fn not_started(name: &str, why: io::Error) -> BackendError {
    // The program is there, so this is no reason to turn to a fallback.
    let is_too_long = why.kind() == io::ErrorKind::ArgumentListTooLong;
    let kind = if is_too_long { Kind::Program } else { Kind::Unreachable };
    BackendError::new(kind, format!("cannot start `{name}`: {why}")).with_source(why)
}

/// Runs it to its end, to the time limit, or until `take` fails. While the program is silent,
/// `take` gets nothing now and then.
pub(super) fn run(
    launch: Launch,
    terminal: Terminal,
    secs: u64,
    mut take: impl FnMut(Stream<'_>) -> Result<(), BackendError>,
) -> Result<(), BackendError> {
    let deadline = Instant::now() + Duration::from_secs(secs);
    let (send, outputs) = mpsc::sync_channel(16);
    let _running = start(launch, terminal, move |output| send.send(output).is_ok())?;
    while Instant::now() < deadline {
        match outputs.recv_timeout(Duration::from_millis(50)) {
            Ok(Output::Bytes(bytes)) => take(Stream::Stdout(&bytes))?,
            Ok(Output::Stderr(text)) => take(Stream::Stderr(&text))?,
            Ok(Output::End(end)) => return end,
            Err(_) => take(Stream::Stdout(&[]))?,
        }
    }
    Err(BackendError::timed_out("answer", secs))
}

pub(super) fn each_chunk(
    mut from: impl Read,
    mut take: impl FnMut(&[u8]) -> bool,
) -> io::Result<()> {
    let mut buffer = [0; 16 << 10];
    loop {
        match from.read(&mut buffer) {
            Ok(length) if length > 0 && take(&buffer[..length]) => {}
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            end => return end.map(drop),
        }
    }
}

/// Gives `relay` the text as it comes, and returns its end.
fn pass_on(stderr: impl Read, mut relay: impl FnMut(String)) -> String {
    const MOST_BYTES: usize = 400;
    let (mut tail, mut pending) = (Vec::new(), Vec::new());
    let mut relay = |bytes: &[u8]| {
        if !bytes.is_empty() {
            relay(String::from_utf8_lossy(bytes).into_owned());
        }
    };
    let _ = each_chunk(stderr, |bytes| {
        tail.extend(bytes);
        tail.drain(..tail.len().saturating_sub(MOST_BYTES));
        pending.extend(bytes);
        // These may be the start of a character.
        let open = pending.utf8_chunks().last().map_or(0, |chunk| chunk.invalid().len());
        let whole = pending.len() - open;
        relay(&pending[..whole]);
        pending.drain(..whole);
        true
    });
    relay(&pending);
    String::from_utf8_lossy(&tail).trim().to_owned()
}
