//! A whole command-line program: each file in `commands/` is a subcommand.

include_commands::include_commands!("commands");

fn main() -> std::process::ExitCode {
    include_commands::Cli::new(&COMMANDS).run()
}
