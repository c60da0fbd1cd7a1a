//! Updating a buffer in place instead of copying it, when nothing reads the old contents again.
//!
//! This is what makes a loop of `tensor.insert_slice` take time in proportion to the slices.

use rustc_hash::FxHashMap;

use super::{BufferId, Buffers, Expr, Item, Source, Stage, layout};
use crate::term::volume;

fn buffers_mut(item: &mut Item<Stage>) -> Vec<&mut BufferId> {
    match item {
        Item::Work(stage) => stage.accesses_mut().map(|access| &mut access.buffer).collect(),
        Item::Step(_, operands) => operands.iter_mut().collect(),
    }
}

/// The buffers from and to which `stage` copies, if it moves a whole one unchanged into another.
fn whole_copy(stage: &Stage, buffers: &Buffers) -> Option<(BufferId, BufferId)> {
    let [Expr::Load(from)] = &stage.exprs[..] else { return None };
    let to = &stage.store;
    let length = volume(&stage.extents);
    let whole = |buffer: BufferId| volume(&buffers[buffer].shape) == length;
    let dense = *to == layout::row_major(to.buffer, &stage.extents);
    (from.index == to.index && dense && whole(from.buffer) && whole(to.buffer))
        .then_some((from.buffer, to.buffer))
}

/// Drops each copy that is the last use of a buffer that the block owns, and renames its target.
pub(super) fn overwrite_dying_buffers(items: &mut Vec<Item<Stage>>, buffers: &Buffers) {
    let (mut first_use, mut last_use) = (FxHashMap::default(), FxHashMap::default());
    for (at, item) in items.iter_mut().enumerate() {
        for &mut buffer in buffers_mut(item) {
            first_use.entry(buffer).or_insert(at);
            last_use.insert(buffer, at);
        }
    }
    let mut renamed = FxHashMap::<BufferId, BufferId>::default();
    let mut positions = 0..;
    items.retain_mut(|item| {
        let at = positions.next();
        if let Item::Work(stage) = item
            && let Some((from, to)) = whole_copy(stage, buffers)
            && matches!(
                buffers[from].source,
                Source::Temporary | Source::Result { .. } | Source::Input { owned: true, .. }
            )
            && (last_use.get(&from), first_use.get(&to)) == (at.as_ref(), at.as_ref())
        {
            renamed.insert(to, renamed.get(&from).copied().unwrap_or(from));
            return false;
        }
        for buffer in buffers_mut(item) {
            *buffer = renamed.get(buffer).copied().unwrap_or(*buffer);
        }
        true
    });
}
