//! The `linalg` dialect.

use super::shape::{expect_indices, expect_tensor, expect_trailing_indices};
use crate::Result;
use crate::ir::{ElementType, Op, Packing, Structured, TensorType, Transform, Winograd};

/// Checks an op that is not structured, inside one that has `loops` loops.
pub(super) fn check(op: &Op, loops: usize) -> Result<()> {
    match &*op.name {
        "linalg.index" if loops == 0 => Err(op.invalid("must be inside a structured op's loops")),
        "linalg.index" => {
            op.axis("dim", loops)?;
            expect_indices(op, "results", &op.results, 1)
        }
        "linalg.softmax" => {
            let (input, init) = (op.tensor_type(&op.operands[0])?, &op.operands[1]);
            op.axis("dimension", input.shape.len())?;
            expect_tensor(op, "an init", init, &input.shape, float_element(op, input)?)?;
            expect_result_like_init(op)
        }
        "linalg.pack" | "linalg.unpack" => check_packing(op),
        _ if Transform::of(op).is_some() => check_winograd(op),
        _ => Ok(()),
    }
}

/// Checks the static sizes of a structured op's operands against the extents of its loops.
pub(super) fn check_sizes(structured: &Structured<'_>) -> Result<()> {
    let op = structured.op;
    let shape = |at: usize| op.operands[at].ty().sizes().unwrap_or_default();
    let sources = structured.extent_sources()?.into_iter();
    // Upstream checks nothing while any extent is dynamic.
    let Some(extents) = sources.map(|(at, axis)| shape(at)[axis]).collect::<Option<Vec<_>>>()
    else {
        return Ok(());
    };
    let first = vec![0; extents.len()];
    let last: Vec<_> = extents.iter().map(|&extent| extent as i64 - 1).collect();
    for (at, map) in structured.maps.iter().enumerate() {
        for (axis, (index, size)) in map.results.iter().zip(shape(at)).enumerate() {
            let Some(size) = size.filter(|&size| size > 0) else { continue };
            let ty = op.operands[at].ty();
            if let Some(extent) = index.as_dim().map(|dim| extents[dim]).filter(|&n| n != size) {
                return Err(op.invalid(format!(
                    "operand {at} has type {ty}, expected size {extent} on axis {axis}"
                )));
            }
            let corners = [&first, &last].into_iter().filter(|_| !extents.contains(&0));
            let mut reached = corners.filter_map(|point| index.evaluate(point, &[]));
            if let Some(position) = reached.find(|position| !(0..size as i64).contains(position)) {
                return Err(op.invalid(format!(
                    "reaches position {position} on axis {axis} of operand {at}, out of bounds \
                     for {ty}"
                )));
            }
        }
    }
    Ok(())
}

fn float_element(op: &Op, ty: &TensorType) -> Result<ElementType> {
    let element = Some(ty.element).filter(|element| element.is_float());
    element.ok_or_else(|| op.invalid(format!("expected a tensor of floats, found {ty}")))
}

/// Checks that the only result is like the second operand.
fn expect_result_like_init(op: &Op) -> Result<()> {
    let init = op.tensor_type(&op.operands[1])?;
    expect_tensor(op, "a result", op.only_result()?, &init.shape, init.element)
}

fn check_packing(op: &Op) -> Result<()> {
    let packing = Packing::of(op)?;
    let packs = op.name == "linalg.pack";
    let (plain, packed) =
        if packs { (packing.source, packing.dest) } else { (packing.dest, packing.source) };
    let plain = op.tensor_type(plain)?;
    let padding = &op.operands[2..][..packing.padding.iter().len()];
    op.expect_types("padding", padding, packing.padding.and(Some(&plain.element.into())))?;
    expect_trailing_indices(op, 2 + padding.len())?;

    let tiles: Vec<_> = packing.inner_tiles.iter().map(|tile| tile.as_static()).collect();
    if let Some(tile) = tiles.iter().flatten().find(|&&tile| tile <= 0) {
        return Err(op.invalid(format!("has a tile of size {tile}, expected a positive one")));
    }
    let tiles: Vec<_> = tiles.iter().map(|tile| tile.map(i64::unsigned_abs)).collect();
    for (&axis, &tile) in packing.inner_dims_pos.iter().zip(&tiles) {
        if let (Some(size), Some(tile)) = (plain.shape[axis], tile)
            && packs
            && padding.is_empty()
            && size % tile != 0
        {
            return Err(op.invalid(format!(
                "needs a padding value, since tiles of {tile} do not divide size {size}"
            )));
        }
    }
    let shape = packing.packed_shape(&plain.shape, &tiles);
    expect_tensor(op, "a packed tensor", packed, &shape, plain.element)?;
    expect_result_like_init(op)
}

fn check_winograd(op: &Op) -> Result<()> {
    let winograd = Winograd::of(op)?;
    let source = op.tensor_type(winograd.source)?;
    let shape = winograd.result_shape(&source.shape).ok_or_else(|| {
        op.invalid(format!("has a source of type {source}, whose tiles do not fit its `fmr`"))
    })?;
    expect_tensor(op, "an init", winograd.dest, &shape, float_element(op, source)?)?;
    expect_result_like_init(op)
}
