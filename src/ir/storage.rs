//! What owns the bytes of a tensor.

use std::ops::Range;
use std::sync::Arc;

use super::Element;
use crate::{Error, Result};

/// Anything that owns a run of bytes: a vector, a mapped file, a block of the runtime's pool.
pub(crate) trait Storage: Send + Sync {
    /// The same bytes, at the same address, for as long as the owner lives.
    fn as_bytes(&self) -> &[u8];

    /// Fails if the bytes are those of a file that has changed, and so must not be read.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// Those bytes, if they may be written.
    fn as_bytes_mut(&mut self) -> Option<&mut [u8]> {
        None
    }
}

/// Shared, immutable bytes.
pub(crate) type Bytes = Arc<dyn Storage>;

impl<T: Element> Storage for Vec<T> {
    fn as_bytes(&self) -> &[u8] {
        T::bytes_of(self)
    }
}

/// A cache line, and the widest vector: aligned data never splits a load.
pub(super) const ALIGNMENT: usize = 64;

/// A vector whose bytes from `start` on are aligned.
pub(super) struct Aligned {
    bytes: Vec<u8>,
    start: usize,
}

impl Aligned {
    /// `count` bytes, zero at first, that `write` fills in.
    pub(super) fn new(count: usize, write: impl FnOnce(&mut [u8]) -> Result<()>) -> Result<Self> {
        let mut bytes: Vec<u8> = Vec::new();
        bytes
            .try_reserve_exact(count.saturating_add(ALIGNMENT))
            .map_err(|_| Error::runtime(format!("out of memory: a tensor needs {count} bytes")))?;
        let start = bytes.as_ptr().addr().wrapping_neg() % ALIGNMENT;
        bytes.resize(start + count, 0);
        write(&mut bytes[start..])?;
        Ok(Self { bytes, start })
    }
}

impl Storage for Aligned {
    fn as_bytes(&self) -> &[u8] {
        &self.bytes[self.start..]
    }

    fn as_bytes_mut(&mut self) -> Option<&mut [u8]> {
        Some(&mut self.bytes[self.start..])
    }
}

/// The memory of an owner from outside the crate.
pub(super) struct Foreign<T> {
    /// Boxed, since its bytes may lie inside it.
    owner: Box<T>,
    addresses: Range<usize>,
}

fn addresses(bytes: &[u8]) -> Range<usize> {
    bytes.as_ptr().addr()..bytes.as_ptr().addr() + bytes.len()
}

impl<T: AsRef<[u8]>> Foreign<T> {
    pub(super) fn new(owner: T) -> Self {
        let owner = Box::new(owner);
        Self { addresses: addresses(T::as_ref(&owner)), owner }
    }
}

impl<T: AsRef<[u8]> + Send + Sync> Storage for Foreign<T> {
    fn as_bytes(&self) -> &[u8] {
        let bytes = T::as_ref(&self.owner);
        // Generated code trusts the length that was checked, and `AsRef` does not promise to keep it.
        assert!(addresses(bytes) == self.addresses, "the owner of a tensor has moved its bytes");
        bytes
    }
}
