//! Fits a value that has no members to a type.

use super::change::{Change, Fit, Grade};
use super::log::Mend;
use super::refusal::Cause;
use super::tree::{Kind, is_number};
use crate::types::Type;

/// For the types other than enums and unions.
pub(super) fn fit<'t>(kind: &'t Kind<'_>, r#type: &Type) -> Fit<'t> {
    match (r#type, kind) {
        // With no type to ask for a string, `1.2.3` or `50%` may be a broken number.
        (Type::Any, Kind::Word(word)) if !word.starts_with(char::is_alphabetic) => unreadable(),
        (Type::Any | Type::Text, Kind::Word(word)) if stands_for_no_value(word) => unreadable(),
        (Type::Any, _)
        | (Type::Null, Kind::Null(_))
        | (Type::Boolean, Kind::Boolean(..))
        | (Type::Number, Kind::Number(_))
        | (Type::Text, Kind::String(_) | Kind::Word(_)) => Fit::EXACT,
        (Type::Integer(_), Kind::Number(digits)) if is_whole(digits) => Fit::EXACT,
        (Type::Text, Kind::Number(digits)) => {
            Fit::mended(Change::String(digits, Mend::NumberToString))
        }
        (Type::Number | Type::Integer(_), Kind::String(text))
            if is_number(text) && (*r#type == Type::Number || is_whole(text)) =>
        {
            Fit::mended(Change::Literal(text, Mend::StringToNumber))
        }
        (Type::Boolean, Kind::String(text)) => match Kind::of_bare(text) {
            Kind::Boolean(value, _) => {
                Fit::mended(Change::Literal(literal(value), Mend::StringToBoolean))
            }
            _ => Fit::UNFIT,
        },
        _ => Fit::UNFIT,
    }
}

pub(super) fn literal(value: bool) -> &'static str {
    if value { "true" } else { "false" }
}

fn is_whole(digits: &str) -> bool {
    !digits.contains(['.', 'e', 'E']) || digits.parse().is_ok_and(|it: f64| it.fract() == 0.0)
}

/// Placeholders, and what other languages write for a value that JSON lacks.
fn stands_for_no_value(word: &str) -> bool {
    const WORDS: [&str; 7] = ["undefined", "nan", "infinity", "-infinity", "inf", "nil", "none"];
    word.starts_with(['<', '…'])
        || word.starts_with("...")
        || WORDS.iter().any(|it| word.eq_ignore_ascii_case(it))
}

fn unreadable() -> Fit<'static> {
    Fit { grade: Grade::Unfit, change: Change::Refuse(Cause::Broken("expected a value")) }
}
