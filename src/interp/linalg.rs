//! The `linalg` ops that are not structured.

use super::array::{
    Array, checked_sizes, element_at, expect_shape, for_each_line, from_static, tabulate, to_static,
};
use super::body::loop_index;
use super::machine::{Datum, Machine, unsupported};
use super::{float, structured, winograd};
use crate::ir::{Op, Packing, Plain, Scalar, Structured, Tensor, Transform};
use crate::{Error, Result};

pub(super) fn run(machine: &mut Machine<'_>, op: &Op) -> Result<Vec<Datum>> {
    if let Some(structured) = Structured::of_any(op)? {
        return structured::run(machine, &structured);
    }
    let result = match &*op.name {
        _ if op.operands.iter().any(|it| it.ty().as_memref().is_some()) => {
            return Err(unsupported(op));
        }
        "linalg.index" => loop_index(&machine.point, op.axis("dim", usize::MAX)?)?.into(),
        "linalg.softmax" => softmax(machine, op)?.into(),
        "linalg.pack" => pack(machine, &Packing::of(op)?)?.into(),
        "linalg.unpack" => unpack(machine, &Packing::of(op)?)?.into(),
        _ if Transform::of(op).is_some() => winograd::run(machine, op)?.into(),
        _ => return Err(unsupported(op)),
    };
    Ok(vec![result])
}

/// Follows upstream's decomposition: maximum, difference, exponential, sum and quotient.
fn softmax(machine: &Machine<'_>, op: &Op) -> Result<Tensor> {
    let (input, init) = (machine.tensor(&op.operands[0])?, machine.tensor(&op.operands[1])?);
    let (element, shape) = (input.element_type(), input.shape());
    if !element.is_float() || init.element_type() != element {
        return Err(unsupported(op));
    }
    expect_shape(init.shape(), shape)?;
    let apply = |op, a, b| float::compute(op, a, b, b);
    let mut output = Array::copy_of(&init)?;
    for_each_line(shape, op.axis("dimension", shape.len())?, |line| {
        let values = line.iter().map(|&at| input.get(at));
        let max = values.clone().fold(input.get(line[0]), |a, b| apply(Plain::MaxNumF, a, b));
        let shifted = values.map(|value| apply(Plain::SubF, value, max));
        let powers: Vec<_> = shifted.map(|value| apply(Plain::Exp, value, value)).collect();
        let sum = powers.iter().fold(Scalar::zero(element), |a, &b| apply(Plain::AddF, a, b));
        for (&at, power) in line.iter().zip(powers) {
            output.set(at, apply(Plain::DivF, power, sum));
        }
        Ok(())
    })?;
    output.finish()
}

/// The sizes of the tiles, once it is checked that `packed` has enough of them to cover `plain`.
fn tiles(
    machine: &Machine<'_>,
    packing: &Packing<'_>,
    plain: &Tensor,
    packed: &Tensor,
) -> Result<Vec<usize>> {
    let tiles = checked_sizes(machine.resolve(&packing.inner_tiles)?)?;
    if tiles.contains(&0) {
        return Err(Error::runtime("a tile has size 0"));
    }
    let mut least =
        from_static(&packing.packed_shape(&to_static(plain.shape()), &to_static(&tiles)));
    for (at, axis) in packing.outer_dims_perm.iter().enumerate() {
        if packing.inner_dims_pos.contains(axis) {
            least[at] = least[at].max(packed.shape()[at]);
        }
    }
    expect_shape(packed.shape(), &least)?;
    Ok(tiles)
}

fn pack(machine: &Machine<'_>, packing: &Packing<'_>) -> Result<Tensor> {
    let (source, dest) = (machine.tensor(packing.source)?, machine.tensor(packing.dest)?);
    let tiles = tiles(machine, packing, &source, &dest)?;
    let zero = Scalar::zero(dest.element_type());
    let padding = packing.padding.map_or(Ok(zero), |value| machine.scalar(value))?;
    let shape = source.shape();
    let mut plain = vec![0; shape.len()];
    tabulate(dest.element_type(), dest.shape(), |index| {
        let (outer, inner) = index.split_at(shape.len());
        for (&axis, &at) in packing.outer_dims_perm.iter().zip(outer) {
            plain[axis] = at;
        }
        for ((&axis, tile), at) in packing.inner_dims_pos.iter().zip(&tiles).zip(inner) {
            plain[axis] = plain[axis] * tile + at;
        }
        let inside = plain.iter().zip(shape).all(|(at, size)| at < size);
        Ok(if inside { element_at(&source, plain.iter().copied()) } else { padding })
    })
}

fn unpack(machine: &Machine<'_>, packing: &Packing<'_>) -> Result<Tensor> {
    let (source, dest) = (machine.tensor(packing.source)?, machine.tensor(packing.dest)?);
    let mut tile_of_axis = vec![1; dest.shape().len()];
    for (&axis, tile) in packing.inner_dims_pos.iter().zip(tiles(machine, packing, &dest, &source)?)
    {
        tile_of_axis[axis] = tile;
    }
    tabulate(dest.element_type(), dest.shape(), |index| {
        let outer = packing.outer_dims_perm.iter().map(|&axis| index[axis] / tile_of_axis[axis]);
        let inner = packing.inner_dims_pos.iter().map(|&axis| index[axis] % tile_of_axis[axis]);
        Ok(element_at(&source, outer.chain(inner)))
    })
}
