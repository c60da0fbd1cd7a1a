//! Aligned memory from the system.

#![allow(unsafe_code)]

use std::alloc::{Layout, alloc_zeroed, dealloc};
use std::ptr::NonNull;
use std::sync::Arc;

use memmap2::MmapMut;

use super::guard::{self, Guard};
use crate::ir::{Storage, Tensor, TensorView};
use crate::llvm::abi::ALIGNMENT;
use crate::{Error, Result};

const HUGE_PAGE_BYTES: usize = 2 << 20;

/// From here on a block gets huge pages, of which it then wastes at most half.
const MIN_MAPPED_BYTES: usize = HUGE_PAGE_BYTES / 2;

/// More than any address space holds, and little enough that rounding it up cannot overflow.
const MAX_BYTES: usize = 1 << 56;

enum Origin {
    Heap(Layout),
    Mapping(MmapMut),
}

/// Bytes at [`ALIGNMENT`] or more, zero at first. Under a [`Guard`] there are exactly as many as were
/// asked for, and they may be aligned only as that number is.
pub(super) struct Block {
    start: NonNull<u8>,
    capacity: usize,
    origin: Origin,
}

// SAFETY: a block owns its bytes, and hands them out as a `Vec<u8>` would.
unsafe impl Send for Block {}
// SAFETY: as above.
unsafe impl Sync for Block {}

impl Block {
    /// The capacity of a block for `bytes`. There are four to each doubling, so that a block can
    /// serve again for a size that is nearly the same.
    pub(super) fn capacity_for(bytes: usize) -> Result<usize> {
        if bytes > MAX_BYTES {
            return Err(Error::runtime("out of memory: a size is negative or too large"));
        }
        let granule = if bytes < MIN_MAPPED_BYTES { ALIGNMENT } else { HUGE_PAGE_BYTES };
        Ok(bytes.max(1).next_multiple_of(granule.max(bytes.next_power_of_two() / 8)))
    }

    /// A block of at least `bytes`.
    pub(super) fn new(bytes: usize) -> Result<Self> {
        Self::aligned(bytes, ALIGNMENT)
    }

    /// The same at an `alignment`, which is a power of two.
    pub(super) fn aligned(bytes: usize, alignment: usize) -> Result<Self> {
        let capacity = Self::capacity_for(bytes)?;
        let block = match Guard::chosen() {
            Some(guard) if alignment == ALIGNMENT => {
                guard.map(bytes).map(|(mapping, start)| Self::within(mapping, start, bytes))
            }
            _ if capacity <= MIN_MAPPED_BYTES || alignment > HUGE_PAGE_BYTES => {
                Self::from_heap(capacity, alignment)
            }
            _ => Self::from_mapping(capacity),
        };
        block.ok_or_else(|| Error::runtime(format!("out of memory: {bytes} bytes is too large")))
    }

    fn from_heap(capacity: usize, alignment: usize) -> Option<Self> {
        let layout = Layout::from_size_align(capacity, alignment).ok()?;
        // SAFETY: no capacity is zero.
        let start = NonNull::new(unsafe { alloc_zeroed(layout) })?;
        Some(Self { start, capacity, origin: Origin::Heap(layout) })
    }

    fn from_mapping(capacity: usize) -> Option<Self> {
        let mapping = MmapMut::map_anon(capacity + HUGE_PAGE_BYTES).ok()?;
        // Only advice: small pages work too.
        #[cfg(target_os = "linux")]
        let _ = mapping.advise(memmap2::Advice::HugePage);
        let skipped = mapping.as_ptr().addr().wrapping_neg() % HUGE_PAGE_BYTES;
        Some(Self::within(mapping, skipped, capacity))
    }

    fn within(mut mapping: MmapMut, skipped: usize, capacity: usize) -> Self {
        let start = NonNull::from(&mut mapping[skipped..][..capacity]).cast();
        Self { start, capacity, origin: Origin::Mapping(mapping) }
    }

    /// A copy of `tensor` in a block that cannot be written, for use under a [`Guard`].
    pub(super) fn frozen(tensor: TensorView<'_>) -> Result<Tensor> {
        let mut block = Self::new(tensor.as_bytes().len())?;
        block.as_bytes_mut().copy_from_slice(tensor.as_bytes());
        if let Origin::Mapping(mapping) = &mut block.origin {
            guard::freeze(mapping)
                .ok_or_else(|| Error::runtime("out of memory: too many guards"))?;
        }
        Tensor::from_storage(tensor.element_type(), tensor.shape(), Arc::new(block))
    }

    pub(super) fn capacity(&self) -> usize {
        self.capacity
    }

    /// For generated code, which may write through it while no slice of the block is in use.
    pub(super) fn address(&self) -> usize {
        self.start.as_ptr().expose_provenance()
    }

    pub(super) fn as_bytes_mut(&mut self) -> &mut [u8] {
        // SAFETY: the block owns that many initialized bytes, and the borrow is unique.
        unsafe { std::slice::from_raw_parts_mut(self.start.as_ptr(), self.capacity) }
    }
}

impl Storage for Block {
    fn as_bytes(&self) -> &[u8] {
        // SAFETY: the block owns that many initialized bytes. Generated code writes only to the
        // blocks of its own call and to variables, and nothing borrows those while it runs.
        unsafe { std::slice::from_raw_parts(self.start.as_ptr(), self.capacity) }
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        if let Origin::Heap(layout) = self.origin {
            // SAFETY: `from_heap` allocated it with this layout.
            unsafe { dealloc(self.start.as_ptr(), layout) }
        }
    }
}
