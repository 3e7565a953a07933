//! Takes child programs along when a signal ends the run.

use include_commands_core::spec::{BackendKind, CommandSet};

/// A terminal sends Ctrl-C to the children too, but they may ignore it, and `kill` does not.
pub(super) fn end_children_with_us(set: &CommandSet) {
    if set
        .backends
        .iter()
        .any(|it| it.kind == BackendKind::Program || !it.api_key_command.is_empty())
    {
        static WATCH: std::sync::Once = std::sync::Once::new();
        WATCH.call_once(watch);
    }
}

#[cfg(unix)]
fn watch() {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

    use crate::send::children;

    // A signal that `nohup` or a shell has us ignore must stay ignored. Only Linux tells which.
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status
        .lines()
        .find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    let is_heard =
        |signal: &i32| mask.map_or(*signal != SIGHUP, |mask| mask >> (signal - 1) & 1 == 0);
    let heard = [SIGHUP, SIGINT, SIGQUIT, SIGTERM].into_iter().filter(is_heard);
    let Ok(mut signals) = signal_hook::iterator::Signals::new(heard) else { return };
    children::use_groups();
    std::thread::spawn(move || {
        for signal in signals.forever() {
            children::end_all(|| _ = signal_hook::low_level::emulate_default_handler(signal));
        }
    });
}

/// Windows ends every process of the console by itself.
#[cfg(not(unix))]
fn watch() {}
