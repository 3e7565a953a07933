#![no_main]

libfuzzer_sys::fuzz_target!(|input: (&str, &str)| include_commands_fuzz::frontmatter(
    input.0, input.1
));
