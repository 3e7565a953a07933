#![no_main]

libfuzzer_sys::fuzz_target!(|answer: &str| include_commands_fuzz::mend(answer));
