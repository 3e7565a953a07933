//! A cell's text as the value of an argument.

use include_commands_core::spec::{Arg, ArgKind};
use serde_json::Value;

use crate::Error;

/// What spreadsheets write for true and false in their languages, and what people type.
const TRUE: &str = "true 1 yes y wahr vrai verdadero vero verdadeiro waar sand sann sant tosi prawda \
                    pravda igaz doğru adevărat истина істина αληθές ja oui sí sì sim";
const FALSE: &str = "false 0 no n falsch faux falso onwaar falsk usann falskt epätosi fałsz nepravda \
                     hamis yanliş yanlış fals ложь хибність ψευδές nein nee non não";

/// `None` for a blank cell. Without `arg` the cell is text.
pub(super) fn value(cell: &str, arg: Option<&Arg>, separator: u8) -> Result<Option<Value>, Error> {
    let word = cell.trim();
    let Some(arg) = arg.filter(|_| !word.is_empty()) else {
        return Ok((!word.is_empty()).then(|| text(cell)));
    };
    let invalid = |why| Error::Config(format!("invalid value for `{}`: {why}", arg.name));
    let is_numeric = matches!(arg.kind, ArgKind::Integer { .. } | ArgKind::Number { .. });
    Ok(Some(match &arg.kind {
        ArgKind::Record { .. } => text(cell),
        _ if arg.multiple && word.starts_with('[') => {
            serde_json::from_str(word).map_err(|why| {
                invalid(format!("expected a JSON array such as [\"a\", \"b\"]: {why}"))
            })?
        }
        _ if arg.multiple && is_numeric && word.contains([',', ' ']) => {
            return Err(invalid("write a list as a JSON array, such as [1, 5]".to_owned()));
        }
        ArgKind::Integer { .. } => integer(word).map_err(invalid)?.into(),
        // `;` is the separator of the countries where a point groups thousands.
        ArgKind::Number { .. } => number(word, separator == b';').map_err(invalid)?.into(),
        ArgKind::Boolean => boolean(word).map_or_else(|| word.into(), Value::Bool),
        ArgKind::Enum(values) if values.iter().all(|value| **value != *cell) => {
            // A spreadsheet capitalizes what is typed.
            let mut alike = values.iter().filter(|it| it.to_lowercase() == word.to_lowercase());
            match (alike.next(), alike.next()) {
                (Some(value), None) => value.to_string().into(),
                _ => word.into(),
            }
        }
        _ => text(cell),
    }))
}

/// The prompt is the same whichever line ends the file was saved with.
fn text(cell: &str) -> Value {
    match cell.contains('\r') {
        true => cell.replace("\r\n", "\n").replace('\r', "\n").into(),
        false => cell.into(),
    }
}

fn boolean(word: &str) -> Option<bool> {
    let word = word.to_lowercase();
    let is_among = |words: &str| words.split(' ').any(|it| it == word);
    (is_among(TRUE) || is_among(FALSE)).then(|| is_among(TRUE))
}

/// `2.00` is 2, and `2.000` may be 2000 in any file.
fn integer(word: &str) -> Result<String, String> {
    let number = number(word, true)?;
    if number.contains(['e', 'E']) && number.parse::<f64>().is_ok() {
        return Err(format!("`{word}` may have been rounded; save the number with all its digits"));
    }
    Ok(match number.split_once('.') {
        Some((whole, zeros)) if zeros.bytes().all(|digit| digit == b'0') => whole.to_owned(),
        _ => number,
    })
}

/// A number as a command line spells it. What is no number stays, for the argument to refuse.
fn number(word: &str, point_may_group: bool) -> Result<String, String> {
    const GROUPERS: [char; 7] = [',', '.', ' ', '\u{a0}', '\u{202f}', '\'', '’'];
    let unsigned = word.trim_start_matches(['-', '−', '+']);
    let sign = word[..word.len() - unsigned.len()].replace('−', "-");
    let read_with = |point: char| {
        let (whole, fraction) = unsigned.split_once(point).unwrap_or((unsigned, ""));
        let whole = match whole.chars().find(|c| GROUPERS.contains(c)) {
            Some(grouper) => ungrouped(whole, grouper)?,
            None => whole.to_owned(),
        };
        let point = if fraction.is_empty() { "" } else { "." };
        (!fraction.contains(GROUPERS)).then(|| format!("{sign}{whole}{point}{fraction}"))
    };
    match (read_with('.'), read_with(',')) {
        (Some(a), Some(b)) if a != b && (word.contains(',') || point_may_group) => {
            let (large, small) = if word.contains(',') { (a, b) } else { (b, a) };
            Err(format!("`{word}` can mean {large} or {small}; write `{large}` or `{small}0`"))
        }
        (a, b) => Ok(a.or(b).unwrap_or_else(|| word.to_owned())),
    }
}

/// The digits of `whole`, if `grouper` parts them into thousands.
fn ungrouped(whole: &str, grouper: char) -> Option<String> {
    let (first, rest) = whole.split_once(grouper)?;
    let digits = whole.replace(grouper, "");
    let is_grouped = matches!(first.len(), 1..=3)
        && !first.starts_with('0')
        && rest.split(grouper).all(|group| group.len() == 3);
    (is_grouped && digits.bytes().all(|digit| digit.is_ascii_digit())).then_some(digits)
}
