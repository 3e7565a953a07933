//! Times calls within one process.

use std::hint::black_box;
use std::time::{Duration, Instant};

const ROUNDS: usize = 41;
/// Long against the clock's grain, and short against a time slice.
const SAMPLE: Duration = Duration::from_millis(1);

/// Contenders that take turns, so that a busy machine slows them alike.
#[derive(Default)]
pub struct Race<'a>(Vec<Contender<'a>>);

struct Contender<'a> {
    name: String,
    time: Box<dyn FnMut(u32) -> Duration + 'a>,
    calls: u32,
    samples: Vec<Duration>,
}

impl<'a> Race<'a> {
    /// Adds a call, and returns one result of it to be checked. Dropping a result is timed too.
    pub fn add<T>(&mut self, name: impl Into<String>, mut call: impl FnMut() -> T + 'a) -> T {
        let result = call();
        let mut time = move |calls| {
            let start = Instant::now();
            for _ in 0..calls {
                black_box(&call());
            }
            start.elapsed()
        };
        let mut calls = 1;
        while time(calls).min(time(calls)) < SAMPLE {
            calls *= 2;
        }
        self.0.push(Contender { name: name.into(), time: Box::new(time), calls, samples: vec![] });
        result
    }

    /// Prints each name, a tab, and the median seconds of one call.
    pub fn run(mut self) {
        for _ in 0..ROUNDS {
            for contender in &mut self.0 {
                contender.samples.push((contender.time)(contender.calls));
            }
        }
        for Contender { name, calls, mut samples, .. } in self.0 {
            samples.sort();
            println!("{name}\t{:e}", samples[ROUNDS / 2].as_secs_f64() / f64::from(calls));
        }
    }
}
