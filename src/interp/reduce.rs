//! The vector ops that combine lanes. Each takes its terms in row-major order, after its
//! accumulator, and rounds after every step.

use std::iter::zip;

use super::array::{Array, element_at, for_each_index, lanes, position};
use super::machine::Machine;
use super::scalar::compute;
use crate::Result;
use crate::ir::{Attribute, CombiningKind, ElementType, Op, Plain, Scalar, Tensor};

/// What a reduction without an accumulator starts from. As upstream, a sum starts from `+0.0`.
pub(super) fn identity(combine: Plain, element: ElementType) -> Scalar {
    let sign_bit = 1 << (element.bits() - 1);
    match combine {
        Plain::MulF | Plain::MulI => Scalar::int(element, 1),
        Plain::AndI | Plain::MinUI => Scalar::int(element, -1),
        Plain::MaxSI => Scalar::from_bits(element, sign_bit),
        Plain::MinSI => Scalar::from_bits(element, sign_bit - 1),
        Plain::MinNumF | Plain::MaxNumF => Scalar::float(element, f64::NAN),
        Plain::MinimumF => Scalar::float(element, f64::INFINITY),
        Plain::MaximumF => Scalar::float(element, f64::NEG_INFINITY),
        _ => Scalar::zero(element),
    }
}

/// The op that the `kind` of `op` stands for, and the type that it works in.
fn combiner(op: &Op) -> Result<(Plain, ElementType)> {
    let (kind, element) = (CombiningKind::of(op)?, op.results[0].ty().element());
    op.require("kind", |_| kind.op(element?).zip(element))
}

fn apply(op: Plain, a: Scalar, b: Scalar) -> Result<Scalar> {
    compute(op.into(), [a, b, b])
}

/// Runs a reduction or a product as a nest of loops, of which a `mask` covers all.
pub(super) fn run(machine: &Machine<'_>, op: &Op, mask: Option<&Tensor>) -> Result<Tensor> {
    let (combine, element) = combiner(op)?;
    let operands = machine.tensors(&op.operands)?;
    let all: Vec<_> = (0..operands[0].shape().len()).collect();
    // The loops that index each factor, and those that index the result.
    let (factors, kept) = match &*op.name {
        "vector.reduction" => (vec![all], Vec::new()),
        "vector.multi_reduction" => {
            let reduced = op.axes("reduction_dims", all.len())?;
            let kept = all.iter().copied().filter(|axis| !reduced.contains(axis)).collect();
            (vec![all], kept)
        }
        "vector.outerproduct" => {
            let loops: Vec<_> = (0..=operands[1].shape().len()).collect();
            (vec![all, loops[1..].to_vec()], loops)
        }
        _ => {
            let ([lhs, rhs, kept], _) = op.contraction_loops()?;
            (vec![lhs, rhs], kept)
        }
    };
    let mut extents = vec![0; factors.iter().flatten().max().map_or(0, |last| last + 1)];
    for (loops, factor) in zip(&factors, &operands) {
        zip(loops, factor.shape()).for_each(|(&at, &size)| extents[at] = size);
    }

    let shape = op.results[0].ty().as_vector().map_or(Vec::new(), lanes);
    let accumulator = operands.get(factors.len());
    let mut totals = match accumulator {
        Some(accumulator) => Array::copy_of(accumulator)?,
        None => Array::copy_of(&Tensor::splat(identity(combine, element), &shape)?)?,
    };
    let is_outer = op.name == "vector.outerproduct";
    let multiply = Plain::multiplication(element);
    for_each_index(&extents, |point| {
        let factor = |at: usize| {
            widen(element_at(&operands[at], factors[at].iter().map(|&at| point[at])), element)
        };
        let at = position(&shape, kept.iter().map(|&at| point[at]));
        let total = totals.get(at);
        totals.set(
            at,
            match factors.len() {
                _ if is_outer && accumulator.is_none() => apply(multiply, factor(0), factor(1))?,
                _ if mask
                    .is_some_and(|mask| element_at(mask, point.iter().copied()).bits() == 0) =>
                {
                    total
                }
                1 => apply(combine, total, factor(0))?,
                // Only an outer product promises to round once.
                _ if is_outer && combine == Plain::AddF => {
                    compute(Plain::Fma.into(), [factor(0), factor(1), total])?
                }
                _ => apply(combine, total, apply(multiply, factor(0), factor(1))?)?,
            },
        );
        Ok(())
    })?;
    totals.finish()
}

/// A factor in the type of the result. Integers are signed.
fn widen(value: Scalar, to: ElementType) -> Scalar {
    match value.element() {
        from if from == to => value,
        from if from.is_float() => Scalar::float(to, value.to_f64()),
        _ => Scalar::int(to, value.signed()),
    }
}

/// The running totals, and the last of them. As upstream, an inclusive scan starts from its first
/// lane rather than from its initial value.
pub(super) fn scan(machine: &Machine<'_>, op: &Op) -> Result<[Tensor; 2]> {
    let (source, initial) = (machine.tensor(&op.operands[0])?, machine.tensor(&op.operands[1])?);
    let (combine, _) = combiner(op)?;
    let axis = op.axis("reduction_dim", source.shape().len())?;
    let inclusive = op.require("inclusive", Attribute::as_int)? != 0;
    let stride: usize = source.shape()[axis + 1..].iter().product();
    let (mut output, mut totals) = (Array::copy_of(&source)?, Array::copy_of(&initial)?);
    for at in 0..source.len() {
        let (before, size) = (at / stride, source.shape()[axis]);
        let line = before / size * stride + at % stride;
        let total = match (before % size, inclusive) {
            (0, true) => source.get(at),
            (0, false) => initial.get(line),
            (_, true) => apply(combine, totals.get(line), source.get(at))?,
            (_, false) => apply(combine, totals.get(line), source.get(at - stride))?,
        };
        output.set(at, total);
        totals.set(line, total);
    }
    Ok([output.finish()?, totals.finish()?])
}
