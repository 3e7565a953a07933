//! Which word of a call each `$N` takes.

use include_commands::Catalog;
use include_commands::catalog::{Lint, Options, Severity};
use include_commands_tests::{Folder, Program};

#[test]
fn a_lost_first_word_is_an_error_that_names_one_based() {
    for body in ["Review $1 at $2", "Review $2", "Run:\n```sh\ngh pr view $1\n```"] {
        let folder = Folder::new(&format!("== commands/x.md\n{body}"));
        Program::tool(&folder, "check").run().fails(2, "`one_based`");
    }
    let folder = Folder::new("== commands/x.md\nReview $1 at $2");
    let printed =
        |options: &str| Program::tool(&folder, &format!("run {options} commands x A B --print"));
    assert_eq!(printed("--one-based").run().ok(), "Review A at B\n");
    assert_eq!(printed("--allow one-based").run().ok(), "Review B at $2\n");
}

#[test]
fn a_catalog_expands_as_claude_code_does_and_reports_the_lost_word() {
    let catalog = Catalog::builder().command("x", "Review $1 at $2").build();
    assert_eq!(catalog.expand("/x A B").unwrap().unwrap().message, "Review B at $2");
    let found: Vec<_> = catalog.diagnostics().iter().map(|it| (it.severity, it.lint)).collect();
    assert_eq!(found, [(Severity::Warning, Some(Lint::OneBased))]);
}

#[test]
fn one_based_leaves_a_file_that_counts_from_zero_alone() {
    let cases = [
        ("$0 $1", "A B"),
        ("$1 $2 $ARGUMENTS[0]", "A B A"),
        ("$1 for $0.50", "A for $0.50"),
        ("$1\n```sh\necho $0\n```", "A\n```sh\necho $0\n```"),
        ("```sh\nshow $0 $1\n```", "```sh\nshow A B\n```"),
    ];
    for (body, expanded) in cases {
        let catalog = Catalog::builder().options(Options::default().one_based()).command("x", body);
        assert_eq!(catalog.build().expand("/x A B").unwrap().unwrap().message, expanded);
    }
}

#[test]
fn new_sets_one_based_only_where_it_is_needed() {
    let home =
        Folder::new("== old/x.md\nReview $1\n== old/y.md\nFix $0\n== new/x.md\nReview $0 at $1");
    for (from, is_set) in [("old", true), ("new", false)] {
        Program::tool(&home, &format!("new from-{from} --from {from}")).run().ok();
        assert_eq!(home.text(&format!("from-{from}/src/main.rs")).contains("one_based"), is_set);
    }
}
