//! What `[expect]` takes, and the answers that pass and fail it.

use include_commands_core::contract::Validators;
use include_commands_core::read::Cases;
use include_commands_tests::Folder;

use crate::case_files::{errors, folder, read};

fn case(folder: &Folder, command: &str, expect: &str) -> Cases {
    let call = match command {
        "translate" => "args.language = 'x'\ninput = 'x'",
        "classify" => "\ninput = 'x'",
        _ => "\n",
    };
    let _ = std::fs::remove_dir_all(folder.join("tests"));
    read(folder.write(format!("tests/{command}/a.toml"), format!("{call}\n[expect]\n{expect}")))
}

fn failures(cases: &Cases, answer: &str) -> String {
    assert_eq!(errors(cases), "");
    let case = &cases.cases[0];
    let answer = case.command.settings.output.check(answer, &Validators::default()).unwrap();
    case.expect.failures(&answer).iter().map(ToString::to_string).collect::<Vec<_>>().join("\n")
}

#[test]
fn each_text_check_passes_and_fails() {
    let folder = folder("");
    for (expect, good, bad, failure) in [
        ("lines = 1", "\na\n\n", "a\n\nb", "1 line, got 2 lines"),
        ("lines = { min = 2, max = 3 }", "a\r\nb", "a", "2 to 3 lines, got 1 line"),
        ("length = { max = 2 }", "ée\u{301}", "abc", "a length of at most 2, got a length of 3"),
        ("contains = ['a', 'b']", "ba", "aB", r#"to contain "b", got "aB""#),
        ("not_contains = 'é'", "e", "e\u{301}", "not to contain \"é\", got \"e\u{301}\""),
        (r"matches = '^\d+$'", "12", "12a", r#"to match `^\d+$`, got "12a""#),
        ("matches = '^(?!é)'", "e", "e\u{301}", "to match `^(?!é)`, got \"e\u{301}\""),
        ("matches = 'e\u{301}'", "é", "e", "to match `e\u{301}`, got \"e\""),
        ("equals = '''\nYes\n'''", " Yes ", "Yes.", r#""Yes", got "Yes.""#),
        ("one_of = ['a', 'b']", "b", "ab", r#"one of "a", "b", got "ab""#),
        (
            "equals = 'straße'\nignore_case = true",
            "STRASSE",
            "x",
            r#""straße" in any letter case, got "x""#,
        ),
        (
            "matches = 'a'\nignore_case = true",
            "A",
            "x",
            r#"to match `a` in any letter case, got "x""#,
        ),
        (
            "not_contains = 'a'\nignore_case = true",
            "x",
            "A",
            r#"not to contain "a" in any letter case, got "A""#,
        ),
    ] {
        let cases = case(&folder, "translate", expect);
        assert_eq!(failures(&cases, good), "", "{expect}");
        assert_eq!(failures(&cases, bad), format!("the answer: expected {failure}"));
    }
}

#[test]
fn each_check_of_a_pointer_passes_and_fails_and_never_passes_on_nothing() {
    let folder = folder("");
    for (expect, good, bad, failure) in [
        ("'bug'", r#""bug""#, r#""Bug""#, r#""bug", got "Bug""#),
        ("1", "1.0", r#""1""#, r#"1, got "1""#),
        (
            "9007199254740993",
            "9007199254740993",
            "9007199254740992",
            "9007199254740993, got 9007199254740992",
        ),
        ("false", "false", "0", "false, got 0"),
        ("[1, 2]", "[1, 2]", "[2, 1]", "[1,2], got [2,1]"),
        ("{ b = 1 }", r#"{"b": 1}"#, r#"{"b": 1, "c": 2}"#, r#"{"b":1}, got {"b":1,"c":2}"#),
        ("{ equals = { min = 1 } }", r#"{"min": 1}"#, "2", r#"{"min":1}, got 2"#),
        ("{ min = 0.8 }", "0.8", "0.79", "at least 0.8, got 0.79"),
        ("{ min = 0.8 }", "1", r#""high""#, r#"at least 0.8, got "high""#),
        ("{ max = 3 }", "3", "3.5", "at most 3, got 3.5"),
        ("{ one_of = [1, 'a'] }", "1", "2", r#"one of 1, "a", got 2"#),
        ("{ length = 0 }", "[]", "[1]", "a length of 0, got a length of 1"),
        ("{ lines = 1 }", r#""a""#, r#""a\nb""#, "1 line, got 2 lines"),
        ("{ contains = 'a' }", r#"["b", "a"]"#, r#"["ab"]"#, r#"to contain "a", got ["ab"]"#),
        ("{ not_contains = 'a' }", "[]", r#"[["a"]]"#, r#"not to contain "a", got [["a"]]"#),
        ("{ matches = '1' }", r#""1""#, "1", "to match `1`, got 1"),
        (
            "{ equals = 'a', ignore_case = true }",
            r#""A""#,
            r#""b""#,
            r#""a" in any letter case, got "b""#,
        ),
    ] {
        let cases = case(&folder, "free", &format!("'/a~1b/0' = {expect}"));
        let with = |value: &str| failures(&cases, &format!(r#"{{"a/b": [{value}]}}"#));
        assert_eq!(with(good), "", "{expect}");
        assert_eq!(with(bad), format!("/a~1b/0: expected {failure}"));
        assert!(
            with("").ends_with("got nothing") && with("null").ends_with("got null"),
            "{expect}"
        );
    }
}

#[test]
fn pointers_see_the_whole_answer_and_a_record_may_have_the_keys_of_checks() {
    let expect = "exit_code = 0\npass_rate = 0.8\nrubric = 'Kind'\n'/category' = 'bug'\n'/range' = { min = 1, max = 2 }";
    let cases = case(&folder(""), "classify", expect);
    let answer =
        |max| format!(r#"{{"category": "bug", "tags": [], "range": {{"min": 1, "max": {max}}}}}"#);
    assert_eq!(failures(&cases, &answer(2)), "");
    assert!(failures(&cases, &answer(3)).starts_with("/range: expected {"));
    let expect = &cases.cases[0].expect;
    assert_eq!(
        (expect.exit_code, expect.pass_rate, expect.rubric.as_deref()),
        (0, 0.8, Some("Kind"))
    );
    assert_eq!(case(&folder(""), "free", "exit_code = 4").cases[0].expect.exit_code, 4);
}

#[test]
fn a_wrong_or_idle_expectation_is_one_error_with_its_place() {
    let json = [
        ("'/categroy' = 'bug'", "4:1 the schema has no `categroy` here; did you mean `category`?"),
        ("'/category' = 'bgu'", "4:15 the schema allows no `bgu` here; did you mean `bug`?"),
        ("'/category' = { one_of = ['bug', 'ida'] }", "4:34 the schema allows no `ida` here"),
        ("category = 'bug'", "4:1 unknown key `category`; did you mean `\"/category\"`?"),
        ("'/tags/first' = 'a'", "an array has indexes"),
        ("'/summary/a' = 'a'", "the value before it is a string"),
        ("'/a~b' = 1", "this is not a JSON pointer"),
        ("'/urgent' = 'true'", "has `true` or `false` here, and never a string"),
        ("'/votes' = 1.5", "a whole number here, and never 1.5"),
        ("'/confidence' = nan", "only finite numbers"),
        ("'/tags' = [1]", "has a string here, and never a number"),
        ("'/range' = { max = 1 }", "this is the exact value, and it has no `min`"),
        ("'/confidence' = { mni = 1 }", "4:19 unknown key `mni`; did you mean `min`?"),
        (
            "'/summary' = { min = 1 }",
            "`min` does not apply to a string; did you mean `length = { min = … }`?",
        ),
        ("'/votes' = { contains = 'a' }", "`contains` does not apply to a number"),
        ("'/votes' = { min = 2, max = 1 }", "this one expects at most 1, and the other at least 2"),
        ("'/votes' = {}", "this checks nothing"),
        ("'/votes' = { one_of = [] }", "`one_of` is empty"),
        ("'/votes' = { min = 1, ignore_case = true }", "`ignore_case` has no text to compare"),
        ("'/tags' = { length = { min = 0 } }", "every count is in this range"),
        ("contains = ['bug']", "`contains` needs a pointer"),
    ];
    let text = [
        ("", "3:2 this case expects nothing"),
        ("pass_rate = 0.5", "this case expects nothing"),
        ("'/a' = 1", "a pointer needs a JSON answer"),
        ("contain = ['a']", "did you mean `contains`?"),
        ("words = ['a']", "move `words` above `[expect]`"),
        ("contains = []", "`contains` is empty"),
        ("contains = ['']", "4:13 the empty string is in every text"),
        ("contains = 'a'\nnot_contains = 'a'", "5:16 no answer can pass both"),
        ("equals = 'a'\ncontains = 'b'", "no answer can pass both"),
        ("equals = ' '", "an empty answer breaks every contract"),
        ("equals = 1", "has a string here, and never a number"),
        ("matches = '('", "4:11 invalid regular expression"),
        ("matches = 'a|'", "is found in every text"),
        ("lines = 0", "an empty answer breaks every contract"),
        ("lines = 4", "the command's `max_lines` is 3"),
        ("lines = { min = 1 }", "every answer meets this"),
        ("lines = '1'", "must be an integer, or a table"),
        ("length = { min = 3, max = 2 }", "`min` is above `max`"),
        ("exit_code = 3", "`exit_code` must be 0 or 4"),
        ("exit_code = 4\nlines = 1", "there is no answer to check"),
        ("exit_code = 4\nrubric = 'a'", "there is no answer to check"),
        ("lines = 1\npass_rate = 0", "`pass_rate` must be above 0"),
        ("lines = 1\npass_rate = 80", "`pass_rate` must be above 0"),
        ("rubric = ' '", "`rubric` is blank"),
    ];
    let folder = folder("");
    for (command, rows) in [("classify", &json[..]), ("translate", &text)] {
        for (expect, error) in rows {
            let found = errors(&case(&folder, command, expect));
            assert!(found.contains(error) && !found.contains('\n'), "{expect}\n{found}");
        }
    }
}

#[test]
fn pointers_follow_unions_and_maps_and_an_open_object_lacks_what_it_does_not_declare() {
    let folder = folder(
        r#"== commands/shape.md
---
output = { format = "json", schema = "shape" }
---
A shape
== schemas/shape.json
{"oneOf": [
  {"type": "object", "properties": {"kind": {"const": "circle"}, "radius": {"type": "number"}}},
  {"type": "object", "properties": {"kind": {"const": "polygon"},
    "sides": {"type": "object", "additionalProperties": {"type": "integer"}}}}
]}"#,
    );
    let found = |expect| errors(&case(&folder, "shape", expect));
    assert_eq!(found("'/kind' = 'polygon'\n'/radius' = 1\n'/sides/any' = { min = 1 }"), "");
    assert!(found("'/kind' = 'circel'").contains("did you mean `circle`?"));
    assert!(found("'/raduis' = 1").contains("did you mean `radius`?"));
}
