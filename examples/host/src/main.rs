//! A prompt loop that shows a `/` menu and expands what is typed. Where an agent would start a run,
//! it prints what it would send.
//!
//! The folders of the current project are read only with `--trust`.

use std::io::{self, Write};

use include_commands::catalog::{Expansion, ToolRule};
use include_commands::{Catalog, Trust};

include_commands::include_commands!(["commands", "skills"]);

fn main() -> io::Result<()> {
    let here = std::env::current_dir()?;
    let root = here.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(&here);
    let trust = if std::env::args().any(|word| word == "--trust") {
        Trust::Trusted
    } else {
        Trust::Untrusted
    };
    let mut sources = Catalog::builder().compiled(&COMMANDS).project(root, &here, trust);
    if let Some(home) = std::env::home_dir() {
        sources = sources.home(home);
    }
    let catalog = sources.build();
    for diagnostic in catalog.diagnostics().iter().filter(|diagnostic| diagnostic.is_error()) {
        eprintln!("{diagnostic}\n");
    }

    println!("Type / for the commands.");
    // Only what the person typed is expanded, and before any hook sees it. The output of a tool or
    // a model never comes this way.
    while let Some(typed) = read_line()? {
        match catalog.expand(&typed) {
            _ if typed.trim() == "/" => show_menu(&catalog),
            Ok(Some(expansion)) => start_run(&expansion),
            Ok(None) => println!("{typed}"),
            Err(error) => eprintln!("{error}"),
        }
    }
    Ok(())
}

fn read_line() -> io::Result<Option<String>> {
    print!("> ");
    io::stdout().flush()?;
    io::stdin().lines().next().transpose()
}

fn show_menu(catalog: &Catalog) {
    for command in catalog.list() {
        let usage = format!("/{} {}", command.name, command.hint.unwrap_or_default());
        // The files are other people's, so their text must not drive the terminal.
        println!(
            "{}",
            format!("{usage:<32} {}", command.description).replace(char::is_control, " ")
        );
    }
}

fn start_run(expansion: &Expansion) {
    let tools = |rules: &[ToolRule]| rules.iter().map(|rule| rule.tool.clone()).collect::<Vec<_>>();
    // These hold across hand-overs and a resume, so a real host stores `expansion` in its checkpoint.
    println!(
        "model: {:?}, effort: {:?}, never: {:?}",
        expansion.model,
        expansion.effort,
        tools(&expansion.disallowed_tools)
    );
    // This is a grant for this one run, and only where the host would ask at all.
    println!("without asking: {:?}", tools(&expansion.allowed_tools));
    // `expansion.resolve` would run these. A host asks first, or leaves them to its agent's tools.
    for span in &expansion.dynamic_context.spans {
        println!("not run: {:?}", span.command);
    }
    println!("{}", expansion.message.replace(|c: char| c.is_control() && c != '\n', " "));
}
