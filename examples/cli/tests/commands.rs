//! One test for each case in this folder. They replay recordings, so they need no model.

include_commands::test_commands!("commands");
