//! The `linsat` command, which turns the limits of its process into errors.

#![allow(unsafe_code)]

use std::io::{self, Write};
use std::process::ExitCode;

/// The exit status for all that is not an answer.
const FAILURE: u8 = 2;

fn main() -> ExitCode {
    // SAFETY: ignoring runs no code, and the handler makes only calls that a handler may make.
    unsafe {
        // A write past `ulimit -f` then fails, as one to a full disk does.
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
        libc::signal(libc::SIGABRT, on_abort as *const () as libc::sighandler_t);
    }
    // Left to their first use, threads that cannot start would be a panic.
    if let Err(cause) = rayon::ThreadPoolBuilder::new().build_global() {
        let _ = writeln!(io::stderr(), "error: cannot start a thread: {cause}");
        return FAILURE.into();
    }
    linsat::cli::main(std::env::args_os()).into()
}

/// Tensors are allocated fallibly, but Rust and LLVM abort when anything else finds no memory. The
/// thread's `errno` tells that from a bug, for which the abort goes on.
extern "C" fn on_abort(_: libc::c_int) {
    const MESSAGE: &str = "error: out of memory\n";
    if io::Error::last_os_error().raw_os_error() == Some(libc::ENOMEM) {
        // SAFETY: the message has that length. No output has a name yet, so none is left behind.
        unsafe {
            libc::write(libc::STDERR_FILENO, MESSAGE.as_ptr().cast(), MESSAGE.len());
            libc::_exit(FAILURE.into());
        }
    }
}
