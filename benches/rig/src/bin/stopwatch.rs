//! `stopwatch INPUT PROGRAM ARGS…`: pipes a file into a program. The last line on standard error
//! is its wall seconds, CPU seconds and peak bytes.
//!
//! A child's peak memory starts at its parent's, so the parent must be as small as this.

use std::fs::File;
use std::io;
use std::process::{Command, ExitCode, Stdio};
use std::time::Instant;

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;

fn main() -> io::Result<ExitCode> {
    let args: Vec<_> = std::env::args_os().collect();
    let mut input = File::open(&args[1])?;
    let start = Instant::now();
    let mut child = Command::new(&args[2]).args(&args[3..]).stdin(Stdio::piped()).spawn()?;
    let piped = io::copy(&mut input, &mut child.stdin.take().expect("it is piped"));
    let status = child.wait()?;
    let wall = start.elapsed().as_secs_f64();
    let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
    let cpu = (usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6;
    eprintln!("\n{wall} {cpu} {}", usage.max_rss() * 1024);
    piped.map(|_| if status.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
