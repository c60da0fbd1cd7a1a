//! Blocks that run once for each element of a tensor.

use std::{mem, slice};

use rustc_hash::FxHashMap;

use super::machine::{Datum, Machine};
use super::scalar;
use crate::error::Position;
use crate::ir::{Block, Scalar, ScalarOp, Value};
use crate::{Error, Result};

/// A block from scalars to scalars, ready to run many times.
///
/// Most hold only arithmetic. Their values are given numbered slots once, which saves looking
/// each up for each element. The machine runs any other block as it is.
pub(super) struct Body<'a> {
    block: &'a Block,
    /// The block's arguments come first.
    slots: Vec<Scalar>,
    /// `None` if the machine must run the block.
    steps: Option<Vec<Step>>,
    /// The slots of the values that the block yields.
    yielded: Vec<usize>,
}

enum Step {
    Apply { op: ScalarOp, operands: [usize; 3], result: usize, position: Option<Position> },
    Index { dim: usize, result: usize },
}

/// What a slot holds until it is first written.
fn unset() -> Scalar {
    Scalar::bool(false)
}

/// The result of a `linalg.index` at `point`.
pub(super) fn loop_index(point: &[usize], dim: usize) -> Result<Scalar> {
    let index = point.get(dim).ok_or_else(|| Error::internal("an index of no loop"))?;
    Ok(Scalar::index(*index as i64))
}

impl<'a> Body<'a> {
    /// Reads the values that `block` captures from `machine`.
    pub(super) fn new(machine: &mut Machine<'_>, block: &'a Block) -> Self {
        Self::resolved(machine, block).unwrap_or_else(|| {
            let arguments = block.arguments.len();
            let count = arguments + block.ops.last().map_or(0, |last| last.operands.len());
            let yielded = (arguments..count).collect();
            Self { block, slots: vec![unset(); count], steps: None, yielded }
        })
    }

    fn resolved(machine: &mut Machine<'_>, block: &'a Block) -> Option<Self> {
        let (last, ops) = block.ops.split_last()?;
        let mut slots = Slots::default();
        for argument in &block.arguments {
            slots.add(argument, unset());
        }
        let mut steps = Vec::new();
        for op in ops {
            let result = op.results.first().filter(|value| value.ty().as_scalar().is_some())?;
            match &*op.name {
                // Its uses then find it as they find a captured value.
                "arith.constant" => machine.run_op(op).ok()?,
                "linalg.index" => {
                    let dim = op.axis("dim", usize::MAX).ok()?;
                    steps.push(Step::Index { dim, result: slots.add(result, unset()) });
                }
                _ => {
                    let scalar = ScalarOp::of(op)?;
                    let mut operands = [slots.find(machine, &op.operands[0])?; 3];
                    for (slot, operand) in operands.iter_mut().zip(&op.operands) {
                        *slot = slots.find(machine, operand)?;
                    }
                    let result = slots.add(result, unset());
                    steps.push(Step::Apply { op: scalar, operands, result, position: op.position });
                }
            }
        }
        let yielded = last.operands.iter().map(|value| slots.find(machine, value));
        let yielded = yielded.collect::<Option<_>>()?;
        Some(Self { block, slots: slots.values, steps: Some(steps), yielded })
    }

    /// Where the caller puts the arguments before each run.
    pub(super) fn arguments(&mut self) -> &mut [Scalar] {
        &mut self.slots[..self.block.arguments.len()]
    }

    /// What the last run yielded.
    pub(super) fn result(&self, at: usize) -> Scalar {
        self.slots[self.yielded[at]]
    }

    /// Runs the block, with `linalg.index` reading `point`.
    #[inline]
    pub(super) fn run(&mut self, machine: &mut Machine<'_>, point: &[usize]) -> Result<()> {
        let Some(steps) = &self.steps else { return self.run_on_machine(machine, point) };
        machine.session.spend(steps.len().max(1))?;
        let slots = &mut self.slots[..];
        for step in steps {
            match *step {
                Step::Index { dim, result } => slots[result] = loop_index(point, dim)?,
                Step::Apply { op, operands: [a, b, c], result, position } => {
                    let value = scalar::compute(op, [slots[a], slots[b], slots[c]]);
                    slots[result] = value.map_err(|error| error.at(position))?;
                }
            }
        }
        Ok(())
    }

    fn run_on_machine(&mut self, machine: &mut Machine<'_>, point: &[usize]) -> Result<()> {
        let arguments = self.arguments().iter().copied().map(Datum::Scalar).collect();
        let outer_point = mem::replace(&mut machine.point, point.to_vec());
        let results = machine.run_region(slice::from_ref(self.block), arguments)?;
        machine.point = outer_point;
        for (&slot, result) in self.yielded.iter().zip(results) {
            self.slots[slot] = result.as_scalar()?;
        }
        Ok(())
    }

    /// Runs a block that yields one value, and is not the body of a structured op.
    pub(super) fn call(
        &mut self,
        machine: &mut Machine<'_>,
        arguments: impl IntoIterator<Item = Scalar>,
    ) -> Result<Scalar> {
        self.arguments().iter_mut().zip(arguments).for_each(|(slot, value)| *slot = value);
        self.run(machine, &[])?;
        Ok(self.result(0))
    }
}

/// The numbering of a block's values.
#[derive(Default)]
struct Slots {
    numbers: FxHashMap<Value, usize>,
    values: Vec<Scalar>,
}

impl Slots {
    fn add(&mut self, value: &Value, initial: Scalar) -> usize {
        self.numbers.insert(value.clone(), self.values.len());
        self.values.push(initial);
        self.values.len() - 1
    }

    /// The slot of a value of the block, or of a scalar from outside it.
    fn find(&mut self, machine: &Machine<'_>, value: &Value) -> Option<usize> {
        let known = self.numbers.get(value).copied();
        known.or_else(|| Some(self.add(value, machine.scalar(value).ok()?)))
    }
}
