//! Makes cargo notice command files that are added.

fn main() {
    include_commands_build::watch("commands");
}
