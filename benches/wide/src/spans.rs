//! A `tracing` subscriber that formats each span as a log would, and only counts the lines.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use tracing::Dispatch;
use tracing_subscriber::fmt::format::FmtSpan;

pub struct Spans {
    subscriber: Dispatch,
    lines: Arc<AtomicUsize>,
}

impl Spans {
    pub fn new() -> Self {
        let lines = Arc::<AtomicUsize>::default();
        let counted = lines.clone();
        let log =
            tracing_subscriber::fmt().with_span_events(FmtSpan::CLOSE).with_writer(move || {
                counted.fetch_add(1, Relaxed);
                io::sink()
            });
        Self { subscriber: log.into(), lines }
    }

    pub fn during<T>(&self, work: impl FnOnce() -> T) -> T {
        tracing::dispatcher::with_default(&self.subscriber, work)
    }

    pub fn closed(&self) -> usize {
        self.lines.load(Relaxed)
    }
}
