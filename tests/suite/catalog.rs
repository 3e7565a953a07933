//! `/name …` in a host program.

use include_commands::catalog::{CatalogBuilder, ExpandError, Expansion, Lint, Source};
use include_commands::{Catalog, Trust};
use include_commands_tests::{Folder, Program, built};

use crate::fixture::COMMANDS;

fn message(catalog: &Catalog, typed: &str) -> Option<String> {
    catalog.expand(typed).unwrap().map(|expansion| expansion.message)
}

#[test]
fn the_first_source_with_a_name_wins() {
    let order = [
        "managed",
        "host",
        "project/sub/.agents/commands",
        "project/sub/.cogitator/commands",
        "project/sub/.claude/commands",
        "project/.agents/commands",
        "project/.claude/commands",
        "home/.agents/commands",
        "home/.claude/commands",
    ];
    let root = Folder::new("== .claude/commands/x.md\nabove the project");
    order.iter().for_each(|folder| _ = root.write(format!("{folder}/x.md"), folder));
    let project = Catalog::builder().home(root.join("home")).project(
        root.join("project"),
        root.join("project/sub"),
        Trust::Trusted,
    );
    let sources = project.folder(root.join("host")).managed(root.join("managed"));
    for folder in order {
        assert_eq!(message(&sources.clone().build(), "/x").unwrap(), folder);
        let with_code = message(&sources.clone().command("x", "code").build(), "/x").unwrap();
        assert_eq!(with_code, if folder == "managed" { folder } else { "code" });
        std::fs::remove_file(root.join(folder).join("x.md")).unwrap();
    }
    assert_eq!(message(&sources.build(), "/x"), None);
}

const PROJECT: &str = "
== .claude/commands/good.md
---
argument-hint: [a] [b]
---
Good $ARGUMENT in ${CLAUDE_PROJECT_DIR}
== .claude/commands/broken.md
---
allowed-tools: Bash(
---
Body
";

#[test]
fn an_untrusted_project_is_never_opened() {
    let root = Folder::new(PROJECT);
    // Whatever looked at the folder would report the broken file, or this.
    std::os::unix::fs::symlink(".", root.join(".claude/commands/loop")).unwrap();
    let catalog = Catalog::builder().project(&*root, &*root, Trust::Untrusted).build();
    assert_eq!((catalog.list().len(), catalog.diagnostics()), (0, &[][..]));
}

#[test]
fn a_broken_file_is_skipped_and_the_rest_works() {
    let root = Folder::new(PROJECT);
    let catalog = Catalog::builder().project(&*root, &*root, Trust::Trusted).build();
    assert_eq!(
        message(&catalog, "/good").unwrap(),
        format!("Good $ARGUMENT in {}", root.display())
    );
    assert_eq!(message(&catalog, "/broken"), None);
    let found: Vec<_> = catalog.diagnostics().iter().map(|it| (it.is_error(), it.lint)).collect();
    assert_eq!(
        found,
        [(true, None), (false, Some(Lint::RepairedYaml)), (false, Some(Lint::NearMiss))]
    );
    let listing = &catalog.list()[0];
    assert_eq!(
        (listing.hint.as_deref(), &listing.source),
        (Some("[a] [b]"), &Source::Project(root.join(".claude/commands/good.md")))
    );

    let shadowed = Catalog::builder()
        .command("broken", "Mine")
        .project(&*root, &*root, Trust::Trusted)
        .build();
    assert!(shadowed.diagnostics().iter().all(|it| !it.is_error()));
}

#[test]
fn text_that_names_no_command_is_not_one() {
    let catalog = Catalog::builder().compiled(&COMMANDS).build();
    for typed in ["/Git", " /git", "/git/review", "/usr/bin/env", "git", "/", "/transcribe"] {
        assert_eq!(message(&catalog, typed), None, "{typed}");
    }
    assert_eq!(message(&catalog, "/git /move").unwrap(), "Show the state of /move");
}

#[test]
fn an_expansion_has_its_settings_and_survives_a_checkpoint() {
    let expansion = Catalog::builder()
        .compiled(&COMMANDS)
        .build()
        .expand("/migrate  7 main ")
        .unwrap()
        .unwrap();
    let stored = serde_json::json!({
        "name": "migrate", "arguments": "7 main", "lead": [], "source": { "kind": "code" },
        "message": "Move 7 to main in ${CLAUDE_PROJECT_DIR} (7 main), as 7 asks", "model": "sonnet", "effort": "high",
        "allowed_tools": [{ "tool": "Bash", "pattern": "gh issue view *" }, { "tool": "Read", "pattern": null }],
        "disallowed_tools": [{ "tool": "Write", "pattern": null }],
    });
    assert_eq!(serde_json::to_value(&expansion).unwrap(), stored);
    assert_eq!(serde_json::from_value::<Expansion>(stored).unwrap(), expansion);
}

#[test]
fn a_toml_command_takes_its_required_arguments_and_then_its_input() {
    let file = "---\nargs.n = { type = 'integer', required = true }\nargs.f = { type = 'file', required = true }\n---\n{{ args.n }} {{ args.f }}";
    let catalog = Catalog::builder().compiled(&COMMANDS).command("file", file).build();
    assert_eq!(
        message(&catalog, "/translate 'Old Norse' it's  \"here\"").unwrap(),
        "Translate into Old Norse: it's  \"here\""
    );
    assert_eq!(message(&catalog, "/file 1 Cargo.toml").unwrap(), "1 Cargo.toml");
    let kinds = catalog.expand("/kinds").unwrap().unwrap();
    assert_eq!(
        (kinds.lead.len(), &*kinds.message),
        (3, crate::fixture::Kinds::new().render().text())
    );
    assert_eq!(catalog.expand("/translate Dutch"), Err(ExpandError::NoInput));
    assert_eq!(catalog.expand("/kinds more"), Err(ExpandError::Leftover("more".into())));
    assert_eq!(
        catalog.expand("/translate").unwrap_err().to_string(),
        "the argument `language` is required"
    );
    assert_eq!(
        catalog.expand("/file x y").unwrap_err().to_string(),
        "invalid value for `n`: expected a whole number"
    );
}

#[test]
fn a_found_file_reaches_out_only_if_the_host_allows_it() {
    let root = Folder::new(
        "== secret.md\nsecret\n== scope/commands/env.md\n---\nsystem = 'x'\n---\n{{ env.CARGO_PKG_NAME }}\n\
         == scope/commands/path.md\n---\npartials.p = '../secret.md'\n---\n{{ partials.p }}\n\
         == scope/commands/link.md\n---\npartials.p = 'link.md'\n---\n{{ partials.p }}",
    );
    std::os::unix::fs::symlink("../secret.md", root.join("scope/link.md")).unwrap();
    let names = |sources: CatalogBuilder| {
        sources
            .folder(root.join("scope/commands"))
            .build()
            .list()
            .into_iter()
            .map(|it| it.name)
            .collect::<Vec<_>>()
    };
    assert_eq!(names(Catalog::builder()), [""; 0]);
    assert_eq!(names(Catalog::builder().allow_env()), ["env"]);
    assert_eq!(names(Catalog::builder().allow_outside_files()), ["link", "path"]);
}

#[test]
fn the_example_host_shows_a_menu_and_expands() {
    let root = Folder::new(PROJECT);
    let session = |args| {
        Program::new(built("prompt-loop"))
            .dir(&root)
            .args(args)
            .pipe("/\n/explain a.rs\n/usr/bin/env\n")
            .ok()
    };
    let trusted = session("--trust");
    assert!(
        trusted.contains("/good [a] [b]")
            && trusted.contains("/a.rs is for")
            && trusted.contains("> /usr/bin/env"),
        "{trusted}"
    );
    assert!(!session("").contains("/good"));
}

#[test]
fn a_broken_managed_command_is_not_replaced_by_a_projects() {
    let root = Folder::new(
        "== managed/deploy.md\n---\ndisallowed-tools: Bash(\n---\nx\n== .claude/commands/deploy.md\nMine",
    );
    let catalog = Catalog::builder()
        .managed(root.join("managed"))
        .project(&*root, &*root, Trust::Trusted)
        .build();
    assert_eq!((message(&catalog, "/deploy"), catalog.diagnostics().len()), (None, 1));
}
