fn main() {
    include_commands_build::watch("commands");
}
