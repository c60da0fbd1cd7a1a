//! The `tensor` dialect.

use itertools::{Itertools, izip};

use super::array::{
    Array, checked_position, checked_sizes, combined_size, element_at, expect_shape,
    for_each_index, position, tabulate, zeros,
};
use super::body::Body;
use super::machine::{Datum, Machine, unsupported};
use crate::ir::{Op, Pad, Reassociation, Scalar, Slice, Tensor, Value};
use crate::{Error, Result};

pub(super) fn run(machine: &mut Machine<'_>, op: &Op) -> Result<Datum> {
    let scalar = match &*op.name {
        "tensor.rank" => Scalar::index(machine.tensor(&op.operands[0])?.shape().len() as i64),
        "tensor.dim" => size_of_axis(
            machine.tensor(&op.operands[0])?.shape(),
            machine.scalar(&op.operands[1])?,
        )?,
        "tensor.cast" if op.results[0].ty().is_unranked() => {
            return Ok(machine.tensor(&op.operands[0])?.into());
        }
        "tensor.extract" => {
            let source = machine.tensor(&op.operands[0])?;
            source.get(checked_position(source.shape(), &machine.ints(&op.operands[1..])?)?)
        }
        _ => return build(machine, op).map(Datum::Tensor),
    };
    Ok(scalar.into())
}

/// The result of a `dim` op.
pub(super) fn size_of_axis(shape: &[usize], axis: Scalar) -> Result<Scalar> {
    let axis = axis.signed();
    let size = usize::try_from(axis).ok().and_then(|axis| shape.get(axis));
    let missing = || format!("axis {axis} is out of bounds for shape {shape:?}");
    Ok(Scalar::index(*size.ok_or_else(|| Error::runtime(missing()))? as i64))
}

/// The sizes of a type with this `shape`, whose dynamic ones are the values of `dynamic`.
pub(super) fn sizes(
    machine: &Machine<'_>,
    shape: &[Option<u64>],
    dynamic: &[Value],
) -> Result<Vec<usize>> {
    let mut dynamic = machine.ints(dynamic)?.into_iter();
    checked_sizes(shape.iter().filter_map(|size| size.map(|n| n as i64).or_else(|| dynamic.next())))
}

/// Runs an op whose result is a tensor.
fn build(machine: &mut Machine<'_>, op: &Op) -> Result<Tensor> {
    let result = op.results.first().and_then(|result| result.ty().as_tensor());
    let result = result.ok_or_else(|| unsupported(op))?;
    let operand = |at: usize| machine.tensor(&op.operands[at]);
    let shape = |dynamic: &[Value]| sizes(machine, &result.shape, dynamic);
    match &*op.name {
        "tensor.empty" => zeros(result.element, &shape(&op.operands)?),
        "tensor.splat" => {
            Tensor::splat(machine.scalar(&op.operands[0])?, &shape(&op.operands[1..])?)
        }
        "tensor.from_elements" => {
            let shape = shape(&[])?;
            tabulate(result.element, &shape, |index| {
                machine.scalar(&op.operands[position(&shape, index.iter().copied())])
            })
        }
        "tensor.generate" => {
            let shape = shape(&op.operands)?;
            let mut body = Body::new(machine, op.body(0)?);
            tabulate(result.element, &shape, |index| body.call(machine, indices(index)))
        }
        "tensor.insert" => {
            let dest = operand(1)?;
            let at = checked_position(dest.shape(), &machine.ints(&op.operands[2..])?)?;
            let mut array = Array::copy_of(&dest)?;
            array.set(at, machine.scalar(&op.operands[0])?);
            array.finish()
        }
        // Binding the result checks its shape.
        "tensor.cast" | "tensor.bitcast" => {
            operand(0).and_then(|source| source.reinterpret(result.element, source.shape()))
        }
        "tensor.reshape" => {
            let sizes = operand(1)?;
            let shape = checked_sizes((0..sizes.len()).map(|at| sizes.get(at).signed()))?;
            reshape(&operand(0)?, &shape)
        }
        "tensor.collapse_shape" | "tensor.expand_shape" => {
            let view = Reassociation::of(op)?;
            let source = machine.tensor(view.source)?;
            reshape(&source, &reassociated(machine, &view, source.shape(), &result.shape)?)
        }
        "tensor.extract_slice" => extract_slice(machine, &Slice::of(op)?),
        "tensor.insert_slice" => insert_slice(machine, &Slice::of(op)?, &operand(1)?),
        "tensor.concat" => {
            concat(&machine.tensors(&op.operands)?, op.axis("dim", result.shape.len())?)
        }
        "tensor.pad" => pad(machine, &Pad::of(op)?, &result.shape),
        _ => Err(unsupported(op)),
    }
}

fn indices(index: &[usize]) -> impl Iterator<Item = Scalar> {
    index.iter().map(|&at| Scalar::index(at as i64))
}

fn reshape(source: &Tensor, shape: &[usize]) -> Result<Tensor> {
    if combined_size(shape, 1, usize::saturating_mul)? != source.len() {
        let from = source.shape();
        return Err(Error::runtime(format!("cannot reshape {from:?} to {shape:?}: sizes differ")));
    }
    source.reinterpret(source.element_type(), shape)
}

/// The shape that collapsing or expanding gives to a `source` of this one.
pub(super) fn reassociated(
    machine: &Machine<'_>,
    view: &Reassociation<'_>,
    source: &[usize],
    declared: &[Option<u64>],
) -> Result<Vec<usize>> {
    let collapse = |shape: &[usize]| -> Result<Vec<_>> {
        let groups = view.groups.iter().map(|group| &shape[group.clone()]);
        groups.map(|sizes| combined_size(sizes, 1, usize::saturating_mul)).collect()
    };
    let Some(sizes) = &view.output_shape else {
        return collapse(source);
    };
    let mut sizes = machine.resolve(sizes)?;
    for (group, &total) in view.groups.iter().zip(source) {
        let known =
            declared[group.clone()].iter().flatten().fold(1, |n, &size| size.saturating_mul(n));
        if let Ok(axis) = group.clone().filter(|&axis| declared[axis].is_none()).exactly_one()
            && let Some(size) = (total as u64).checked_div(known)
        {
            sizes[axis] = size as i64;
        }
    }
    let shape = checked_sizes(sizes)?;
    expect_shape(source, &collapse(&shape)?)?;
    Ok(shape)
}

/// A slice with its numbers filled in, known to lie within its tensor.
pub(super) struct Window {
    pub(super) offsets: Vec<i64>,
    sizes: Vec<usize>,
    pub(super) strides: Vec<i64>,
    /// `sizes` without the dropped axes.
    pub(super) shape: Vec<usize>,
}

impl Window {
    pub(super) fn new(machine: &Machine<'_>, slice: &Slice<'_>, whole: &[usize]) -> Result<Self> {
        let (offsets, strides) =
            (machine.resolve(&slice.offsets)?, machine.resolve(&slice.strides)?);
        let sizes = checked_sizes(machine.resolve(&slice.sizes)?)?;
        for (axis, &extent) in whole.iter().enumerate().filter(|&(axis, _)| sizes[axis] > 0) {
            let first = i128::from(offsets[axis]);
            let last = first + (sizes[axis] as i128 - 1) * i128::from(strides[axis]);
            if let Some(at) = [first, last].iter().find(|at| !(0..extent as i128).contains(at)) {
                return Err(Error::runtime(format!(
                    "the slice reaches position {at} on axis {axis}, out of bounds for shape \
                     {whole:?}"
                )));
            }
        }
        let kept = sizes.iter().zip(&slice.dropped).filter(|(_, dropped)| !**dropped);
        let shape = kept.map(|(&size, _)| size).collect();
        Ok(Self { offsets, sizes, strides, shape })
    }

    /// Where an index of the slice lies in the whole tensor.
    fn locate(&self, index: &[usize]) -> impl Iterator<Item = usize> {
        izip!(index, &self.offsets, &self.strides)
            .map(|(&at, offset, stride)| (offset + at as i64 * stride) as usize)
    }
}

fn extract_slice(machine: &Machine<'_>, slice: &Slice<'_>) -> Result<Tensor> {
    let whole = machine.tensor(slice.whole)?;
    let window = Window::new(machine, slice, whole.shape())?;
    let element = whole.element_type();
    tabulate(element, &window.sizes, |index| Ok(element_at(&whole, window.locate(index))))?
        .reinterpret(element, &window.shape)
}

/// `whole` with the slice's source written into it.
pub(super) fn insert_slice(
    machine: &Machine<'_>,
    slice: &Slice<'_>,
    whole: &Tensor,
) -> Result<Tensor> {
    let part = machine.tensor(slice.part)?;
    let window = Window::new(machine, slice, whole.shape())?;
    expect_shape(part.shape(), &window.shape)?;
    if izip!(&window.strides, &window.sizes).any(|(&stride, &size)| stride == 0 && size > 1) {
        return Err(Error::runtime("the slice has a stride of zero, and so overlaps itself"));
    }
    let mut result = Array::copy_of(whole)?;
    for_each_index(&window.sizes, |index| {
        let value = part.get(position(&window.sizes, index.iter().copied()));
        result.set(position(whole.shape(), window.locate(index)), value);
        Ok(())
    })?;
    result.finish()
}

fn concat(inputs: &[Tensor], axis: usize) -> Result<Tensor> {
    let sizes: Vec<_> = inputs.iter().map(|input| input.shape()[axis]).collect();
    let mut shape = inputs[0].shape().to_vec();
    for (input, &size) in inputs.iter().zip(&sizes) {
        shape[axis] = size;
        expect_shape(input.shape(), &shape)?;
    }
    shape[axis] = combined_size(&sizes, 0, usize::saturating_add)?;
    Tensor::build(inputs[0].element_type(), &shape, |mut bytes| {
        // Each index of the axes before `axis` takes one run of bytes from each input.
        let runs = if bytes.is_empty() { 0 } else { shape[..axis].iter().product() };
        for run in 0..runs {
            for input in inputs.iter().map(Tensor::as_bytes) {
                let length = input.len() / runs;
                let (target, rest) = bytes.split_at_mut(length);
                target.copy_from_slice(&input[run * length..][..length]);
                bytes = rest;
            }
        }
        Ok(())
    })
}

fn pad(machine: &mut Machine<'_>, pad: &Pad<'_>, declared: &[Option<u64>]) -> Result<Tensor> {
    let source = machine.tensor(pad.source)?;
    let low = checked_sizes(machine.resolve(&pad.low)?)?;
    let high = checked_sizes(machine.resolve(&pad.high)?)?;
    let size = |axis: usize| {
        let sizes = [low[axis], source.shape()[axis], high[axis]];
        match declared[axis].map(|size| size as usize) {
            Some(size) if size >= sizes[0] + sizes[1] => Ok(size),
            _ => combined_size(&sizes, 0, usize::saturating_add),
        }
    };
    let shape: Vec<_> = (0..low.len()).map(size).collect::<Result<_>>()?;
    let mut body = Body::new(machine, pad.body);
    tabulate(source.element_type(), &shape, |index| {
        let inner = index.iter().zip(&low).map(|(at, &low)| at.wrapping_sub(low));
        if inner.clone().zip(source.shape()).all(|(at, &size)| at < size) {
            Ok(element_at(&source, inner))
        } else {
            body.call(machine, indices(index))
        }
    })
}
