//! The entry points. Each hands `$crate` on, so that the dependency can be renamed.

/// Checks a folder of commands, and generates a struct for each, the enum `Commands`, and the static
/// `COMMANDS`.
///
/// The path is from the crate's `Cargo.toml`. These options can follow it:
///
/// | Option | Effect |
/// |---|---|
/// | `exclude = ["drafts/**"]` | Leaves out what the globs match |
/// | `one_based` | Counts `$N` from 1 in the Claude commands that have no `$0` |
/// | `allow = ["dollar-in-text"]` | Turns these warnings off |
/// | `deny_warnings` | Makes every warning an error |
///
/// Call `include_commands_build::watch` with the same path in `build.rs`, or cargo will not notice
/// a file that is added.
#[macro_export]
macro_rules! include_commands {
    ($folder:literal $(, $($options:tt)*)?) => {
        $crate::__private::include_commands! { $crate $folder $(, $($options)*)? }
    };
}

/// Includes the code that `include_commands_build::Builder` generated for a folder.
#[macro_export]
macro_rules! include_generated {
    ($folder:literal $(,)?) => {
        $crate::__private::include_generated! { $crate $folder }
    };
}

// The generator runs on the host, whose features can differ from the target's.
#[cfg(feature = "schema")]
#[doc(hidden)]
#[macro_export]
macro_rules! __require_schema {
    ($command:literal) => {};
}

#[cfg(not(feature = "schema"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __require_schema {
    ($command:literal) => {
        ::core::compile_error!(::core::concat!(
            "the types of the command `",
            $command,
            "` need the feature `schema` of `include-commands`"
        ));
    };
}

// Without a command line or a catalog, no record is read from JSON.
#[doc(hidden)]
#[macro_export]
macro_rules! __require_nothing {
    ($command:literal) => {};
}
