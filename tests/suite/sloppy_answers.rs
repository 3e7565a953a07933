//! What holds for any answer, however sloppy, cut off or large.

use std::sync::LazyLock;
use std::time::Instant;

use include_commands_core::contract::Validators;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng};
use serde_json::{Value, json};

use crate::mending::contract;
use crate::properties::{config, holds};

fn schema() -> Value {
    json!({
        "type": "object", "required": ["kind", "text"], "additionalProperties": false,
        "properties": {
            "kind": { "enum": ["bug", "café au lait"] }, "text": { "type": "string" },
            "cost": { "type": "number" }, "open": { "type": "boolean" }, "due": { "type": "null" },
            "never": { "type": "string" }, "parts": { "type": "array", "items": { "$ref": "#" } },
        },
    })
}

/// Writes one random answer twice: as compact JSON, and sloppily.
struct Writer {
    random: TestRng,
    clean: String,
    sloppy: String,
}

impl Writer {
    fn answer(seed: [u8; 32]) -> Self {
        let random = TestRng::from_seed(RngAlgorithm::ChaCha, &seed);
        let mut writer = Self { random, clean: String::new(), sloppy: String::new() };
        writer.object(0);
        writer
    }

    fn pick<'a>(&mut self, among: &[&'a str]) -> &'a str {
        among[self.random.next_u32() as usize % among.len()]
    }

    fn write(&mut self, clean: &str, sloppy: &[&str]) {
        let sloppy = self.pick(sloppy);
        self.clean += clean;
        self.sloppy += sloppy;
    }

    fn comma(&mut self) {
        self.write(",", &[",", ", ", ",\n", "\n", ", // a \"note\" }\n", " /* ] */ ,"]);
    }

    fn key(&mut self, key: &str) {
        let upper = key.to_uppercase();
        let sloppy = [
            format!("\"{key}\":"),
            format!("{key}: "),
            format!("'{key}' : "),
            format!("\" {upper}\": "),
        ];
        self.write(&format!("\"{key}\":"), &sloppy.each_ref().map(|it| &**it));
    }

    fn text(&mut self) {
        let pieces = [
            "word",
            "é😀",
            "{",
            "]",
            "}",
            ",",
            ":",
            "a\nb",
            "\\",
            "//",
            "it's",
            "say \"hi\" to me",
            "42",
        ];
        let count = self.random.next_u32() % 4;
        let text = (0..count).map(|_| self.pick(&pieces)).collect::<Vec<_>>().join(" ");
        let (clean, raw) = (json!(text).to_string(), text.replace('\\', "\\\\"));
        let quotes = [("\"", "\""), ("'", "'"), ("“", "”"), ("`", "`"), ("\"\"\"", "\"\"\"")];
        let mut sloppy = quotes.map(|(open, close)| format!("{open}{raw}{close}")).to_vec();
        sloppy.push(clean.clone());
        if ["word", "word word", "é😀", "42"].contains(&&*text) {
            sloppy.push(text);
        }
        self.write(&clean, &sloppy.iter().map(|it| &**it).collect::<Vec<_>>());
    }

    fn object(&mut self, depth: u32) {
        self.write("{", &["{", "{\n  ", "{ never: null, "]);
        self.key("text");
        self.text();
        self.comma();
        self.key("kind");
        self.write("\"café au lait\"", &["\"café au lait\"", "Cafe au Lait", "' CAFÉ AU LAIT'"]);
        let optional: [(&str, &str, &[&str]); 3] = [
            ("cost", "-2.50", &["-2.50", "\"-2.50\""]),
            ("open", "true", &["true", "True", "'true'"]),
            ("due", "null", &["null", "None"]),
        ];
        for (key, clean, sloppy) in optional {
            if self.random.next_u32().is_multiple_of(2) {
                self.comma();
                self.key(key);
                self.write(clean, sloppy);
            }
        }
        if depth < 2 {
            self.comma();
            self.key("parts");
            self.write("[", &["[", "[ "]);
            for index in 0..self.random.next_u32() % 3 {
                if index > 0 {
                    self.comma();
                }
                self.object(depth + 1);
            }
            self.write("]", &["]", "\n]"]);
        }
        self.write("}", &["}", ",}", ",\n}", "\n}"]);
    }
}

static VALIDATORS: LazyLock<Validators> = LazyLock::new(Validators::default);

const SURROUNDINGS: [(&str, &str); 4] = [
    ("", ""),
    ("Here's {your} answer: ", " Is that all?"),
    ("```json\n", ""),
    ("Sure.\n```\n", "\n```\nSee [1]."),
];

proptest! {
    #![proptest_config(config())]

    #[test]
    fn a_valid_answer_made_sloppy_comes_back_exactly(seed: [u8; 32], around in 0..SURROUNDINGS.len()) {
        let (Writer { clean, sloppy, .. }, (before, after)) = (Writer::answer(seed), SURROUNDINGS[around]);
        let checked = contract(&schema()).check(&format!("{before}{sloppy}{after}"), &VALIDATORS);
        prop_assert_eq!(checked.map(|it| it.text), Ok(clean), "{}", sloppy);
    }

    #[test]
    fn any_jumble_is_mended_to_clean_json_or_refused(pieces in prop::collection::vec(prop::sample::select(&PIECES[..]), 0..12)) {
        holds::mend(&pieces.concat());
        holds::mend(&format!("[{}]", pieces.concat()));
        holds::mend(&format!("{{a: {}}}", pieces.concat()));
    }
}

const PIECES: [&str; 24] = [
    "{", "}", "[", "]", ",", ":", "\"", "'", "“", "”", "```", "\"\"\"", "\\", "\n", " ", "//",
    "/*", "a", "é", "1", "None", "\"a\"", "{a:", "\\ud83d",
];

proptest! {
    #![proptest_config(Config { cases: 16, ..config() })]

    #[test]
    fn an_answer_cut_off_at_any_byte_is_refused(seed: [u8; 32]) {
        let Writer { clean, sloppy, .. } = Writer::answer(seed);
        for contract in [contract(&schema()), contract(&Value::Null)] {
            for (before, whole) in [("", &clean), ("Like {text: a, kind: bug}:\n```json\n", &sloppy)] {
                for end in 1..whole.len() {
                    let cut = format!("{before}{}", String::from_utf8_lossy(&whole.as_bytes()[..end]));
                    prop_assert!(contract.check(&cut, &VALIDATORS).is_err(), "{}", cut);
                }
            }
        }
    }
}

#[test]
fn time_is_linear_whatever_the_answer_holds() {
    let branch = |key: &str| json!({ "type": "object", "required": [key], "properties": { "a": { "$ref": "#" } } });
    let list = json!({ "type": "array", "items": { "$ref": "#" } });
    let union =
        json!({ "anyOf": [branch("x"), branch("y"), branch("a"), list, { "type": "integer" }] });
    let deep = format!("{}'1'{},", "{a:".repeat(60), "}".repeat(60));
    let floods = [
        ("", "{", ""),
        ("", "[", ""),
        ("", "{}", ""),
        ("", "{x} ", ""),
        ("", "{/*}", ""),
        ("", "[(] ", ""),
        ("", "a[0]", ""),
        ("", "\":[1] ", ""),
        ("", "```\n", ""),
        ("", "\"", ""),
        ("{a:\"", " \"b\"", "\"}"),
        ("{a:'", "a'", "}"),
        ("[", "1 ", "]"),
        ("[", "a,", "]"),
        ("{", "a:1,", "}"),
        ("[", "/**/", "]"),
        ("[", "```a```,", "]"),
        ("[", &*deep, "]"),
    ];
    for contract in [contract(&Value::Null), contract(&union)] {
        for (start, piece, end) in floods {
            let time = |bytes: usize| {
                let answer = format!("{start}{}{end}", piece.repeat(bytes / piece.len()));
                let started = Instant::now();
                let _ = contract.check(&answer, &VALIDATORS);
                started.elapsed().as_secs_f64()
            };
            // A square would give 256 times. A busy machine gets further tries.
            let is_linear = (0..5).any(|_| time(64 << 10) < 64.0 * time(4 << 10) + 0.002);
            assert!(is_linear, "{start}{piece}…");
        }
    }
    let nested = |depth: usize| {
        let answer = format!("{}'1'{}", "{a:".repeat(depth), "}".repeat(depth));
        contract(&union).check(&answer, &VALIDATORS)
    };
    assert!(nested(127).unwrap().text.contains(":1}"));
    assert!(nested(100_000).unwrap_err().to_string().contains("too deeply"));
}
