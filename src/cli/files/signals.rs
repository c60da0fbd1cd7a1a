//! Putting off the signals that would end the process.

#![allow(unsafe_code)]

use std::sync::atomic::{AtomicI32, Ordering};
use std::sync::{Mutex, PoisonError};
use std::{mem, ptr};

use libc::{SIG_DFL, SIGHUP, SIGINT, SIGQUIT, SIGTERM, c_int, sighandler_t};

/// The signal that is put off, or zero.
static CAUGHT: AtomicI32 = AtomicI32::new(0);

extern "C" fn catch(signal: c_int) {
    CAUGHT.store(signal, Ordering::SeqCst);
}

/// Does `work`, which must not wait for anything. A signal that would have ended the process
/// meanwhile ends it afterwards. One that the host handles or ignores is left to the host.
///
/// Blocking the signals would not do, since any other thread could still take them.
pub(super) fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    let fatal = Vec::from_iter([SIGHUP, SIGINT, SIGQUIT, SIGTERM].into_iter().filter(is_default));
    for &signal in &fatal {
        // SAFETY: the handler only stores to an atomic.
        unsafe { libc::signal(signal, catch as *const () as sighandler_t) };
    }
    let result = work();
    for &signal in &fatal {
        // SAFETY: the default action runs no code of this process.
        unsafe { libc::signal(signal, SIG_DFL) };
    }
    if let signal @ 1.. = CAUGHT.swap(0, Ordering::SeqCst) {
        // SAFETY: as above.
        unsafe { libc::raise(signal) };
    }
    result
}

fn is_default(&signal: &c_int) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only fills that in.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &raw mut action) == 0 && action.sa_sigaction == SIG_DFL
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::process::ExitStatusExt;
    use std::process::Command;

    use super::*;

    #[test]
    fn a_signal_ends_the_process_once_the_work_is_done() {
        const CHILD: &str = "LINSAT_TEST_CHILD";
        if std::env::var_os(CHILD).is_some() {
            return uninterrupted(|| {
                // SAFETY: the handler only stores to an atomic.
                unsafe { libc::raise(SIGTERM) };
                eprint!("done");
            });
        }
        let mut again = Command::new(std::env::current_exe().unwrap());
        again.args(["--nocapture", "a_signal_ends_the_process_once"]).env(CHILD, "");
        let child = again.output().unwrap();
        assert_eq!((child.status.signal(), &child.stderr[..]), (Some(SIGTERM), &b"done"[..]));
    }
}
