//! Integers that cannot leave their range.

use std::fmt;
use std::str::FromStr;

/// An integer from `MIN` to `MAX`: the field of an argument that has `min` or `max`.
///
/// ```
/// # use include_commands_core::Bounded;
/// type Stars = Bounded<1, 5>;
/// assert_eq!(Stars::of::<3>().get(), 3);
/// assert!(Stars::new(6).is_err());
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bounded<const MIN: i64, const MAX: i64>(i64);

impl<const MIN: i64, const MAX: i64> Bounded<MIN, MAX> {
    /// Checks `value` at run time.
    pub fn new(value: i64) -> Result<Self, InvalidValue> {
        within(value, MIN, MAX).map(Self)
    }

    /// Checks `VALUE` at compile time.
    pub const fn of<const VALUE: i64>() -> Self {
        const { assert!(MIN <= VALUE && VALUE <= MAX, "the value is out of the argument's range") };
        Self(VALUE)
    }

    /// The number.
    pub const fn get(self) -> i64 {
        self.0
    }
}

impl<const MIN: i64, const MAX: i64> TryFrom<i64> for Bounded<MIN, MAX> {
    type Error = InvalidValue;

    fn try_from(value: i64) -> Result<Self, InvalidValue> {
        Self::new(value)
    }
}

impl<const MIN: i64, const MAX: i64> From<Bounded<MIN, MAX>> for i64 {
    fn from(bounded: Bounded<MIN, MAX>) -> Self {
        bounded.0
    }
}

impl<const MIN: i64, const MAX: i64> FromStr for Bounded<MIN, MAX> {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        parse_integer(text, MIN, MAX).map(Self)
    }
}

impl<const MIN: i64, const MAX: i64> fmt::Display for Bounded<MIN, MAX> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A value that an argument or a generated enum does not take. It says what is accepted.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct InvalidValue {
    message: String,
}

impl InvalidValue {
    pub(crate) fn expected(what: impl Into<String>) -> Self {
        Self::because(format!("expected {}", what.into()))
    }

    pub(crate) fn because(message: String) -> Self {
        Self { message }
    }

    pub(crate) fn not_among<'a>(values: impl Iterator<Item = &'a str>) -> Self {
        let values: Vec<_> = values.map(|value| format!("`{value}`")).collect();
        Self::expected(format!("one of {}", values.join(", ")))
    }

    pub(crate) fn not_within(min: i64, max: i64) -> Self {
        Self::expected(match (min, max) {
            (i64::MIN, i64::MAX) => "a whole number".to_owned(),
            (i64::MIN, _) => format!("a whole number of at most {max}"),
            (_, i64::MAX) => format!("a whole number of at least {min}"),
            _ => format!("a whole number from {min} to {max}"),
        })
    }
}

impl fmt::Display for InvalidValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for InvalidValue {}

fn within(value: i64, min: i64, max: i64) -> Result<i64, InvalidValue> {
    if (min..=max).contains(&value) { Ok(value) } else { Err(InvalidValue::not_within(min, max)) }
}

pub(crate) fn parse_integer(text: &str, min: i64, max: i64) -> Result<i64, InvalidValue> {
    let value = text.parse().map_err(|_| InvalidValue::not_within(min, max))?;
    within(value, min, max)
}

pub(crate) fn parse_number(
    text: &str,
    min: Option<f64>,
    max: Option<f64>,
) -> Result<f64, InvalidValue> {
    let range = min.unwrap_or(f64::MIN)..=max.unwrap_or(f64::MAX);
    text.parse().ok().filter(|number| range.contains(number)).ok_or_else(|| {
        InvalidValue::expected(match (min, max) {
            (None, None) => "a number".to_owned(),
            (None, Some(max)) => format!("a number of at most {max}"),
            (Some(min), None) => format!("a number of at least {min}"),
            (Some(min), Some(max)) => format!("a number from {min} to {max}"),
        })
    })
}
