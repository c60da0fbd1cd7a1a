//! Hiding latency in stages that work row by row.
//!
//! Each stage of a softmax or a norm waits for a sum from the one before, and the first waits for
//! memory. So short rows go through each stage several at a time, and the next ones are prefetched.

use itertools::Itertools;

use super::emitter::dim;
use crate::fuse::{Access, BufferId, Kernel, Setting, Stage, Vectorization};
use crate::ir::ElementType;
use crate::term::{Affine, Dim, volume};

/// About as many vectors as it takes to cover the wait for a sum across lanes, several times over.
const STRIP_VECTORS: f64 = 96.0;
const MAX_STRIP_ROWS: f64 = 8.0;

/// The innermost shared loop of a kernel, cut into strips.
pub(super) struct Strips {
    pub(super) axis: usize,
    pub(super) rows: usize,
    /// The scratch buffers that hold one row, with their lengths.
    slabs: Vec<(BufferId, Dim)>,
}

impl Strips {
    pub(super) fn of(kernel: &Kernel, setting: Setting) -> Option<Self> {
        let axis = kernel.stages.iter().map(|stage| stage.shared).max()?.checked_sub(1)?;
        let stages = || kernel.stages.iter().filter(|stage| stage.shared > axis);
        let sums = |stage: &Stage| stage.vectorization(setting) == Vectorization::Reduced;
        if !stages().any(sums) || stages().any(|stage| stage.tile.is_some()) {
            return None;
        }
        let lengths = stages().map(|stage| volume(&stage.extents[axis + 1..]).estimate());
        let vectors = lengths.fold(1.0, f64::max) / setting.cpu.lanes(ElementType::F32) as f64;
        let rows = (STRIP_VECTORS / vectors).min(MAX_STRIP_ROWS) as usize;
        let slab = |store: &Access| {
            let (_, length) =
                kernel.scratch.get(store.buffer.0.checked_sub(kernel.parameters.len())?)?;
            (!store.index.uses(axis)).then(|| (store.buffer, length.clone()))
        };
        let slabs = stages().filter_map(|stage| slab(&stage.store)).unique().collect();
        (rows > 1).then_some(Self { axis, rows, slabs })
    }

    /// How many times its length a scratch buffer needs.
    pub(super) fn copies(&self, buffer: BufferId) -> usize {
        if self.slabs.iter().any(|(slab, _)| *slab == buffer) { self.rows } else { 1 }
    }

    /// `stage` as it runs on the strip that begins at `first`, with scratch for each row.
    pub(super) fn place(&self, stage: &Stage, first: &Dim) -> Stage {
        let mut stage = stage.clone();
        for Access { buffer, index } in stage.accesses_mut() {
            if let Some((_, length)) = self.slabs.iter().find(|(slab, _)| slab == buffer) {
                index.coefficients[self.axis] = length.clone();
                index.offset = &index.offset - &(first * length);
            }
        }
        stage
    }
}

/// For each of `stages`, what it should prefetch. The busiest gets what they all stream through
/// `distance` iterations of their `shared` loops later, as far as it runs along that too.
pub(super) fn prefetches(
    stages: &[Stage],
    shared: usize,
    distance: usize,
    setting: Setting,
) -> Vec<Vec<Access>> {
    let mut ahead = vec![Vec::new(); stages.len()];
    // A stage that writes a row of its own is waiting for memory already.
    let computing = stages.iter().positions(|stage| !is_row(&stage.store, stage, shared));
    let cycles = |at: &usize| stages[*at].cycles(setting);
    if let Some(at) = computing.max_by(|a, b| cycles(a).total_cmp(&cycles(b))) {
        let busiest = &stages[at];
        let alike = stages.iter().filter(|stage| stage.extents == busiest.extents);
        let rows = alike.flat_map(Stage::accesses).filter(|access| is_row(access, busiest, shared));
        let later = |row: &Access| {
            let offset = &row.index.offset + &(row.stride(shared - 1) * &dim(distance));
            Access { buffer: row.buffer, index: Affine { offset, ..row.index.clone() } }
        };
        ahead[at] = rows.unique().map(later).collect();
    }
    ahead
}

/// Whether `access` runs along a new row in each iteration of the `shared` loops of `stage`.
fn is_row(access: &Access, stage: &Stage, shared: usize) -> bool {
    stage.rank() == shared + 1 && *access.stride(shared) == 1 && access.index.uses(shared - 1)
}
