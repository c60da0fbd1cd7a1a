//! Appending ops to a block.

use super::{Attribute, Block, DYNAMIC, Op, Scalar, ScalarOp, Value};
use crate::error::Position;

/// A size, offset or stride that is either written in an op or one of its operands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Mixed {
    Static(i64),
    Dynamic(Value),
}

impl Mixed {
    pub(crate) fn as_static(&self) -> Option<i64> {
        if let Self::Static(number) = self { Some(*number) } else { None }
    }

    /// `list` as a message shows it: `[2, ?]`.
    pub(super) fn describe(list: &[Self]) -> String {
        let item = |item: &Self| item.as_static().map_or("?".to_owned(), |n| n.to_string());
        format!("[{}]", list.iter().map(item).collect::<Vec<_>>().join(", "))
    }

    /// The property and the operands that spell `list`: the inverse of [`Op::mixed`].
    pub(crate) fn split(list: &[Self]) -> (Attribute, Vec<Value>) {
        let mut operands = Vec::new();
        let numbers = Attribute::ints(list.iter().map(|item| match item {
            Self::Static(number) => *number,
            Self::Dynamic(value) => {
                operands.push(value.clone());
                DYNAMIC
            }
        }));
        (numbers, operands)
    }
}

/// The ops of a block under construction.
#[derive(Debug, Default)]
pub(crate) struct Builder {
    ops: Vec<Op>,
    /// Given to each op that is pushed without a position of its own.
    pub(crate) position: Option<Position>,
}

impl Builder {
    /// An empty block whose ops come from the source at `position`.
    pub(crate) fn at(position: Option<Position>) -> Self {
        Self { ops: Vec::new(), position }
    }

    /// Appends `op` and returns its results.
    pub(crate) fn push(&mut self, mut op: Op) -> &[Value] {
        op.position = op.position.or(self.position);
        self.ops.push(op);
        &self.ops[self.ops.len() - 1].results
    }

    /// Appends an op that has one result, and returns that.
    pub(crate) fn value(&mut self, op: Op) -> Value {
        self.push(op)[0].clone()
    }

    pub(crate) fn constant(&mut self, value: Scalar) -> Value {
        let op = Op::new("arith.constant", [], [value.element().into()]);
        self.value(op.with("value", Attribute::Scalar(value)))
    }

    pub(crate) fn apply(&mut self, op: impl Into<ScalarOp>, operands: &[Value]) -> Value {
        self.value(op.into().build(operands))
    }

    pub(crate) fn finish(self, arguments: Vec<Value>) -> Block {
        Block { arguments, ops: self.ops }
    }

    pub(crate) fn into_ops(self) -> Vec<Op> {
        self.ops
    }
}
