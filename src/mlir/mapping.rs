//! Holding a large file without a copy of it.

use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use memmap2::Mmap;

use crate::ir::{Bytes, Storage};
use crate::{Error, Result};

/// A smaller file takes milliseconds to read, and is then safe from whatever happens to it.
pub(super) const MAPPED_FROM_BYTES: u64 = 16 << 20;

/// A mapped file, and what tells whether it has been written to since.
struct Mapping {
    map: Mmap,
    file: File,
    path: PathBuf,
    original: Metadata,
}

impl Storage for Mapping {
    fn as_bytes(&self) -> &[u8] {
        &self.map
    }

    fn check(&self) -> Result<()> {
        let stamp = |metadata: &Metadata| (metadata.len(), metadata.modified().ok());
        match self.file.metadata() {
            Ok(now) if stamp(&now) == stamp(&self.original) => Ok(()),
            _ => Err(Error::unreadable(&self.path, "it has changed since it was opened")),
        }
    }
}

/// Maps the file at `path` if it is large and can be mapped, and else reads it.
#[allow(unsafe_code)]
pub(super) fn load(path: &Path) -> io::Result<Bytes> {
    let mut file = File::open(path)?;
    let original = file.metadata()?;
    if original.is_file() && original.len() >= MAPPED_FROM_BYTES {
        // SAFETY: The map is read-only, and stays valid unless the file is changed in place. linsat
        // replaces its own outputs by renaming, and each reader calls `Storage::check` first. That
        // leaves a write by another program during a read, which no mapping can rule out.
        if let Ok(map) = unsafe { Mmap::map(&file) } {
            return Ok(Arc::new(Mapping { map, file, path: path.into(), original }));
        }
    }
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(Arc::new(bytes))
}
