//! The memory behind a module's globals.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::block::Block;
use crate::Result;
use crate::ir::Tensor;
use crate::llvm::abi::ALIGNMENT;
use crate::llvm::{Global, Jit, Symbols};

/// Constants stay in the tensors that they were decoded to. The others share one block, so that
/// small ones get huge pages too.
pub(super) struct Globals {
    constants: Vec<(String, Tensor)>,
    /// Each with its offset in the block.
    variables: Vec<(String, usize)>,
    block: Block,
}

impl Globals {
    pub(super) fn new(symbols: &Symbols<'_>) -> Result<Self> {
        let globals: Vec<_> = symbols.globals().collect();
        let values: Vec<_> = globals.par_iter().map(|global| global.decode()).collect();
        // A size that `Global` has checked is far from overflowing when it is rounded up.
        let footprint = |global: &Global<'_>| global.bytes.next_multiple_of(ALIGNMENT);
        let written = globals.iter().filter(|global| !global.is_constant());
        let mut block = Block::new(written.map(footprint).fold(0, usize::saturating_add))?;

        let (mut constants, mut variables, mut offset) = (Vec::new(), Vec::new(), 0);
        for (global, value) in globals.iter().zip(values) {
            match value? {
                Some(tensor) if global.is_constant() => {
                    constants.push((global.name.into(), tensor))
                }
                value => {
                    let bytes = value.as_ref().map_or(&[][..], Tensor::as_bytes);
                    block.as_bytes_mut()[offset..][..bytes.len()].copy_from_slice(bytes);
                    variables.push((global.name.into(), offset));
                    offset += footprint(global);
                }
            }
        }
        Ok(Self { constants, variables, block })
    }

    pub(super) fn place(&self, jit: &Jit) -> Result<()> {
        for (name, tensor) in &self.constants {
            jit.place_global(name, tensor.as_bytes().as_ptr().expose_provenance())?;
        }
        let start = self.block.address();
        self.variables.iter().try_for_each(|(name, offset)| jit.place_global(name, start + offset))
    }

    /// Frees the constants that are not `needed`.
    pub(super) fn retain(&mut self, needed: &FxHashSet<&str>) {
        self.constants.retain(|(name, _)| needed.contains(name.as_str()));
    }
}
