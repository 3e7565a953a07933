//! The rows that are yet to be sent.

use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::rows::Row;
use crate::Error;

type Item = Result<Row, Error>;

/// How long a silent pipe is waited for at a time.
const WAIT: Duration = Duration::from_millis(100);

pub(super) struct Queue {
    incoming: Receiver<Item>,
    /// Those that were read to take a sample from.
    ahead: VecDeque<Item>,
    is_all_read: bool,
}

impl Queue {
    pub fn new(mut rows: impl Iterator<Item = Item> + Send + 'static) -> Self {
        // A thread of its own, which is left behind if the batch stops while a pipe is silent.
        let (give, incoming) = mpsc::sync_channel(1);
        std::thread::spawn(move || rows.try_for_each(|row| give.send(row).ok()));
        Self { incoming, ahead: VecDeque::new(), is_all_read: false }
    }

    /// The next row, if one comes soon.
    pub fn poll(&mut self) -> Option<Item> {
        self.ahead.pop_front().or_else(|| self.read())
    }

    pub fn has_ended(&self) -> bool {
        self.is_all_read && self.ahead.is_empty()
    }

    /// Takes out one row from each of `parts` equal parts of what lies ahead, the farthest first.
    /// But for the very last row they are random, so that a rerun tries others.
    pub fn sample(&mut self, parts: usize) -> Vec<Item> {
        self.read_ahead();
        let length = self.ahead.len();
        let mut sample = Vec::new();
        for part in (0..parts).rev() {
            let range = length * part / parts..length * (part + 1) / parts;
            if !range.is_empty() {
                let at = if range.end == length { length - 1 } else { fastrand::usize(range) };
                sample.extend(self.ahead.remove(at));
            }
        }
        sample
    }

    /// Puts back a row of a sample that was not needed.
    pub fn put_back(&mut self, row: Item) {
        self.ahead.push_front(row);
    }

    fn read_ahead(&mut self) {
        const MOST_BYTES: usize = 64 << 20;
        let size = |row: &Item| size_of::<Item>() + row.as_ref().map_or(0, Row::bytes);
        let mut bytes: usize = self.ahead.iter().map(size).sum();
        // A pipe may be slow, or have no end.
        let deadline = Instant::now() + Duration::from_secs(2);
        while bytes < MOST_BYTES && !self.is_all_read && Instant::now() < deadline {
            if let Some(row) = self.read() {
                bytes += size(&row);
                self.ahead.push_back(row);
            }
        }
    }

    fn read(&mut self) -> Option<Item> {
        let row = self.incoming.recv_timeout(WAIT);
        self.is_all_read = matches!(row, Err(RecvTimeoutError::Disconnected));
        row.ok()
    }
}
