//! Structured ops: every point of the loops in order, reading and writing through the maps.

use super::array::{Array, checked_position, for_each_index};
use super::body::Body;
use super::machine::{Datum, Machine};
use crate::ir::{AffineMap, Scalar, Structured, Tensor};
use crate::{Error, Result};

/// Memrefs are read before the first point, and written after the last.
pub(super) fn run(machine: &mut Machine<'_>, structured: &Structured<'_>) -> Result<Vec<Datum>> {
    let mut results = Vec::new();
    for (init, output) in structured.inits.iter().zip(outputs(machine, structured)?) {
        match machine.datum(init)? {
            Datum::MemRef(view) => view.assign(&output)?,
            _ => results.push(output.into()),
        }
    }
    Ok(results)
}

fn outputs(machine: &mut Machine<'_>, structured: &Structured<'_>) -> Result<Vec<Tensor>> {
    let operands = machine.tensors(&structured.op.operands)?;
    let extents = extents(structured, &operands)?;
    let (inputs, inits) = operands.split_at(structured.inputs.len());
    if extents.contains(&0) {
        return Ok(inits.to_vec());
    }
    let accesses = structured.maps.iter().zip(&operands);
    let accesses = accesses.map(|(map, operand)| Access::new(map, operand.shape(), &extents));
    let accesses: Vec<_> = accesses.collect();
    let inputs: Vec<_> = inputs.iter().map(|it| (it.element_type(), it.as_bytes())).collect();
    let mut outputs = inits.iter().map(Array::copy_of).collect::<Result<Vec<_>>>()?;
    let mut positions = vec![0; accesses.len()];

    let mut body = Body::new(machine, &structured.body);
    for_each_index(&extents, |point| {
        for (position, access) in positions.iter_mut().zip(&accesses) {
            *position = access.position(point, *position)?;
        }
        let (reads, writes) = positions.split_at(inputs.len());
        let (ins, outs) = body.arguments().split_at_mut(inputs.len());
        for ((argument, &(element, bytes)), &position) in ins.iter_mut().zip(&inputs).zip(reads) {
            *argument = Scalar::load(element, bytes, position);
        }
        for ((argument, output), &position) in outs.iter_mut().zip(&outputs).zip(writes) {
            *argument = output.get(position);
        }
        body.run(machine, point)?;
        for (at, (output, &position)) in outputs.iter_mut().zip(writes).enumerate() {
            output.set(position, body.result(at));
        }
        Ok(())
    })?;
    outputs.into_iter().map(Array::finish).collect()
}

/// The extent of each loop, on which all the axes that it indexes alone must agree.
fn extents(structured: &Structured<'_>, operands: &[Tensor]) -> Result<Vec<usize>> {
    let sources = structured.extent_sources()?;
    let extents: Vec<_> = sources.iter().map(|&(at, axis)| operands[at].shape()[axis]).collect();
    for (at, (map, operand)) in structured.maps.iter().zip(operands).enumerate() {
        for (axis, (index, &size)) in map.results.iter().zip(operand.shape()).enumerate() {
            if let Some(dim) = index.as_dim().filter(|&dim| extents[dim] != size) {
                let (extent, (first, first_axis)) = (extents[dim], sources[dim]);
                return Err(Error::runtime(format!(
                    "sizes differ: {size} on axis {axis} of operand {at}, but {extent} on axis \
                     {first_axis} of operand {first}"
                )));
            }
        }
    }
    Ok(extents)
}

/// How a point of the loops finds its element of one operand.
enum Access<'a> {
    /// At `start + steps · point`, which is known to stay within bounds.
    Linear { start: i64, steps: Vec<i64> },
    /// By evaluating the map and checking its results.
    General { map: &'a AffineMap, shape: &'a [usize] },
}

impl<'a> Access<'a> {
    /// No extent may be zero.
    fn new(map: &'a AffineMap, shape: &'a [usize], extents: &[usize]) -> Self {
        Self::linear(map, shape, extents).unwrap_or(Self::General { map, shape })
    }

    /// `None` unless the map is linear, and within `shape` at every point.
    fn linear(map: &AffineMap, shape: &[usize], extents: &[usize]) -> Option<Self> {
        let (mut start, mut steps) = (0i64, vec![0i64; extents.len()]);
        for (index, &size) in map.results.iter().zip(shape) {
            let size = i64::try_from(size).ok()?;
            let (coefficients, offset) = index.as_linear(extents.len())?;
            let (mut least, mut most) = (offset, offset);
            for ((step, coefficient), &extent) in steps.iter_mut().zip(coefficients).zip(extents) {
                let span = coefficient.checked_mul(i64::try_from(extent - 1).ok()?)?;
                (least, most) = (least.checked_add(span.min(0))?, most.checked_add(span.max(0))?);
                *step = step.checked_mul(size)?.checked_add(coefficient)?;
            }
            if least < 0 || most >= size {
                return None;
            }
            start = start.checked_mul(size)?.checked_add(offset)?;
        }
        Some(Self::Linear { start, steps })
    }

    /// The position at `point`, given the one at the point before it.
    #[inline]
    fn position(&self, point: &[usize], previous: usize) -> Result<usize> {
        match self {
            Self::Linear { steps, .. } if point.last().is_some_and(|&at| at > 0) => {
                Ok((previous as i64 + steps[point.len() - 1]) as usize)
            }
            Self::Linear { start, steps } => {
                let terms = steps.iter().zip(point).map(|(step, &at)| step * at as i64);
                Ok((start + terms.sum::<i64>()) as usize)
            }
            Self::General { map, shape } => evaluated_position(map, shape, point),
        }
    }
}

fn evaluated_position(map: &AffineMap, shape: &[usize], point: &[usize]) -> Result<usize> {
    let point: Vec<_> = point.iter().map(|&at| at as i64).collect();
    let index: Option<Vec<_>> = map.results.iter().map(|it| it.evaluate(&point, &[])).collect();
    checked_position(shape, &index.ok_or_else(|| Error::runtime("division by zero"))?)
}
