//! Takes child programs along when a signal ends the run.

use include_commands_core::spec::{BackendKind, CommandSet};

/// A terminal sends Ctrl-C to the children too, but they may ignore it, and `kill` does not.
pub(super) fn end_children_with_us(set: &CommandSet) {
    if set
        .backends
        .iter()
        .any(|it| it.kind == BackendKind::Program || !it.api_key_command.is_empty())
    {
        watch();
    }
}

#[cfg(unix)]
fn watch() {
    use signal_hook::consts::{SIGINT, SIGTERM};
    let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGINT, SIGTERM]) else { return };
    std::thread::spawn(move || {
        for signal in signals.forever() {
            crate::send::program::end_all(|| {
                _ = signal_hook::low_level::emulate_default_handler(signal)
            });
        }
    });
}

/// Windows ends every process of the console by itself.
#[cfg(not(unix))]
fn watch() {}
