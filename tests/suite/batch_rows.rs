//! The rows of `--batch`: tables and JSON, as people save them.

use include_commands_tests::{Folder, Program, Ran};
use proptest::prelude::*;
use proptest::test_runner::Config;
use serde_json::{Value, json};

use crate::saved_files::ENCODINGS;

const COMMANDS: &str = "== commands/x.md\n---\nargs.reply_tone.default = 'plain'\n---\n{{ args.reply_tone }}:{{ input }}\n\
    == commands/typed.md\n---\nargs.on.type = 'boolean'\nargs.n.type = 'integer'\nargs.price.type = 'number'\n\
    args.size = { type = 'enum', values = ['big', 'small'] }\nargs.tags.multiple = true\nargs.who.fields.name.type = 'string'\n---\n\
    ={{#if args.on}}on{{/if}}{{#if args.n}}{{ args.n }}{{/if}}{{#if args.price}}{{ args.price }}{{/if}}\
    {{#if args.size}}{{ args.size }}{{/if}}{{#each args.tags}}<{{ this }}>{{/each}}{{#if args.who.name}}{{ args.who.name }}{{/if}}\n\
    == commands/claude.md\nFix $ARGUMENTS";

/// The id and the answer in each line of an output.
pub fn answers(lines: &str) -> Vec<(String, String)> {
    let text = |json: &Value| json.as_str().unwrap_or_default().to_owned();
    let lines = lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    lines.map(|line| (text(&line["id"]), text(&line["output"]))).collect()
}

/// The last message of each request that a dry run shows.
pub fn prompts(ran: &Ran) -> Vec<String> {
    let prompt = |line| {
        let request: Value = serde_json::from_str(line).unwrap();
        request["body"]["messages"][0]["content"].as_str().unwrap().to_owned()
    };
    ran.stdout.lines().map(prompt).collect()
}

/// A batch can have both answers and errors.
pub trait Reports {
    fn reports(self, code: i32, words: &str) -> Self;
}

impl Reports for Ran {
    #[track_caller]
    fn reports(self, code: i32, words: &str) -> Self {
        assert!(self.code == code && self.stderr.contains(words), "{}: {}", self.code, self.stderr);
        self
    }
}

fn dry_run(args: &str, name: &str, rows: impl AsRef<[u8]>) -> Ran {
    let folder = Folder::new(COMMANDS);
    let program = Program::of(&folder, args).args("--dry-run --batch").arg(name);
    if name == "-" {
        return program.pipe(rows);
    }
    folder.write(name, rows);
    program.run()
}

#[track_caller]
fn reads(args: &str, name: &str, rows: impl AsRef<[u8]>, expected: &[&str]) {
    let ran = dry_run(args, name, &rows);
    let shown = format!("{name}: {:?}\n{}", String::from_utf8_lossy(rows.as_ref()), ran.stderr);
    assert_eq!(prompts(&ran), expected, "{shown}");
    assert!(ran.code == 0 && !ran.stderr.contains("warning"), "{shown}");
}

#[test]
fn every_format_reads_the_same_however_it_was_saved_or_named() {
    let expected = ["warm:café, \"x\"\ny", "plain:b"];
    let (a, b) =
        (r#"{"input": "café, \"x\"\ny", "Reply-Tone": "warm", "k": [{}]}"#, r#"{"input": "b"}"#);
    let cell = "\"café, \"\"x\"\"\ny\"";
    for rows in [
        format!("input,reply_tone\n{cell},warm\nb,\n"),
        format!("Export, May\n\n Reply Tone ;INPUT;;\nwarm;{cell};;\n;;;\n\n;b"),
        format!(
            "sep=;\ninput;reply-tone;note, more\n{cell};warm;1\ninput;reply-tone;note, more\nb\n"
        ),
        format!("\tinput\tReplyTone\n0\t{cell}\twarm\t\t\n1\tb\t \n"),
        format!("[draft]\n\"input\", \"reply_tone\"\n{cell}, \"warm\"\nb\n"),
        format!("{a}\n\n{b}"),
        format!("[{a},{b}]"),
        format!("\n[\n  {},\n  {b}\n]\n", a.replace(", \"R", ",\n    \"R")),
        format!("{{\n  {}\n}}\n{b}\n", &a[1..a.len() - 1]),
    ] {
        reads("x", "rows.json.txt", &rows, &expected);
        reads("x", "rows.csv", rows.replace('\n', "\r"), &expected);
        reads("x", "-", rows.replace('\n', "\r\n"), &expected);
        ENCODINGS.iter().for_each(|save| reads("x", "rows.tsv", save(&rows), &expected));
    }
    reads("x", "rows.csv", "id, input\n1, b", &["plain:b"]);
    reads("x", "rows.json", "input\nb", &["plain:b"]);
    for empty in ["", "\n \n", "[]", "input,id\n"] {
        reads("x", "rows.csv", empty, &[]);
    }
}

#[test]
fn a_single_column_keeps_its_commas() {
    let expected = ["plain:a, b; c", "plain:d,\ne", "plain:input"];
    reads("x", "rows.csv", "Input\na, b; c\n,,\n\"d,\ne\"\ninput\n", &expected);
}

#[test]
fn a_title_is_no_header_even_if_it_spells_a_column() {
    for title in ["Input", "Input;;\n;;", "input,\n", "{Draft} export"] {
        reads("x", "rows.csv", format!("{title}\nid;input;date\n1;a;May"), &["plain:a"]);
    }
    reads("x", "rows.csv", "input\ninput\na, input", &["plain:input", "plain:a, input"]);
    dry_run("x", "rows.csv", "input\nhello, input")
        .fails(2, "lines 1 and 2 can each be the header");
}

#[test]
fn a_stray_quote_takes_no_other_row() {
    let rows = "id,input\n1,5\" nail\n2,\"open\n3,\"Stop\" she said\n4,\"a, b\"\n5,a,b\n6,\"cut";
    let ran = dry_run("x", "rows.csv", rows)
        .reports(1, "row 2 (line 3), id \"2\": the quote that opens its cell 2");
    assert_eq!(prompts(&ran), ["plain:5\" nail", "plain:\"Stop\" she said", "plain:a, b"]);
    ran.reports(1, "it has 3 cells, and the header has 2")
        .reports(1, "row 6 (line 7), id \"6\": the quote");

    let rows = "id,input\n1,\"open\n2,b\n3,5\"\n";
    let ran = dry_run("x", "rows.csv", rows).reports(0, "line 2: quotes make one row of 3 lines");
    assert_eq!(ran.stderr.matches("warning").count(), 1);
    reads("x", "rows", rows.replace(',', "\t"), &["plain:\"open", "plain:b", "plain:5\""]);
    reads("x", "rows", "id,input\n1,\"Hello\nThanks, all\"", &["plain:Hello\nThanks, all"]);
}

#[test]
fn a_bad_item_of_an_array_fails_alone_and_a_cut_is_reported() {
    let rows = "[{\"input\": \"]\\\\\"},\n 7, {oops},\n {\"input\": \"b\"},\n {\"input\": \"c";
    let ran = dry_run("x", "rows", rows).reports(1, "row 3 (line 2): it is not a JSON object");
    assert_eq!(prompts(&ran), ["plain:]\\", "plain:b"]);
    ran.reports(1, "row 5 (line 4): the array is not closed");
    dry_run("x", "rows", "[{\"input\": \"a\"},").reports(1, "the array is not closed");
}

#[test]
fn a_cell_is_read_by_the_type_of_its_argument() {
    let rows = |column: &str, cells: &str| format!("{column};note\n{}", cells.replace('|', ";x\n"));
    for (column, cells, expected) in [
        ("on", "TRUE|false|WAHR|FAUX|1|0||", "on||on||on||"),
        ("n", " 7 |2,00|1,234,567|1\u{a0}234|−3|", "7|2|1234567|1234|-3"),
        (
            "price",
            "1,5|1.5|0,125|1234,125|1.234,5|1,234.5|1,5E+02|",
            "1.5|1.5|0.125|1234.125|1234.5|1234.5|150",
        ),
        ("size", "Big| small|", "big|small"),
        ("tags", "[\"a\", \"b\"]|a, b|", "<a><b>|<a, b>"),
        ("who", "{\"name\": \"N\"}|", "N"),
    ] {
        let expected: Vec<_> = expected.split('|').map(|it| format!("={it}")).collect();
        let expected: Vec<_> = expected.iter().map(String::as_str).collect();
        reads("typed", "rows.csv", rows(column, cells), &expected);
    }
    reads("typed", "rows.csv", "price,note\n1.234\n\"1,5\"", &["=1.234", "=1.5"]);
    dry_run("typed", "rows.tsv", "n\tnote\n1.000\tx").fails(2, "`1.000` can mean 1000 or 1.000");
    for (column, cell, cause) in [
        ("n", "1,23457E+11", "may have been rounded"),
        ("n", "1,234", "`1,234` can mean 1234 or 1.234"),
        ("price", "-1.234", "`-1.234` can mean -1234 or -1.234"),
        ("price", "1,2,3", "`price`"),
        ("price", "50%", "`price`"),
        ("n", "1,5", "`n`"),
        ("on", "maybe", "`true` or `false`"),
        ("tags", "['a']", "a JSON array"),
    ] {
        dry_run("typed", "rows.csv", rows(column, cell)).fails(2, cause);
    }
}

#[test]
fn a_column_or_a_key_is_mapped_or_carried() {
    let table = "Body,Ticket,input,reply_tones\na,T1,z,warm";
    let json = r#"{"Body": "a", "Ticket": "T1", "input": "z", "reply_tones": "warm"}"#;
    for rows in [table, json] {
        let args = "x --column input=body --column id=Ticket";
        dry_run(args, "rows", rows).fails(2, "`reply_tones` looks like a typo of `reply_tone`");
        reads(&format!("{args} --column reply_tone="), "rows", rows, &["plain:a"]);
        let folder = Folder::new(COMMANDS);
        let server = include_commands_tests::Server::echo();
        let program = Program::of(&folder, args).args("--column reply_tone=reply_tones --batch -");
        assert_eq!(
            answers(&program.against(&server).pipe(rows).ok()),
            [("T1".into(), "warm:a".into())]
        );
    }
    reads("x --limit 2", "rows", "input\na\nb\nc", &["plain:a", "plain:b"]);
    reads("claude", "rows", "Arguments,note\n12,x", &["Fix 12"]);
}

#[test]
fn what_is_wrong_with_the_whole_file_is_said_once() {
    let cases: [(&str, &[u8], i32, &str); 13] = [
        ("x", b"// rows\n[\n {\"input\": \"a\"}\n]", 2, "a JSON array starts on line 2"),
        ("x", b"Title\nId;Body\n1;a\n2;b", 2, "input=HEADER`\nline 2 has `Id`, `Body`"),
        ("x", b"{\"Body\": 1}\n{\"Body\": 2}", 2, "input=HEADER`\nrow 1 has `Body`"),
        ("x", b"inptu,k\na,b", 2, "`inptu` looks like a typo of `input`"),
        ("x", b"input,k,input\na,b,c", 2, "the columns 1 and 3 both give `input`"),
        ("x --column id=No", b"input\na", 2, "there is no column `No`"),
        ("x --column id=No", b"[{\"input\": \"a\"}]", 2, "there is no column `No`"),
        ("x --column inptu=a", b"a\nb", 2, "did you mean `input`?"),
        ("claude", b"{\"text\": \"a\"}", 2, "no column is one that the command takes"),
        ("x", b"PK\x03\x04\0\0xl/workbook.xml", 1, "is a workbook; save its sheet as CSV"),
        ("x", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", 1, "is a workbook"),
        ("x", b"i\0n\0p\0u\0t\0", 1, "`--encoding utf-16le`"),
        ("x", b"inp\xfct\na", 1, "`--encoding`"),
    ];
    for (args, rows, code, words) in cases {
        for name in ["rows", "-"] {
            let stderr = dry_run(args, name, rows).fails(code, words).stderr;
            assert_eq!(stderr.matches("error: ").count(), 1, "{stderr}");
        }
    }
    let latin = b"input\na\ncaf\xe9\n\x80";
    dry_run("x", "rows", latin).fails(1, "`rows`, line 3: it is not text");
    reads("x --encoding windows-1252", "rows", latin, &["plain:a", "plain:café", "plain:€"]);
    dry_run("x", "rows", "a,b\nc,input\nd,e").reports(0, "line 2: this is taken as the header");
}

fn cells() -> impl Strategy<Value = Vec<String>> {
    let piece =
        prop::sample::select(vec!["a", "é", "😀", " ", ",", ";", "\"", "\n", "\\", "]", "{"]);
    let cell = prop::collection::vec(piece, 0..8).prop_map(|pieces| pieces.concat() + "z");
    prop::collection::vec(cell, 1..30)
}

proptest! {
    #![proptest_config(Config { cases: 25, ..crate::properties::config() })]

    #[test]
    fn any_text_comes_back_from_any_format(
        cells in cells(),
        separator in prop::sample::select(vec![",", ";", "\t"]),
        end in prop::sample::select(vec!["\n", "\r\n", "\r"]),
    ) {
        let row = |cell: &String| format!("7{separator}\"{}\"\n", cell.replace('"', "\"\""));
        let table = format!("k{separator}input\n{}", cells.iter().map(row).collect::<String>());
        let objects: Vec<_> = cells.iter().map(|cell| json!({ "input": cell, "k": [cell] })).collect();
        let lines = objects.iter().map(|object| format!("{object}\n")).collect();
        let expected: Vec<_> = cells.iter().map(|cell| format!("plain:{cell}")).collect();
        for rows in [table, lines, serde_json::to_string_pretty(&objects).unwrap()] {
            prop_assert_eq!(&prompts(&dry_run("x", "-", rows.replace('\n', end)).reports(0, "")), &expected);
        }
    }

    #[test]
    fn no_row_is_lost_in_silence_whatever_its_quotes(cells in cells()) {
        let row = |cell: &String| format!("7,{}\n", cell.replace(['\n', ',', 'z', ' '], ""));
        let ran = dry_run("x", "-", format!("k,input\n{}", cells.iter().map(row).collect::<String>()));
        let seen = ran.stdout.lines().count() + ran.stderr.matches("error: row").count();
        prop_assert!(seen == cells.len() || ran.stderr.contains("warning"), "{}", ran.stderr);
    }

    #[test]
    fn no_text_crashes_the_reader(cells in cells(), start in prop::sample::select(vec!["", "[{", "{\n", "input;k\n"])) {
        let code = dry_run("x", "-", format!("{start}{}", cells.concat())).code;
        prop_assert!((0..=2).contains(&code));
    }
}
