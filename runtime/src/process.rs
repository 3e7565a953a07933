//! A program that is running, and how it is ended with all that it started.

use std::io;
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::lock;

pub(super) struct Process {
    child: Child,
    /// Ends the program if we end first. `None` once the program has ended by itself.
    family: Option<Family>,
}

/// Dropping it ends the program.
pub(super) struct Running(pub Arc<Mutex<Process>>);

impl Drop for Running {
    fn drop(&mut self) {
        let mut process = lock(&self.0);
        if let Some(family) = process.family.take() {
            family.kill();
        }
        let _ = process.child.kill();
        let _ = process.child.wait();
    }
}

/// A program that `needs_terminal` stays in our process group, where it can ask for a password.
pub(super) fn spawn(
    mut command: Command,
    needs_terminal: bool,
) -> io::Result<(Running, ChildStdin, ChildStdout, ChildStderr)> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let (running, (stdin, stdout, stderr)) = spawn_as_it_is(command, needs_terminal)?;
    let ((stdin, stdout), stderr) = stdin.zip(stdout).zip(stderr).expect("all three are piped");
    Ok((running, stdin, stdout, stderr))
}

type Pipes = (Option<ChildStdin>, Option<ChildStdout>, Option<ChildStderr>);

/// The same, with only the pipes that `command` asks for.
pub(super) fn spawn_as_it_is(
    command: Command,
    needs_terminal: bool,
) -> io::Result<(Running, Pipes)> {
    let (mut child, family) = Family::spawn(command, needs_terminal)?;
    let pipes = (child.stdin.take(), child.stdout.take(), child.stderr.take());
    let process = Process { child, family: Some(family) };
    Ok((Running(Arc::new(Mutex::new(process))), pipes))
}

/// Waits without holding the lock, which whoever ends the program needs. What a program leaves
/// running when it ends by itself is its own affair.
pub(super) fn wait(process: &Mutex<Process>) -> io::Result<ExitStatus> {
    let mut pause = Duration::from_micros(50);
    loop {
        let mut process = lock(process);
        if let Some(status) = process.child.try_wait()? {
            process.family = None;
            return Ok(status);
        }
        drop(process);
        std::thread::sleep(pause);
        pause = (pause * 2).min(Duration::from_millis(20));
    }
}

#[cfg(unix)]
use unix::Family;

#[cfg(unix)]
mod unix {
    use std::io::{self, Write};
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command, Stdio};

    use rustix::process::{Pid, Signal, kill_process, kill_process_group};

    /// A program and all that it started.
    pub struct Family {
        head: Pid,
        guard: Option<Guard>,
    }

    impl Family {
        pub fn spawn(mut command: Command, needs_terminal: bool) -> io::Result<(Child, Self)> {
            // It starts first and leads the group, so that the program never runs unguarded.
            let guard = start_guard().ok();
            if !(needs_terminal && std::fs::File::open("/dev/tty").is_ok()) {
                command.process_group(guard.as_ref().map_or(0, |it| it.0.id() as i32));
            }
            let child = command.spawn()?;
            if let Some(mut pipe) = guard.as_ref().and_then(|it| it.0.stdin.as_ref()) {
                let _ = writeln!(pipe, "{}", child.id());
            }
            let family = Self { head: Pid::from_child(&child), guard };
            Ok((child, family))
        }

        /// The group has the orphans, and the tree those that made a group of their own.
        pub fn kill(self) {
            let mut members = vec![self.head];
            let mut next = 0;
            while let Some(&member) = members.get(next) {
                members.extend(children_of(member));
                next += 1;
            }
            for leader in self.guard.iter().map(|it| Pid::from_child(&it.0)).chain([self.head]) {
                let _ = kill_process_group(leader, Signal::KILL);
            }
            for member in members {
                let _ = kill_process(member, Signal::KILL);
            }
        }
    }

    /// A library cannot answer its host's signals, and nobody can answer `kill -9`. But however we
    /// end, the pipe to this process closes. It then ends the program, and its own group.
    struct Guard(Child);

    fn start_guard() -> io::Result<Guard> {
        const SCRIPT: &str = "trap '' HUP INT TERM TSTP TTIN TTOU; \
            read -r id && { read -r _; kill -s KILL -- \"$id\" \"-$id\"; }; kill -s KILL 0";
        Command::new("/bin/sh")
            .args(["-c", SCRIPT, "guard"])
            .env_clear()
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()
            .map(Guard)
    }

    impl Drop for Guard {
        fn drop(&mut self) {
            let _ = self.0.kill();
            let _ = self.0.wait();
        }
    }

    /// Only Linux tells.
    fn children_of(parent: Pid) -> Vec<Pid> {
        let mut children = Vec::new();
        let threads = std::fs::read_dir(format!("/proc/{}/task", parent.as_raw_nonzero()));
        for thread in threads.into_iter().flatten().flatten() {
            let listed =
                std::fs::read_to_string(thread.path().join("children")).unwrap_or_default();
            children.extend(listed.split(' ').filter_map(|id| Pid::from_raw(id.parse().ok()?)));
        }
        children
    }
}

/// A program and all that it started. Ctrl-C ends every process of the console by itself.
#[cfg(not(unix))]
struct Family(u32);

#[cfg(not(unix))]
impl Family {
    fn spawn(mut command: Command, _needs_terminal: bool) -> io::Result<(Child, Self)> {
        let child = command.spawn()?;
        let family = Self(child.id());
        Ok((child, family))
    }

    fn kill(self) {
        let _ = Command::new("taskkill").args(["/T", "/F", "/PID", &self.0.to_string()]).output();
    }
}
