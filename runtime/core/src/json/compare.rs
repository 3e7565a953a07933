//! The order of JSON values, in which `1` and `1.0` are the same.

use std::cmp::Ordering;

use serde_json::{Map, Number, Value};

pub(crate) fn type_index(value: &Value) -> usize {
    match value {
        Value::Null => 0,
        Value::Bool(_) => 1,
        Value::Number(_) => 2,
        Value::String(_) => 3,
        Value::Array(_) => 4,
        Value::Object(_) => 5,
    }
}

/// A total order, so that equal items are found by sorting.
pub(crate) fn compare(a: &Value, b: &Value) -> Ordering {
    fn sorted(entries: &Map<String, Value>) -> Vec<(&String, &Value)> {
        let mut entries: Vec<_> = entries.iter().collect();
        entries.sort_unstable_by_key(|(key, _)| *key);
        entries
    }
    fn first_difference(mut orders: impl Iterator<Item = Ordering>) -> Ordering {
        orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    }
    match (a, b) {
        (Value::Bool(a), Value::Bool(b)) => a.cmp(b),
        (Value::Number(a), Value::Number(b)) => compare_numbers(a, b),
        (Value::String(a), Value::String(b)) => a.cmp(b),
        (Value::Array(a), Value::Array(b)) => a
            .len()
            .cmp(&b.len())
            .then_with(|| first_difference(a.iter().zip(b).map(|(a, b)| compare(a, b)))),
        (Value::Object(a), Value::Object(b)) => a.len().cmp(&b.len()).then_with(|| {
            let pairs = sorted(a).into_iter().zip(sorted(b));
            first_difference(pairs.map(|(a, b)| a.0.cmp(b.0).then_with(|| compare(a.1, b.1))))
        }),
        _ => type_index(a).cmp(&type_index(b)),
    }
}

fn compare_numbers(a: &Number, b: &Number) -> Ordering {
    // Adding zero turns -0 into 0.
    let float = |number: &Number| number.as_f64().unwrap_or(f64::INFINITY) + 0.0;
    // Large integers that differ can round to the same float.
    let whole = |number: &Number| number.as_i128().unwrap_or(float(number) as i128);
    float(a).total_cmp(&float(b)).then_with(|| whole(a).cmp(&whole(b)))
}
