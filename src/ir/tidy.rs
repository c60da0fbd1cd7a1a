//! Merging repeated ops and dropping dead ones.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Op, Value};

/// `ops`, the last of which is a terminator, with each pure op at most once and only if it is used.
pub(crate) fn tidy(mut ops: Vec<Op>) -> Vec<Op> {
    let terminator = ops.pop();
    let (mut first, mut renames) = (FxHashMap::default(), FxHashMap::default());
    for op in &mut ops {
        rename(op, &renames);
        if let [result] = &op.results[..]
            && op.regions.is_empty()
            && !op.has_effects()
        {
            let key =
                (op.name.clone(), op.operands.clone(), op.properties.clone(), result.ty().clone());
            let first = first.entry(key).or_insert_with(|| result.clone());
            if first != result {
                renames.insert(result.clone(), first.clone());
            }
        }
    }
    let (mut kept, mut used) = (Vec::new(), FxHashSet::default());
    for mut op in ops.into_iter().chain(terminator).rev() {
        if kept.is_empty() {
            rename(&mut op, &renames);
        } else if !op.results.iter().any(|result| used.contains(result)) && !op.has_effects() {
            continue;
        }
        op.walk(&mut |op| used.extend(op.operands.iter().cloned()));
        kept.push(op);
    }
    kept.reverse();
    kept
}

/// Replaces the operands of `op`, and of the ops inside it, that `renames` lists.
pub(crate) fn rename(op: &mut Op, renames: &FxHashMap<Value, Value>) {
    for operand in &mut op.operands {
        if let Some(renamed) = renames.get(operand) {
            *operand = renamed.clone();
        }
    }
    op.blocks_mut().flat_map(|block| &mut block.ops).for_each(|op| rename(op, renames));
}
