//! Machine code that outlives the process.
//!
//! A file holds a version, a checksum, the whole of what was compiled, and the object. So a file that
//! is damaged, or whose name two modules share, is never used, and is just written again.

use std::cmp::Reverse;
use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::SystemTime;

use itertools::Itertools;

use crate::Result;
use crate::cache::digest;

/// Starts each file, and holds the version of their format.
const MAGIC: &[u8] = b"linsat object 1\n";
/// Beyond this the files that were used longest ago go. A model takes about two megabytes.
const MAX_BYTES: u64 = 256 << 20;

/// A folder of compiled modules, which any number of processes may share, or none.
#[derive(Default)]
pub(crate) struct Objects {
    folder: Option<PathBuf>,
    failure: OnceLock<String>,
}

impl Objects {
    pub(crate) fn new(folder: Option<PathBuf>) -> Self {
        Self { folder, failure: OnceLock::new() }
    }

    /// The object for `key`, which says all that `compile` depends on.
    pub(super) fn get(
        &self,
        key: &str,
        compile: impl FnOnce() -> Result<Vec<u8>>,
    ) -> Result<Vec<u8>> {
        let Some(folder) = &self.folder else { return compile() };
        let path = folder.join(format!("{:016x}", digest(key.as_bytes())));
        if let Some(object) = read(&path, key) {
            return Ok(object);
        }
        let object = compile()?;
        if let Err(error) = write(folder, &path, key, &object) {
            self.failure
                .get_or_init(|| format!("code is not cached: {}: {error}", folder.display()));
        }
        Ok(object)
    }

    /// Why some object could not be kept.
    pub(super) fn failure(&self) -> Option<String> {
        self.failure.get().cloned()
    }
}

fn read(path: &Path, key: &str) -> Option<Vec<u8>> {
    let bytes = fs::read(path).ok()?;
    let (checksum, contents) = bytes.strip_prefix(MAGIC)?.split_first_chunk()?;
    let object = contents.strip_prefix(key.as_bytes())?.strip_prefix(b"\0")?;
    // The time only decides what is dropped first.
    let _ = File::open(path).and_then(|file| file.set_modified(SystemTime::now()));
    (u64::from_le_bytes(*checksum) == digest(contents)).then(|| object.to_vec())
}

fn write(folder: &Path, path: &Path, key: &str, object: &[u8]) -> io::Result<()> {
    // What the folder holds is run, so it is its owner's alone.
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    let contents = [key.as_bytes(), b"\0", object].concat();
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(&[MAGIC, &digest(&contents).to_le_bytes(), &contents].concat())?;
    file.persist(path)?;
    shrink(folder, MAX_BYTES)
}

fn shrink(folder: &Path, mut room: u64) -> io::Result<()> {
    let files = folder.read_dir()?.flatten().filter_map(|file| {
        let metadata = file.metadata().ok()?;
        Some((Reverse(metadata.modified().ok()?), metadata.len(), file.path()))
    });
    for (_, bytes, path) in files.sorted() {
        if bytes > room {
            // Another process may have been quicker.
            let _ = fs::remove_file(path);
        }
        room = room.saturating_sub(bytes);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    fn get(objects: &Objects, key: &str, fresh: &str) -> String {
        String::from_utf8(objects.get(key, || Ok(fresh.into())).unwrap()).unwrap()
    }

    fn only_file(folder: &Path) -> PathBuf {
        folder.read_dir().unwrap().map(|file| file.unwrap().path()).exactly_one().ok().unwrap()
    }

    #[test]
    fn an_object_is_kept_until_it_is_damaged() {
        let folder = tempfile::tempdir().unwrap();
        let objects = Objects::new(Some(folder.path().into()));
        assert_eq!([get(&objects, "a", "first"), get(&objects, "a", "second")], ["first"; 2]);
        let path = only_file(folder.path());
        let whole = fs::read(&path).unwrap();
        for at in 0..whole.len() {
            let mut flipped = whole.clone();
            flipped[at] ^= 1;
            for damaged in [&flipped[..], &whole[..at]] {
                fs::write(&path, damaged).unwrap();
                assert_eq!([get(&objects, "a", "new"), get(&objects, "a", "newer")], ["new"; 2]);
            }
        }
    }

    #[test]
    fn the_file_of_another_key_is_not_used() {
        let folder = tempfile::tempdir().unwrap();
        get(&Objects::new(Some(folder.path().into())), "ab", "first");
        let path = only_file(folder.path());
        assert_eq!([read(&path, "ab"), read(&path, "a")], [Some(b"first".into()), None]);
    }

    #[test]
    fn the_least_recently_used_go_first() {
        let folder = tempfile::tempdir().unwrap();
        for (name, seconds) in [("old", 1), ("new", 3), ("older", 0)] {
            let mut file = File::create(folder.path().join(name)).unwrap();
            file.write_all(b"four").unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(seconds)).unwrap();
        }
        shrink(folder.path(), 7).unwrap();
        assert!(only_file(folder.path()).ends_with("new"));
    }

    #[test]
    fn a_folder_that_cannot_be_made_is_reported_and_survived() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let objects = Objects::new(Some(file.path().join("objects")));
        assert_eq!(get(&objects, "a", "first"), "first");
        assert!(objects.failure().unwrap().starts_with("code is not cached"));
    }
}
