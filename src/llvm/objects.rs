//! Machine code that outlives the process.
//!
//! A file holds a version, a checksum, the whole of what was compiled, and the object. So a file that
//! is damaged or unfinished, or whose name two modules share, is never used, and is just written again.
//! What a file holds is run, so neither a file nor a folder that another user can change is used.

use std::cmp::Reverse;
use std::fs::{self, DirBuilder, File, Metadata};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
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
        let fail = |cause: io::Error| {
            let message = || format!("code is not cached: {}: {cause}", folder.display());
            self.failure.get_or_init(message);
        };
        if let Err(cause) = prepare(folder) {
            fail(cause);
            return compile();
        }
        let path = folder.join(file_name(digest(key.as_bytes())));
        if let Some(object) = read(&path, key) {
            return Ok(object);
        }
        let object = compile()?;
        write(folder, &path, key, &object).unwrap_or_else(fail);
        Ok(object)
    }

    /// Why some object could not be kept.
    pub(super) fn failure(&self) -> Option<String> {
        self.failure.get().cloned()
    }
}

fn file_name(digest: u64) -> String {
    format!("{digest:016x}")
}

/// Whether this module gives files such a name.
fn is_own(name: &str) -> bool {
    u64::from_str_radix(name, 16).is_ok_and(|digest| file_name(digest) == name)
}

/// Whether nobody but this user and root can write to it.
#[allow(unsafe_code)]
fn is_private(metadata: &Metadata) -> bool {
    // SAFETY: it takes nothing, and cannot fail.
    let user = unsafe { libc::geteuid() };
    [user, 0].contains(&metadata.uid()) && metadata.mode() & 0o022 == 0
}

fn prepare(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    match is_private(&folder.metadata()?) {
        true => Ok(()),
        false => Err(io::Error::other("other users can write to this folder")),
    }
}

fn read(path: &Path, key: &str) -> Option<Vec<u8>> {
    // Opening a FIFO would wait for a writer.
    let file = File::options().read(true).custom_flags(libc::O_NONBLOCK).open(path);
    let (mut file, mut bytes) = (file.ok()?, Vec::new());
    // The open file is asked too, since whoever can write to a folder above can swap this one.
    file.metadata().ok().filter(|it| it.is_file() && it.len() <= MAX_BYTES && is_private(it))?;
    file.read_to_end(&mut bytes).ok()?;
    let (checksum, contents) = bytes.strip_prefix(MAGIC)?.split_first_chunk()?;
    let object = contents.strip_prefix(key.as_bytes())?.strip_prefix(b"\0")?;
    // The time only decides what is dropped first.
    let _ = file.set_modified(SystemTime::now());
    (u64::from_le_bytes(*checksum) == digest(contents)).then(|| object.to_vec())
}

fn write(folder: &Path, path: &Path, key: &str, object: &[u8]) -> io::Result<()> {
    let contents = [key.as_bytes(), b"\0", object].concat();
    // Whatever is there has been of no use. If it cannot go, creating the file says so.
    let _ = fs::remove_file(path).or_else(|_| fs::remove_dir(path));
    let mut file = match File::options().write(true).create_new(true).mode(0o600).open(path) {
        // Another process has been quicker.
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists && !path.is_dir() => {
            return Ok(());
        }
        file => file?,
    };
    file.write_all(&[MAGIC, &digest(&contents).to_le_bytes(), &contents].concat())
        .inspect_err(|_| drop(fs::remove_file(path)))?;
    shrink(folder, MAX_BYTES)
}

fn shrink(folder: &Path, mut room: u64) -> io::Result<()> {
    let files = folder.read_dir()?.flatten().filter_map(|file| {
        file.file_name().to_str().filter(|name| is_own(name))?;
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
    use std::fs::Permissions;
    use std::os::unix::fs::PermissionsExt;
    use std::time::Duration;

    use super::*;

    fn private_folder() -> tempfile::TempDir {
        tempfile::Builder::new().permissions(Permissions::from_mode(0o700)).tempdir().unwrap()
    }

    fn get(objects: &Objects, key: &str, fresh: &str) -> String {
        String::from_utf8(objects.get(key, || Ok(fresh.into())).unwrap()).unwrap()
    }

    fn only_file(folder: &Path) -> PathBuf {
        folder.read_dir().unwrap().map(|file| file.unwrap().path()).exactly_one().ok().unwrap()
    }

    #[test]
    fn an_object_is_kept_until_it_is_damaged() {
        let folder = private_folder();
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
        let folder = private_folder();
        get(&Objects::new(Some(folder.path().into())), "ab", "first");
        let path = only_file(folder.path());
        assert_eq!([read(&path, "ab"), read(&path, "a")], [Some(b"first".into()), None]);
    }

    #[test]
    fn the_least_recently_used_go_first_and_the_files_of_others_stay() {
        let folder = private_folder();
        let ours = [(file_name(1), 1), (file_name(2), 3), (file_name(3), 2)];
        let others = ["beef", "notes.txt"].map(|name| (name.to_owned(), 0));
        for (name, seconds) in ours.into_iter().chain(others) {
            let mut file = File::create(folder.path().join(name)).unwrap();
            file.write_all(b"four").unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(seconds)).unwrap();
        }
        shrink(folder.path(), 7).unwrap();
        let left = folder.path().read_dir().unwrap().map(|file| file.unwrap().file_name());
        assert_eq!(left.sorted().collect_vec(), ["0000000000000002", "beef", "notes.txt"]);
    }

    #[test]
    fn what_others_can_write_to_is_not_used() {
        let folder = private_folder();
        let objects = Objects::new(Some(folder.path().into()));
        let allow = |path: &Path, mode| fs::set_permissions(path, Permissions::from_mode(mode));
        get(&objects, "a", "first");
        allow(&only_file(folder.path()), 0o666).unwrap();
        assert_eq!((get(&objects, "a", "second"), objects.failure()), ("second".into(), None));
        for mode in [0o770, 0o1707] {
            allow(folder.path(), mode).unwrap();
            assert_eq!([get(&objects, "a", "third"), get(&objects, "b", "third")], ["third"; 2]);
        }
        assert!(objects.failure().unwrap().ends_with("other users can write to this folder"));
        assert_eq!(read(&only_file(folder.path()), "a"), Some(b"second".into()));
    }

    #[test]
    fn a_folder_that_cannot_be_made_is_reported_and_survived() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let objects = Objects::new(Some(file.path().join("objects")));
        assert_eq!(get(&objects, "a", "first"), "first");
        assert!(objects.failure().unwrap().starts_with("code is not cached"));
    }
}
