//! Checks on shapes and indices that several dialects share.

use std::iter::repeat_n;

use crate::Result;
use crate::ir::{AtomicKind, Block, ElementType, Op, ScalarOp, TensorType, Type, Value};

/// Whether two shapes have one rank, and differ only where one of them is dynamic.
pub(crate) fn compatible(a: &[Option<u64>], b: &[Option<u64>]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.is_none() || b.is_none() || a == b)
}

/// The number of elements, if every size is static.
pub(super) fn volume(shape: &[Option<u64>]) -> Option<u64> {
    shape.iter().try_fold(1, |volume: u64, size| Some(volume.saturating_mul((*size)?)))
}

/// Checks that `value`, which a message calls `what`, is a tensor that may have this `shape`.
pub(super) fn expect_tensor(
    op: &Op,
    what: &str,
    value: &Value,
    shape: &[Option<u64>],
    element: ElementType,
) -> Result<()> {
    let found = op.tensor_type(value)?;
    if found.element == element && compatible(&found.shape, shape) {
        return Ok(());
    }
    let expected = TensorType { shape: shape.to_vec(), element };
    Err(op.invalid(format!("has {what} of type {found}, expected {expected}")))
}

/// Checks that `values` are `count` values of type `index`.
pub(super) fn expect_indices(op: &Op, what: &str, values: &[Value], count: usize) -> Result<()> {
    op.expect_count(what, values.len(), count)?;
    op.expect_types(what, values, repeat_n(&Type::INDEX, count))
}

/// Checks that the operands from `first` on, which give sizes or positions, have type `index`.
pub(super) fn expect_trailing_indices(op: &Op, first: usize) -> Result<()> {
    let values = &op.operands[first..];
    expect_indices(op, "sizes", values, values.len())
}

/// Checks that `block` ends in a `terminator` that passes on values of the `expected` types.
pub(super) fn expect_yield<'a>(
    op: &Op,
    block: &Block,
    terminator: &str,
    expected: impl IntoIterator<Item = &'a Type, IntoIter: Clone>,
) -> Result<()> {
    let last = op.terminator(block, terminator)?;
    last.expect_types("operands", &last.operands, expected)
}

/// Checks that `value`, which a message calls `what`, has exactly the type `expected`.
pub(super) fn expect_type(op: &Op, what: &str, value: &Value, expected: &Type) -> Result<()> {
    if value.ty() == expected {
        return Ok(());
    }
    Err(op.invalid(format!("has {what} of type {}, expected {expected}", value.ty())))
}

/// Checks that there is one of `sizes` for each dynamic size of `shape`.
pub(super) fn expect_dynamic_sizes(op: &Op, sizes: &[Value], shape: &[Option<u64>]) -> Result<()> {
    let dynamic = shape.iter().filter(|size| size.is_none()).count();
    expect_indices(op, "dynamic sizes", sizes, dynamic)
}

/// Checks that `kind` can combine two values of type `ty`.
pub(super) fn expect_combinable(op: &Op, kind: AtomicKind, ty: &Type) -> Result<()> {
    let takes =
        |element| kind.op().is_none_or(|op| ScalarOp::from(op).result(&[element; 2]).is_some());
    if ty.as_scalar().is_some_and(takes) {
        return Ok(());
    }
    Err(op.invalid(format!("cannot combine {ty} by `{}`", kind.name())))
}
