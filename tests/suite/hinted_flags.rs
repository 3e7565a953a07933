//! The flags that an `argument-hint` shows.

use clap::{Arg, ArgAction, Command, FromArgMatches, Subcommand};
use include_commands::Invocation;
use include_commands_tests::{Program, repository};

include_commands::include_commands!("agent/commands", allow = ["unwatched"]);

fn tool(args: &str) -> Program {
    Program::of(&repository().join("tests/agent"), args)
}

#[test]
fn a_hinted_flag_is_a_word_in_its_place() {
    let cases = [
        ("a --amend b", "a|--amend|a --amend b"),
        ("--depth=3 --depth 4", "--depth=3|--depth|--depth=3 --depth 4"),
        ("-f --no-sign --sign -f", "-f|--no-sign|-f --no-sign --sign -f"),
        ("--amend --no-input a --depth= -- --dry-run", "--amend|a|--amend a --depth= --dry-run"),
    ];
    for (words, text) in cases {
        let ran = tool("commit --print").args(words).run();
        assert_eq!((&*ran.stdout, &*ran.stderr), (&*format!("{text}|low\n"), ""));
    }
    tool("commit --other").run().fails(2, "go after '--'");
}

#[test]
fn our_own_option_wins_and_says_how_to_pass_the_word() {
    let ran = tool("commit a --dry-run").run();
    assert!(ran.stderr.contains("write `-- --dry-run`"), "{ran:?}");
    assert_eq!(ran.json()["messages"][0]["content"], "a|$1|a|low");
    assert_eq!(tool("--dry-run commit a").run().stderr, "");
    tool("commit -m fix").run().fails(2, "write `-- -m`");
    tool("commit -m").run().fails(2, "write `-- -m`");
    tool("commit --help").run().says(0, "write `-- --dry-run`");
}

#[test]
fn an_invocation_takes_them_too_and_leaves_the_hosts_options() {
    let force = Arg::new("force").short('f').global(true).action(ArgAction::SetTrue);
    let host = Invocation::<Commands>::augment_subcommands(Command::new("host").arg(force));
    host.clone().debug_assert();
    let matches = host.get_matches_from("host commit --dry-run a -f --depth=1 -m b".split(' '));
    let invocation = Invocation::<Commands>::from_arg_matches(&matches).unwrap();
    assert_eq!(invocation.words(), ["--dry-run", "a", "--depth=1", "-m", "b"]);
    assert!(matches.get_flag("force"));
}

#[test]
fn claude_effort_adds_no_field_to_the_struct() {
    assert_eq!(Commit.render("a b").text(), "a|b|a b|low");
}
