//! A Claude command that gathers its own context. `dynamic_context` is our consent to that, so
//! `drafts commit` runs git and reads `CONTRIBUTING.md` in the folder where it is started.

include_commands::include_commands!("commands", dynamic_context);

fn main() -> std::process::ExitCode {
    include_commands::Cli::new(&COMMANDS).run()
}
