//! Which ops of a block matter, and which tensors are needed for their shape alone.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Result;
use crate::ir::{Block, Op, ScalarOp, Structured, Value};

/// How much of a value is needed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    Shape,
    Elements,
}

/// The values that a block's effects and its terminator depend on.
#[derive(Default)]
pub(super) struct Live(FxHashMap<Value, Need>);

impl Live {
    pub(super) fn of(block: &Block) -> Result<Self> {
        let mut live = Self::default();
        for (from_end, op) in block.ops.iter().rev().enumerate() {
            if from_end > 0 && !live.runs(op) {
                continue;
            }
            if let Some(structured) = Structured::of(op)? {
                live.mark_structured(&structured);
            } else if let ("tensor.dim", [source, axis]) = (&*op.name, &op.operands[..]) {
                live.mark(source, Need::Shape);
                live.mark(axis, Need::Elements);
            } else {
                op.operands.iter().for_each(|operand| live.mark(operand, Need::Elements));
            }
            Block::captures(op.blocks()).iter().for_each(|value| live.mark(value, Need::Elements));
        }
        Ok(live)
    }

    /// Whether the op has an effect, or a result that is needed.
    pub(super) fn runs(&self, op: &Op) -> bool {
        op.results.iter().any(|result| self.0.contains_key(result))
            || op.has_effects()
            // Its effect is on the result of the loop around it.
            || op.name == "tensor.parallel_insert_slice"
    }

    /// Whether anything depends on the elements of `value`.
    pub(super) fn is_read(&self, value: &Value) -> bool {
        self.0.get(value) == Some(&Need::Elements)
    }

    fn mark(&mut self, value: &Value, need: Need) {
        let known = self.0.entry(value.clone()).or_insert(need);
        *known = need.max(*known);
    }

    fn mark_structured(&mut self, structured: &Structured) {
        let Structured { op, inputs, maps, body, .. } = structured;
        let Some((terminator, ops)) = body.ops.split_last() else { return };
        let accumulators = &body.arguments[inputs.len()..];
        let mut wanted: Vec<_> = op.results.iter().map(|result| self.is_read(result)).collect();
        let runs = wanted.contains(&true) || op.has_effects();
        let mut read = FxHashSet::default();
        // An accumulator that is read carries its own result from one iteration to the next.
        loop {
            let yielded = terminator.operands.iter().zip(&wanted);
            read.extend(yielded.filter_map(|(value, &wanted)| wanted.then_some(value)));
            for inner in ops.iter().rev() {
                // If the op stays whole, even its dead divisions and loads run, on real data.
                let harmless = ScalarOp::of(inner).is_some_and(|op| !op.can_trap());
                if runs && !harmless || inner.results.iter().any(|value| read.contains(value)) {
                    inner.walk(&mut |op| read.extend(&op.operands));
                }
            }
            let missing = |&at: &usize| !wanted[at] && read.contains(&accumulators[at]);
            let Some(at) = (0..wanted.len()).find(missing) else { break };
            wanted[at] = true;
        }
        for (at, (operand, argument)) in op.operands.iter().zip(&body.arguments).enumerate() {
            let loops: FxHashSet<_> = maps[at].results.iter().filter_map(|e| e.as_dim()).collect();
            let overwritten = loops.len() == maps[at].dims && loops.len() == maps[at].results.len();
            let shows_through = at >= inputs.len() && wanted[at - inputs.len()] && !overwritten;
            let needed = read.contains(argument) || shows_through;
            self.mark(operand, if needed { Need::Elements } else { Need::Shape });
        }
    }
}
