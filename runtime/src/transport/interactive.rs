//! Runs a program that has the terminal, so that it can ask.

use std::io::{self, Write};
use std::process::{ChildStdout, Stdio};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use super::program;
use super::tty::Loan;
use crate::process;
use crate::routing::Handover;
use crate::wire::{Launch, ProgramOutput};
use crate::{Answer, BackendError, BackendErrorKind as Kind};

/// A person may take any time, so there is no limit but `secs`.
pub(super) fn run(
    launch: Launch,
    handover: Option<Handover>,
    secs: Option<u64>,
) -> Result<Answer, BackendError> {
    let (name, mut command) = program::command(&launch);
    let not_started = |why| program::not_started(&name, why);
    let loan = Loan::start().map_err(not_started)?;
    command.stdin(match launch.stdin.is_empty() {
        true => loan.keyboard().map_err(not_started)?,
        false => Stdio::piped(),
    });
    if handover != Some(Handover::Whole) {
        command.stdout(Stdio::piped());
    }
    let (running, (stdin, stdout, _)) =
        process::spawn_as_it_is(command, true).map_err(not_started)?;
    if let Some(mut stdin) = stdin {
        thread::spawn(move || stdin.write_all(launch.stdin.as_bytes()));
    }
    let (waited, (send, ended)) = (Arc::clone(&running.0), mpsc::channel());
    thread::spawn(move || {
        let output = stdout.map_or_else(|| Ok(ProgramOutput::default()), read);
        let _ = send.send(output.and_then(|it| Ok((it, process::wait(&waited).map_err(lost)?))));
    });
    let end = ended.recv_timeout(secs.map_or(Duration::MAX, Duration::from_secs));
    let end = end.unwrap_or_else(|_| Err(BackendError::timed_out("answer", secs.unwrap_or(0))));
    drop(running);
    loan.end(end.as_ref().ok().map(|(_, status)| *status));
    let (output, status) = end?;
    let failure = || BackendError::new(Kind::Program, format!("`{name}` failed with {status}"));
    output.finish(if status.success() { Ok(()) } else { Err(failure()) })
}

fn read(stdout: ChildStdout) -> Result<ProgramOutput, BackendError> {
    let (mut output, mut fed) = (ProgramOutput::default(), Ok(()));
    let read = program::each_chunk(stdout, |bytes| {
        fed = output.feed(bytes);
        fed.is_ok()
    });
    fed.and(read.map_err(lost)).map(|()| output)
}

fn lost(why: io::Error) -> BackendError {
    BackendError::new(Kind::Program, format!("the program's output was lost: {why}"))
}
