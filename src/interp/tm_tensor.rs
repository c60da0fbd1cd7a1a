//! torch-mlir's `tm_tensor` dialect.

use itertools::Itertools;

use super::array::{
    Array, checked_position, element_at, expect_shape, for_each_index, for_each_line,
};
use super::body::Body;
use super::machine::{Datum, Machine, unsupported};
use crate::Result;
use crate::ir::{Attribute, Op};

pub(super) fn run(machine: &mut Machine<'_>, op: &Op) -> Result<Vec<Datum>> {
    match &*op.name {
        "tm_tensor.scan" => scan(machine, op),
        "tm_tensor.scatter" => scatter(machine, op),
        "tm_tensor.sort" => sort(machine, op),
        _ => Err(unsupported(op)),
    }
}

/// Follows torch-mlir's loops, in which only the body writes to the accumulator: along an axis of
/// size 1 it keeps its init.
fn scan(machine: &mut Machine<'_>, op: &Op) -> Result<Vec<Datum>> {
    let [input, output, init] = op.fixed_operands()?.each_ref().map(|it| machine.tensor(it));
    let (input, output, init) = (input?, output?, init?);
    let axis = op.axis("dimension", input.shape().len())?;
    let inclusive = op.require("inclusive", Attribute::as_int)? != 0;
    let mut lanes = input.shape().to_vec();
    lanes.remove(axis);
    expect_shape(output.shape(), input.shape())?;
    expect_shape(init.shape(), &lanes)?;

    let (mut output, mut accumulator) = (Array::copy_of(&output)?, Array::copy_of(&init)?);
    let mut body = Body::new(machine, op.body(0)?);
    let mut lane = 0;
    for_each_line(input.shape(), axis, |line| {
        let mut running = if inclusive { input.get(line[0]) } else { init.get(lane) };
        output.set(line[0], running);
        for (&previous, &at) in line.iter().zip(&line[1..]) {
            let next = input.get(if inclusive { at } else { previous });
            running = body.call(machine, [running, next])?;
            output.set(at, running);
            accumulator.set(lane, running);
        }
        lane += 1;
        Ok(())
    })?;
    Ok(vec![output.finish()?.into(), accumulator.finish()?.into()])
}

/// Each row of the indices places one slice of the updates, whose axes are the last of the result.
fn scatter(machine: &mut Machine<'_>, op: &Op) -> Result<Vec<Datum>> {
    let [updates, indices, original] = op.fixed_operands()?.each_ref().map(|it| machine.tensor(it));
    let (updates, indices, original) = (updates?, indices?, original?);
    let rank = original.shape().len();
    let axes = op.axes("dimension_map", rank)?;
    expect_shape(indices.shape(), &[updates.shape()[0], axes.len()])?;

    let mut result = Array::copy_of(&original)?;
    let mut body = Body::new(machine, op.body(0)?);
    for_each_index(updates.shape(), |index| {
        let mut place = vec![0_i64; rank + 1 - index.len()];
        place.extend(index[1..].iter().map(|&at| at as i64));
        for (column, &axis) in axes.iter().enumerate() {
            let start = element_at(&indices, [index[0], column]).signed();
            place[axis] = place[axis].wrapping_add(start);
        }
        let at = checked_position(original.shape(), &place)?;
        let update = element_at(&updates, index.iter().copied());
        result.set(at, body.call(machine, [update, result.get(at)])?);
        Ok(())
    })?;
    Ok(vec![result.finish()?.into()])
}

/// Merges runs of length 1, 2, 4 and so on. That defines the result even if the body is no order.
fn sort(machine: &mut Machine<'_>, op: &Op) -> Result<Vec<Datum>> {
    let tensors: Vec<_> = op.operands.iter().map(|it| machine.tensor(it)).try_collect()?;
    let shape = tensors[0].shape();
    tensors.iter().try_for_each(|tensor| expect_shape(tensor.shape(), shape))?;

    let mut results: Vec<_> = tensors.iter().map(Array::copy_of).try_collect()?;
    let mut body = Body::new(machine, op.body(0)?);
    for_each_line(shape, op.axis("dimension", shape.len())?, |line| {
        let (mut order, mut length) = (line.to_vec(), 1);
        while length < line.len() {
            let mut merged = Vec::new();
            for pair in order.chunks(2 * length) {
                let (mut left, mut right) = pair.split_at(length.min(pair.len()));
                while let ([first, ..], [second, ..]) = (left, right) {
                    let pairs = tensors.iter().flat_map(|it| [it.get(*first), it.get(*second)]);
                    let in_order = body.call(machine, pairs)?.bits() == 1;
                    let run = if in_order { &mut left } else { &mut right };
                    merged.extend(run.split_off_first().copied());
                }
                merged.extend_from_slice(left);
                merged.extend_from_slice(right);
            }
            (order, length) = (merged, 2 * length);
        }
        for (result, tensor) in results.iter_mut().zip(&tensors) {
            line.iter().zip(&order).for_each(|(&to, &from)| result.set(to, tensor.get(from)));
        }
        Ok(())
    })?;
    results.into_iter().map(|result| Ok(result.finish()?.into())).collect()
}
