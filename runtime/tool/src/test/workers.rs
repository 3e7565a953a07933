//! Runs the repeats of all trials side by side, with progress on a terminal.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use include_commands::__private::testing::{Runner, Trial, Verdict};
use indicatif::{ProgressBar, ProgressStyle};

/// A trial is stored as soon as it ends, so Ctrl-C loses only those that are running.
pub fn run<'a>(runner: &Runner, trials: &[Trial<'a>], jobs: usize) -> Vec<Verdict<'a>> {
    let calls: usize = trials.iter().map(|trial| trial.repeats).sum();
    let queue = trials
        .iter()
        .enumerate()
        .flat_map(|(at, trial)| (0..trial.repeats).map(move |it| (at, it)));
    let (queue, failed, bar) = (Mutex::new(queue), AtomicUsize::new(0), progress(calls));
    let runs: Vec<_> = trials.iter().map(|_| Mutex::new(BTreeMap::new())).collect();
    let next = || queue.lock().expect("no worker panics").next();
    let work = || {
        let mut verdicts = Vec::new();
        while let Some((at, index)) = next() {
            let run = runner.run(&trials[at], index);
            let mut done = runs[at].lock().expect("no worker panics");
            done.insert(index, run);
            if done.len() == trials[at].repeats {
                let verdict =
                    runner.finish(&trials[at], std::mem::take(&mut *done).into_values().collect());
                if !verdict.passed() {
                    bar.set_message(format!(", {} failed", failed.fetch_add(1, Relaxed) + 1));
                }
                verdicts.push((at, verdict));
            }
            bar.inc(1);
        }
        verdicts
    };
    let verdicts: BTreeMap<_, _> = std::thread::scope(|scope| {
        // If the system gives fewer threads, those do the work.
        let spawn = |_| std::thread::Builder::new().spawn_scoped(scope, work).ok();
        let others: Vec<_> = (1..jobs.min(calls)).map_while(spawn).collect();
        let own = work();
        others.into_iter().flat_map(|it| it.join().expect("no worker panics")).chain(own).collect()
    });
    bar.finish_and_clear();
    verdicts.into_values().collect()
}

/// It draws nothing unless standard error is a terminal.
fn progress(calls: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} calls{msg} ({elapsed})");
    let bar = ProgressBar::new(calls as u64).with_style(style.expect("the template is valid"));
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(200));
    }
    bar
}
