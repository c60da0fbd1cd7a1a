//! Control flow that constants decide: a loop that runs at most once, a branch on a known value.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use crate::ir::{Attribute, Block, Op, Scalar, Value, rename};

/// `block`, with each such op replaced by the ops that it runs. `constants` holds the known scalars
/// from outside.
pub(super) fn inline_decided(
    block: &Block,
    mut constants: FxHashMap<Value, Scalar>,
) -> Cow<'_, Block> {
    if !block.ops.iter().any(|op| op.name == "scf.for" || op.name == "scf.if") {
        return Cow::Borrowed(block);
    }
    let (mut ops, mut renames) = (Vec::new(), FxHashMap::default());
    let mut pending: Vec<_> = block.ops.iter().rev().cloned().map(|op| (op, None)).collect();
    while let Some((mut op, yields_for)) = pending.pop() {
        rename(&mut op, &renames);
        if let Some(results) = yields_for {
            renames.extend(Vec::into_iter(results).zip(op.operands));
        } else if let Some((arguments, mut body)) = decided(&op, &constants) {
            renames.extend(body.arguments.into_iter().zip(arguments));
            pending.extend(body.ops.pop().map(|terminator| (terminator, Some(op.results))));
            pending.extend(body.ops.into_iter().rev().map(|op| (op, None)));
        } else {
            if let ("arith.constant", Some(Attribute::Scalar(value))) =
                (&*op.name, op.property("value"))
            {
                constants.extend(op.results.first().map(|result| (result.clone(), *value)));
            }
            ops.push(op);
        }
    }
    Cow::Owned(Block { arguments: block.arguments.clone(), ops })
}

/// The one block that `op` runs, with the values of its arguments.
fn decided(op: &Op, constants: &FxHashMap<Value, Scalar>) -> Option<(Vec<Value>, Block)> {
    let yielding = |values: &[Value]| {
        let ops = vec![Op::new("scf.yield", values.iter().cloned(), [])];
        (Vec::new(), Block { arguments: Vec::new(), ops })
    };
    match (&*op.name, &op.operands[..]) {
        ("scf.if", [condition]) => {
            let region = op.regions.get(usize::from(constants.get(condition)?.bits() == 0))?;
            Some(region.blocks.first().map_or_else(|| yielding(&[]), |it| (Vec::new(), it.clone())))
        }
        ("scf.for", [start, end, step, inits @ ..]) => {
            // Without negative bounds, signed and unsigned loops are alike.
            let known = |value| Some(constants.get(value)?.signed()).filter(|&number| number >= 0);
            let (span, step) = (known(end)? - known(start)?, known(step).filter(|&n| n > 0)?);
            match span {
                ..=0 => Some(yielding(inits)),
                _ if span > step => None,
                _ => Some((
                    [start].into_iter().chain(inits).cloned().collect(),
                    op.body(0).ok()?.clone(),
                )),
            }
        }
        _ => None,
    }
}
