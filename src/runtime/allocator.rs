//! Lending blocks to calls, and keeping them for the next.
//!
//! A user's program may still use what it has freed. So until its call ends, a freed block goes
//! neither to another call nor back to the system.

use std::sync::{Arc, Mutex, Weak};

use super::block::Block;
use super::guard::Guard;
use super::{Padded, lock};
use crate::Result;
use crate::ir::{Bytes, Storage};

/// A shard may always keep this much. It may keep more if it has lent more at once.
const CACHED_BYTES: usize = 64 << 20;

/// Bounds the search for a block that fits, from one call to the next.
const CACHED_BLOCKS: usize = 256;

/// Tells a call from the others that are running.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Borrower(pub(super) usize);

/// The blocks of one thread of the pool. Its lock is rarely contended, and a block that it lends
/// again is likely to be in that thread's cache.
#[derive(Default)]
struct Shard {
    lent: Vec<(Borrower, Block)>,
    lent_bytes: usize,
    peak_lent_bytes: usize,
    /// The most recently freed is last. Each comes with the call that freed it, if that still runs.
    cached: Vec<(Option<Borrower>, Block)>,
    cached_bytes: usize,
}

impl Shard {
    fn reuse(&mut self, borrower: Borrower, capacity: usize, alignment: usize) -> Option<Block> {
        let at = self.cached.iter().rposition(|(holder, block)| {
            block.capacity() == capacity
                && block.address() & (alignment - 1) == 0
                && holder.is_none_or(|holder| holder == borrower)
        })?;
        self.cached_bytes -= capacity;
        Some(self.cached.remove(at).1)
    }

    fn lend(&mut self, borrower: Borrower, block: Block) {
        self.lent_bytes += block.capacity();
        self.peak_lent_bytes = self.peak_lent_bytes.max(self.lent_bytes);
        self.lent.push((borrower, block));
    }

    fn recall(&mut self, wanted: impl Fn(Borrower, &Block) -> bool) -> Option<Block> {
        let at = self.lent.iter().rposition(|(borrower, block)| wanted(*borrower, block))?;
        let (_, block) = self.lent.remove(at);
        self.lent_bytes -= block.capacity();
        Some(block)
    }

    fn cache(&mut self, holder: Option<Borrower>, block: Block) {
        if Guard::chosen().is_none() {
            self.cached_bytes += block.capacity();
            self.cached.push((holder, block));
        }
    }

    /// Gives back the oldest blocks that are too many.
    fn trim(&mut self) {
        // Over the peak, since a call lends blocks of different sizes at different times.
        self.trim_to(CACHED_BYTES.max(4 * self.peak_lent_bytes), CACHED_BLOCKS);
    }

    /// Gives back the oldest blocks that no call holds, until at most so much is left.
    fn trim_to(&mut self, bytes: usize, blocks: usize) {
        let mut count = self.cached.len();
        self.cached.retain(|(holder, block)| {
            let stays = holder.is_some() || (self.cached_bytes <= bytes && count <= blocks);
            if !stays {
                self.cached_bytes -= block.capacity();
                count -= 1;
            }
            stays
        });
    }
}

/// One shard for each thread of a pool. Callers from outside share the first.
pub(super) struct Allocator {
    shards: Box<[Padded<Mutex<Shard>>]>,
}

impl Allocator {
    pub(super) fn new(threads: usize) -> Self {
        Self { shards: (0..threads).map(|_| Padded::default()).collect() }
    }

    /// The address of `bytes` that are `borrower`'s until they are freed, detached or reclaimed.
    pub(super) fn allocate(
        &self,
        thread: usize,
        borrower: Borrower,
        bytes: usize,
        alignment: usize,
    ) -> Result<usize> {
        let capacity = Block::capacity_for(bytes)?;
        let mut shard = lock(&self.shards[thread].0);
        let block = match shard.reuse(borrower, capacity, alignment) {
            Some(block) => block,
            None => {
                drop(shard);
                let block = self.fresh(bytes, alignment)?;
                shard = lock(&self.shards[thread].0);
                block
            }
        };
        let address = block.address();
        shard.lend(borrower, block);
        Ok(address)
    }

    /// A block from the system. If that has none, what earlier calls left in the caches makes room.
    fn fresh(&self, bytes: usize, alignment: usize) -> Result<Block> {
        let mut block = Block::aligned(bytes, alignment).or_else(|_| {
            self.shards.iter().for_each(|shard| lock(&shard.0).trim_to(0, 0));
            Block::aligned(bytes, alignment)
        })?;
        if let Some(guard) = Guard::chosen() {
            block.as_bytes_mut().fill(guard.poison());
        }
        Ok(block)
    }

    /// Takes back the block at `address`, if `borrower` has one there.
    pub(super) fn free(&self, thread: usize, borrower: Borrower, address: usize) {
        for shard in self.shards[thread..].iter().chain(&self.shards[..thread]) {
            let mut shard = lock(&shard.0);
            if let Some(block) = shard.recall(|to, it| to == borrower && it.address() == address) {
                return shard.cache(Some(borrower), block);
            }
        }
    }

    /// Runs the `call` of `borrower`, and then takes back all that it still has.
    pub(super) fn serve<T>(&self, borrower: Borrower, call: impl FnOnce() -> T) -> T {
        let result = call();
        for shard in &self.shards {
            let mut shard = lock(&shard.0);
            while let Some(block) = shard.recall(|to, _| to == borrower) {
                shard.cache(None, block);
            }
            for (holder, _) in &mut shard.cached {
                holder.take_if(|holder| *holder == borrower);
            }
            shard.trim();
        }
        result
    }

    /// Turns the first `length` bytes of `borrower`'s block at `address` into storage that can
    /// outlive the call. `None` if there are no such bytes.
    pub(super) fn detach(
        self: &Arc<Self>,
        borrower: Borrower,
        address: usize,
        length: usize,
    ) -> Option<Bytes> {
        let wanted =
            |to, it: &Block| to == borrower && it.address() == address && it.capacity() >= length;
        self.shards.iter().enumerate().find_map(|(thread, shard)| {
            let block = Some(lock(&shard.0).recall(wanted)?);
            Some(Arc::new(Detached { block, length, home: Arc::downgrade(self), thread }) as Bytes)
        })
    }
}

/// The storage of a result. It goes back to its shard if that is still there.
struct Detached {
    /// `None` only during the drop.
    block: Option<Block>,
    length: usize,
    home: Weak<Allocator>,
    thread: usize,
}

impl Storage for Detached {
    fn as_bytes(&self) -> &[u8] {
        self.block.as_ref().map_or(&[], |block| &block.as_bytes()[..self.length])
    }

    fn as_bytes_mut(&mut self) -> Option<&mut [u8]> {
        Some(&mut self.block.as_mut()?.as_bytes_mut()[..self.length])
    }
}

impl Drop for Detached {
    fn drop(&mut self) {
        if let (Some(home), Some(block)) = (self.home.upgrade(), self.block.take()) {
            let mut shard = lock(&home.shards[self.thread].0);
            shard.cache(None, block);
            shard.trim();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CALL: Borrower = Borrower(1);

    #[test]
    fn the_most_recently_freed_block_that_fits_comes_first() {
        let allocator = Allocator::new(1);
        let blocks =
            [1000, 1000, 3 << 20].map(|bytes| allocator.allocate(0, CALL, bytes, 64).unwrap());
        assert!(blocks.iter().all(|address| address % 64 == 0));
        blocks.iter().for_each(|&address| allocator.free(0, CALL, address));
        let again =
            [990, 1000, 3 << 20].map(|bytes| allocator.allocate(0, CALL, bytes, 64).unwrap());
        assert_eq!(again, [blocks[1], blocks[0], blocks[2]]);
    }

    #[test]
    fn a_block_goes_home_whichever_thread_frees_it() {
        let allocator = Allocator::new(2);
        let address = allocator.allocate(0, CALL, 64, 64).unwrap();
        allocator.free(1, CALL, address);
        assert_ne!(allocator.allocate(1, CALL, 64, 64).unwrap(), address);
        assert_eq!(allocator.allocate(0, CALL, 64, 64).unwrap(), address);
    }

    #[test]
    fn reclaiming_spares_other_calls() {
        let allocator = Allocator::new(2);
        let left = allocator.allocate(1, CALL, 64, 64).unwrap();
        let other = allocator.allocate(1, Borrower(2), 64, 64).unwrap();
        allocator.serve(CALL, || ());
        assert_eq!(allocator.allocate(1, CALL, 64, 64).unwrap(), left);
        assert_ne!(allocator.allocate(1, CALL, 64, 64).unwrap(), other);
    }

    #[test]
    fn what_a_running_call_has_freed_goes_to_no_other() {
        let allocator = Allocator::new(1);
        let freed = allocator.serve(CALL, || {
            let freed = allocator.allocate(0, CALL, 64, 64).unwrap();
            allocator.free(0, CALL, freed);
            assert_ne!(allocator.allocate(0, Borrower(2), 64, 64).unwrap(), freed);
            freed
        });
        assert_eq!(allocator.allocate(0, Borrower(2), 64, 64).unwrap(), freed);
    }

    #[test]
    fn the_cache_is_bounded_while_calls_overlap() {
        let allocator = Allocator::new(1);
        allocator.serve(Borrower(2), || {
            allocator.serve(CALL, || {
                (0..1000).for_each(|_| assert!(allocator.allocate(0, CALL, 8, 64).is_ok()))
            });
            assert_eq!(lock(&allocator.shards[0].0).cached.len(), CACHED_BLOCKS);
        });
    }

    #[test]
    fn the_cache_makes_room_when_memory_runs_out() {
        let allocator = Allocator::new(2);
        allocator.serve(CALL, || allocator.allocate(1, CALL, 1 << 20, 64).unwrap());
        assert!(allocator.allocate(0, CALL, 1 << 55, 64).is_err());
        assert_eq!(lock(&allocator.shards[1].0).cached_bytes, 0);
    }

    #[test]
    fn the_cache_is_bounded_between_calls() {
        let allocator = Allocator::new(1);
        let small: Vec<_> =
            (0..1000).map(|_| allocator.allocate(0, CALL, 8, 64).unwrap()).collect();
        allocator.serve(CALL, || {
            small.iter().for_each(|&address| allocator.free(0, CALL, address));
            allocator.serve(Borrower(2), || ());
            assert_eq!(lock(&allocator.shards[0].0).cached.len(), small.len());
        });
        assert_eq!(lock(&allocator.shards[0].0).cached.len(), CACHED_BLOCKS);
        for megabytes in 1..=64 {
            allocator.serve(CALL, || allocator.allocate(0, CALL, megabytes << 20, 64).unwrap());
        }
        assert!(lock(&allocator.shards[0].0).cached_bytes <= 4 * (64 << 20));
    }

    #[test]
    fn a_result_returns_its_block_or_outlives_the_allocator() {
        let allocator = Arc::new(Allocator::new(1));
        let address = allocator.allocate(0, CALL, 10, 64).unwrap();
        drop(allocator.detach(CALL, address, 10).unwrap());
        assert_eq!(allocator.allocate(0, CALL, 10, 64).unwrap(), address);
        let result = allocator.detach(CALL, address, 10).unwrap();
        drop(allocator);
        assert_eq!(result.as_bytes(), [0; 10]);
    }
}
