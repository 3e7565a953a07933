//! A batch whose output is CSV or TSV.

use include_commands_tests::{Folder, Program, Response, Server};

const TEXT: &str = "input.mode = 'stdin'";
const JSON: &str = "output.format = 'json'\noutput.reask = 0";

fn folder(settings: &str) -> Folder {
    Folder::new(&format!("== commands/x.md\n---\n{settings}\n---\n{{{{ input }}}}"))
}

fn batch(folder: &Folder, server: &Server, args: &str) -> Program {
    Program::of(folder, "x --jobs 1 --batch").args(args).against(server)
}

/// The table for a model that gives these answers, with LF for its CRLF.
fn table(folder: &Folder, rows: &str, answers: &[&str], output: &str) -> String {
    let server = Server::answering(answers.iter().map(|it| Response::chat(it)).collect::<Vec<_>>());
    let name = if rows.starts_with('{') { "rows.jsonl" } else { "rows.csv" };
    let ran = batch(folder.write(name, rows), &server, name).arg("--output").arg(output).run();
    assert!(folder.join(output).exists(), "{}", ran.stderr);
    folder.text(output).strip_prefix('\u{feff}').unwrap().replace("\r\n", "\n")
}

#[test]
fn own_columns_stay_and_each_field_gets_one() {
    let folder = folder(
        "output.reask = 0\n[output.fields]\nteam = {}\nscore = { type = 'number' }\n\
         tags = { type = 'string', multiple = true }\nerror = { type = 'boolean' }",
    );
    let rows = " Team ,input,sum\n007,\"a, \"\"b\"\"\nc\",=1+2\n,d,\n";
    let good = r#"{"error": false, "team": "é", "score": -1.5, "tags": ["x", "y"]}"#;
    let table = table(&folder, rows, &[good, "no idea"], "out.csv");
    let start = " Team ,input,sum,answer.team,score,tags,answer.error,error\n\
                 007,\"a, \"\"b\"\"\nc\",=1+2,é,-1.5,\"[\"\"x\"\",\"\"y\"\"]\",false,\n,d,,,,,,";
    assert!(table.starts_with(start) && table[start.len()..].contains("JSON"), "{table}");
    assert!(folder.text("out.csv.failed").contains("no idea"));
}

#[test]
fn the_separator_stays_and_numbers_suit_it() {
    let answer = [r#"{"n": 1.5, "text": "v1.5", "list": [0.5]}"#];
    let cases = [
        (
            "input;x\na;1,5\n",
            "out.csv",
            "input;x;n;text;list;error\na;\"1,5\";\"1,5\";v1.5;[0.5];\n",
        ),
        ("input,x\na,1\n", "out.TSV", "input\tx\tn\ttext\tlist\terror\na\t1\t1.5\tv1.5\t[0.5]\t\n"),
        ("input\tx\na\t1\n", "out.csv", "input,x,n,text,list,error\na,1,1.5,v1.5,[0.5],\n"),
    ];
    for (rows, output, expected) in cases {
        assert_eq!(table(&folder(JSON), rows, &answer, output), expected);
    }
}

#[test]
fn a_cell_of_the_model_is_never_a_formula() {
    let answer =
        r#"{"=key": "=1+1", "a": " @x", "b": "-5", "c": -5, "d": "-5+1", "e": "+1", "f": "x;=1"}"#;
    assert_eq!(
        table(&folder(JSON), "input\n=a\n", &[answer], "out.csv"),
        "input,'=key,a,b,c,d,e,f,error\n=a,'=1+1,' @x,-5,-5,'-5+1,'+1,\"x;=1\",\n"
    );
}

#[test]
fn an_answer_of_an_earlier_batch_is_no_formula_either() {
    let (server, folder) = (Server::echo(), folder(TEXT));
    batch(folder.write("rows.csv", "input\n=1+1"), &server, "rows.csv --output first").run().ok();
    batch(&folder, &server, "first --column input=output --output out.csv").run().ok();
    assert_eq!(folder.text("out.csv").matches(",'=1+1,").count(), 2);
}

#[test]
fn a_workbook_as_the_output_is_refused_before_any_request() {
    let (server, folder) = (Server::echo(), folder(TEXT));
    let program = batch(folder.write("rows.csv", "input\na"), &server, "rows.csv --output o.xlsx");
    program.run().fails(2, "`--output o.csv` opens in a spreadsheet");
    assert!(server.requests() == 0 && !folder.join("o.xlsx").exists());
}

#[test]
fn text_parts_unions_and_json_rows_get_their_columns() {
    let rows = "{\"input\": \"a\", \"output\": 12345678901234567890123}\n{\"error\": {\"k\": null}, \"input\": \"b\"}";
    assert_eq!(
        table(&folder(TEXT), rows, &["1", "2"], "out.csv"),
        "input,output,error,answer.output,batch.error\na,12345678901234567890123,,1,\nb,,\"{\"\"k\"\":null}\",2,\n"
    );
    let extract = |pointer| folder(&format!("{JSON}\noutput.extract = '{pointer}'"));
    let answer = [r#"{"to": {"city": "Oslo"}}"#];
    assert_eq!(table(&extract("/to"), "input\na", &answer, "o.csv"), "input,city,error\na,Oslo,\n");
    assert_eq!(
        table(&extract("/to/city"), "input\na", &answer, "o.csv"),
        "input,city,error\na,Oslo,\n"
    );

    let union = folder(&format!("{JSON}\noutput.schema = 's'"));
    let record = |key| {
        format!(
            r#"{{"type": "object", "properties": {{"{key}": {{"type": "integer"}}}}, "required": ["{key}"]}}"#
        )
    };
    union.write(
        "schemas/s.json",
        format!(
            r#"{{"anyOf": [{}, {}, {}, {{"type": "string"}}]}}"#,
            record("p"),
            record("q"),
            record("r")
        ),
    );
    assert_eq!(
        table(&union, "input\na\nb\nc", &[r#"{"q": 1}"#, r#""none""#, r#"{"p": 2}"#], "o.csv"),
        "input,p,q,r,output,error\na,,1,,,\nb,,,,none,\nc,2,,,,\n"
    );
}

#[test]
fn a_batch_that_stops_early_still_has_its_table() {
    let server = Server::answering([Response::chat("ok"), Response::status(401, "")]);
    let folder = folder(TEXT);
    batch(folder.write("rows.csv", "input\na\nb\nc"), &server, "rows.csv --output out.csv")
        .run()
        .fails(3, "stops");
    let table = folder.text("out.csv");
    let rows: Vec<_> = table.lines().skip(1).collect();
    assert!(
        rows[0] == "a,ok," && rows[1].contains("401") && rows[2] == "c,,not answered yet",
        "{table}"
    );
}

#[test]
fn a_limit_gives_a_short_table_and_never_shortens_one() {
    let (server, folder) = (Server::echo(), folder(TEXT));
    folder.write("rows.csv", "input\na\nb\nc");
    for (limit, rows) in [("--limit 1", 1), ("", 3), ("--limit 2", 3)] {
        batch(&folder, &server, "rows.csv --output out.csv").args(limit).run().ok();
        assert_eq!((folder.text("out.csv").lines().count() - 1, server.requests()), (rows, rows));
    }
}

#[test]
fn a_row_past_the_limit_keeps_its_reason_when_it_moves() {
    let folder = folder(JSON);
    let before = table(&folder, "input\na\nb\nc", &["1", "no JSON", "3"], "out.csv");
    let failed = before.lines().find(|row| row.starts_with("b,")).unwrap();
    folder.write("rows.csv", "input\na\nnew\nb\nc");
    for _ in 0..2 {
        batch(&folder, &Server::echo(), "rows.csv --output out.csv --limit 1").run().ok();
        let after = folder.text("out.csv");
        assert!(after.contains(&format!("new,,not answered yet\r\n{failed}")), "{after}");
    }
}

#[test]
fn a_table_that_holds_a_persons_work_is_not_overwritten() {
    let (server, folder) = (Server::echo(), folder(TEXT));
    let run = |output| batch(&folder, &server, "rows.csv --redo --output").arg(output).run();
    folder.write("rows.csv", "input\na").write("mine.csv", "input,output,error\n");
    run("rows.csv").fails(2, "it holds the rows");
    run("mine.csv").fails(2, "a batch did not write it");
    assert!(server.requests() == 0 && !folder.join("mine.csv.jsonl").exists());
    assert_eq!(folder.text("rows.csv") + &folder.text("mine.csv"), "input\nainput,output,error\n");

    run("out.csv").ok();
    let ours = folder.text("out.csv");
    folder.write("out.csv", ours.replace("a,a", "a,better"));
    run("out.csv").fails(2, "it has been edited");
    std::fs::rename(folder.join("out.csv"), folder.join("kept.csv")).unwrap();
    run("out.csv").ok();
    assert!(folder.text("kept.csv").contains("better"));
    assert_eq!((folder.text("out.csv"), server.requests()), (ours, 1));
}

#[test]
fn a_file_that_is_saved_during_the_run_is_noticed() {
    for (name, code, words) in
        [("out.csv", 2, "left as it is"), ("rows.csv", 1, "the rows changed")]
    {
        let folder = folder(TEXT);
        let (path, draft) = (folder.join(name), folder.join("saved"));
        let server = Server::new(move |_| {
            std::fs::write(&draft, "input\nmine")
                .and_then(|()| std::fs::rename(&draft, &path))
                .unwrap();
            Response::chat("ok")
        });
        batch(folder.write("rows.csv", "input\na"), &server, "rows.csv --output out.csv")
            .run()
            .fails(code, words);
        assert_eq!(folder.text(name), "input\nmine");
        assert!(folder.text("out.csv.jsonl").contains("\"ok\""));
    }
}

#[test]
#[ignore = "needs soffice"]
fn libreoffice_opens_the_table_as_it_is_meant() {
    let answer = r#"{"sum": "=1+1", "text": "Grüße;\n\"été\"", "n": -5, "x": 1.5}"#;
    // The filter's options are the separator, the quote, UTF-8, the first line, no formats and the locale.
    for (rows, options) in
        [("input,b\ncafé,c\n", "44,34,76,1,,1033"), ("input;b\ncafé;c\n", "59,34,76,1,,1031")]
    {
        let folder = folder(JSON);
        table(&folder, rows, &[answer], "out.csv");
        let office = Program::new("soffice").dir(&folder).env("HOME", &*folder);
        let office = office.env("PATH", std::env::var_os("PATH").unwrap());
        office
            .arg(format!("--infilter=CSV:{options}"))
            .args("--headless --convert-to fods out.csv")
            .run()
            .ok();
        let sheet = folder.text("out.fods");
        let cells = [
            "<text:p>café<",
            "=1+1</text:p>",
            "<text:p>Grüße;</text:p>",
            "été",
            "office:value=\"-5\"",
            "office:value=\"1.5\"",
        ];
        for cell in cells {
            assert!(
                sheet.contains(cell),
                "{cell}: {}",
                &sheet[sheet.find("<office:body>").unwrap()..]
            );
        }
        assert!(!sheet.contains("table:formula") && sheet.matches("<table:table-row").count() == 2);
    }
}
