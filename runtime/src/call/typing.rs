//! Reads a checked answer into a Rust type.

use include_commands_core::contract::Checked;
use include_commands_core::json::has_wide_number;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// The answer as a `T`, or why it is none. A text answer is read as a JSON string is, and a JSON
/// answer gives up its value, whose strings then need no copy.
pub(crate) fn read<T: DeserializeOwned>(checked: &mut Checked) -> Result<T, String> {
    let Some(value) = checked.json.take() else {
        return T::deserialize(Value::from(&*checked.text)).map_err(|why| why.to_string());
    };
    // A `Value` holds an integer beyond 64 bits as a float, and only the text has all its digits.
    let as_written = match has_wide_number(&value) {
        true => serde_json::from_str(&checked.text),
        false => T::deserialize(value),
    };
    let as_plain = |_| serde_json::from_str(&with_plain_integers(&checked.text));
    as_written.or_else(as_plain).map_err(|why| {
        // The place is in a text that nobody has seen.
        let place = format!(" at line {} column {}", why.line(), why.column());
        why.to_string().trim_end_matches(&place).to_owned()
    })
}

/// `json` with each whole number in digits alone. To a schema `3.0` is an integer, and to serde it
/// is not.
fn with_plain_integers(json: &str) -> String {
    let mut plain = String::with_capacity(json.len());
    let mut rest = json;
    while let Some(start) = rest.find(|c: char| matches!(c, '"' | '-' | '0'..='9')) {
        plain += &rest[..start];
        rest = &rest[start..];
        if rest.starts_with('"') {
            let length = string_length(rest);
            plain += &rest[..length];
            rest = &rest[length..];
        } else {
            let after =
                rest.trim_start_matches(|c: char| c.is_ascii_digit() || "+-.eE".contains(c));
            let number = &rest[..rest.len() - after.len()];
            plain += as_integer(number).as_deref().unwrap_or(number);
            rest = after;
        }
    }
    plain + rest
}

/// The length of the string that `json` starts with, with its quotes.
fn string_length(json: &str) -> usize {
    let mut bytes = json.bytes().enumerate().skip(1);
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'"' => return at + 1,
            b'\\' => _ = bytes.next(),
            _ => {}
        }
    }
    json.len()
}

/// The digits of a JSON number, if it is whole and has at most 128 bits. Nothing is rounded.
fn as_integer(number: &str) -> Option<String> {
    let (sign, size) = number.split_at(usize::from(number.starts_with('-')));
    let (mantissa, exponent) = size.split_once(['e', 'E']).unwrap_or((size, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = [whole, fraction].concat();
    let significant = digits.trim_end_matches('0');
    if significant.is_empty() {
        return Some("0".to_owned());
    }
    let shift = whole.len() as i64 - significant.len() as i64;
    let zeros = u32::try_from(exponent.parse::<i64>().ok()?.checked_add(shift)?).ok()?;
    let size = significant.parse::<u128>().ok()?.checked_mul(10_u128.checked_pow(zeros)?)?;
    Some(format!("{sign}{size}"))
}

#[cfg(test)]
mod tests {
    use super::with_plain_integers;

    #[test]
    fn whole_numbers_lose_their_point_and_exponent() {
        let cases = [
            ("[3.0,-3.00,-0,0.0e9,100,1e2,1.5E+1,1200e-2,0.05e2]", "[3,-3,0,0,100,100,15,12,5]"),
            ("18446744073709551617.0", "18446744073709551617"),
            (r#"{"1.0\"2.0\\":3.0,"é":[true,false]}"#, r#"{"1.0\"2.0\\":3,"é":[true,false]}"#),
        ];
        for (json, expected) in cases {
            assert_eq!(with_plain_integers(json), expected);
        }
    }

    #[test]
    fn other_numbers_stay() {
        let json = "[1.10,1e-1,3.0000000000000000001,1e39,10e9223372036854775807]";
        assert_eq!(with_plain_integers(json), json);
    }
}
