//! The generated program.

use std::io::{BufRead, BufReader, Read, Write};

use include_commands_tests::{
    Folder, Program, Response, Server, closed_port, repository, wait_until,
};
use serde_json::json;

fn fixture(args: &str) -> Program {
    Program::of(&repository().join("tests/fixture"), args)
}

#[test]
fn stdout_holds_the_answer_and_nothing_else() {
    let server = Server::answering([Response::chat("\n Bonjour \x1b[0m\n")]);
    let ran = Program::quill("translate -l French")
        .against(&server)
        .env("OPENAI_API_KEY", "k\r")
        .pipe("Hello");
    assert_eq!((ran.code, &*ran.stdout, &*ran.stderr), (0, "Bonjour \x1b[0m\n", ""));
    let request = &server.received()[0];
    assert_eq!(
        (&*request.line, &*request.headers["authorization"]),
        ("POST /v1/chat/completions", "Bearer k")
    );
    assert_eq!(
        request.json(),
        Program::quill("translate -l French --dry-run").against(&server).pipe("Hello").json()
    );
    assert_eq!(server.requests(), 1);
}

#[test]
fn info_adds_the_model_the_time_and_the_tokens() {
    let stderr = Program::quill("-v info summarize").against(&Server::echo()).pipe("x").stderr;
    snapbox::assert_data_eq!(stderr, "info: m-1 answered in [..] s, 7 tokens in, 3 out\n");
}

#[test]
fn each_kind_of_failure_has_its_exit_code() {
    let server = Server::answering([Response::status(400, "no"), Response::chat("not JSON")]);
    let run = |args, input| Program::quill(args).against(&server).pipe(input);
    run("classify", " \n").fails(1, "the input is blank");
    run("classify missing.txt", "").fails(1, "cannot read `missing.txt`");
    run("clasify", "x").fails(2, "'classify'");
    run("translate --langage x", "x").fails(2, "'--language'");
    run("translate", "x").fails(2, "--language");
    run("translate -l x --tone forml", "x").fails(2, "'formal'");
    run("summarize -n 21", "x").fails(2, "from 1 to 20");
    run("git", "x").fails(2, "review  Review a diff");
    assert_eq!(server.requests(), 0);
    run("classify", "x").fails(3, "400 Bad Request: no");
    run("classify", "x").fails(4, "the answer is not JSON");
}

#[test]
fn a_wrong_set_up_fails_before_the_input_is_read() {
    fixture("unset --model openai/m").run_without_reading().fails(2, "`FIXTURE_UNSET` is not set");
    Program::quill("classify --model nonsense")
        .run_without_reading()
        .fails(2, "unknown model `nonsense`");
    Program::quill("classify").run_without_reading().fails(2, "`--model` or QUILL_MODEL");
    Program::quill("classify --model sonnet")
        .run_without_reading()
        .fails(2, "`ANTHROPIC_API_KEY` is not set");
    Program::quill("classify --model openai/m")
        .env("OPENAI_BASE_URL", "localhost:1")
        .run_without_reading()
        .fails(2, "OPENAI_BASE_URL");
    Program::quill("git review -g missing.md --print").run_without_reading().fails(1, "missing.md");
}

#[test]
fn a_command_without_input_never_touches_stdin() {
    assert!(fixture("kinds --print").run_without_reading().ok().starts_with("level -1"));
}

#[test]
fn every_kind_of_argument_has_its_flag() {
    let args = "kinds --lang C# --level -3 --count -7 --type partials/rules.md --loud --polite=false --tag a --tag b --size 4 --print";
    let expected = "level -3, loud true\ncount -7\n- a!\n- b!\nKeep {{#raw}}{{ braces }}{{/raw}}.\n<4>\n${{ matrix.os }} {{ open\n";
    assert_eq!(fixture(args).run().ok(), expected);
}

#[test]
fn each_input_mode_reads_its_source() {
    let command = |name, keys| {
        format!("== commands/{name}.md\n---\n[input]\n{keys}\n---\n<{{{{ input }}}}>\n")
    };
    let modes = [
        command("stdin", ""),
        command("file", "mode = 'file'"),
        command("either", "mode = 'stdin_or_file'"),
        command("empty", "allow_empty = true"),
    ];
    let folder = Folder::new(&modes.concat());
    folder.write("in.txt", "file");
    let run = |args| Program::of(&folder, args).arg("--print").pipe("pipe");
    for (args, text) in [
        ("stdin", "pipe"),
        ("file in.txt", "file"),
        ("file -", "pipe"),
        ("either", "pipe"),
        ("either in.txt", "file"),
        ("empty --no-input", ""),
    ] {
        assert_eq!(run(args).ok(), format!("<{text}>\n"), "{args}");
    }
    run("file").fails(2, "<FILE>");
    run("stdin in.txt").fails(2, "unexpected argument");
}

#[test]
fn options_are_heard_on_both_sides_unless_the_command_has_the_name() {
    let folder = Folder::new(
        "== commands/car/sell.md\n---\nargs.model.required = true\n---\nSell a {{ args.model }}",
    );
    let request =
        Program::of(&folder, "--model openai/a car --dry-run sell --model T").run().json();
    assert_eq!(
        request,
        json!({ "model": "a", "messages": [{ "role": "user", "content": "Sell a T" }] })
    );
    assert_eq!(
        Program::quill("--model openai/a classify --model openai/b --dry-run").pipe("x").json()["model"],
        "b"
    );
    Program::quill("--dry-run mcp serve").run().fails(2, "takes no `--dry-run`");
}

#[test]
fn a_dry_run_needs_no_model_and_no_key() {
    let folder = Folder::new("== commands/x.md\n---\nmodel = 'qwen-fast'\n---\nHi");
    assert_eq!(Program::of(&folder, "x --dry-run").run().json()["model"], "qwen-fast");
    assert_eq!(
        Program::of(&folder, "x --dry-run --model opus").run().json()["model"],
        "claude-opus-5-6"
    );
    Program::of(&folder, "x --dry-run --model nonsense").run().fails(2, "unknown model");
}

#[test]
fn a_word_that_names_a_child_picks_the_child() {
    let print = |args| fixture("--print").args(args).pipe("diff");
    assert_eq!(print("git review").ok(), "Review: diff\n");
    assert_eq!(print("/git:review").ok(), "Review: diff\n");
    assert_eq!(print("git --no-input status review").ok(), "Show the state of status review\n");
    assert_eq!(print("git --no-input -- review").ok(), "Show the state of review\n");
    assert_eq!(print("/help --no-input").ok(), "The command help\n");
    print("git status --stream review").fails(2, "would be lost");
}

#[test]
fn a_claude_command_takes_the_shells_words_and_a_pipe() {
    let server = Server::echo();
    let request = Program::quill("fix-issue")
        .arg("1 'a'")
        .args("--dry-run -- --b")
        .against(&server)
        .pipe("log")
        .json();
    let content = request["messages"][0]["content"].as_str().unwrap();
    assert!(
        content.starts_with("Read issue #1 'a' with")
            && content.ends_with("in full: 1 'a' --b\n\nlog"),
        "{content}"
    );
    Program::quill("fix-issue 1 --b").against(&server).run().fails(2, "go after '--'");
    assert_eq!(server.requests(), 0);
    let sent = Program::quill("fix-issue 1 --no-input").against(&server).run_without_reading();
    assert_eq!(
        (sent.code, sent.stderr.matches("warning:").count(), sent.stderr.contains("`--print`")),
        (0, 1, true)
    );
    assert_eq!(Program::quill("fix-issue 1 -v error").against(&server).run().stderr, "");
}

#[test]
fn the_project_root_is_the_checkout_and_the_thread_id_is_fresh() {
    let folder = Folder::new(
        "== .git/HEAD\n== sub/commands/x.md\n${CLAUDE_PROJECT_DIR} ${CLAUDE_SESSION_ID}",
    );
    let print = || Program::of(&folder.join("sub"), "x --print").run().ok();
    assert_eq!(print().strip_prefix(&format!("{} ", folder.display())).unwrap().trim().len(), 36);
    assert_ne!(print(), print());
}

#[test]
fn the_users_config_replaces_a_compiled_file_and_the_working_directory_does_not() {
    let (server, (closed, _guard)) = (Server::echo(), closed_port());
    let backend = |url: &str| format!("type = 'openai-compatible'\nbase_url = '{url}'");
    let folder =
        Folder::new("== commands/x.md\nHi\n== models/default.toml\nbackend = 'local'\nmodel = 'm'");
    folder.write("backends/local.toml", backend(&closed)).write(
        "xdg/include-commands/backends/mine.toml",
        format!("id = 'local'\n{}", backend(&server.url)),
    );
    Program::of(&folder, "x").run().fails(3, "cannot connect");
    Program::of(&folder, "x").env("XDG_CONFIG_HOME", "xdg").run().fails(3, "cannot connect");
    assert_eq!(
        Program::of(&folder, "x").env("XDG_CONFIG_HOME", folder.join("xdg")).run().ok(),
        "Hi\n"
    );
    assert_eq!(Program::of(&folder, "x --config-dir xdg/include-commands").run().ok(), "Hi\n");
    Program::quill("classify").dir(&folder).pipe("x").fails(2, "no model is named");
    Program::quill("classify --config-dir missing").run().fails(2, "there is no folder");
    folder.write("bad/models/a.toml", "backend = 'nowhere'");
    Program::of(&folder, "x --config-dir bad").run().fails(2, "unknown backend `nowhere`");
}

#[test]
fn stream_writes_text_before_the_answer_is_over() {
    let server = Server::answering([Response::Stall(format!(
        "{}{}",
        Response::STREAM_HEAD,
        Response::delta("first\nsecond")
    ))]);
    let mut child = Program::quill("fix-issue --no-input --stream").against(&server).spawn();
    assert_eq!(
        BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap(),
        "first"
    );
    child.kill().and_then(|()| child.wait()).unwrap();
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let server = Server::answering([Response::Endless(
        Response::STREAM_HEAD.into(),
        Response::delta("more "),
    )]);
    let mut child = Program::quill("summarize --stream").against(&server).spawn();
    child.stdin.take().unwrap().write_all(b"x").unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 4]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}

#[test]
fn a_silent_pipe_gets_a_hint() {
    let mut child = Program::quill("classify --print").spawn();
    let hint = BufReader::new(child.stderr.take().unwrap()).lines().next().unwrap().unwrap();
    assert!(hint.starts_with("hint: waiting for standard input"), "{hint}");
    child.stdin.take().unwrap().write_all(b"late").unwrap();
    assert_eq!(child.wait_with_output().unwrap().stdout, b"late\n");
}

#[test]
#[ignore = "needs tmux"]
fn a_terminal_gets_a_spinner_and_then_harmless_streamed_text() {
    let (release, released) = std::sync::mpsc::channel::<()>();
    let released = std::sync::Mutex::new(released);
    let server = Server::new(move |request| {
        released.lock().unwrap().recv().unwrap();
        assert_eq!(request.json()["stream"], true);
        Response::deltas(&["<think>hm</think>", "Hello \x1b[2J", "there"])
    });
    let folder = Folder::new("");
    let tmux = |args| {
        Program::new("tmux")
            .env("LANG", "C.UTF-8")
            .against(&server)
            .arg("-S")
            .arg(folder.join("socket"))
            .args(args)
    };
    let shows =
        |words: &str| wait_until(words, || tmux("capture-pane -p").run().ok().contains(words));
    let script = format!(
        "{} summarize; echo code $?; sleep 120",
        include_commands_tests::built("quill").display()
    );
    tmux("new-session -d -x 80 -y 24").env("SHELL", "/bin/sh").arg(script).run().ok();
    shows("hint: type the input, and end it with Ctrl-D");
    tmux("send-keys text Enter C-d").run().ok();
    shows("waiting for openai/m");
    release.send(()).unwrap();
    shows("text\nHello \u{fffd}[2Jthere\ncode 0");
    tmux("kill-server").run().ok();
}

#[test]
fn a_result_that_cannot_be_written_exits_1() {
    let folder = Folder::new("== commands/x.md\nHi\n== rows\n{}");
    let tool = ["check", "check --json", "--help", "--version", "new fresh", "trust commands"]
        .map(str::to_owned);
    let program = [
        "--help",
        "--version",
        "x --print",
        "x --dry-run",
        "x --dry-run --batch rows",
        "describe",
        "model list",
        "config schema model",
        "config completions bash",
        "config man /dev/full",
        "mcp serve",
    ];
    for args in tool.into_iter().chain(program.map(|args| format!("run commands {args}"))) {
        let shell = Program::new("sh").arg("-c").arg(format!("exec \"$0\" {args} >/dev/full"));
        let tool = shell.arg(include_commands_tests::built("include-commands")).dir(&folder);
        tool.pipe("a line").fails(1, "cannot write");
    }
}

#[test]
fn the_tip_about_dashes_comes_only_where_a_value_is_due() {
    let tips = |args| {
        let stderr = Program::quill(args).run().fails(2, "unexpected argument").stderr;
        let tips = stderr.lines().filter_map(|line| line.trim().strip_prefix("tip: "));
        tips.collect::<Vec<_>>().join("; ")
    };
    for args in ["--zzz", "translate -l Dutch --zzz", "summarize -z", "doctor --zzz"] {
        assert_eq!(tips(args), "", "{args}");
    }
    assert_eq!(
        tips("translate -l -zzz"),
        "a value that starts with '-' is written '--name=-value'"
    );
    assert_eq!(tips("fix-issue --zzz"), "words that start with '-' go after '--'");
    assert_eq!(tips("summarize --prnt"), "a similar argument exists: '--print'");
}

#[test]
fn lossy_lets_any_command_take_bytes_that_are_not_text() {
    let folder = Folder::new("");
    folder.write("text", b"caf\xe9").write("rows", b"{\"input\": \"caf\xe9\"}");
    for args in
        ["fix-issue 1 --print", "summarize text --print", "summarize --batch rows --dry-run"]
    {
        let run = |more| Program::quill(args).args(more).dir(&folder).pipe(b"caf\xe9");
        run("").fails(1, "`--lossy`");
        assert!(run("--lossy").ok().contains("caf\u{fffd}"), "{args}");
    }
}

#[test]
fn the_tool_prints_a_schema_while_a_prompt_is_broken() {
    let folder =
        Folder::new("== commands/x.md\n---\nmodle = 1\n---\n{{ args.no }}\n== models/m.toml\n=");
    for args in ["config schema command", "-v info config schema model"] {
        assert!(Program::of(&folder, args).run().json()["properties"].is_object());
    }
    Program::of(&folder, "x config schema").run().fails(2, "modle");
}
