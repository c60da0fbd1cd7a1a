//! Sharing outer loops between stages, so that a softmax or a norm visits memory once.
//!
//! Neighbouring stages can share their first loops if each iteration of those touches a slab of its
//! own in every buffer that they write. A buffer that nothing else reads then shrinks to one slab.

use super::{Access, Buffers, Expr, Item, Product, Setting, Stage, Vectorization};
use crate::term::{Affine, Dim, volume};

/// Bounds the code of one kernel.
const MAX_STAGES: usize = 16;

/// Stages without tiles that share their first loops, or one stage and the most that it could share.
#[derive(Clone)]
pub(super) struct Group {
    pub(super) stages: Vec<Stage>,
    pub(super) shared: usize,
}

/// The part of `access` that does not depend on the first `shared` loops.
pub(super) fn within_slab(access: &Access, shared: usize) -> Affine {
    let mut index = access.index.clone();
    index.coefficients[..shared].fill(Dim::ZERO);
    index
}

impl Group {
    fn new(stage: Stage, setting: Setting) -> Self {
        Self { shared: sharable(&stage, setting), stages: vec![stage] }
    }

    /// Whether `other` touches a buffer that this writes.
    pub(super) fn feeds(&self, other: &Self) -> bool {
        let mut touched = other.stages.iter().flat_map(Stage::accesses);
        touched.any(|access| self.stages.iter().any(|stage| stage.store.buffer == access.buffer))
    }

    /// How many of its outer loops it can share with a product.
    pub(super) fn sharable(&self) -> usize {
        let product = self.stages.iter().filter(|stage| stage.tile.is_some()).find_map(Product::of);
        let leading =
            |batch: &[usize]| (0..).zip(batch).take_while(|(at, axis)| at == *axis).count();
        product.map_or(self.shared, |product| leading(&product.batch))
    }

    /// How many loops would be shared once `stage` joins, if it should.
    fn admits(&self, stage: &Stage, buffers: &Buffers, setting: Setting) -> Option<usize> {
        let touched =
            |buffer| self.stages.iter().flat_map(Stage::accesses).any(|a| a.buffer == buffer);
        if stage.tile.is_some()
            || self.stages.len() == MAX_STAGES
            || !stage.accesses().any(|access| touched(access.buffer))
        {
            return None;
        }
        // Arithmetic on the results of row reductions is done a row at a time, as they are.
        let per_row =
            stage.rank() == self.shared && self.stages.iter().any(|s| s.parallel == self.shared);
        let most = if per_row { self.shared } else { sharable(stage, setting).min(self.shared) };
        let stages = || self.stages.iter().chain([stage]);
        (1..=most).rev().find(|&shared| {
            let loops = &self.stages[0].extents[..shared];
            let slab_bytes = |s: &Stage| {
                s.store.stride(shared - 1).estimate()
                    * buffers[s.store.buffer].element.bytes() as f64
            };
            stage.extents[..shared] == *loops
                && volume(loops).estimate() >= 2.0 * setting.threads as f64
                && stages().map(slab_bytes).sum::<f64>() <= (setting.cpu.l2_bytes / 2) as f64
                && stages().all(|writer| stages().all(|s| keeps_to_slabs(s, &writer.store, shared)))
        })
    }
}

/// How many of its outer loops a stage can share and still fill its lanes.
fn sharable(stage: &Stage, setting: Setting) -> usize {
    match stage.vectorization(setting) {
        _ if stage.tile.is_some() => 0,
        Vectorization::Parallel if stage.slides() => stage.parallel - 2,
        Vectorization::Scalar | Vectorization::Parallel => stage.parallel.saturating_sub(1),
        Vectorization::Reduced => stage.parallel,
        Vectorization::Transposed(axis) => axis,
    }
}

/// Whether `stage` touches the buffer of `store` only in the slab that the same iteration writes.
pub(super) fn keeps_to_slabs(stage: &Stage, store: &Access, shared: usize) -> bool {
    let strides = &store.index.coefficients[..shared];
    let disjoint =
        (1..shared).all(|axis| strides[axis - 1] == &strides[axis] * &stage.extents[axis]);
    let gathers =
        |expr: &Expr| matches!(expr, Expr::Gather(access, ..) if access.buffer == store.buffer);
    let inside = |access: &Access| {
        access.index.coefficients[..shared] == *strides
            && within_slab(access, shared).stays_within(&stage.extents, &strides[shared - 1])
    };
    disjoint
        && !stage.exprs.iter().any(gathers)
        && stage.accesses().filter(|access| access.buffer == store.buffer).all(inside)
}

/// Joins each stage to the group before it, where it fits.
pub(super) fn join(
    items: Vec<Item<Stage>>,
    buffers: &Buffers,
    setting: Setting,
) -> Vec<Item<Group>> {
    let mut grouped: Vec<Item<Group>> = Vec::new();
    for item in items {
        match (item, grouped.last_mut()) {
            (Item::Work(stage), Some(Item::Work(group)))
                if let Some(shared) = group.admits(&stage, buffers, setting) =>
            {
                group.shared = shared;
                group.stages.push(stage);
            }
            (item, _) => grouped.push(item.map(|stage| Group::new(stage, setting))),
        }
    }
    grouped
}
