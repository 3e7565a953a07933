//! Generates the fixture's code a second way, for the tests to compare with the macro's.

fn main() {
    include_commands_build::Builder::new("fixture/commands").allow(["shadowed-name"]).generate();
    include_commands_build::Builder::new("libraries/commands").generate();
    include_commands_build::Builder::new("records/commands").generate();
}
