//! Writes the code for `commands/` to a file in `OUT_DIR`.

fn main() {
    include_commands_build::Builder::new("commands")
        .exclude(["drafts/**"])
        .deny_warnings()
        .generate();
}
