//! Sharing outer loops between stages, so that a softmax or a norm visits memory once.
//!
//! Neighbouring stages can share their first loops if each iteration of those touches a slab of its
//! own in every buffer that they write. A buffer that nothing else reads then shrinks to one slab.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Access, BufferId, Buffers, Call, Expr, Item, Setting, Stage, Vectorization};
use crate::ir::ElementType;
use crate::term::{Affine, Dim, Symbol, volume};

/// Stages that run in turn inside their common outer loops. Equal kernels are compiled once.
///
/// Its stages number their buffers for themselves: the parameters, and then the scratch buffers.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Kernel {
    pub(crate) parameters: Vec<ElementType>,
    /// The element type and length of each buffer that lives for one iteration of the shared loops.
    pub(crate) scratch: Vec<(ElementType, Dim)>,
    /// They all share as many loops, which is none if there is one stage.
    pub(crate) stages: Vec<Stage>,
}

impl Kernel {
    /// The symbols that the kernel needs, in order.
    pub(crate) fn symbols(&self) -> Vec<Symbol> {
        let mut symbols = Vec::new();
        let dims =
            self.stages.iter().flat_map(Stage::dims).chain(self.scratch.iter().map(|(_, n)| n));
        dims.for_each(|dim| dim.for_each_symbol(&mut |symbol| symbols.push(symbol)));
        symbols.into_iter().sorted().dedup().collect()
    }
}

/// Bounds the code of one kernel.
const MAX_STAGES: usize = 16;

struct Group {
    stages: Vec<Stage>,
    shared: usize,
}

/// The part of `access` that does not depend on the first `shared` loops.
fn within_slab(access: &Access, shared: usize) -> Affine {
    let mut index = access.index.clone();
    index.coefficients[..shared].fill(Dim::ZERO);
    index
}

impl Group {
    fn new(stage: Stage, setting: Setting) -> Self {
        Self { shared: sharable(&stage, setting), stages: vec![stage] }
    }

    /// How many loops would be shared once `stage` joins, if it should.
    fn admits(&self, stage: &Stage, buffers: &Buffers, setting: Setting) -> Option<usize> {
        let touched =
            |buffer| self.stages.iter().flat_map(Stage::accesses).any(|a| a.buffer == buffer);
        if self.stages.len() == MAX_STAGES || !stage.accesses().any(|access| touched(access.buffer))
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
        Vectorization::Scalar | Vectorization::Parallel => stage.parallel.saturating_sub(1),
        Vectorization::Reduced => stage.parallel,
        Vectorization::Transposed(axis) => axis,
    }
}

/// Whether `stage` touches the buffer of `store` only in the slab that the same iteration writes.
fn keeps_to_slabs(stage: &Stage, store: &Access, shared: usize) -> bool {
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

/// Groups the stages of each list.
pub(super) fn kernels(
    lists: [Vec<Item<Stage>>; 2],
    buffers: &Buffers,
    setting: Setting,
) -> [Vec<Item>; 2] {
    let lists = lists.map(|items| {
        let mut grouped: Vec<Item<Group>> = Vec::new();
        for item in items {
            match (item, grouped.last_mut()) {
                (Item::Step(step, operands), _) => grouped.push(Item::Step(step, operands)),
                (Item::Work(stage), Some(Item::Work(group)))
                    if let Some(shared) = group.admits(&stage, buffers, setting) =>
                {
                    group.shared = shared;
                    group.stages.push(stage);
                }
                (Item::Work(stage), _) => grouped.push(Item::Work(Group::new(stage, setting))),
            }
        }
        grouped
    });
    let mut users = FxHashMap::<BufferId, usize>::default();
    for item in lists.iter().flatten() {
        let used = match item {
            Item::Work(group) => {
                group.stages.iter().flat_map(Stage::accesses).map(|a| a.buffer).collect()
            }
            Item::Step(_, operands) => operands.clone(),
        };
        used.into_iter().unique().for_each(|buffer| *users.entry(buffer).or_default() += 1);
    }
    let finish = |item| match item {
        Item::Work(group) => Item::Work(call(group, buffers, |buffer| users[&buffer] == 1)),
        Item::Step(step, operands) => Item::Step(step, operands),
    };
    lists.map(|items| items.into_iter().map(finish).collect())
}

fn call(group: Group, buffers: &Buffers, is_private: impl Fn(BufferId) -> bool) -> Call {
    let Group { mut stages, mut shared } = group;
    if stages.len() == 1 {
        shared = 0;
    }
    // A buffer that came from elsewhere, to be updated in place, holds more than what is written.
    let is_scratch = |buffer| shared > 0 && is_private(buffer) && buffers[buffer].is_computed();
    let scratch = stages.iter().map(|stage| &stage.store).filter(|store| is_scratch(store.buffer));
    let scratch = scratch
        .map(|store| (store.buffer, store.stride(shared - 1).clone()))
        .unique()
        .collect_vec();
    let in_scratch = |buffer: &BufferId| scratch.iter().any(|(other, _)| other == buffer);
    let used = stages.iter().flat_map(Stage::accesses).map(|access| access.buffer);
    let arguments = used.filter(|buffer| !in_scratch(buffer)).unique().collect_vec();
    let slots: IndexSet<_> =
        arguments.iter().chain(scratch.iter().map(|(buffer, _)| buffer)).copied().collect();
    for access in stages.iter_mut().flat_map(Stage::accesses_mut) {
        if in_scratch(&access.buffer) {
            access.index = within_slab(access, shared);
        }
        access.buffer = BufferId(slots.get_index_of(&access.buffer).unwrap_or_default());
    }
    stages.iter_mut().filter(|stage| stage.tile.is_none()).for_each(|stage| stage.coalesce(shared));
    for axis in (0..shared.saturating_sub(1)).rev() {
        if stages.iter().all(|stage| stage.can_merge(axis)) {
            stages.iter_mut().for_each(|stage| stage.merge(axis));
            shared -= 1;
        }
    }
    stages.iter_mut().for_each(|stage| stage.shared = shared);
    let parameters = arguments.iter().map(|&buffer| buffers[buffer].element).collect();
    let scratch =
        scratch.into_iter().map(|(buffer, length)| (buffers[buffer].element, length)).collect();
    Call { kernel: Kernel { parameters, scratch, stages }, arguments }
}
