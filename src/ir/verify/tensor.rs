//! The `tensor` dialect.

use super::shape::{
    expect_dynamic_sizes, expect_indices, expect_tensor, expect_trailing_indices, expect_yield,
    volume,
};
use crate::Result;
use crate::ir::{Mixed, Op, Pad, Reassociation, Slice, TensorType};

pub(super) fn check(op: &Op) -> Result<()> {
    let result = || op.tensor_type(&op.results[0]);
    let source = || op.tensor_type(&op.operands[0]);
    match &*op.name {
        "tensor.empty" => expect_dynamic_sizes(op, &op.operands, &result()?.shape),
        "tensor.splat" => {
            op.expect_types("elements", &op.operands[..1], [&result()?.element.into()])?;
            expect_dynamic_sizes(op, &op.operands[1..], &result()?.shape)
        }
        "tensor.generate" => {
            expect_dynamic_sizes(op, &op.operands, &result()?.shape)?;
            check_generator(op, result()?)
        }
        "tensor.from_elements" => {
            let ty = result()?;
            let count = volume(&ty.shape)
                .ok_or_else(|| op.invalid(format!("expected a static shape, found {ty}")))?;
            op.expect_count("elements", op.operands.len(), count as usize)?;
            let element = ty.element.into();
            op.operands.chunks(1).try_for_each(|one| op.expect_types("elements", one, [&element]))
        }
        "tensor.dim" | "tensor.rank" => {
            if source()?.shape.is_empty() && op.name == "tensor.dim" {
                return Err(op.invalid("needs a tensor that has axes"));
            }
            expect_trailing_indices(op, 1)?;
            expect_indices(op, "results", &op.results, 1)
        }
        "tensor.extract" => {
            expect_indices(op, "indices", &op.operands[1..], source()?.shape.len())?;
            op.expect_types("results", &op.results, [&source()?.element.into()])
        }
        "tensor.insert" => {
            let dest = op.tensor_type(&op.operands[1])?;
            op.expect_types("elements", &op.operands[..1], [&dest.element.into()])?;
            expect_indices(op, "indices", &op.operands[2..], dest.shape.len())?;
            op.expect_types("results", &op.results, [op.operands[1].ty()])
        }
        "tensor.cast" => expect_result(op, &source()?.shape, source()?),
        "tensor.bitcast" => {
            let (from, to) = (source()?.element, result()?.element);
            op.expect_count("bits in an element", to.bits() as usize, from.bits() as usize)?;
            expect_result(op, &source()?.shape, result()?)
        }
        "tensor.extract_slice" | "tensor.insert_slice" | "tensor.parallel_insert_slice" => {
            check_slice(op)
        }
        "tensor.collapse_shape" | "tensor.expand_shape" => {
            check_reassociation(op, source()?, result()?)
        }
        "tensor.reshape" => check_reshape(op, source()?, result()?),
        "tensor.concat" => check_concat(op, result()?),
        "tensor.pad" => check_pad(op, source()?),
        // A `tensor.yield` is checked with its parent.
        _ => Ok(()),
    }
}

/// Checks that the result may have `shape`, and has the elements of `like`.
fn expect_result(op: &Op, shape: &[Option<u64>], like: &TensorType) -> Result<()> {
    expect_tensor(op, "a result", &op.results[0], shape, like.element)
}

/// Checks a region that gives the element at each position of `ty`.
fn check_generator(op: &Op, ty: &TensorType) -> Result<()> {
    let body = op.body(0)?;
    expect_indices(op, "block arguments", &body.arguments, ty.shape.len())?;
    expect_yield(op, body, "tensor.yield", [&ty.element.into()])
}

fn check_slice(op: &Op) -> Result<()> {
    let slice = Slice::of(op)?;
    let (whole, part) = (op.tensor_type(slice.whole)?, op.tensor_type(slice.part)?);
    expect_tensor(op, "a slice", slice.part, &part.shape, whole.element)?;
    expect_trailing_indices(op, if op.name == "tensor.extract_slice" { 1 } else { 2 })?;
    if op.name == "tensor.insert_slice" {
        op.expect_types("results", &op.results, [slice.whole.ty()])?;
    }
    check_slice_bounds(op, &slice)
}

/// Checks the static part of a slice of a tensor or a memref.
pub(super) fn check_slice_bounds(op: &Op, slice: &Slice<'_>) -> Result<()> {
    let whole = slice.whole.ty();
    for (axis, &extent) in op.sizes_of(slice.whole)?.iter().enumerate() {
        let run = [&slice.offsets, &slice.sizes, &slice.strides].map(|list| &list[axis]);
        let Some(position) = Slice::overreach(run, extent) else { continue };
        return Err(op.invalid(match position < 0 {
            true => format!("has the negative offset {position} on axis {axis}"),
            false => {
                format!("reaches position {position} on axis {axis}, out of bounds for {whole}")
            }
        }));
    }
    Ok(())
}

fn check_reassociation(op: &Op, source: &TensorType, result: &TensorType) -> Result<()> {
    let Reassociation { groups, output_shape, .. } = Reassociation::of(op)?;
    let (what, collapsed, expanded) = match &output_shape {
        Some(_) => ("a source", &op.operands[0], result),
        None => ("a result", &op.results[0], source),
    };
    let shape: Vec<_> = groups.into_iter().map(|group| volume(&expanded.shape[group])).collect();
    expect_tensor(op, what, collapsed, &shape, expanded.element)?;
    let Some(sizes) = output_shape else { return Ok(()) };
    expect_trailing_indices(op, 1)?;
    if let Some(size) = sizes.iter().filter_map(Mixed::as_static).find(|&size| size < 0) {
        return Err(op.invalid(format!("has the negative size {size} in its `output_shape`")));
    }
    let sizes: Vec<_> = sizes.iter().map(|size| size.as_static().map(|n| n as u64)).collect();
    expect_result(op, &sizes, source)
}

fn check_reshape(op: &Op, source: &TensorType, result: &TensorType) -> Result<()> {
    let sizes = op.tensor_type(&op.operands[1])?;
    let rank = result.shape.len();
    if sizes.element.is_float() || sizes.shape != [Some(rank as u64)] {
        return Err(op.invalid(format!("has sizes of type {sizes}, expected {rank} integers")));
    }
    if let (Some(from), Some(to)) = (volume(&source.shape), volume(&result.shape)) {
        op.expect_count("elements in its result", to as usize, from as usize)?;
    }
    expect_result(op, &result.shape, source)
}

fn check_concat(op: &Op, result: &TensorType) -> Result<()> {
    let axis = op.axis("dim", result.shape.len())?;
    let mut shape = result.shape.clone();
    let mut total = Some(0u64);
    for input in &op.operands {
        shape[axis] = None;
        expect_tensor(op, "an input", input, &shape, result.element)?;
        let sizes = &op.tensor_type(input)?.shape;
        shape.iter_mut().zip(sizes).for_each(|(known, &size)| *known = known.or(size));
        total = total.zip(sizes[axis]).map(|(total, size)| total.saturating_add(size));
    }
    shape[axis] = total;
    expect_result(op, &shape, result)
}

fn check_pad(op: &Op, source: &TensorType) -> Result<()> {
    let Pad { low, high, .. } = Pad::of(op)?;
    expect_trailing_indices(op, 1)?;
    let padded = |axis: usize| {
        let amount = low[axis].as_static()?.saturating_add(high[axis].as_static()?);
        Some(source.shape[axis]?.saturating_add_signed(amount))
    };
    expect_result(op, &(0..low.len()).map(padded).collect::<Vec<_>>(), source)?;
    check_generator(op, source)
}
