//! An answer that met its contract.

use include_commands_core::contract::{Checked, ContractError, Validators};
use include_commands_core::spec::Contract;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Answer, Error, Finish, Usage};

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
    /// The tokens, if the backend counted them.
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
    pub(super) fn check(
        answer: Answer,
        contract: &Contract,
        validators: &Validators,
    ) -> Result<Self, ContractError> {
        match answer.finish {
            Finish::Complete => {}
            Finish::Truncated if contract.allow_truncated => {}
            Finish::Truncated => return Err(ContractError::Truncated),
            Finish::Refused(why) => return Err(ContractError::Refused(why)),
            Finish::Filtered => return Err(ContractError::Filtered),
            Finish::Unfinished(why) => return Err(ContractError::Unfinished(why)),
        }
        Ok(Self {
            checked: contract.check(&answer.text, validators)?,
            model: answer.model.unwrap_or_default(),
            usage: answer.usage,
            warnings: Vec::new(),
        })
    }

    pub(super) fn typed<T: DeserializeOwned>(self) -> Result<Reply<T>, Error> {
        let Checked { text, json, .. } = self.checked;
        let mut value = json.unwrap_or_else(|| Value::String(text.clone()));
        let output = T::deserialize(&value).or_else(|_| {
            whole_numbers_to_integers(&mut value);
            T::deserialize(value)
        });
        let output = output.map_err(|why| ContractError::Schema(vec![why.to_string()]))?;
        Ok(Reply { output, text, model: self.model, usage: self.usage, warnings: self.warnings })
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
