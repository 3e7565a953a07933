//! The programs that are running, and how they are ended.

use std::io;
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use super::lock;

static RUNNING: Mutex<Vec<Weak<Mutex<Process>>>> = Mutex::new(Vec::new());
static USES_GROUPS: AtomicBool = AtomicBool::new(false);

pub(super) struct Process {
    child: Child,
    /// Whether it leads a process group that is still ours to end.
    leads_group: bool,
}

impl Process {
    fn kill(&mut self) {
        #[cfg(all(feature = "cli", unix))]
        if self.leads_group {
            use rustix::process::{Pid, Signal, kill_process_group};
            let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        }
        self.leads_group = false;
        let _ = self.child.kill();
    }
}

/// Dropping it ends the program.
pub(super) struct Running(pub Arc<Mutex<Process>>);

impl Drop for Running {
    fn drop(&mut self) {
        let mut process = lock(&self.0);
        process.kill();
        let _ = process.child.wait();
    }
}

/// A program that `needs_terminal` stays in our process group, where it can ask for a password.
pub(super) fn spawn(
    mut command: Command,
    needs_terminal: bool,
) -> io::Result<(Running, ChildStdin, ChildStdout, ChildStderr)> {
    let leads_group = !needs_terminal && USES_GROUPS.load(Ordering::Relaxed);
    #[cfg(unix)]
    if leads_group {
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
    }
    let mut running = lock(&RUNNING);
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let pipes = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
    let ((stdin, stdout), stderr) = pipes.expect("all three are piped");
    let process = Arc::new(Mutex::new(Process { child, leads_group }));
    running.retain(|process| process.strong_count() > 0);
    running.push(Arc::downgrade(&process));
    Ok((Running(process), stdin, stdout, stderr))
}

/// Waits without holding the lock, which whoever ends the program needs. What a program leaves
/// running when it ends by itself is its own affair.
pub(super) fn wait(process: &Mutex<Process>) -> io::Result<ExitStatus> {
    let mut pause = Duration::from_micros(50);
    loop {
        let mut process = lock(process);
        if let Some(status) = process.child.try_wait()? {
            process.leads_group = false;
            return Ok(status);
        }
        drop(process);
        std::thread::sleep(pause);
        pause = (pause * 2).min(Duration::from_millis(20));
    }
}

/// Gives each program a process group, so that what it starts can be ended with it. A terminal's
/// Ctrl-C then misses them, so this is only for a caller that answers signals with [`end_all`].
#[cfg(all(feature = "cli", unix))]
pub(crate) fn use_groups() {
    USES_GROUPS.store(true, Ordering::Relaxed);
}

/// Ends every program. Until `exit` returns, no other starts, and no call learns of their ends.
#[cfg(all(feature = "cli", unix))]
pub(crate) fn end_all(exit: impl FnOnce()) {
    let running = lock(&RUNNING);
    let processes: Vec<_> = running.iter().filter_map(Weak::upgrade).collect();
    let mut held: Vec<_> = processes.iter().map(|process| lock(process)).collect();
    held.iter_mut().for_each(|process| process.kill());
    exit();
}
