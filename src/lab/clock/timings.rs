//! Timings that outlive the process.
//!
//! They are lines appended to one file for each CPU and each version of linsat and of LLVM, under a
//! lock. Each line has a checksum, so what a crash or a stray edit has damaged is skipped, and is
//! measured again.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::cache::{Cache, digest};
use crate::cost::Cpu;
use crate::lab::host::host_name;
use crate::llvm;

/// The version of the file of timings, which is part of its name.
const FORMAT: u32 = 1;
/// A file that has grown past this starts afresh.
const MAX_FILE_BYTES: u64 = 32 << 20;

/// Seconds by key. If the file cannot be used they are kept in memory, and
/// [`failure`](Self::failure) says why.
pub(crate) struct Timings {
    path: Option<PathBuf>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    seconds: FxHashMap<u64, f64>,
    failure: Option<String>,
}

/// A line holds a checksum, and then keys and seconds that were measured together.
fn parse(line: &str) -> Option<Vec<(u64, f64)>> {
    let (checksum, entries) = line.split_once(' ')?;
    (u64::from_str_radix(checksum, 16) == Ok(digest(&entries))).then_some(())?;
    let entry = |(key, seconds): (&str, &str)| {
        Some((u64::from_str_radix(key, 16).ok()?, seconds.parse().ok().filter(|it| *it > 0.0)?))
    };
    entries.split(' ').tuples().map(entry).collect()
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    file.lock_shared()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn append(path: &Path, line: &str) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mut file = File::options().append(true).create(true).open(path)?;
    file.lock()?;
    if file.seek(io::SeekFrom::End(0))? > MAX_FILE_BYTES {
        file.set_len(0)?;
    }
    // The line break comes first, to end a line that an interrupted writer left open.
    file.write_all(format!("\n{line}").as_bytes())
}

impl Timings {
    pub(crate) fn open(cache: &Cache) -> Self {
        let path = cache.file(|| {
            let llvm = llvm::version().iter().flatten().join(".");
            let (linsat, host) = (env!("CARGO_PKG_VERSION"), digest(&(host_name(), Cpu::host())));
            format!("timings-v{FORMAT}-{linsat}-{host:016x}-llvm{llvm}.txt")
        });
        // What cannot be read is measured again, and writing that will show what is wrong.
        let bytes = path.as_deref().and_then(|path| read(path).ok()).unwrap_or_default();
        let seconds = String::from_utf8_lossy(&bytes).lines().filter_map(parse).flatten().collect();
        Self { path, state: Mutex::new(State { seconds, failure: None }) }
    }

    fn state(&self) -> impl std::ops::DerefMut<Target = State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn get(&self, key: u64) -> Option<f64> {
        self.state().seconds.get(&key).copied()
    }

    /// Keeps all of `entries`, or after a crash none of them.
    pub(crate) fn put(&self, entries: &[(u64, f64)]) {
        let mut state = self.state();
        state.seconds.extend(entries.iter().copied());
        let Some(path) = &self.path else { return };
        let line = entries.iter().map(|(key, seconds)| format!("{key:x} {seconds:e}")).join(" ");
        if let Err(error) = append(path, &format!("{:x} {line}", digest(&line.as_str()))) {
            state.failure = Some(format!("timings are not kept: {}: {error}", path.display()));
        }
    }

    pub(crate) fn failure(&self) -> Option<String> {
        self.state().failure.clone()
    }
}

#[cfg(test)]
mod tests {
    use std::thread;

    use super::*;

    #[test]
    fn writers_that_run_at_once_lose_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let cache = &Cache::at(folder.path().join("new"));
        thread::scope(|scope| {
            for writer in 0..8 {
                scope.spawn(move || {
                    let timings = Timings::open(cache);
                    (50 * writer..50 * (writer + 1))
                        .for_each(|key| timings.put(&[(key, 0.1 + key as f64)]));
                });
            }
        });
        let timings = Timings::open(cache);
        assert!((0..400).all(|key| timings.get(key) == Some(0.1 + key as f64)));
    }

    #[test]
    fn damage_costs_only_the_lines_that_it_touches() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::at(folder.path());
        let timings = Timings::open(&cache);
        [(1, 1.5), (2, 2.5), (3, 3.5)].into_iter().for_each(|entry| timings.put(&[entry]));
        let path = timings.path.unwrap();
        let text = fs::read_to_string(&path).unwrap().replace("1.5e0", "9.5e0");
        fs::write(&path, [b"\xff\0junk", &text.as_bytes()[..text.len() - 3]].concat()).unwrap();
        Timings::open(&cache).put(&[(4, 4.5)]);
        let timings = Timings::open(&cache);
        assert_eq!([1, 2, 3, 4].map(|key| timings.get(key)), [None, Some(2.5), None, Some(4.5)]);
    }

    #[test]
    fn a_folder_that_cannot_be_made_is_reported_and_survived() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let timings = Timings::open(&Cache::at(file.path()));
        timings.put(&[(1, 1.0)]);
        assert_eq!(timings.get(1), Some(1.0));
        assert!(timings.failure().unwrap().starts_with("timings are not kept"));
    }
}
