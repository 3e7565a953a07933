#![no_main]

libfuzzer_sys::fuzz_target!(|input: (&str, &str)| include_commands_fuzz::claude_template(
    input.0, input.1
));
