//! An answer that met its contract.

use include_commands_core::contract::{Checked, ContractErrorKind};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{ContractError, Error, Usage};

/// An answer that met its command's contract.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Reply<T> {
    /// The trimmed text, or the value of a JSON answer.
    pub output: T,
    /// The trimmed text, or the compact JSON with its key order and numbers as they came.
    pub text: String,
    /// The model that answered. Empty if a backend of your own names none.
    pub model: String,
    /// The tokens of all tries, if the backend counted them.
    pub usage: Option<Usage>,
    /// What the generated program would warn of, such as the use of a fallback.
    pub warnings: Vec<String>,
}

/// A reply that has no type yet.
pub(crate) struct Outcome {
    pub checked: Checked,
    pub model: String,
    pub usage: Option<Usage>,
    pub warnings: Vec<String>,
}

impl Outcome {
    pub fn typed<T: DeserializeOwned>(self) -> Result<Reply<T>, Error> {
        let (Checked { text, json, .. }, usage) = (self.checked, self.usage);
        let mut value = json.unwrap_or_else(|| Value::String(text.clone()));
        let output = T::deserialize(&value).or_else(|_| {
            whole_numbers_to_integers(&mut value);
            T::deserialize(value)
        });
        match output {
            Ok(output) => {
                Ok(Reply { output, text, model: self.model, usage, warnings: self.warnings })
            }
            Err(why) => {
                let kind = ContractErrorKind::Schema(vec![why.to_string()]);
                Err(ContractError { kind, text, usage }.into())
            }
        }
    }
}

/// To a schema `3.0` is an integer, and to serde it is not.
fn whole_numbers_to_integers(value: &mut Value) {
    const EXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
    match value {
        Value::Array(items) => items.iter_mut().for_each(whole_numbers_to_integers),
        Value::Object(entries) => entries.values_mut().for_each(whole_numbers_to_integers),
        Value::Number(number) if number.is_f64() => {
            if let Some(whole) = number.as_f64().filter(|it| it.fract() == 0.0 && it.abs() <= EXACT)
            {
                *number = (whole as i64).into();
            }
        }
        _ => {}
    }
}
