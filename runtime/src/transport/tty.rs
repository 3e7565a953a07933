//! Lends the terminal to a program, and takes it back as it was.

use std::sync::atomic::{AtomicBool, Ordering};

pub(super) use system::Loan;
pub(crate) use system::has_terminal;

static OWNS_SIGNALS: AtomicBool = AtomicBool::new(false);

/// Says that the command line is the whole program. A handler cannot be taken off again, so in a
/// host's program we set none.
pub(crate) fn own_signals() {
    OWNS_SIGNALS.store(true, Ordering::SeqCst);
}

#[cfg(unix)]
mod system {
    use std::fs::File;
    use std::io::{self, IsTerminal, Write};
    use std::os::unix::process::ExitStatusExt;
    use std::process::{ExitStatus, Stdio};
    use std::sync::atomic::{AtomicBool, Ordering};
    use std::sync::{Arc, LazyLock};

    use rustix::termios::{OptionalActions, Termios, tcgetattr, tcsetattr};
    use signal_hook::consts::{SIGINT, SIGQUIT};

    /// Whether Ctrl-C and Ctrl-\ end us. A program that has the terminal gets them too, and decides
    /// for itself. A handler cannot be taken off again, so this flag turns it on and off.
    static KEYS_END_US: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| {
        let flag = Arc::new(AtomicBool::new(true));
        for signal in [SIGINT, SIGQUIT] {
            let _ = signal_hook::flag::register_conditional_default(signal, Arc::clone(&flag));
        }
        flag
    });

    fn owns_signals() -> bool {
        super::OWNS_SIGNALS.load(Ordering::SeqCst)
    }

    fn let_keys_end_us(may: bool) {
        if owns_signals() {
            KEYS_END_US.store(may, Ordering::SeqCst);
        }
    }

    fn open() -> io::Result<File> {
        File::options().read(true).write(true).open("/dev/tty")
    }

    /// With every stream redirected, a script runs us, and nobody would see a question.
    pub fn has_terminal() -> bool {
        let is_seen =
            io::stdin().is_terminal() || io::stdout().is_terminal() || io::stderr().is_terminal();
        is_seen && open().is_ok()
    }

    pub struct Loan {
        terminal: File,
        modes: Termios,
    }

    impl Loan {
        pub fn start() -> io::Result<Self> {
            let terminal = open()?;
            let modes = tcgetattr(&terminal)?;
            let_keys_end_us(false);
            Ok(Self { terminal, modes })
        }

        /// The terminal as a standard input, even where ours is a pipe.
        pub fn keyboard(&self) -> io::Result<Stdio> {
            Ok(if io::stdin().is_terminal() {
                Stdio::inherit()
            } else {
                self.terminal.try_clone()?.into()
            })
        }

        /// `status` is `None` if we ended the program. If Ctrl-C did, it now ends us as well, so
        /// that a shell's loop stops.
        pub fn end(self, status: Option<ExitStatus>) {
            const SHOW_CURSOR_AND_RESET_COLORS: &[u8] = b"\x1b[?25h\x1b[0m";
            if status.is_none_or(|status| status.code().is_none()) {
                let _ = (&self.terminal).write_all(SHOW_CURSOR_AND_RESET_COLORS);
            }
            drop(self);
            if owns_signals() && status.is_some_and(|status| status.signal() == Some(SIGINT)) {
                let _ = signal_hook::low_level::emulate_default_handler(SIGINT);
            }
        }
    }

    impl Drop for Loan {
        fn drop(&mut self) {
            let _ = tcsetattr(&self.terminal, OptionalActions::Drain, &self.modes);
            let_keys_end_us(true);
        }
    }
}

/// The program shares our console, and Ctrl-C ends us both.
#[cfg(not(unix))]
mod system {
    use std::io::{self, IsTerminal};
    use std::process::{ExitStatus, Stdio};

    pub fn has_terminal() -> bool {
        io::stdin().is_terminal()
    }

    pub struct Loan;

    impl Loan {
        pub fn start() -> io::Result<Self> {
            Ok(Self)
        }

        pub fn keyboard(&self) -> io::Result<Stdio> {
            Ok(Stdio::inherit())
        }

        pub fn end(self, _: Option<ExitStatus>) {}
    }
}
