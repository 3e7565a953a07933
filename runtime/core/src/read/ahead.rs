//! Reads the commands of a large folder on several threads.
//!
//! Only a sound command that needs no other file is read here. What commands share is read and
//! blamed once, and in their order, so it is left to the main reader.

use std::path::Path;
use std::thread;

use super::cache::Ready;
use super::{Entry, Reader};

/// Fewer do not pay for a thread.
const LEAST_SHARE: usize = 32;
const MOST_THREADS: usize = 4;

impl Reader<'_> {
    /// Prepares for [`Self::command`] with these entries, each in its folder. That gives and
    /// reports the same as it would have without this.
    pub fn read_ahead(&mut self, entries: &[(&Path, &Entry)]) {
        let wanted = (entries.len() / LEAST_SHARE).min(MOST_THREADS);
        let cores = || thread::available_parallelism().map_or(1, usize::from);
        let threads = if wanted > 1 { wanted.min(cores()) } else { 1 };
        if threads == 1 {
            return;
        }
        let Self { base, options, reach, overlay, ref config, ref compiled, .. } = *self;
        let read = |share| {
            let mut reader = Reader::new(base, base, options, reach);
            (reader.config, reader.compiled, reader.overlay) =
                (config.clone(), compiled.clone(), overlay);
            reader.diagnostics.clear();
            reader.read_independent(share)
        };
        let shares = thread::scope(|scope| {
            let mut shares = entries.chunks(entries.len().div_ceil(threads));
            let own = shares.next().unwrap_or_default();
            let start =
                |share| thread::Builder::new().spawn_scoped(scope, move || read(share)).ok();
            let others: Vec<_> = shares.filter_map(start).collect();
            let mut done = vec![read(own)];
            done.extend(others.into_iter().filter_map(|thread| thread.join().ok()));
            done
        });
        self.cache.ready.reserve(entries.len());
        self.cache.ready.extend(shares.into_iter().flatten());
    }

    /// Stops at the first command that is broken or needs another file, as more are likely to follow.
    fn read_independent(&mut self, entries: &[(&Path, &Entry)]) -> Vec<(Entry, Ready)> {
        let mut ready = Vec::with_capacity(entries.len());
        for (folder, entry) in entries {
            Path::clone_into(folder, &mut self.folder);
            let Ok(spec) = self.command(entry) else { break };
            let has_read_others = std::mem::take(&mut self.files).len() != 1;
            if has_read_others || !self.missed.is_empty() || !self.cache.resources.is_empty() {
                break;
            }
            ready.push(((*entry).clone(), (spec, std::mem::take(&mut self.diagnostics))));
        }
        ready
    }
}
