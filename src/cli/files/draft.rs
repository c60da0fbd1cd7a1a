//! A file that has no name until it is complete, so that nothing is left of it if the process dies.

use std::ffi::CString;
use std::fs::{File, Metadata, Permissions};
use std::io::{self, Seek};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use tempfile::{Builder, TempPath};

/// The next contents of the file at a path.
pub(super) struct Draft {
    pub(super) file: File,
    pub(super) path: PathBuf,
    /// Of the file that it replaces.
    earlier: Option<Metadata>,
}

impl Draft {
    /// An empty draft for `path`, which is absolute and holds no link.
    pub(super) fn new(path: PathBuf) -> Result<Self> {
        // A rename asks only the folder, and would replace a file that its owner has protected.
        if let Err(error) = File::options().write(true).open(&path)
            && error.kind() == io::ErrorKind::PermissionDenied
        {
            bail!(error);
        }
        let file = tempfile::tempfile_in(folder(&path))
            .map_err(without_path)
            .with_context(|| format!("cannot create a file in {}", folder(&path).display()))?;
        Ok(Self { file, earlier: path.metadata().ok(), path })
    }

    /// Gives it a temporary name beside its path, and the owner and mode of the file that is there.
    pub(super) fn name(&self) -> io::Result<TempPath> {
        let mut builder = Builder::new();
        builder.prefix(".linsat-");
        self.inherit(&self.file)?;
        match builder.make_in(folder(&self.path), |name| link(&self.file, name)) {
            Ok(linked) => Ok(linked.into_temp_path()),
            Err(_) => self.copy(builder).map_err(without_path),
        }
    }

    /// For systems that cannot link a file without a name, among them those on a network.
    fn copy(&self, mut builder: Builder<'_, '_>) -> io::Result<TempPath> {
        builder.permissions(Permissions::from_mode(0o666));
        let (mut from, mut to) = (&self.file, builder.tempfile_in(folder(&self.path))?);
        self.inherit(to.as_file())?;
        from.rewind()?;
        io::copy(&mut from, to.as_file_mut())?;
        // Only now may a server tell that its disk is full.
        to.as_file().sync_data()?;
        Ok(to.into_temp_path())
    }

    fn inherit(&self, file: &File) -> io::Result<()> {
        let Some(earlier) = &self.earlier else { return Ok(()) };
        // Only root may give a file away, and others only to their own groups.
        let _ = fchown(file, None, Some(earlier.gid()));
        let _ = fchown(file, Some(earlier.uid()), None);
        file.set_permissions(earlier.permissions())
    }
}

fn folder(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// The name of a temporary file means nothing to the user.
fn without_path(error: io::Error) -> io::Error {
    if error.raw_os_error().is_some() { error } else { error.kind().into() }
}

#[allow(unsafe_code)]
fn link(file: &File, name: &Path) -> io::Result<()> {
    use libc::{AT_FDCWD, AT_SYMLINK_FOLLOW};
    let from = CString::new(format!("/proc/self/fd/{}", file.as_raw_fd()))?;
    let to = CString::new(name.as_os_str().as_bytes())?;
    // SAFETY: both strings end in a zero, and outlive the call.
    match unsafe { libc::linkat(AT_FDCWD, from.as_ptr(), AT_FDCWD, to.as_ptr(), AT_SYMLINK_FOLLOW) }
    {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::io::Write;

    use super::*;

    #[test]
    fn a_copy_has_the_contents_and_the_earlier_mode() {
        let earlier = tempfile::NamedTempFile::new().unwrap();
        earlier.as_file().set_permissions(Permissions::from_mode(0o640)).unwrap();
        let mut draft = Draft::new(earlier.path().into()).unwrap();
        draft.file.write_all(b"contents").unwrap();
        let copy = draft.copy(Builder::new()).unwrap();
        assert_eq!(fs::read(&copy).unwrap(), b"contents");
        assert_eq!(copy.metadata().unwrap().mode() & 0o777, 0o640);
    }
}
