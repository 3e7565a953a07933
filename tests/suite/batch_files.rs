//! `--each`: a row for each file.

use include_commands_tests::{Folder, Program, Response, Server};
use serde_json::json;

use crate::batch_rows::{Reports, answers, prompts};
use crate::media::{PDF, PNG};

const COMMANDS: &str = "== commands/x.md\n---\nargs.f.type = 'file'\ninput.allow_empty = true\n---\n\
    {{#if args.f}}f={{ args.f }}{{/if}}{{ input }}\n\
    == commands/scan.md\n---\nargs.page = { type = 'image', required = true }\nargs.to.required = true\n---\n{{ args.page }}{{ args.to }}\n\
    == commands/plain.md\n---\ndescription = 'x'\n---\nHello";

#[test]
fn a_folder_gives_its_files_in_order_without_hidden_ones_or_the_output() {
    let (server, folder) = (Server::echo(), Folder::new(COMMANDS));
    for name in ["in/b", "in/a/z", "in/.hidden", "in/.git/x", "in/c", "first"] {
        folder.write(name, name);
    }
    let run = |args| {
        let program = Program::of(&folder, "x --each first in in/b --jobs 1 --output ./in/out");
        program.args(args).against(&server).run().ok()
    };
    run("--limit 2");
    assert_eq!(server.requests(), 2);
    run("");
    let expected = ["first", "in/a/z", "in/b", "in/c"].map(|it| (it.to_owned(), it.to_owned()));
    assert_eq!((answers(&folder.text("in/out")), server.requests()), (expected.to_vec(), 4));
}

#[test]
fn a_file_is_the_input_or_an_argument_and_a_bad_one_fails_alone() {
    let folder = Folder::new(COMMANDS);
    folder.write("in/a.png", PNG).write("in/b.pdf", PDF).write("in/c", b"\xff").write("t", "text");
    let run = |args: &str| Program::of(&folder, args).arg("--dry-run").run();
    let stdout = run("x --each in").reports(1, "`in/c` is not text").stdout;
    assert!(stdout.contains("data:image/png") && stdout.contains("data:application/pdf"));
    assert!(run("scan --to A --each in/a.png").ok().contains("data:image/png"));
    assert_eq!(prompts(&run("x --each t --column f=file")), ["f=text"]);

    run("scan --each in").fails(2, "`--each` needs `--to`");
    run("plain --each in").fails(2, "takes no input and no file");
    run("x --each t missing").fails(1, "cannot read `missing`");
    run("x --each t --column f=other").fails(2, "`--column` only names");
    run("x --each t --batch t").fails(2, "each gives the rows");
    run("x --batch in").fails(1, "is a folder; `--each`");
    run("x --limit 1").fails(2, "need `--batch` or `--each`");
}

#[test]
fn recordings_are_uploaded_under_their_names() {
    let server = Server::new(|request| {
        let body = String::from_utf8_lossy(&request.body);
        let is_first = body.contains("a.wav") && body.contains("RIFF one");
        Response::status(200, json!({ "text": if is_first { "one" } else { "two" } }))
    });
    let folder = Folder::new("== a.wav\nRIFF one\n== b.wav\nRIFF two");
    let program =
        Program::quill("transcribe --model openai/gpt-transcribe --jobs 1 --each a.wav b.wav");
    let lines = program.env("OPENAI_BASE_URL", &server.url).dir(&folder).run().ok();
    assert_eq!(answers(&lines), [("a.wav".into(), "one".into()), ("b.wav".into(), "two".into())]);
}
