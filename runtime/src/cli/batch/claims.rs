//! Hands out stored answers to the rows that ask for them, each to one row.
//!
//! Of several that answer the same question, a row gets the one whose line describes it, or else
//! one with its id, or else any. All rows have each chance before any has the next.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::places::Place;
use crate::digest::Digest;

/// A million of these are in memory at once, so it is kept to 32 bytes.
#[derive(Clone, Copy)]
pub(super) struct Offer {
    pub digest: Digest,
    pub mark: Mark,
    pub place: Place,
}

/// What tells equal rows apart, as hashes.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    /// All that a line says about its row.
    whole: u32,
    id: u32,
}

impl Mark {
    pub fn new(row: u64, id: &str, carried: Option<&str>) -> Self {
        Self { whole: short_hash((row, id, carried)), id: short_hash(id) }
    }
}

fn short_hash(value: impl Hash) -> u32 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish() as u32
}

/// What must be equal, besides the question, for a row to get an answer.
type Part = fn(Mark) -> u32;

pub(super) struct Claims {
    offers: Vec<Offer>,
    part: Part,
    /// Among equal offers, those that are taken come first.
    is_taken: Vec<bool>,
    /// The rows that wait for what is left.
    waiting: Vec<(u64, Digest, Mark)>,
}

impl Claims {
    pub fn new(offers: Vec<Offer>) -> Self {
        let is_taken = vec![false; offers.len()];
        let mut claims = Self { offers, part: |_| 0, is_taken, waiting: Vec::new() };
        claims.start_round(|mark| mark.whole);
        claims
    }

    pub fn has(&self, digest: Digest) -> bool {
        self.offers.binary_search_by_key(&digest, |offer| offer.digest).is_ok()
    }

    /// The line that describes the row as it is. If there is none, the row waits for another.
    pub fn claim(&mut self, row: u64, digest: Digest, mark: Mark) -> Option<Place> {
        let own = self.take(digest, mark);
        if own.is_none() {
            self.waiting.push((row, digest, mark));
        }
        own
    }

    /// Gives the waiting rows what is left.
    pub fn share_out(mut self, mut give: impl FnMut(u64, Place)) {
        let (same_id, any): (Part, Part) = (|mark| mark.id, |_| 0);
        for part in [same_id, any] {
            self.start_round(part);
            for (row, digest, mark) in std::mem::take(&mut self.waiting) {
                if let Some(place) = self.claim(row, digest, mark) {
                    give(row, place);
                }
            }
        }
    }

    fn start_round(&mut self, part: Part) {
        let mut is_taken = self.is_taken.iter();
        self.offers.retain(|_| is_taken.next() == Some(&false));
        self.offers.sort_unstable_by_key(|offer| (offer.digest, part(offer.mark), offer.place));
        (self.part, self.is_taken) = (part, vec![false; self.offers.len()]);
    }

    fn take(&mut self, digest: Digest, mark: Mark) -> Option<Place> {
        let key_of = |offer: &Offer| (offer.digest, (self.part)(offer.mark));
        let key = (digest, (self.part)(mark));
        let start = self.offers.partition_point(|offer| key_of(offer) < key);
        let equal = self.offers[start..].partition_point(|offer| key_of(offer) == key);
        let taken = self.is_taken[start..start + equal].partition_point(|is_taken| *is_taken);
        (taken < equal).then(|| {
            self.is_taken[start + taken] = true;
            self.offers[start + taken].place
        })
    }
}
