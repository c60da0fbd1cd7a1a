//! Kernels: stages under common loops, with the buffers between them shrunk to scratch.

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::group::within_slab;
use super::sweep::Sweep;
use super::{BufferId, Buffers, Call, Item, Stage};
use crate::ir::ElementType;
use crate::term::{Dim, Symbol};

/// Stages that run in turn inside their common outer loops. Equal kernels are compiled once.
///
/// Its stages number their buffers for themselves: the parameters, and then the scratch buffers.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Kernel {
    pub(crate) parameters: Vec<ElementType>,
    /// The element type and length of each buffer that lives for one iteration of shared loops.
    pub(crate) scratch: Vec<(ElementType, Dim)>,
    /// Each after the first [`follows`](Stage::follows) the one before in at least one loop.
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

    /// For each parameter, how many times the stages touch it at distinct positions of their loops.
    pub(crate) fn reaches(&self) -> impl Iterator<Item = Dim> {
        (0..self.parameters.len()).map(BufferId).map(|buffer| {
            let reaches = self.stages.iter().flat_map(|stage| {
                let accesses = stage.accesses().filter(move |access| access.buffer == buffer);
                accesses.map(|access| stage.reach(access))
            });
            reaches.sum()
        })
    }
}

/// How many outer loops all of `stages`, which are neighbours in a kernel, share. One shares none.
pub(crate) fn common_loops(stages: &[Stage]) -> usize {
    stages.iter().skip(1).map(|stage| stage.follows).min().unwrap_or(0)
}

/// Turns the sweeps of each list into calls.
pub(super) fn calls(lists: [Vec<Item<Sweep>>; 2], buffers: &Buffers) -> [Vec<Item>; 2] {
    let mut users = FxHashMap::<BufferId, usize>::default();
    for item in lists.iter().flatten() {
        let used = match item {
            Item::Work(sweep) => {
                sweep.stages().flat_map(Stage::accesses).map(|a| a.buffer).collect()
            }
            Item::Step(_, operands) => operands.clone(),
        };
        used.into_iter().unique().for_each(|buffer| *users.entry(buffer).or_default() += 1);
    }
    // A buffer that came from elsewhere, to be updated in place, holds more than what is written.
    let is_private = |buffer| users[&buffer] == 1 && buffers[buffer].is_computed();
    let finish = |item: Item<Sweep>| item.map(|sweep| call(flatten(sweep), buffers, is_private));
    lists.map(|items| items.into_iter().map(finish).collect())
}

fn flatten(sweep: Sweep) -> Vec<Stage> {
    let mut stages = Vec::new();
    let first_blocked = sweep.groups.len() - sweep.blocked;
    for (nth, group) in sweep.groups.into_iter().enumerate() {
        let around = sweep.shared + usize::from(nth >= first_blocked);
        let shared = if group.stages.len() > 1 { group.shared } else { around };
        let entered = if nth == 0 { 0 } else { sweep.shared + usize::from(nth > first_blocked) };
        let place =
            |(at, stage)| Stage { shared, follows: if at > 0 { shared } else { entered }, ..stage };
        stages.extend(group.stages.into_iter().enumerate().map(place));
    }
    stages
}

fn call(mut stages: Vec<Stage>, buffers: &Buffers, is_private: impl Fn(BufferId) -> bool) -> Call {
    // For each scratch buffer, the loops that it outlives no iteration of, and its length.
    let mut scratch = IndexMap::new();
    for store in stages.iter().map(|stage| &stage.store).filter(|store| is_private(store.buffer)) {
        let touches = |stage: &Stage| stage.accesses().any(|access| access.buffer == store.buffer);
        let span = stages.iter().positions(touches).minmax().into_option();
        if let Some(loops @ 1..) = span.map(|(first, last)| common_loops(&stages[first..=last])) {
            scratch.insert(store.buffer, (loops, store.stride(loops - 1).clone()));
        }
    }
    let used = stages.iter().flat_map(Stage::accesses).map(|access| access.buffer);
    let arguments = used.filter(|buffer| !scratch.contains_key(buffer)).unique().collect_vec();
    let slots: IndexSet<_> = arguments.iter().chain(scratch.keys()).copied().collect();
    for access in stages.iter_mut().flat_map(Stage::accesses_mut) {
        if let Some(&(loops, _)) = scratch.get(&access.buffer) {
            access.index = within_slab(access, loops);
        }
        access.buffer = BufferId(slots.get_index_of(&access.buffer).unwrap_or_default());
    }
    coalesce(&mut stages);
    let parameters = arguments.iter().map(|&buffer| buffers[buffer].element).collect();
    let scratch = scratch.into_iter().map(|(id, (_, length))| (buffers[id].element, length));
    Call { kernel: Kernel { parameters, scratch: scratch.collect(), stages }, arguments }
}

/// Merges neighbouring loops that hold the same stages.
fn coalesce(stages: &mut [Stage]) {
    for stage in stages.iter_mut().filter(|stage| stage.tile.is_none()) {
        stage.coalesce(stage.shared);
    }
    let deepest = stages.iter().map(|stage| stage.shared).max().unwrap_or(0);
    for axis in (0..deepest.saturating_sub(1)).rev() {
        for run in stages.chunk_by_mut(|_, next| next.follows > axis) {
            if common_loops(run) > axis + 1 && run.iter().all(|stage| stage.can_merge(axis)) {
                for stage in run {
                    stage.merge(axis);
                    stage.shared -= 1;
                    stage.follows -= usize::from(stage.follows > axis);
                }
            }
        }
    }
}
