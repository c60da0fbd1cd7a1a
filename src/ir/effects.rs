//! What an op does beyond computing its results, and what its regions take from outside.

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::{Block, Op, Type, Value};

impl Op {
    /// Whether the op, or an op inside it, may do more than compute its results.
    pub(crate) fn has_effects(&self) -> bool {
        let is_number = |value: &Value| matches!(value.ty(), Type::Scalar(_) | Type::Tensor(_));
        self.any(&|op| !match op.name.split_once('.') {
            Some(("arith" | "math" | "tensor" | "scf", _)) => true,
            Some(("affine", "apply" | "min" | "max")) => true,
            Some(("linalg", _)) => op.operands.iter().all(is_number),
            _ => false,
        })
    }
}

impl Block {
    /// The values that `blocks` use but do not define, in the order of their first use.
    pub(crate) fn captures<'a>(blocks: impl IntoIterator<Item = &'a Self>) -> Vec<Value> {
        let (mut used, mut defined) = (IndexSet::<&Value>::new(), FxHashSet::default());
        for block in blocks {
            defined.extend(&block.arguments);
            for op in &block.ops {
                op.walk(&mut |op| {
                    let arguments = op.blocks().flat_map(|block| &block.arguments);
                    defined.extend(arguments.chain(&op.results));
                    used.extend(&op.operands);
                });
            }
        }
        used.into_iter().filter(|value| !defined.contains(value)).cloned().collect()
    }
}
