//! Finding memory for the buffers of a block, each from its first use to its last.

use rustc_hash::{FxHashMap, FxHashSet};

use super::emitter::{Emitter, dim};
use super::memory::{Arena, Global};
use crate::fuse::{self, BufferId, Item, Source};
use crate::ir::{ElementType, Value};
use crate::term::{Dim, volume};

/// A buffer this small goes on the stack, where LLVM can keep a scalar in a register.
const MAX_STACK_ELEMENTS: i64 = 8;

/// Where a buffer that kernels compute will live.
#[derive(Clone, Copy)]
enum Home {
    Stack(u64),
    /// At this offset in the block's arena.
    Arena(usize),
    /// In an allocation of its own: its size is dynamic, or it will be passed on.
    Heap,
}

/// The state of a block's buffers as its items are emitted.
pub(super) struct Buffers<'a> {
    plan: &'a fuse::Buffers,
    items: &'a [Item],
    globals: &'a FxHashMap<BufferId, Global>,
    by_source: FxHashMap<Source, BufferId>,
    last_use: FxHashMap<BufferId, usize>,
    homes: FxHashMap<BufferId, Home>,
    arena: Option<Value>,
    memrefs: FxHashMap<BufferId, Value>,
    /// The allocations that the block has yet to free or to pass on.
    owned: FxHashMap<BufferId, Value>,
}

impl<'a> Buffers<'a> {
    /// Plans the arena and allocates it. `consumes` tells the steps that are passed their operands.
    pub(super) fn new(
        emitter: &mut Emitter,
        plan: &'a fuse::Buffers,
        items: &'a [Item],
        globals: &'a FxHashMap<BufferId, Global>,
        consumes: &dyn Fn(usize) -> bool,
    ) -> Self {
        let (mut last_use, mut passed_on) = (FxHashMap::default(), FxHashSet::default());
        for (at, item) in items.iter().enumerate() {
            last_use.extend(item.buffers().iter().map(|&id| (id, at)));
            if let Item::Step(step, operands) = item
                && consumes(*step)
            {
                // A scalar is passed by value.
                passed_on.extend(operands.iter().copied().filter(|&id| !plan[id].shape.is_empty()));
            }
        }
        let (mut arena, mut homes) = (Arena::default(), FxHashMap::default());
        for (at, item) in items.iter().enumerate() {
            let is_local = |id: &&BufferId| plan[**id].is_computed() && !globals.contains_key(id);
            for &id in item.buffers().iter().filter(is_local) {
                homes.entry(id).or_insert_with(|| match volume(&plan[id].shape).as_static() {
                    _ if passed_on.contains(&id) => Home::Heap,
                    Some(length @ 0..=MAX_STACK_ELEMENTS) => Home::Stack(length as u64),
                    Some(length @ 0..) => {
                        Home::Arena(arena.claim(length as usize * plan[id].element.bytes()))
                    }
                    _ => Home::Heap,
                });
            }
            for id in item.buffers().iter().filter(|id| last_use[id] == at) {
                if let Some(Home::Arena(offset)) = homes.get(id) {
                    arena.give_back(*offset);
                }
            }
        }
        let arena =
            (arena.bytes > 0).then(|| emitter.allocate(ElementType::Int(8), &[dim(arena.bytes)]));
        let by_source = plan.iter().map(|(id, buffer)| (buffer.source, id)).collect();
        let (memrefs, owned) = Default::default();
        Self { plan, items, globals, by_source, last_use, homes, arena, memrefs, owned }
    }

    /// Makes `value`, a scalar or a memref of `shape`, the buffer that comes from `source`.
    pub(super) fn adopt(
        &mut self,
        emitter: &mut Emitter,
        source: Source,
        value: Value,
        shape: &[Dim],
    ) {
        let is_memref = value.ty().as_memref().is_some();
        let is_owned = is_memref && !matches!(source, Source::Input { owned: false, .. });
        let Some(&id) = self.by_source.get(&source).filter(|id| self.last_use.contains_key(id))
        else {
            if is_owned {
                emitter.free(value);
            }
            return;
        };
        let memref = if is_memref {
            emitter.flatten(&value, shape)
        } else {
            let (cell, first) =
                (emitter.on_stack(self.plan[id].element, 1), emitter.index(&Dim::ZERO));
            emitter.store_scalar(value.clone(), &cell, first);
            cell
        };
        self.memrefs.insert(id, memref);
        self.owned.extend(is_owned.then_some((id, value)));
    }

    /// The buffer as a flat memref, which gets its memory now if this is its first use.
    pub(super) fn flat(&mut self, emitter: &mut Emitter, id: BufferId) -> Value {
        let fuse::Buffer { element, shape, .. } = &self.plan[id];
        let first_use = || match (self.globals.get(&id), self.homes.get(&id), &self.arena) {
            (Some(global), ..) => {
                let memref = emitter.get_global(global);
                emitter.flatten(&memref, shape)
            }
            (_, Some(Home::Stack(length)), _) => emitter.on_stack(*element, *length),
            (_, Some(Home::Arena(offset)), Some(arena)) => {
                emitter.carve(arena, *offset, *element, &volume(shape))
            }
            _ => {
                let memref = emitter.allocate(*element, shape);
                self.owned.insert(id, memref.clone());
                emitter.flatten(&memref, shape)
            }
        };
        self.memrefs.entry(id).or_insert_with(first_use).clone()
    }

    /// The one element of a buffer.
    pub(super) fn scalar(&mut self, emitter: &mut Emitter, id: BufferId) -> Value {
        let (memref, first) = (self.flat(emitter, id), emitter.index(&Dim::ZERO));
        emitter.load_scalar(&memref, first, self.plan[id].element)
    }

    /// Gives up the buffer if the block owns it and item `at` is its last use.
    pub(super) fn give_away(&mut self, id: BufferId, at: usize) -> bool {
        self.last_use[&id] == at && self.owned.remove(&id).is_some()
    }

    /// Frees what item `at` was the last to use.
    pub(super) fn release(&mut self, emitter: &mut Emitter, at: usize) {
        let used = self.items.get(at).map_or(&[][..], Item::buffers);
        for id in used.iter().filter(|id| self.last_use[id] == at) {
            self.owned.remove(id).into_iter().for_each(|memref| emitter.free(memref));
        }
    }

    /// Frees all that is left at the last item, `at`.
    pub(super) fn finish(mut self, emitter: &mut Emitter, at: usize) {
        self.release(emitter, at);
        self.arena.into_iter().for_each(|arena| emitter.free(arena));
    }
}
