//! Mending of sloppy JSON answers.

use include_commands::{Client, ContractErrorKind, Mend, Request};
use include_commands_core::contract::{Checked, Validators};
use include_commands_core::spec::{Contract, Format};
use include_commands_tests::{Folder, Program, Ran, Server};
use serde_json::{Value, json};

use crate::fixture::{COMMANDS, Classify, ClassifyCategory};

/// `null` stands for no schema.
pub fn contract(schema: &Value) -> Contract {
    let schema = (!schema.is_null()).then(|| schema.to_string().into());
    Contract { format: Format::Json, schema, ..Contract::EMPTY }
}

fn check(schema: &Value, answer: &str) -> Result<Checked, ContractErrorKind> {
    contract(schema).check(answer, &Validators::default())
}

fn mends(schema: &Value, cases: &[(&str, &str, &[Mend])]) {
    for (answer, text, mended) in cases {
        let checked = check(schema, answer).unwrap_or_else(|why| panic!("{answer}: {why}"));
        assert_eq!((&*checked.text, &*checked.mended), (*text, *mended), "{answer}");
        assert_eq!(checked.json.unwrap(), text.parse::<Value>().unwrap());
        let unmended = Contract { mend: false, ..contract(schema) };
        assert_eq!(unmended.check(answer, &Validators::default()).is_ok(), mended.is_empty());
    }
}

fn refuses(schema: &Value, cases: &[(&str, &str)]) {
    for (answer, cause) in cases {
        match check(schema, answer) {
            Ok(checked) => panic!("{answer} gave {}", checked.text),
            Err(why) => assert!(why.to_string().contains(cause), "{answer}: {why}"),
        }
    }
}

fn ticket() -> Value {
    json!({
        "type": "object", "required": ["kind"], "additionalProperties": false,
        "properties": {
            "kind": { "enum": ["bug", "Café", "approved", "=", "ab", "AB"] },
            "cost": { "type": "number" }, "count": { "type": "integer" }, "open": { "type": "boolean" },
            "note": { "type": "string" }, "ids": { "type": "array", "items": { "type": "integer" } },
            "größe": { "type": ["integer", "null"] }, "risk": { "enum": ["None", "Low"] },
        },
    })
}

#[test]
fn syntax_is_mended_with_no_schema() {
    use Mend::*;
    let cases: &[(&str, &str, &[Mend])] = &[
        (r#"{"z": 1.10, "a": 1e2}"#, r#"{"z":1.10,"a":1e2}"#, &[]),
        (
            r#"Sure: {"z": 1.10, "a": 123456789012345678901234}."#,
            r#"{"z":1.10,"a":123456789012345678901234}"#,
            &[Prose],
        ),
        ("```json\n[1, 2]", "[1,2]", &[Prose]),
        ("It is:\n```json\n42\n```\nBye", "42", &[Prose]),
        ("For {name}, see [this](x) and a[0]: {\"a\": 1}", r#"{"a":1}"#, &[Prose]),
        ("[1, 2] or, once more, [1,2]", "[1,2]", &[Prose]),
        ("[[1,], [2,],]", "[[1],[2]]", &[TrailingComma]),
        (
            "{\"a\": 1 \"b\": \"x\"\n\"c\": [1 2 \"y\" {} true]}",
            r#"{"a":1,"b":"x","c":[1,2,"y",{},true]}"#,
            &[MissingComma],
        ),
        ("[1, // one\n 2 /* ] */, # three\n \"//\"]", r#"[1,2,"//"]"#, &[Comment]),
        (
            "['a\\'\"', “b”, ‘c’, `d`, \"\"\"e\"\"\"\", '''f''']",
            r#"["a'\"","b","c","d","e\"","f"]"#,
            &[Quotes],
        ),
        ("[```rust\n  a\\n\n    b\n  ```]", r#"["a\\n\n  b"]"#, &[Quotes]),
        ("'\\ud83d\\ude00'", "\"😀\"", &[Quotes]),
        ("{a: 1, é_2: 2}", r#"{"a":1,"é_2":2}"#, &[BareKey]),
        ("[True, False, None]", "[true,false,null]", &[Literal]),
        ("[\"a\n\tb\"]", r#"["a\n\tb"]"#, &[LineBreak]),
        (
            r#"{"a": two words, "b": https://x.y/z}"#,
            r#"{"a":"two words","b":"https://x.y/z"}"#,
            &[BareWord],
        ),
        (
            r#"{"a": "say "hi", then "bye"", "b": "a 5" nail"}"#,
            r#"{"a":"say \"hi\", then \"bye\"","b":"a 5\" nail"}"#,
            &[InnerQuote],
        ),
        ("['it's']", r#"["it's"]"#, &[Quotes, InnerQuote]),
    ];
    mends(&Value::Null, cases);
}

#[test]
fn values_are_mended_to_their_types() {
    use Mend::*;
    let cases: &[(&str, &str, &[Mend])] = &[
        (
            r#"{"kind":"bug","cost":"2.50","ids":["1",2]}"#,
            r#"{"kind":"bug","cost":2.50,"ids":[1,2]}"#,
            &[StringToNumber],
        ),
        (r#"{"open":"true","kind":"bug"}"#, r#"{"open":true,"kind":"bug"}"#, &[StringToBoolean]),
        (r#"{"kind":"bug","note":4.20}"#, r#"{"kind":"bug","note":"4.20"}"#, &[NumberToString]),
        (r#"{"kind":" CAFE "}"#, r#"{"kind":"Café"}"#, &[EnumSpelling]),
        (r#"{" Kind":"bug","GROSSE":null}"#, r#"{"kind":"bug","größe":null}"#, &[KeySpelling]),
        (r#"{"note":null,"kind":"bug"}"#, r#"{"kind":"bug"}"#, &[NullProperty]),
        (r#"{"kind":"bug","note":50% off}"#, r#"{"kind":"bug","note":"50% off"}"#, &[BareWord]),
        (r#"From [1] and {"x": 1}: {"kind":"bug"}"#, r#"{"kind":"bug"}"#, &[Prose]),
    ];
    mends(&ticket(), cases);
    let choice = json!({ "enum": ["bug", "None"] });
    mends(&choice, &[("Bug", "\"bug\"", &[EnumSpelling]), ("None", "\"None\"", &[BareWord])]);
    refuses(&choice, &[("not a bug", "not JSON")]);
    refuses(&json!({ "type": "string" }), &[("I cannot", "not JSON")]);
    refuses(&json!({ "type": "boolean" }), &[("It is not true", "not JSON")]);
}

#[test]
fn a_value_is_never_guessed() {
    let cases = [
        (r#"{"kind":"not approved"}"#, "at /kind"),
        (r#"{"kind":"bugs"}"#, "at /kind"),
        (r#"{"kind":"Ab"}"#, "at /kind"),
        (r#"{"kind":"≠"}"#, "at /kind"),
        (r#"{"kind":null}"#, "at /kind"),
        (r#"{"cost":1}"#, "kind"),
        (r#"{"kind":"bug","cost":"1,5"}"#, "at /cost"),
        (r#"{"kind":"bug","cost":1,5}"#, "not JSON"),
        (r#"{"kind":"bug","cost":"50%"}"#, "at /cost"),
        (r#"{"kind":"bug","count":"2.5"}"#, "at /count"),
        (r#"{"kind":"bug","ids":[1,"two",3]}"#, "at /ids/1"),
        (r#"{"kind":"bug","ids":[1,null]}"#, "at /ids/1"),
        (r#"{"kind":"bug","ids":1}"#, "at /ids"),
        (r#"{"kind":"bug","more":1}"#, "more"),
        (r#"{"kind":"bug","note":undefined}"#, "expected a value at line 1 column 22"),
        (r#"{"kind":"bug","risk":None}"#, "both null and"),
        (r#"{"Kind":"bug","KIND":"ab"}"#, "repeated in another spelling"),
        (r#"{"ticket":{"kind":"bug"}}"#, "ticket"),
        (r#"[{"kind":"bug"}]"#, "schema"),
        (
            "Like {\"kind\":\"bug\"}. So:\n{kind: ab}",
            "two different values fit, with the second at line 2",
        ),
        (r#"Like {"kind":"bug"}. So: {"kind":"other"}"#, "a similar one does not"),
        (r#"Like {"kind":"bug"}. So: {"kind":"a"#, "cut off"),
        (r#"Like {"kind":"bug"}. So: {"kind" = "ab"}"#, "expected `:`"),
        (r#"Like {"kind":"bug"}. So: {kind = ab}"#, "expected `:`"),
        (r#"{"a" {"kind":"bug"}}"#, "expected `:`"),
        (r#"{"a": [{"kind":"bug"}"#, "cut off"),
        (r#""a": {"kind":"bug"}"#, "a bracket is missing"),
        (r#"{"kind":"bug"} and so on}"#, "closes nothing"),
    ];
    refuses(&ticket(), &cases);
}

#[test]
fn an_example_is_not_preferred_to_an_answer_in_another_shape() {
    let similar = "a similar one does not";
    let under_a_key = r#"Like {"kind": "bug"}. Mine: {"ticket": {"kind": "approved"}}"#;
    let in_a_list = r#"Like {"kind": "bug"}. Mine: [{"kind": "approved"}]"#;
    refuses(&ticket(), &[(under_a_key, similar), (in_a_list, similar)]);
    let cases = [
        (r#"[{"kind": "bug"}] and {"kind": "approved"}"#, similar),
        ("None would be:\n[]\nbut I found {\"kind\": \"bug\"}", similar),
        (r#"Like [{"kind": "bug"}]. Mine: {"all": [{"kind": "approved"}]}"#, similar),
    ];
    refuses(&json!({ "type": "array", "items": ticket() }), &cases);
}

#[test]
fn a_value_that_goes_on_after_its_bracket_is_refused() {
    let members = [
        ", m: 2",
        r#", "m": 2}"#,
        r#", "m": 2"#,
        ",\n  'm': two",
        ", m: some words",
        ", m: [1]",
        r#", m: {"x": 2}"#,
        ", first name: 'Al'",
        " // one\n, /* two */ m: 2",
        r#" "m": 2"#,
        "\n\"m\": [2, 3]",
        "\nm: true",
        r#", "m"#,
        r#", {"m": 2}"#,
        ", 3",
    ];
    let items =
        [", 3]", ", 3", ", -3.5.", r#", "b""#, ", 'b'", ", null", ", [3]", ", {}", " 3", ", m: 2"];
    let why = "goes on after its closing bracket at line 1 column 7";
    for (value, rests) in [(r#"{"n":1}"#, &members[..]), ("[10,20]", &items)] {
        for rest in rests {
            refuses(&Value::Null, &[(&format!("{value}{rest}"), why)]);
            refuses(&Value::Null, &[(&format!("```json\n{value}{rest}\n```"), "goes on after")]);
        }
    }
    refuses(&Value::Null, &[("[red, green], blue", "goes on after"), ("[1], 2", "goes on after")]);
    numbers("format = 'json'", r#"{"n":1}, m: 2"#).fails(4, why);
}

#[test]
fn prose_after_a_value_is_not_more_of_it() {
    let rests = [
        ",",
        ", as you asked. Note: 2",
        ", thanks",
        ", 2 in all",
        ", https://example.org has more",
        ", `n` is the count",
        ", [see](x)",
        "\nNote: it is rounded",
        "\n\"n\": the count",
        "\n\nConfidence: 0.9",
        "\n1. It is short",
        "\n```\nDone: 1",
    ];
    for value in [r#"{"n":1}"#, "[1,2]"] {
        for rest in rests {
            mends(&Value::Null, &[(&format!("{value}{rest}"), value, &[Mend::Prose])]);
        }
    }
    mends(&Value::Null, &[(r#"It is "[1,2]" here"#, "[1,2]", &[Mend::Prose])]);
    let cited = r#"From [1], [2], so: {"kind":"bug"}"#;
    mends(&ticket(), &[(cited, r#"{"kind":"bug"}"#, &[Mend::Prose])]);
}

#[test]
fn an_echo_of_the_schema_is_no_answer() {
    let schema = json!({ "title": "Article", "properties": { "title": { "type": "string" } } });
    let (echo, why) = (schema.to_string(), "repeats the form of the schema");
    let filled = r#"Here: {"type": "object", "properties": {"title": "Rain"}}"#;
    refuses(&schema, &[(&echo, why), (filled, why)]);
    let other = r#"{"title":"Rain","properties":{"wet":true}}"#;
    mends(&schema, &[(other, other, &[])]);

    let schema = json!({ "properties": { "n": { "type": "integer" } } });
    mends(&schema, &[(&format!("For {schema} it is {{\"n\": 2}}"), r#"{"n":2}"#, &[Mend::Prose])]);
}

#[test]
fn syntax_is_never_guessed() {
    let cases = [
        (r#"["say "hi", "bye""]"#, "may or may not end"),
        (r#"{"a": "x, "b": "y"}"#, "may or may not end"),
        (r#"["a""b"]"#, "may or may not end"),
        (r#"{"a": "x "y"} z"}"#, "may or may not end"),
        ("{a: one b: two}", "a key could be"),
        ("{a: one, two b: 1}", "needs quotes"),
        ("[one\ntwo]", "an item needs quotes"),
        ("[1,000]", "an item needs quotes"),
        ("[1, 2, ...]", "expected a value"),
        ("[1,, 2]", "expected a value"),
        ("{a: NaN}", "expected a value"),
        ("{a: 1.2.3}", "expected a value"),
        (r#"["C:\new\dir"]"#, "an escape"),
        (r#""see [1, 2] and"#, "cut off"),
        ("As [1] says, I cannot.", "not JSON"),
        ("I cannot [sorry].", "not JSON"),
        ("- [ ] do it", "not JSON"),
        ("Like [1, 2]. Mine is [3].", "two different values"),
    ];
    refuses(&Value::Null, &cases);
}

#[test]
fn a_union_is_mended_only_where_its_variants_agree() {
    let with = |n: &str, more: &str| json!({ "type": "object", "required": ["n"], "properties": { "n": { "type": n }, more: { "type": "null" } } });
    let union =
        json!({ "anyOf": [with("integer", "a"), with("number", "b"), with("boolean", "c")] });
    mends(&union, &[(r#"{"n":"1"}"#, r#"{"n":1}"#, &[Mend::StringToNumber])]);
    let scalars = json!({ "type": "array", "items": { "type": ["integer", "string"] } });
    mends(&scalars, &[(r#"["1",1,]"#, r#"["1",1]"#, &[Mend::TrailingComma])]);
    let torn = json!({ "anyOf": [{ "type": "boolean" }, { "enum": ["TRUE"] }] });
    refuses(&torn, &[(r#""true""#, "two variants")]);
}

#[test]
fn what_is_validated_is_what_is_returned() {
    for mend in [true, false] {
        let check =
            |answer| Contract { mend, ..contract(&ticket()) }.check(answer, &Validators::default());
        assert_eq!(check(r#"{"kind":"bug","kind":"bug"}"#).unwrap().text, r#"{"kind":"bug"}"#);
        let refused = [
            (r#"{"kind":"x","\u006bind":"bug"}"#, "repeated"),
            (
                r#"{"kind":"bug","cost":100000000000000000000001,"cost":100000000000000000000002}"#,
                "repeated",
            ),
            (r#"{"$serde_json::private::RawValue":"{\"kind\":\"bug\"}"}"#, "reserved"),
            (r#"{"kind":"bug","cost":{"$serde_json::private::Number":"1"}}"#, "reserved"),
            (r#"{"kind":"bug","cost":{"\u0024serde_json::private::Number":"1"}}"#, "reserved"),
        ];
        for (answer, cause) in refused {
            assert!(check(answer).unwrap_err().to_string().contains(cause), "{answer}");
        }
    }
}

#[test]
fn a_reply_lists_what_was_mended() {
    let fake = |_: &Request| Ok("{'category': 'Bug', 'votes': 1,}".into());
    let reply =
        Client::new(&COMMANDS).ignore_env().backend(fake).send(&Classify.render("x")).unwrap();
    assert_eq!(
        (reply.output.category, &*reply.text),
        (ClassifyCategory::Bug, r#"{"category":"bug","votes":1}"#)
    );
    assert_eq!(reply.mended, [Mend::Quotes, Mend::TrailingComma, Mend::EnumSpelling]);
}

fn numbers(output: &str, answer: &'static str) -> Ran {
    let folder = Folder::new(&format!(
        "== commands/x.md\n---\n[output]\n{output}\n---\nx\n\
         == schemas/list.json\n{{\"type\": \"array\", \"items\": {{\"type\": \"number\"}}}}"
    ));
    Program::of(&folder, "x -v info --model openai/m").against(&Server::saying(answer)).run()
}

#[test]
fn the_command_line_mends_within_a_wrapper_and_says_so() {
    let list = "format = 'json'\nschema = 'list'";
    for answer in ["{result: [1.10, 2,]}", "[1.10, 2,]", "```\n{\"result\": [1.10, 2,]}\n```"] {
        let ran = numbers(list, answer);
        assert!(
            ran.stderr.contains("mended: ") && ran.stderr.contains("a trailing comma"),
            "{}",
            ran.stderr
        );
        assert_eq!(ran.stdout, "[1.10,2]\n");
    }
    numbers(list, r#"{"result": [1], "result": [2]}"#).fails(4, "repeated");
    numbers(list, r#"{"result": {"result": [1]}}"#).fails(4, "schema");
    numbers(&format!("{list}\nmend = false"), "[1,]").fails(4, "not JSON");
    assert!(numbers("mend = false", "x").stderr.contains("`mend` needs `format = \"json\"`"));
}

#[test]
fn a_wrapper_in_prose_holds_the_answer() {
    let list = "format = 'json'\nschema = 'list'";
    assert_eq!(numbers(list, r#"It is {"result": [1]}, I think."#).stdout, "[1]\n");
    numbers(list, r#"So: {"result": "not [1, 2]"}"#).fails(4, "schema");
}

#[test]
fn an_example_is_not_mended() {
    let file = "== commands/x.md\n---\n[output]\nformat = 'json'\n[[examples]]\nuser = 'a'\nassistant = '[1,]'\n---\nx";
    let ran = Program::of(&Folder::new(file), "x --dry-run").run();
    assert!(ran.stderr.contains("this example breaks the output contract"), "{}", ran.stderr);
}

/// Whether two values are the same, where an absent property equals `null`.
fn is_same(ours: &Value, theirs: &Value) -> bool {
    match (ours, theirs) {
        (Value::Object(a), Value::Object(b)) => {
            a.keys().chain(b.keys()).all(|key| is_same(&ours[key], &theirs[key]))
        }
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(a, b))
        }
        (Value::Number(a), Value::Number(b)) => a.as_f64() == b.as_f64(),
        _ => ours == theirs,
    }
}

/// The file has cases from the tests of BAML's parser, one to a line, with the value that BAML gives.
#[test]
#[ignore = "needs TEST_BAML_ANSWERS"]
fn bamls_cases_give_its_value_or_are_refused() {
    let rows = std::fs::read_to_string(std::env::var_os("TEST_BAML_ANSWERS").unwrap()).unwrap();
    let (mut equal, mut refused, mut wrong) = (0, 0, Vec::new());
    for row in rows.lines().map(|line| line.parse::<Value>().unwrap()) {
        match check(&row["schema"], row["answer"].as_str().unwrap()) {
            Ok(Checked { json: Some(ours), .. })
                if row["must_refuse"] != true && is_same(&ours, &row["theirs"]) =>
            {
                equal += 1
            }
            Ok(checked) => wrong.push(format!("{}: {}", row["name"], checked.text)),
            Err(why) => {
                println!("{}: {why}", row["name"]);
                refused += 1;
            }
        }
    }
    println!("{equal} equal, {refused} refused, {} different", wrong.len());
    assert!(wrong.is_empty(), "{wrong:#?}");
    assert!(equal >= 110, "only {equal} are equal");
}
