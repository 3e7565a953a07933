//! What a call cost.

use std::fmt;
use std::iter::Sum;
use std::ops::{Add, AddAssign};

/// The tokens of a call, summed over its tries. Values add up with `+` and `sum`.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct Usage {
    /// In the prompt, cached ones included.
    pub input_tokens: u64,
    /// In the answer, reasoning included.
    pub output_tokens: u64,
    /// Of the input, those that were read from the service's prompt cache.
    pub cached_tokens: u64,
    /// Of the input, those that were written to that cache.
    pub cache_write_tokens: u64,
    /// Of the output, those spent on reasoning.
    pub reasoning_tokens: u64,
    /// The price in the service's currency, where it states one.
    pub cost: Option<f64>,
}

// A cost comes from JSON, which has no NaN.
impl Eq for Usage {}

impl Usage {
    /// These counts, and no others.
    pub fn new(input_tokens: u64, output_tokens: u64) -> Self {
        Self { input_tokens, output_tokens, ..Self::default() }
    }
}

/// The sum of those that are known.
pub(crate) fn total<T: Add<Output = T>>(a: Option<T>, b: Option<T>) -> Option<T> {
    a.into_iter().chain(b).reduce(T::add)
}

impl Add for Usage {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            input_tokens: self.input_tokens.saturating_add(other.input_tokens),
            output_tokens: self.output_tokens.saturating_add(other.output_tokens),
            cached_tokens: self.cached_tokens.saturating_add(other.cached_tokens),
            cache_write_tokens: self.cache_write_tokens.saturating_add(other.cache_write_tokens),
            reasoning_tokens: self.reasoning_tokens.saturating_add(other.reasoning_tokens),
            cost: total(self.cost, other.cost),
        }
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sum for Usage {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), Self::add)
    }
}

/// Such as `700 tokens in, 30 out, 600 cached`. The counts that are zero are left out.
impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} tokens in, {} out", self.input_tokens, self.output_tokens)?;
        let details = [
            (self.cached_tokens, "cached"),
            (self.cache_write_tokens, "written to the cache"),
            (self.reasoning_tokens, "for reasoning"),
        ];
        for (count, what) in details.into_iter().filter(|(count, _)| *count > 0) {
            write!(f, ", {count} {what}")?;
        }
        self.cost.map_or(Ok(()), |cost| write!(f, ", cost {cost:.6}"))
    }
}
