//! One key of `[generation]`, as a command line gives it.

use toml::de::DeValue;

use super::GenerationTable;
use crate::json::Json;
use crate::read::report::Report;
use crate::read::{Options, table};
use crate::spec::Generation;

/// Reads `KEY=VALUE` as a line of `[generation]`. A value that is not TOML is a string.
pub fn read_setting(setting: &str) -> Result<Generation, String> {
    let Some((key, value)) = setting.split_once('=') else {
        return Err("expected KEY=VALUE, such as `temperature=0.2`".to_owned());
    };
    let line = match DeValue::parse(value) {
        Ok(_) => format!("{key} = {value}"),
        Err(_) => format!("{key} = {}", Json::from(value)),
    };
    let mut report = Report::new("", &line);
    let table = table::parse::<GenerationTable>(0..line.len(), &mut report);
    let generation = GenerationTable::read(&table, &mut report);
    match report.finish(&Options::default()).into_iter().next() {
        Some(problem) => Err(match problem.help {
            Some(help) => format!("{}; {help}", problem.message),
            None => problem.message,
        }),
        None if generation == Generation::EMPTY => Err("it sets nothing".to_owned()),
        None => Ok(generation),
    }
}
