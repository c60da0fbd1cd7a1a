//! The memory behind a module's globals.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::block::Block;
use super::guard::Guard;
use crate::Result;
use crate::ir::Tensor;
use crate::llvm::abi::ALIGNMENT;
use crate::llvm::{Global, Jit, Symbols};

/// Constants stay in the tensors that they were decoded to. Variables share one block, so that
/// small ones get huge pages too, unless each needs a [`Guard`].
#[derive(Default)]
pub(super) struct Globals {
    constants: Vec<(String, Tensor)>,
    /// Each with its address in one of the blocks.
    variables: Vec<(String, usize)>,
    blocks: Vec<Block>,
}

impl Globals {
    pub(super) fn new(symbols: &Symbols<'_>) -> Result<Self> {
        let declared: Vec<_> = symbols.globals().collect();
        let values: Vec<_> = declared.par_iter().map(|global| global.decode()).collect();
        let is_guarded = Guard::chosen().is_some();
        let (mut globals, mut variables) = (Self::default(), Vec::new());
        for (global, value) in declared.into_iter().zip(values) {
            match value? {
                Some(tensor) if global.is_constant() => {
                    let tensor = if is_guarded { Block::frozen(tensor.view())? } else { tensor };
                    globals.constants.push((global.name.into(), tensor));
                }
                value => variables.push((global, value)),
            }
        }
        let together = if is_guarded { 1 } else { usize::MAX };
        variables.chunks(together).try_for_each(|group| globals.add_block(group))?;
        Ok(globals)
    }

    /// Lays `variables` side by side. Those without a first value start as zeros.
    fn add_block(&mut self, variables: &[(Global<'_>, Option<Tensor>)]) -> Result<()> {
        let (mut offsets, mut end) = (Vec::new(), 0_usize);
        for (global, _) in variables {
            let offset = end.checked_next_multiple_of(ALIGNMENT).unwrap_or(usize::MAX);
            offsets.push(offset);
            end = offset.saturating_add(global.bytes);
        }
        let mut block = Block::new(end)?;
        for ((global, value), offset) in variables.iter().zip(offsets) {
            let bytes = value.as_ref().map_or(&[][..], Tensor::as_bytes);
            block.as_bytes_mut()[offset..][..bytes.len()].copy_from_slice(bytes);
            self.variables.push((global.name.into(), block.address() + offset));
        }
        self.blocks.push(block);
        Ok(())
    }

    pub(super) fn place(&self, jit: &Jit) -> Result<()> {
        for (name, tensor) in &self.constants {
            jit.place_global(name, tensor.as_bytes().as_ptr().expose_provenance())?;
        }
        self.variables.iter().try_for_each(|(name, address)| jit.place_global(name, *address))
    }

    /// Frees the constants that are not `needed`.
    pub(super) fn retain(&mut self, needed: &FxHashSet<&str>) {
        self.constants.retain(|(name, _)| needed.contains(name.as_str()));
    }
}
