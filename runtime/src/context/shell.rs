//! Runs a shell span.

use std::io::{self, Read};
use std::process::{Command, ExitStatus};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use include_commands_core::ShellSpan;

use super::error::{ContextError, ContextErrorKind as Kind};
use super::{MOST_BYTES_EACH, NO_FOLDER, Resolver};
use crate::process::{self, Running};

/// What a span printed, and its status unless that was too much.
type Ending = io::Result<(Vec<u8>, Option<ExitStatus>)>;

fn failure(kind: Kind, span: &ShellSpan, what: &str) -> ContextError {
    kind.because(format!("the shell span `{}` {what}", span.command))
}

/// Dash takes `a &>/dev/null && b` in another sense, and says nothing.
fn shell(span: &ShellSpan) -> &'static str {
    if span.needs_bash { "bash" } else { "sh" }
}

pub(super) fn check(span: &ShellSpan) -> Result<(), ContextError> {
    let no_folder = (!span.unknown_folders.is_empty()).then_some(NO_FOLDER);
    let Some(why) = span.refusal.as_deref().or(no_folder) else { return Ok(()) };
    Err(failure(Kind::Refused, span, &format!("is refused, as {why}; nothing was run")))
}

impl Resolver {
    /// Both of its outputs, in the order in which they were written.
    pub(super) fn run(&self, span: &ShellSpan) -> Result<String, ContextError> {
        let broken = |why| {
            failure(Kind::Failed, span, &format!("cannot be run by `{}`: {why}", shell(span)))
        };
        let (_running, endings) = self.start(span).map_err(broken)?;
        let started = Instant::now();
        let (output, status) = loop {
            if let Ok(ending) = endings.recv_timeout(Duration::from_millis(50)) {
                break ending.map_err(broken)?;
            }
            if (self.is_cancelled)() {
                return Err(failure(Kind::Cancelled, span, "was cancelled"));
            }
            if started.elapsed() >= self.timeout {
                let what = format!("timed out after {} s", self.timeout.as_secs_f64());
                return Err(failure(Kind::TimedOut, span, &what));
            }
        };
        let output = String::from_utf8_lossy(&output);
        match status {
            Some(status) if status.success() => Ok(output.into_owned()),
            Some(status) => {
                let what = format!("failed with {status}\n{}", tail(output.trim()));
                Err(failure(Kind::Failed, span, what.trim_end()))
            }
            None => Err(failure(Kind::TooLarge, span, "printed more than the limit of 16 MiB")),
        }
    }

    fn start(&self, span: &ShellSpan) -> io::Result<(Running, Receiver<Ending>)> {
        let mut command = Command::new(shell(span));
        // Not an empty pipe, which `rg` would search in place of the folder.
        let script = format!("exec </dev/null 2>&1; {}", span.script);
        command.args(["-c", &script, "sh"]).args(&span.parameters).current_dir(&self.working_dir);
        let (running, _, stdout, stderr) = process::spawn(command, false)?;
        let (waited, (tell, endings)) = (Arc::clone(&running.0), mpsc::channel());
        let watch = move || {
            let mut output = Vec::new();
            // Only a syntax error in the first line goes to standard error.
            stdout.chain(stderr).take(MOST_BYTES_EACH as u64 + 1).read_to_end(&mut output)?;
            let status = (output.len() <= MOST_BYTES_EACH).then(|| process::wait(&waited));
            Ok((output, status.transpose()?))
        };
        std::thread::Builder::new().spawn(move || tell.send(watch()))?;
        Ok((running, endings))
    }
}

fn tail(output: &str) -> &str {
    const MOST_CHARACTERS: usize = 2000;
    output.char_indices().nth_back(MOST_CHARACTERS).map_or(output, |(at, _)| &output[at..])
}
