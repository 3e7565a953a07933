//! A batch resumes by what its rows ask.

use std::collections::HashSet;

use include_commands_tests::{Folder, Program, Response, Server, built, wait_until};
use serde_json::{Value, json};

const COMMAND: &str =
    "== commands/x.md\n---\nargs.to.default = 'A'\n---\n{{ args.to }} {{ input }}";

pub fn lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// A row for each word.
pub fn rows(words: &str) -> String {
    words.split(' ').map(|word| format!("{}\n", json!({ "input": word }))).collect()
}

/// The answers of a log, with their row numbers, in the order of the rows.
pub fn answers(folder: &Folder, log: &str) -> String {
    let mut lines = lines(&folder.text(log));
    lines.sort_by_key(|line| line["row"].as_u64());
    let shown = |line: &Value| format!("{}={}", line["row"], line["output"].as_str().unwrap());
    lines.iter().map(shown).collect::<Vec<_>>().join(", ")
}

fn batch(folder: &Folder, server: &Server, args: &str) -> Program {
    Program::of(folder, "x --batch rows --output out --jobs 1").args(args).against(server)
}

/// Its answers end in the number of their request.
fn counting() -> Server {
    Server::new(|request| Response::chat(&format!("{} #{}", request.text(), request.number)))
}

#[test]
fn only_rows_that_changed_are_asked_and_no_answer_is_lost() {
    let (server, folder) = (counting(), Folder::new(COMMAND));
    let run = |words| {
        batch(folder.write("rows", rows(words)), &server, "").run().ok();
        answers(&folder, "out")
    };
    assert_eq!(run("a b c d"), "1=A a #0, 2=A b #1, 3=A c #2, 4=A d #3");
    assert_eq!(run("d e c a"), "1=A d #3, 2=A e #4, 3=A c #2, 4=A a #0");
    assert_eq!(answers(&folder, "out.history"), "2=A b #1");
    assert_eq!(run("b a"), "1=A b #1, 2=A a #0");
    assert_eq!(answers(&folder, "out.history"), "1=A d #3, 2=A e #4, 3=A c #2");
    // A line that is taken out of the output is asked again.
    folder.write("out", folder.text("out").lines().nth(1).unwrap());
    assert_eq!(run("b a"), "1=A b #5, 2=A a #0");
}

#[test]
fn equal_rows_each_get_an_answer_and_keep_it() {
    let (server, folder) = (counting(), Folder::new(COMMAND));
    let run = |ids: &[u8]| {
        let row = |id| format!("{}\n", json!({ "id": id, "input": "a" }));
        folder.write("rows", ids.iter().map(row).collect::<String>());
        batch(&folder, &server, "").run().ok();
        answers(&folder, "out")
    };
    assert_eq!(run(&[1, 2]), "1=A a #0, 2=A a #1");
    assert_eq!(run(&[3, 2, 1]), "1=A a #2, 2=A a #1, 3=A a #0");
    assert_eq!(run(&[3, 9, 1]), "1=A a #2, 2=A a #1, 3=A a #0");
    assert_eq!(lines(&folder.text("out"))[1]["id"], 9);
}

#[test]
fn carried_keys_follow_the_rows_and_cost_no_request() {
    let (server, folder) = (Server::echo(), Folder::new(COMMAND));
    for team in ["red", "blue"] {
        folder.write("rows", json!({ "input": "a", "team": team, "row": [1] }).to_string());
        batch(&folder, &server, "").run().ok();
        let line = &lines(&folder.text("out"))[0];
        assert_eq!(
            (&line["row"], &line["carried"]),
            (&json!(1), &json!({ "team": team, "row": [1] }))
        );
        assert_eq!(line.get("checked").is_some(), team == "blue");
        folder.write("out", folder.text("out").replace("}\n", ",\"checked\":true}\n"));
    }
    assert_eq!(server.requests(), 1);
}

#[test]
fn another_model_finishes_the_failed_rows_for_good() {
    let server = Server::new(|request| {
        match (request.json()["model"].as_str().unwrap(), &*request.text()) {
            ("m", "A b" | "A c") => Response::finished("half an ans", "length"),
            (model, text) => Response::chat(&format!("{text} by {model}")),
        }
    });
    let folder = Folder::new(COMMAND);
    folder
        .write("rows", rows("a b c").replace("{\"input\":\"b\"", "{\"id\":\"k\",\"input\":\"b\""));
    for requests in [3, 5] {
        batch(&folder, &server, "").run().fails(4, "row 2, id \"k\": ");
        assert_eq!((answers(&folder, "out"), server.requests()), ("1=A a by m".into(), requests));
        let failed = lines(&folder.text("out.failed"));
        assert_eq!((failed.len(), &failed[0]["id"]), (2, &json!("k")));
        assert_eq!(failed[0]["answer"], "half an ans");
        assert!(failed[0]["error"].as_str().unwrap().contains("token"), "{failed:?}");
    }
    for args in ["--retry-failed --model openai/bigger", ""] {
        batch(&folder, &server, args).run().ok();
        assert_eq!(answers(&folder, "out"), "1=A a by m, 2=A b by bigger, 3=A c by bigger");
        assert!(server.requests() == 7 && !folder.join("out.failed").exists());
    }
    assert_eq!(folder.text("out.history").matches("half an ans").count(), 4);
}

#[test]
fn a_batch_in_which_all_rows_failed_is_finished_for_good_too() {
    let server = Server::new(|request| Response::chat(if request.number < 2 { "" } else { "ok" }));
    let folder = Folder::new(&COMMAND.replacen("args", "output.reask = 0\nargs", 1));
    batch(folder.write("rows", rows("a b")), &server, "").run().fails(4, "2 failed");
    batch(&folder, &server, "--retry-failed --model openai/bigger").run().ok();
    batch(&folder, &server, "").run().ok();
    assert_eq!(server.requests(), 4);
}

#[test]
fn paying_for_most_rows_again_takes_redo() {
    for change in ["--to B", "--model openai/other", "--set temperature=0.5"] {
        let (server, folder) = (counting(), Folder::new(COMMAND));
        batch(folder.write("rows", rows("a b c")), &server, "").run().ok();
        let before = folder.text("out");
        batch(&folder, &server, change)
            .run()
            .fails(2, "3 of 3 rows would be paid for again\n`--redo`");
        assert_eq!((folder.text("out"), server.requests()), (before.clone(), 3));
        for _ in 0..2 {
            batch(&folder, &server, change).arg("--redo").run().ok();
            assert!(answers(&folder, "out").ends_with("c #5") && server.requests() == 6);
            assert_eq!(folder.text("out.history"), before);
        }
        batch(&folder, &server, "").run().ok();
        assert_eq!((folder.text("out"), server.requests()), (before, 6));
    }
}

#[test]
fn no_rows_or_flags_at_odds_leave_the_output_alone() {
    let (server, folder) = (Server::echo(), Folder::new(COMMAND));
    batch(folder.write("rows", rows("a b")), &server, "").run().ok();
    batch(&folder, &server, "--redo --retry-failed").run().fails(2, "cannot be used with");
    batch(folder.write("rows", ""), &server, "").run().fails(1, "there are no rows");
    assert_eq!(answers(&folder, "out"), "1=A a, 2=A b");
}

#[test]
fn columns_with_the_same_header_are_all_carried() {
    let (server, folder) = (Server::echo(), Folder::new(COMMAND));
    batch(folder.write("rows", "note,input,note,,\n1,a,2,3,4"), &server, "").run().ok();
    let carried = json!({ "note": "1", "note#2": "2", "": "3", "#2": "4" });
    assert_eq!(lines(&folder.text("out"))[0]["carried"], carried);
}

#[test]
fn a_limit_takes_no_redo_and_costs_no_answer() {
    let (server, folder) = (Server::echo(), Folder::new(COMMAND));
    folder.write("rows", rows("a b c d e"));
    for (args, count) in [("--limit 2", 2), ("", 5), ("--limit 1", 5)] {
        batch(&folder, &server, args).run().ok();
        assert_eq!((lines(&folder.text("out")).len(), server.requests()), (count, count));
    }
}

#[test]
fn rows_from_a_pipe_resume_too() {
    let (server, folder) = (counting(), Folder::new(COMMAND));
    for words in ["a b", "c b a"] {
        Program::of(&folder, "x --batch - --output out --jobs 1")
            .against(&server)
            .pipe(rows(words))
            .ok();
    }
    assert_eq!(answers(&folder, "out"), "1=A c #2, 2=A b #1, 3=A a #0");
}

#[test]
fn a_file_of_version_0_1_0_resumes_after_a_sort_and_under_any_name() {
    let before = include_str!("../fixture/batch-0.1.0.jsonl");
    for name in ["out", "out.csv"] {
        let (server, folder) =
            (Server::echo(), Folder::new(&COMMAND.replace("{{ input", "1 text {{ input")));
        folder.write(name, before);
        let run = |args| {
            Program::of(&folder, "x --batch rows --output")
                .arg(name)
                .args(args)
                .against(&server)
                .run()
        };
        for words in ["1 2 3 4 5 6 7 8", "4 2 1"] {
            folder.write("rows", rows(words));
            run("--retry-failed --model openai/bigger").fails(2, "version 0.1.0");
        }
        run("").ok();
        assert_eq!(answers(&folder, name), "1=A 1 text 4, 2=A 1 text 2, 3=A 1 text 1");
        assert_eq!(answers(&folder, &format!("{name}.history")), "3=A 1 text 3");
        assert_eq!(server.requests(), 1);
    }
}

#[test]
fn the_rows_and_files_that_are_not_ours_are_never_touched() {
    let (server, folder) = (Server::echo(), Folder::new(COMMAND));
    batch(folder.write("rows", rows("a")), &server, "").run().ok();
    let line = folder.text("out").replace("\"id\"", "\"input\":\"b\",\"id\"");
    std::fs::hard_link(folder.write("both", &line).join("both"), folder.join("link")).unwrap();
    for output in ["both", "link"] {
        let program = Program::of(&folder, "x --redo --batch both --output").arg(output);
        program.against(&server).run().fails(2, "it holds the rows");
    }
    assert_eq!(folder.text("both"), line);
    for name in ["out.failed", "out.history"] {
        batch(folder.write(name, "my notes"), &server, "--redo --to B").run().fails(2, name);
        assert_eq!(folder.text(name), "my notes");
        std::fs::remove_file(folder.join(name)).unwrap();
    }
    folder.write("out", folder.text("out").replace("\"version\":2", "\"version\":3"));
    batch(&folder, &server, "--redo").run().fails(2, "a newer version");
    assert_eq!(server.requests(), 1);
}

/// The next number below `end`.
fn random(state: &mut u64, end: usize) -> usize {
    *state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
    (*state >> 33) as usize % end
}

#[test]
fn kills_and_edits_leave_the_right_answer_beside_each_row() {
    const JOBS: usize = 4;
    const KILLS: usize = 24;
    for (mut seed, output, log) in [(1, "out", "out"), (2, "out.csv", "out.csv.jsonl")] {
        let (server, folder, seed) = (Server::echo(), Folder::new(COMMAND), &mut seed);
        let mut texts: Vec<_> = (0..400).map(|number| format!("t{number}")).collect();
        let mut seen: HashSet<_> = texts.iter().cloned().collect();
        let program = || {
            let args = "run commands x --batch rows.csv --jobs 4 --output";
            Program::new(built("include-commands"))
                .dir(&folder)
                .args(args)
                .arg(output)
                .against(&server)
        };
        for kill in 0..KILLS {
            let at = random(seed, texts.len());
            texts[at] = format!("edited{kill}");
            texts.insert(random(seed, 300), format!("added{kill}"));
            seen.extend(texts.iter().cloned());
            texts.remove(random(seed, 300));
            if kill % 3 == 0 {
                (1..texts.len()).for_each(|at| texts.swap(at, random(seed, at + 1)));
            }
            folder.write("rows.csv", format!("input\n{}\n", texts.join("\n")));
            let (until, mut child) = (server.requests() + random(seed, 20), program().spawn());
            match kill % 4 {
                // While it reads and rewrites its files.
                0 => std::thread::sleep(std::time::Duration::from_millis(random(seed, 60) as u64)),
                _ => wait_until("a part is done", || {
                    server.requests() >= until || child.try_wait().unwrap().is_some()
                }),
            }
            child.kill().and_then(|()| child.wait()).unwrap();
        }
        program().run().ok();
        let expected: Vec<_> = (1..).zip(&texts).map(|(row, it)| format!("{row}=A {it}")).collect();
        assert_eq!(answers(&folder, log), expected.join(", "));
        let asked: HashSet<_> = server.received().iter().map(|request| request.text()).collect();
        assert!(asked.len() <= seen.len() && server.requests() <= asked.len() + KILLS * JOBS);
        if output != log {
            let table: String = texts.iter().map(|it| format!("{it},A {it},\r\n")).collect();
            assert_eq!(folder.text(output), format!("\u{feff}input,output,error\r\n{table}"));
        }
        let mut names = folder.read_dir().unwrap().map(|file| file.unwrap().file_name());
        assert!(!names.any(|name| name.to_string_lossy().ends_with(".draft")));
    }
}
