//! Validation against a JSON Schema.

use include_commands_core::contract::{ContractErrorKind, Validators};
use include_commands_core::spec::{Contract, Format};
use include_commands_tests::{Folder, Program, Response, Server};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

fn violations(schema: &Value, answer: &Value) -> Vec<String> {
    let schema = Some(schema.to_string().into());
    let contract = Contract { mend: false, format: Format::Json, schema, ..Contract::EMPTY };
    match contract.check(&answer.to_string(), &Validators::default()) {
        Ok(_) => Vec::new(),
        Err(ContractErrorKind::Schema(violations)) => violations,
        Err(other) => panic!("{other}"),
    }
}

/// A number, or one of four operators on two expressions.
fn expression(union: &str) -> Value {
    let operator = |name| {
        let properties =
            json!({ "op": { "const": name }, "a": { "$ref": "#" }, "b": { "$ref": "#" } });
        json!({ "type": "object", "properties": properties, "required": ["op", "a", "b"] })
    };
    let [add, sub, mul, div] = ["add", "sub", "mul", "div"].map(operator);
    json!({ union: [{ "type": "number" }, add, sub, mul, div] })
}

fn nested(depth: usize, leaf: Value) -> Value {
    (0..depth).fold(leaf, |inner, _| json!({ "op": "div", "a": inner, "b": 1 }))
}

#[test]
fn a_wrong_leaf_of_a_recursive_union_exits_4_with_its_path() {
    let folder = Folder::new(
        "== commands/x.md\n---\noutput = { format = 'json', schema = 's' }\n---\nx\n== rows\n{}",
    );
    for (union, depth) in [("anyOf", 10), ("oneOf", 10), ("anyOf", 120)] {
        folder.write("schemas/s.json", expression(union).to_string());
        let server = Server::answering([Response::chat(&nested(depth, json!("x")).to_string())]);
        let leaf = format!("schema:\n  at {}: \"x\" is not of type \"number\"", "/a".repeat(depth));
        for args in ["x", "x --batch rows"] {
            Program::of(&folder, args).against(&server).run().fails(4, &leaf);
        }
    }
}

#[test]
fn a_union_names_its_closest_variant_and_the_field() {
    assert_eq!(
        violations(&expression("anyOf"), &nested(1, json!({ "op": "mul", "a": 1 }))),
        ["at /a: \"b\" is a required property (in the closest variant, `mul`)"]
    );
    let keyed =
        |key: &str| json!({ "properties": { key: { "type": "string" } }, "required": [key] });
    assert_eq!(
        violations(&json!({ "oneOf": [keyed("cat"), keyed("dog")] }), &json!({ "dog": 1 })),
        ["at /dog: 1 is not of type \"string\" (in the closest variant, `dog`)"]
    );
}

#[test]
fn no_keyword_makes_the_work_or_the_errors_multiply() {
    let down = json!({ "type": "object", "properties": { "a": { "$ref": "#" } } });
    let answer = (0..100).fold(json!(1), |inner, _| json!({ "a": inner }));
    for schema in [
        json!({ "allOf": [down, down, down] }),
        json!({ "anyOf": [down, down], "unevaluatedProperties": false }),
        json!({ "if": down, "then": down, "else": down }),
        json!({ "allOf": [down], "patternProperties": { "a": { "$ref": "#" }, ".": { "$ref": "#" } } }),
        json!({ "allOf": [down], "dependentSchemas": { "a": down } }),
    ] {
        let violations = violations(&schema, &answer);
        assert!(violations.len() == 1 && violations[0].contains(&"/a".repeat(100)), "{schema}");
    }
    let many = Value::from_iter(0..100_000);
    let strings = json!({ "items": { "type": "string" }, "uniqueItems": true });
    assert_eq!(violations(&strings, &many).len(), 21);
}

#[test]
fn long_chains_of_references_do_not_overflow_the_stack() {
    let chain = |length: usize, link: fn(Value) -> Value| {
        let links = (0..length).map(|at| link(json!({ "$ref": format!("#/links/{}", at + 1) })));
        let links: Value = links.chain([json!({ "items": { "$ref": "#" } })]).collect();
        json!({ "$ref": "#/links/0", "links": links })
    };
    assert_eq!(violations(&chain(998, |it| it), &json!([])), [""; 0]);
    let deep = (0..100).fold(json!(1), |inner, _| json!([inner]));
    for link in [|it| it, |it| json!({ "anyOf": [it, it] })] as [fn(Value) -> Value; 2] {
        assert_eq!(violations(&chain(400, link), &deep), ["it is nested too deeply to be checked"]);
    }
}

#[test]
fn formats_are_checked_in_every_draft() {
    for (format, good, bad) in [
        ("date", "2024-02-29", "2023-02-29"),
        ("time", "23:59:59.5+01:00", "23:59:59"),
        ("date-time", "2024-01-31T10:00:00Z", "2024-01-31 10:00"),
        ("time", "15:59:60-08:00", "10:00:60Z"),
        ("date-time", "2016-12-31T23:59:60Z", "2016-12-31T23:59:60+01:00"),
        ("uri", "http://me:pw@[::1]:80//a:b?c=/?#d", "http://example.org/[id]"),
        ("uri", "urn:isbn:1", "http://example.org:port/"),
        ("uri", "file:///a", "//example.org"),
        ("uri-reference", "./a:b", ":a"),
        ("uri-reference", "", "?[]"),
        ("email", "a.b+c@example.org", "a..b@example.org"),
        ("idn-email", "é@é.org", "é"),
        ("hostname", "a-b.org", "-a.org"),
        ("date", "2027-01-04", "soon"),
        ("duration", "P1DT2H0.5S", "PT"),
        ("uuid", "123e4567-e89b-12d3-a456-426614174000", "123e4567"),
        ("ipv4", "10.0.0.1", "10.0.0.256"),
        ("ipv6", "::1", ":1"),
        ("uri", "https://example.org/a%20b#c", "example.org"),
        ("iri", "https://é.org", "https://é .org"),
        ("uri-reference", "../a", "a\\b"),
        ("iri-reference", "é", "#a#b"),
        ("uri-template", "/a/{b}", "/a/{b"),
        ("json-pointer", "/a~0", "/a~"),
        ("relative-json-pointer", "1/a", "/a"),
        ("regex", "a+", "(a"),
    ] {
        let old = json!({ "$schema": "http://json-schema.org/draft-07/schema#", "format": format });
        let count = |schema: &Value, text: &str| violations(schema, &json!(text)).len();
        let counts =
            [count(&old, good), count(&old, bad), count(&json!({ "format": format }), bad)];
        assert_eq!(counts, [0, 1, 1], "{format}");
    }
}

#[test]
fn a_relative_id_means_the_schema_of_its_own_resource() {
    let part = |id, kind| json!({ "$id": id, "$ref": "x", "$defs": { "x": { "$id": "x", "type": kind } } });
    let schema = json!({ "prefixItems": [part("a/", "string"), part("b/", "number")] });
    assert_eq!(violations(&schema, &json!(["a", 1])).len(), 0);
    assert_eq!(violations(&schema, &json!([1, "a"])).len(), 2);
}

#[test]
fn a_float_is_no_integer_in_draft_4() {
    let schema = json!({ "$schema": "http://json-schema.org/draft-04/schema#", "type": "integer" });
    assert_eq!([json!(1), json!(1.0)].map(|it| violations(&schema, &it).len()), [0, 1]);
}

#[test]
fn a_schema_that_makes_no_sense_is_refused_with_the_place() {
    for (schema, start) in [
        (json!({ "type": "text" }), "at /type: "),
        (json!({ "properties": { "a": { "required": true } } }), "at /properties/a/required: "),
        (json!({ "properties": { "a": "string" } }), "at /properties/a: "),
        (json!({ "$defs": { "a": { "pattern": "(" } } }), "at /$defs/a/pattern: "),
        (json!({ "$ref": "#/$defs/no" }), "at /$ref: "),
        (json!({ "items": [{}] }), "at /items: "),
        (json!({ "anyOf": [] }), "at /anyOf: "),
        (json!({ "multipleOf": 0 }), "at /multipleOf: "),
        (json!({ "$schema": "https://example.org/own" }), "at /$schema: "),
    ] {
        assert!(violations(&schema, &Value::Null)[0].starts_with(start), "{schema}");
    }
}

fn any_value() -> impl Strategy<Value = Value> {
    let leaves = json!([null, true, 0, 1, 1.0, 2.5, -3, 19.99, "", "a", "ab", "éé"]);
    let leaf = prop::sample::select(leaves.as_array().unwrap().clone());
    leaf.prop_recursive(3, 12, 3, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::btree_map("[abc]", inner, 0..4).prop_map(|it| json!(it)),
        ]
    })
}

fn any_schema() -> impl Strategy<Value = Value> {
    let leaves = json!([
        true, false, { "type": "integer" }, { "type": ["string", "array"] }, { "type": "object" },
        { "const": 1 }, { "enum": ["a", [], null] }, { "minimum": 1 }, { "exclusiveMaximum": 2.5 },
        { "multipleOf": 0.01 }, { "multipleOf": 3 }, { "maxLength": 1 }, { "pattern": "^\\w+$" },
        { "minItems": 2 }, { "uniqueItems": true }, { "maxProperties": 1 }, { "required": ["a"] },
        { "dependentRequired": { "a": ["b"] } }, { "items": { "$ref": "#" } },
        { "properties": { "c": { "$ref": "#" } } },
    ]);
    let leaf = prop::sample::select(leaves.as_array().unwrap().clone());
    leaf.prop_recursive(3, 16, 3, |inner| {
        (0..12, inner.clone(), inner.clone(), inner).prop_map(|(shape, a, b, c)| match shape {
            0 => json!({ "allOf": [a, b] }),
            1 => json!({ "anyOf": [a, b] }),
            2 => json!({ "oneOf": [a, b, c] }),
            3 => json!({ "not": a }),
            4 => json!({ "if": a, "then": b, "else": c }),
            5 => json!({ "properties": { "a": a }, "patternProperties": { "[ab]": b } }),
            6 => json!({ "properties": { "b": a }, "additionalProperties": b }),
            7 => json!({ "prefixItems": [a], "items": b }),
            8 => json!({ "contains": a, "maxContains": 2 }),
            9 => json!({ "propertyNames": a, "dependentSchemas": { "b": b } }),
            10 => json!({ "anyOf": [a, b], "unevaluatedProperties": c }),
            _ => json!({ "allOf": [a], "unevaluatedItems": b }),
        })
    })
}

/// Spells out that a part with no `type` takes any value, where we would infer one from its keys.
fn with_every_type(mut schema: Value) -> Value {
    let implies_a_type =
        "properties patternProperties additionalProperties required items prefixItems";
    match &mut schema {
        Value::Array(parts) => parts.iter_mut().for_each(|it| *it = with_every_type(it.take())),
        Value::Object(parts) => {
            parts.values_mut().for_each(|it| *it = with_every_type(it.take()));
            if implies_a_type.split(' ').any(|key| parts.contains_key(key)) {
                let every = json!(["null", "boolean", "number", "string", "array", "object"]);
                parts.insert("type".to_owned(), every);
            }
        }
        _ => {}
    }
    schema
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_crate_jsonschema_gives_the_same_verdicts(schema in any_schema(), answers in prop::collection::vec(any_value(), 8)) {
        let schema = with_every_type(schema);
        let oracle = jsonschema::validator_for(&schema).unwrap();
        for answer in answers {
            prop_assert_eq!(violations(&schema, &answer).is_empty(), oracle.is_valid(&answer), "{} {}", schema, answer);
        }
    }
}
