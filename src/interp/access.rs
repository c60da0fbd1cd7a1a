//! Vectors to and from memory. Each op is a rule for where a lane lies, if anywhere.

use std::iter::zip;

use super::array::{element_at, for_each_index, lanes, tabulate};
use super::buffer::{Address, Lifetime};
use super::machine::{Datum, Machine};
use super::view::View;
use crate::Result;
use crate::ir::{Access, Op, Tensor, TransferMap, VectorType};

/// Runs `op`, with the `outer` mask of a `vector.mask` around it.
pub(super) fn run(
    machine: &Machine<'_>,
    op: &Op,
    access: &Access<'_>,
    outer: Option<&Tensor>,
) -> Result<Vec<Datum>> {
    let view = &match machine.datum(access.base)? {
        Datum::MemRef(view) => view.clone(),
        _ => View::sharing(machine.tensor(access.base)?, Lifetime::Global),
    };
    let start = machine.ints(access.indices)?;
    let optional = |value: Option<_>| value.map(|value| machine.tensor(value)).transpose();
    let (mask, offsets) = (optional(access.mask)?, optional(access.offsets)?);
    let map = op.name.starts_with("vector.transfer_").then(|| TransferMap::of(op)).transpose()?;
    let shape = lanes(op.vector_type(access.vector)?);

    let mask_axes = map.as_ref().map_or_else(|| (0..shape.len()).collect(), TransferMap::mask_axes);
    let is_on = |lane: &[usize]| {
        let bit = |mask| element_at(mask, mask_axes.iter().map(|&axis| lane[axis])).bits() == 1;
        mask.iter().chain(outer).all(bit)
    };
    let compacts = matches!(&*op.name, "vector.expandload" | "vector.compressstore");
    // How many lanes of the row have been on so far.
    let mut taken = 0;
    let mut place = |lane: &[usize]| {
        if lane.last() == Some(&0) {
            taken = 0;
        }
        if !is_on(lane) {
            return None;
        }
        taken += 1;
        Some(match (&map, &offsets) {
            (Some(map), _) => transferred(view, &start, map, lane)?,
            (_, Some(offsets)) => {
                along_row(view, &start, &[], element_at(offsets, lane.iter().copied()).signed())
            }
            _ if mask.is_none() => packed(view, &start, lane),
            _ => {
                let (&column, row) = lane.split_last()?;
                along_row(view, &start, row, if compacts { taken - 1 } else { column as i64 })
            }
        })
    };

    if access.writes {
        write(view, &machine.tensor(access.vector)?, place)?;
        return op.results.iter().map(|_| Ok(view.to_tensor()?.into())).collect();
    }
    let (fallback, number) = (optional(access.fallback)?, view.element.number);
    let vector = tabulate(number, &shape, |lane| match (place(lane), &fallback) {
        (Some(address), _) => view.buffer.read(number, address),
        (None, Some(fallback)) => {
            Ok(element_at(fallback, lane[lane.len() - fallback.shape().len()..].iter().copied()))
        }
        (None, None) => unreachable!("an op that can skip a lane has a value for it"),
    })?;
    Ok(vec![vector.into()])
}

/// The vector whose first lane is at `start`.
pub(super) fn load(view: &View, start: &[i64], ty: &VectorType) -> Result<Tensor> {
    tabulate(ty.element, &lanes(ty), |lane| view.buffer.read(ty.element, packed(view, start, lane)))
}

/// The inverse of [`load`].
pub(super) fn store(view: &View, start: &[i64], vector: &Tensor) -> Result<()> {
    write(view, vector, |lane| Some(packed(view, start, lane)))
}

/// Writes the lanes in order, so that the later of two at one place wins.
fn write(
    view: &View,
    vector: &Tensor,
    mut place: impl FnMut(&[usize]) -> Option<Address>,
) -> Result<()> {
    for_each_index(vector.shape(), |lane| {
        let value = element_at(vector, lane.iter().copied());
        place(lane).map_or(Ok(()), |address| view.buffer.write(address, value))
    })
}

/// The element that is `row` further than `start` on the axes before the last, and `column` further
/// on the last.
fn along_row(view: &View, start: &[i64], row: &[usize], column: i64) -> Address {
    let mut index = start.to_vec();
    let steps = row.iter().map(|&at| at as i64).chain([column]);
    zip(index.iter_mut().rev(), steps.rev()).for_each(|(at, step)| *at = at.saturating_add(step));
    // A memref without axes still has memory after its element.
    let beyond = if start.is_empty() { Address::from(column) } else { 0 };
    view.address(index) + 8 * beyond * view.element.bytes() as Address
}

/// A lane of a vector that moves whole, which packs lanes that are narrower than their elements.
fn packed(view: &View, start: &[i64], lane: &[usize]) -> Address {
    match lane.split_last() {
        Some((&column, row)) if view.element.lanes.is_none() => {
            let bits = Address::from(view.element.number.bits());
            along_row(view, start, row, 0) + column as Address * bits
        }
        _ => view.address(start.iter().copied()) + view.element.lane(lane),
    }
}

/// A lane of a transfer, unless it lies past the end of an axis that the op checks.
fn transferred(view: &View, start: &[i64], map: &TransferMap, lane: &[usize]) -> Option<Address> {
    let mut index = start.to_vec();
    for ((axis, in_bounds), &step) in zip(&map.axes, &map.in_bounds).zip(lane) {
        let Some(axis) = *axis else { continue };
        index[axis] = index[axis].saturating_add(step as i64);
        if !in_bounds && index[axis] >= view.sizes[axis] as i64 {
            return None;
        }
    }
    Some(view.address(index) + view.element.lane(&lane[map.axes.len()..]))
}
