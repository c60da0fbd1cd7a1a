//! Running a test against guard pages, which `src/runtime/guard.rs` describes.

use std::process::Command;
use std::{env, fs, thread};

use linsat::{Cache, Options, Tensor};

const VARIABLE: &str = "LINSAT_GUARD_PAGES";

/// Runs `body` in a process with guards before buffers, and in one with guards after them. These
/// poison memory differently, so the lines that `body` gives to [`note`] must be the same in both.
///
/// The options that `body` gets share a cache, which spares the second process from compiling.
pub(crate) fn against_guard_pages(body: impl FnOnce(Options)) {
    if !cfg!(debug_assertions) {
        return eprintln!("skipped: guard pages need debug assertions");
    }
    if env::var_os(VARIABLE).is_some() {
        return body(Options::new().cache(Cache::user()));
    }
    let (test, cache) =
        (thread::current().name().unwrap().to_owned(), tempfile::tempdir().unwrap());
    let [before, after] = ["before", "after"].map(|side| {
        let mut again = Command::new(env::current_exe().unwrap());
        again.args([&test, "--exact", "--nocapture"]).env("LINSAT_CACHE", cache.path());
        // The same on a machine of any size.
        again.env("RAYON_NUM_THREADS", "2");
        let child = again.env(VARIABLE, side).output().unwrap();
        let said = String::from_utf8(child.stderr).unwrap();
        let (notes, others): (Vec<_>, Vec<_>) =
            said.lines().map(str::to_owned).partition(|line| line.starts_with(NOTE));
        let (status, last, others) = (child.status, notes.last(), others.join("\n"));
        assert!(
            status.success() && last.is_some(),
            "guards {side}: {status} at {last:?}\n{others}"
        );
        notes
    });
    let changed = before.windows(2).zip(after.windows(2)).find(|(a, b)| a != b);
    assert_eq!(changed, None, "poison reaches a result");
}

const NOTE: &str = "at: ";

/// Says what is about to run, in case it faults, or what came of it.
pub(crate) fn note(text: impl std::fmt::Display) {
    eprintln!("{}", format!("{NOTE}{text}").replace('\n', " "));
}

/// Whether the byte before or the byte after `tensor` is inaccessible.
pub(crate) fn touches_a_guard(tensor: &Tensor) -> bool {
    let bytes = tensor.as_bytes().as_ptr_range();
    let maps = fs::read_to_string("/proc/self/maps").unwrap();
    let (after, before) =
        (format!("{:x}-", bytes.end.addr()), format!("-{:x} ", bytes.start.addr()));
    let mut guards = maps.lines().filter(|line| line.contains(" ---p "));
    guards.any(|line| line.starts_with(&after) || line.contains(&before))
}
