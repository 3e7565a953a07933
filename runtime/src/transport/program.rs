//! Runs a local program, and passes on what it prints. No shell reads its arguments.

use std::io::{self, Read, Write};
use std::process::Command;
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use super::process::{self, Running};
use crate::wire::Launch;
use crate::{BackendError, BackendErrorKind as Kind};

pub(super) enum Output {
    Bytes(Vec<u8>),
    End(Result<(), BackendError>),
}

/// Whether a program may ask on the terminal.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Terminal {
    Shared,
    Withheld,
}

/// Starts it. `send` is called on another thread until it returns false, last with `End`.
pub(super) fn start(
    launch: Launch,
    terminal: Terminal,
    mut send: impl FnMut(Output) -> bool + Send + 'static,
) -> Result<Running, BackendError> {
    let name = launch.argv.first().cloned().unwrap_or_default();
    let mut command = Command::new(&name);
    command.args(launch.argv.iter().skip(1));
    let (running, mut stdin, stdout, stderr) =
        process::spawn(command, terminal == Terminal::Shared).map_err(|why| {
            BackendError::new(Kind::Unreachable, format!("cannot start `{name}`: {why}"))
                .with_source(why)
        })?;
    // A program may well answer without reading all of its input.
    thread::spawn(move || stdin.write_all(launch.stdin.as_bytes()));
    let (tell, last_words) = mpsc::channel();
    thread::spawn(move || tell.send(tail(stderr)));
    let waited = Arc::clone(&running.0);
    thread::spawn(move || {
        let read = each_chunk(stdout, |bytes| send(Output::Bytes(bytes.to_vec())));
        let why = match read.and_then(|()| process::wait(&waited)) {
            Ok(status) if status.success() => return send(Output::End(Ok(()))),
            Ok(status) => {
                // Something that it started may keep the pipe open.
                let last_words = last_words.recv_timeout(Duration::from_millis(200));
                format!("{status}: {}", last_words.unwrap_or_default())
            }
            Err(why) => why.to_string(),
        };
        let message = format!("`{name}` failed with {}", why.trim_end_matches([':', ' ']));
        send(Output::End(Err(BackendError::new(Kind::Program, message))))
    });
    Ok(running)
}

/// Runs it to its end, to the time limit, or until `take` fails. While the program is silent,
/// `take` gets nothing now and then.
pub(super) fn run(
    launch: Launch,
    terminal: Terminal,
    secs: u64,
    mut take: impl FnMut(&[u8]) -> Result<(), BackendError>,
) -> Result<(), BackendError> {
    let deadline = Instant::now() + Duration::from_secs(secs);
    let (send, outputs) = mpsc::sync_channel(16);
    let _running = start(launch, terminal, move |output| send.send(output).is_ok())?;
    while Instant::now() < deadline {
        match outputs.recv_timeout(Duration::from_millis(50)) {
            Ok(Output::Bytes(bytes)) => take(&bytes)?,
            Ok(Output::End(end)) => return end,
            Err(_) => take(&[])?,
        }
    }
    Err(BackendError::timed_out("answer", secs))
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
