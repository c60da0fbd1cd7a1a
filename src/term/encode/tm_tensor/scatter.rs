//! `tm_tensor.scatter`.

use super::{extract, inline, insert, nest};
use crate::Result;
use crate::ir::{Builder, Cast, ElementType, Op, Plain, Scalar, ScalarOp, Type};

/// The loops that combine each update, in row-major order, with the element where it lands.
pub(super) fn expand(op: &Op, builder: &mut Builder) -> Result<Op> {
    let [updates, indices, original] = op.fixed_operands()?;
    let (rank, body) = (op.tensor_type(original)?.shape.len(), op.body(0)?);
    let axes = op.axes("dimension_map", rank)?;
    let extents = builder.sizes(updates);
    Ok(nest(builder, &extents, &[], std::slice::from_ref(original), &mut |b, counters, carried| {
        let mut place = vec![b.constant(Scalar::index(0)); rank + 1 - counters.len()];
        place.extend_from_slice(&counters[1..]);
        for (column, &axis) in (0..).zip(&axes) {
            let at = [counters[0].clone(), b.constant(Scalar::index(column))];
            let mut start = extract(b, indices, &at);
            if *start.ty() != Type::INDEX {
                start = b.apply(ScalarOp::Cast(Cast::IndexCast, ElementType::Index), &[start]);
            }
            place[axis] = b.apply(Plain::AddI, &[start, place[axis].clone()]);
        }
        let arguments = [extract(b, updates, counters), extract(b, &carried[0], &place)];
        let combined = inline(b, body, &arguments);
        vec![insert(b, combined, &carried[0], &place)]
    }))
}
