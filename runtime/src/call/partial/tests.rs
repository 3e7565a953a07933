use std::time::Instant;

use fastrand::Rng;
use serde_json::{Value, json};

use super::PartialJson;

/// What is shown of `text` if it is cut at each `|`.
fn snapshots(mut partial: PartialJson, text: &str) -> Value {
    text.split('|').filter_map(|part| partial.feed(part).cloned()).collect()
}

#[test]
fn strings_grow_and_other_values_appear_whole() {
    let cases = [
        (
            r#"{|"a|": "x|y|", "b": 1|2|, "c": tr|ue|}"#,
            json!([{"a":"x"}, {"a":"xy"}, {"a":"xy","b":12}, {"a":"xy","b":12,"c":true}]),
        ),
        (r#"["a\|n\u0|0e9|\ud83d|\ud|e00"]"#, json!([["a"], ["a\n"], ["a\né"], ["a\né😀"]])),
        ("Sure, \"here\":\n``|`json\n[1,|2,]\n```|[3]", json!([[1], [1, 2]])),
        (r#"See [|the {x} list] or {}: |{"a": null}"#, json!([{"a": null}])),
    ];
    for (text, expected) in cases {
        assert_eq!(snapshots(PartialJson::new(None, false), text), expected, "{text}");
    }
}

#[test]
fn text_that_cannot_be_followed_stops_the_updates() {
    let cases = [
        ("[1,| oops,| 2]| [3]", json!([[1]])),
        (r#"{"a": 1,| "a": 2,| "b": 3}"#, json!([{"a": 1}])),
        (r#"{a: {"b": 1}}"#, json!([])),
        (r#"["a|\ud83d and more| text"]"#, json!([["a"]])),
        (r#"["a|\é|b"]"#, json!([["a"]])),
        (r#"[{"a":}|, 1]"#, json!([[{}]])),
    ];
    for (text, expected) in cases {
        assert_eq!(snapshots(PartialJson::new(None, false), text), expected, "{text}");
    }
}

#[test]
fn the_value_has_the_shape_of_the_users_schema() {
    let cases = [
        ("array", true, r#"{"res|ult": [|1,|2]}"#, json!([[1], [1, 2]])),
        ("array", true, "[1,|2]", json!([[1], [1, 2]])),
        ("string", true, r#"{"result": "a|b"}"#, json!(["a", "ab"])),
        ("string", false, r#""a|b""#, json!(["a", "ab"])),
        ("object", false, r#"As in [1]: {"result": 1}"#, json!([{"result": 1}])),
    ];
    for (kind, is_wrapped, text, expected) in cases {
        let partial = PartialJson::new(Some(&json!({ "type": kind }).to_string()), is_wrapped);
        assert_eq!(snapshots(partial, text), expected, "{text}");
    }
}

#[test]
fn deep_nesting_is_followed_only_as_far_as_the_stack_bears() {
    let mut partial = PartialJson::new(None, false);
    assert_eq!(partial.feed(&"[".repeat(1 << 20)).unwrap().to_string().len(), 2 * 128);
}

fn any_text(rng: &mut Rng) -> String {
    let characters =
        ['a', ' ', '"', '\\', '\n', '\u{1}', '{', ']', ',', 'u', 'é', '😀', '\u{d7ff}'];
    (0..rng.usize(..6)).filter_map(|_| rng.choice(characters)).collect()
}

fn any_value(rng: &mut Rng, levels: usize) -> Value {
    match rng.u8(..if levels == 0 { 5 } else { 9 }) {
        0 => Value::Null,
        1 => rng.bool().into(),
        2 => rng.i64(..).into(),
        3 => (rng.f64() * 10_f64.powi(rng.i32(-30..30))).into(),
        4 => any_text(rng).into(),
        5 | 6 => (0..rng.usize(..4)).map(|_| any_value(rng, levels - 1)).collect(),
        _ => (0..rng.usize(..4)).map(|_| (any_text(rng), any_value(rng, levels - 1))).collect(),
    }
}

/// Whether `whole` is `part` with more at its end. Keys are written in the order of the map.
fn is_prefix(part: &Value, whole: &Value) -> bool {
    fn starts(part: Vec<&Value>, whole: Vec<&Value>) -> bool {
        let Some((last, before)) = part.split_last() else { return true };
        whole.starts_with(before) && whole.get(before.len()).is_some_and(|it| is_prefix(last, it))
    }
    match (part, whole) {
        (Value::String(part), Value::String(whole)) => whole.starts_with(part),
        (Value::Array(part), Value::Array(whole)) => {
            starts(part.iter().collect(), whole.iter().collect())
        }
        (Value::Object(part), Value::Object(whole)) => {
            part.keys().eq(whole.keys().take(part.len()))
                && starts(part.values().collect(), whole.values().collect())
        }
        _ => part == whole,
    }
}

#[test]
fn however_the_text_is_cut_each_snapshot_is_a_prefix_of_the_answer() {
    for seed in 0..3000 {
        let rng = &mut Rng::with_seed(seed);
        let answer = match rng.bool() {
            true => json!([any_value(rng, 4), any_value(rng, 4)]),
            false => json!({ any_text(rng): any_value(rng, 4) }),
        };
        let is_wrapped = rng.bool();
        let sent = if is_wrapped { json!({ "result": answer }) } else { answer.clone() };
        let mut text =
            if rng.bool() { format!("{sent:#}") } else { format!("So:\n```\n{sent}\n```") };
        if rng.bool() {
            text = text.replace('😀', "\\ud83d\\uDE00").replace('\u{d7ff}', "\\ud7ff");
        }
        let (mut partial, mut shown) = (PartialJson::new(None, is_wrapped), None);
        let (mut characters, longest) = (text.chars().peekable(), rng.usize(1..20));
        while characters.peek().is_some() {
            let part: String = characters.by_ref().take(rng.usize(..=longest)).collect();
            let Some(so_far) = partial.feed(&part) else { continue };
            let has_grown = shown.is_none_or(|it| it != *so_far && is_prefix(&it, so_far));
            assert!(has_grown && is_prefix(so_far, &answer), "seed {seed}: {so_far} of {text}");
            shown = Some(so_far.clone());
        }
        assert_eq!(shown, Some(answer), "seed {seed}");
    }
}

/// The least of three timings, in nanoseconds a byte, with four bytes in each part.
fn time(text: &str) -> f64 {
    let once = |_| {
        let (mut partial, started) = (PartialJson::new(None, false), Instant::now());
        let parts = text.as_bytes().chunks(4).map(|part| str::from_utf8(part).unwrap());
        assert!(parts.filter(|part| partial.feed(part).is_some()).count() > text.len() / 100);
        started.elapsed().as_nanos() as f64 / text.len() as f64
    };
    (0..3).map(once).fold(f64::MAX, f64::min)
}

#[test]
#[ignore = "it measures time"]
fn the_time_is_linear() {
    for (start, item) in [(r#"{"a":""#, r"some text\n"), ("[", r#"{"name":"Ada","age":[36]},"#)] {
        let text = |bytes: usize| format!("{start}{}", item.repeat(bytes / item.len()));
        let (small, large) = (time(&text(10 << 10)), time(&text(10 << 20)));
        println!("{item}: {small:.1} ns a byte at 10 KiB, and {large:.1} at 10 MiB");
        assert!(large < small * 20.0);
    }
}
