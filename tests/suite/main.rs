//! The project's tests, as one program so that they link once.

mod agents;
mod answer_types;
mod asking_again;
mod batch;
mod builds;
mod builtins;
mod cache;
mod case_assertions;
mod case_files;
mod case_macro;
mod catalog;
mod claude;
mod cli;
mod clients;
mod compile_errors;
mod contracts;
mod corpus;
mod damage;
mod docs;
mod dynamic_context;
mod extensions;
mod faults;
mod frontmatter;
mod gateways;
mod hinted_flags;
mod history;
mod interactive;
mod invocation;
mod limits;
mod mcp;
mod media;
mod mending;
mod mentions;
mod network;
mod own_types;
mod partial_answers;
mod placeholder_slips;
mod positions;
mod programs;
mod properties;
mod real_servers;
mod recordings;
mod records;
mod release;
mod released;
mod requests;
mod saved_files;
mod schemas;
mod secrets;
mod sent_schemas;
mod services;
mod sessions;
mod settings;
mod several_folders;
mod shell_habits;
mod shell_spans;
mod skills;
mod sloppy_answers;
mod test_reports;
mod tool;
mod trust;
mod typed;

/// The commands of `fixture/`, by the macro.
mod fixture {
    include_commands::include_commands!("fixture/commands", allow = ["shadowed-name"]);
}
