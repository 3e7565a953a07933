//! How a shell span runs, and that its arguments stay data.

use std::time::Duration;

use include_commands::{ContextErrorKind, Resolver};
use include_commands_tests::{Folder, Program, Ran, Server, built, wait_until};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::dynamic_context::expand;

fn fence(script: &str) -> String {
    format!("````!\n{script}\n````")
}

fn run(file: &str, options: &str, words: &[&str]) -> (Ran, Folder) {
    let folder = Folder::new(&format!("== commands/x.md\n{file}"));
    let program =
        Program::tool(&folder, "run").args(options).args("commands x --dynamic-context --print --");
    (words.iter().fold(program, Program::arg).run(), folder)
}

fn output(script: &str, words: &[&str]) -> String {
    run(&format!("Got:\n{}", fence(script)), "", words).0.ok()["Got:\n".len()..]
        .trim_end()
        .to_owned()
}

/// Each prints the argument between `<` and `>`.
const QUOTINGS: [&str; 20] = [
    "printf '<%s>' $0",
    "printf '<%s>' $ARGUMENTS",
    "printf %s \\<$ARGUMENTS\\>",
    "printf %s \"<$0>\"",
    "printf %s '<$0>'",
    "printf %s \"$(printf %s '<$0>')\"",
    "printf %s \"$(printf %s \"<$0>\")\"",
    "printf %s \"$( (printf '<%s>' $0) )\"",
    "v=`printf '<%s>' $0`; printf %s \"$v\"",
    "v=$ARGUMENTS; printf '<%s>' \"$v\"",
    "printf %s \"<${unset:-$0}>\"",
    "printf '<%s>' ${unset:-$0}",
    "printf %s \"$(case a in a) printf %s '<$0>';; esac)\"",
    "f() { printf '<%s>' $0; }; f other # it's $0",
    "printf %s \"it's <$0>\" | { dd bs=1 count=5 >/dev/null 2>&1; cat; }",
    "v=\\\\$0; printf '<%s>' \"${v#?}\"",
    "v=\"$$0\"; printf '<%s>' \"${v#?}\"",
    "printf %s \"$(cat <<END\n<$0>\nEND\n)\"",
    "printf %s \"$(cat <<'END'\n<$0>\nEND\n)\"",
    "printf %s \"$(cat <<-\\END\n\t<$0>\n\tEND\n)\"",
];

#[test]
fn an_argument_is_data_in_every_quoting() {
    const PARTS: [&str; 24] = [
        "x; touch canary",
        "$(touch canary)",
        "`touch canary`",
        "'",
        "\"",
        "\\",
        "\n",
        "\nEND\n",
        "-n",
        "--help",
        "*",
        "?",
        " ",
        "\t",
        "$HOME",
        "$1",
        "${",
        ")",
        "&",
        "|",
        "> canary",
        "#",
        "~",
        "é",
    ];
    let spans: Vec<_> = QUOTINGS.iter().map(|script| fence(script)).collect();
    let folder = Folder::new(&format!("== commands/x.md\nGot:\n{}", spans.join("\n")));
    // Where `sh` is Bash, it has more ways to run a word.
    std::fs::create_dir(folder.join("bash")).unwrap();
    std::os::unix::fs::symlink("/bin/bash", folder.join("bash/sh")).unwrap();
    let check = |word: &str, first: &str| {
        let program = Program::of(&folder, "x --dynamic-context --print --").arg(word);
        let printed = program
            .env("PATH", format!("{}:/usr/bin:/bin", folder.join(first).display()))
            .run()
            .ok();
        assert_eq!(printed, format!("Got:\n{}", format!("<{word}>\n").repeat(QUOTINGS.len())));
        assert!(!folder.join("canary").exists());
    };
    ["none", "bash"].into_iter().for_each(|first| check(&PARTS.concat(), first));
    let config = Config {
        cases: 48,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    let words = prop::collection::vec(prop::sample::select(&PARTS[..]), 1..5);
    let each = |(parts, is_bash): (Vec<&str>, bool)| {
        check(&parts.concat(), if is_bash { "bash" } else { "none" });
        Ok(())
    };
    TestRunner::new(config).run(&(words, any::<bool>()), each).unwrap();
}

#[test]
fn words_are_counted_as_a_person_would() {
    assert_eq!(output("printf '<%s>' $ARGUMENTS \"$ARGUMENTS\"", &["a b", "c"]), "<a b><c><a b c>");
    assert_eq!(output("printf '<%s>' a $0 $ARGUMENTS \"$0\"", &[]), "<a><>");
    assert_eq!(output("echo $0 | awk '{print $2}'; echo \"[\\$1]\"", &["a b"]), "b\n[]");
    assert_eq!(output("cat <<'E'\n$HOME `a` \\\n$0\nE\necho end", &["a"]), "$HOME `a` \\\na\nend");
    assert_eq!(output("echo $(( ($0 + 1) * 2 ))", &["-3"]), "-4");
    run("!`echo $(($0))`", "", &["a[$(touch canary)]"]).0.fails(2, "not an integer");

    let folder = Folder::new("");
    let typed = expand("!`printf '<%s>' $ARGUMENTS`", "'a b' c");
    assert_eq!(typed.resolve(&Resolver::new(&*folder, &*folder)).unwrap().message, "<a b><c>");
}

#[test]
fn a_span_that_would_run_its_argument_is_refused() {
    let unsafe_scripts = [
        "eval \"$0\"",
        "v=$0; eval $v",
        "bash -euo pipefail -c \"$0\"",
        "sh -c \"$ARGUMENTS\"",
        "echo $0 | /bin/bash",
        "$ARGUMENTS",
        "A=1 env -i $0",
        "echo \"$($0)\"",
        "if true; then $0; fi",
        "ls | xargs sh -c 'echo $0'",
        "python3 -c 'print(\"$0\")'",
        "sh <<E\n$0\nE",
        "sed \"s/a/$0/\" f",
        "cat <<$0\nE",
        "v=$0; $v",
        "v=$0; w=\"echo ${v}\"; sh -c \"$w\"",
        "for v in $ARGUMENTS; do sh -c \"$v\"; done",
        "echo $0 | while read -r v; do $v; done",
        "set -- $ARGUMENTS; \"$@\"",
        "find . -exec sh -c \"echo $0\" ';'",
        "timeout -s KILL 5 sh -c \"$0\"",
    ];
    for script in unsafe_scripts {
        let (ran, folder) =
            run(&format!("!`touch canary`\n{}", fence(script)), "", &["touch canary"]);
        ran.fails(2, "nothing was run").fails(2, "argument");
        assert!(!folder.join("canary").exists(), "{script}");
    }
    run("!`eval $0`", "--dynamic-context", &[])
        .0
        .fails(2, "error: this shell span will not be run");
    run("!`eval $0`", "--allow unsafe-span", &["echo $((1 + 1))"]).0.says(0, "2");
    for script in [
        "sh check.sh $0",
        "eval ls",
        "node --version; ls $0",
        "a $0 | python3 -m json.tool",
        "awk -v a=$0 1",
        "command -v $0",
        "v=$0; sh \"$HOME/check.sh\" \"$v\"",
        "find $0 -exec grep a {} +",
    ] {
        assert_eq!(expand(&fence(script), "a").dynamic_context.spans[0].refusal, None, "{script}");
    }
}

#[test]
fn bash_calculates_with_no_argument_that_it_would_run() {
    let scripts = [
        "n=$0; echo $((n))",
        "n=$0; [[ $n -gt 1 ]]",
        "[[ $0 -eq 1 ]]",
        "n=$0; echo ${!n}",
        "n=$0; s=abc; echo ${s:n}",
        "echo $(( $(echo $0) ))",
        "printf -v $0 x",
        "[ -v $0 ]",
        "declare -i n; n=$0",
        "RANDOM=$0",
        "echo $0 | while read n; do let n; done",
    ];
    for script in scripts {
        let refusal = |word| expand(&fence(script), word).dynamic_context.spans.remove(0).refusal;
        assert!(refusal("a[$(b)]").is_some_and(|why| why.contains("Bash would run")), "{script}");
        assert_eq!(refusal("2"), None, "{script}");
    }
    assert_eq!(output("n=$0; echo $((n + 1))", &["2"]), "3");
    assert_eq!(output("n=$0; echo \"${n}\"", &["a[$(b)]"]), "a[$(b)]");
}

#[test]
fn bash_runs_what_another_shell_would_misread() {
    let scripts = [
        ("[[ -d . ]] && echo yes || echo no", "yes"),
        ("ls missing &>/dev/null && echo yes || echo no", "no"),
        ("[ a == a ] && echo yes || echo no", "yes"),
        ("echo {a,b} {1..2}", "a b 1 2"),
        ("echo -e 'a\\tb'", "a\tb"),
        ("v=abc; echo ${v/a/x}", "xbc"),
        ("v=(a b); echo $v", "a"),
        ("cat <(echo word)", "word"),
    ];
    for (script, expected) in scripts {
        assert_eq!(output(script, &[]), expected, "{script}");
    }
    for script in ["grep 'a$' f | awk '{a,b}'", "echo ${a:-b} $((1 + 2)) 2>&1", "{ a; }; b '&>'"] {
        assert!(!expand(&fence(script), "").dynamic_context.spans[0].needs_bash, "{script}");
    }
}

#[test]
fn disallowed_tools_keep_every_span_from_running() {
    let with = |rule, words| {
        run(
            &format!("---\ndisallowed-tools: {rule}\n---\n!`touch ran` !`true && echo $0 b`"),
            "",
            words,
        )
    };
    for rule in ["Bash", "Edit, Bash(*)", "Bash(echo:*)", "Bash(echo a *)"] {
        let (ran, folder) = with(rule, &["a"]);
        ran.fails(2, "`disallowed-tools` has `Bash");
        assert!(!folder.join("ran").exists());
    }
    with("Edit, Bash(rm *)", &["a"]).0.says(0, "a b");
}

#[test]
fn both_outputs_count_and_only_a_search_may_find_nothing() {
    assert_eq!(output("echo a; echo b >&2; cat; echo c", &[]), "a\nb\nc");
    for script in ["echo a | grep b", "true && LC_ALL=C grep b /dev/null # none"] {
        assert_eq!(output(script, &[]), "");
    }
    assert_eq!(output("grep b /dev/null || echo none", &[]), "none");
    let server = Server::echo();
    let failures = [
        ("echo broken >&2; exit 3", "failed with exit status: 3\nbroken"),
        ("grep a missing", "No such file"),
        ("false && grep a /dev/null", "`false && grep a /dev/null` failed"),
        ("echo 'open", "nterminated"),
        ("yes", "more than the limit of 16 MiB"),
    ];
    for (script, words) in failures {
        let folder = Folder::new(&format!("== commands/x.md\nSee !`{script}`"));
        Program::of(&folder, "x --dynamic-context").against(&server).run().fails(1, words);
    }
    assert_eq!(server.requests(), 0);
}

/// It leaves an orphan that ignores Ctrl-C, and notes its id.
const STUBBORN: &str = "!`trap '' INT; (sleep 300 & echo $! > id); sleep 300`";

fn has_started(folder: &Folder) -> bool {
    std::fs::read_to_string(folder.join("id")).is_ok_and(|id| id.ends_with('\n'))
}

fn has_ended(folder: &Folder) -> bool {
    let state = std::fs::read_to_string(format!("/proc/{}/stat", folder.text("id").trim()));
    state.map_or(true, |state| state.contains(") Z "))
}

#[test]
fn the_timeout_ends_the_whole_process_group() {
    let folder = Folder::new("");
    let mut timeout = Duration::from_millis(100);
    while !has_started(&folder) {
        timeout *= 2;
        let resolver = Resolver::new(&*folder, &*folder).timeout(timeout);
        assert_eq!(
            expand(STUBBORN, "").resolve(&resolver).unwrap_err().kind,
            ContextErrorKind::TimedOut
        );
    }
    wait_until("the orphan has ended", || has_ended(&folder));
}

#[test]
fn ctrl_c_ends_the_whole_process_group() {
    let folder = Folder::new(&format!("== commands/x.md\n{STUBBORN}"));
    let program = Program::new("env").arg("--default-signal=INT").arg(built("include-commands"));
    let mut child =
        program.dir(&folder).args("run commands x --dynamic-context --print --no-input").spawn();
    wait_until("the span runs", || has_started(&folder));
    Program::new("sh").arg("-c").arg(format!("kill -INT {}", child.id())).run().ok();
    assert!(!child.wait().unwrap().success());
    wait_until("the orphan has ended", || has_ended(&folder));
}
