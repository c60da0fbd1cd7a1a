//! Primitives about pads.

use itertools::{Itertools, izip};

use super::table::{Placement, table};
use super::views::reassociation;
use crate::term::{Affine, Atom, Contraction, Dim, Facts, Padding, Shape, View};

table! {
    interior(Padding, Facts) -> Placement where (p, x) => p.low.len() == x.ty.rank();
    filling(Padding, Facts) -> View;
    padding_sum(Padding, Padding) -> Padding;
    within_source(View, Padding, Facts) -> View
        where (v, p, x) => p.low.len() == x.ty.rank() && v.source.len() == x.ty.rank();
    padding_before_reshape(Padding, Shape, Facts) -> Padding
        where (p, shape, _) => p.low.len() == shape.len();
    padded_shape(Padding, Shape) -> Shape;
    padding_after_reshape(Shape, Padding, Facts) -> Padding
        where (_, p, x) => p.low.len() == x.ty.rank();
    unpadded_shape(Shape, Padding, Facts) -> Shape where (_, p, x) => p.low.len() == x.ty.rank();
    repeated_over(View) -> View;
    clipped(View, Padding, Facts) -> View
        where (v, p, x) => p.low.len() == x.ty.rank() && v.source.len() == x.ty.rank();
    clipped_off(View, Padding, Facts) -> Padding
        where (v, p, x) => p.low.len() == x.ty.rank() && v.source.len() == x.ty.rank();
    result_padding(Contraction, Padding) -> Padding where (c, p) => c.lhs.len() == p.low.len();
}

/// Where `x` lies once it is padded.
fn interior(padding: &Padding, x: &Facts) -> Option<Placement> {
    Some(Placement(padding.interior(&x.ty.shape)))
}

/// The view that repeats a scalar over the shape of `x` padded.
fn filling(padding: &Padding, x: &Facts) -> Option<View> {
    Some(View::projection(padding.padded(&x.ty.shape), []))
}

fn padding_sum(a: &Padding, b: &Padding) -> Option<Padding> {
    let sum = |a: &[Dim], b: &[Dim]| a.iter().zip(b).map(|(a, b)| a + b).collect();
    Some(Padding { low: sum(&a.low, &b.low), high: sum(&a.high, &b.high) })
}

/// The view of `x` that reads what `view` reads of `x` padded, if that is none of the border.
fn within_source(view: &View, padding: &Padding, x: &Facts) -> Option<View> {
    let source = izip!(0.., &view.source, &x.ty.shape).map(|(axis, affine, size)| {
        let shifted = Affine { offset: &affine.offset - &padding.low[axis], ..affine.clone() };
        (!padding.touches(axis) || shifted.stays_within(&view.shape, size)).then_some(shifted)
    });
    Some(View::new(view.shape.clone(), source.collect::<Option<_>>()?))
}

/// `padding`, which is for shape `from`, restated for its reshape `to`. It may touch only the axes
/// that the reshape leaves alone.
fn carry(padding: &Padding, from: &[Dim], to: &[Dim]) -> Option<Padding> {
    let mut carried = Padding { low: vec![Dim::ZERO; to.len()], high: vec![Dim::ZERO; to.len()] };
    for (mut source, target) in reassociation(from, to)? {
        if source.len() == 1 && target.len() == 1 {
            carried.low[target.start] = padding.low[source.start].clone();
            carried.high[target.start] = padding.high[source.start].clone();
        } else if source.any(|axis| padding.touches(axis)) {
            return None;
        }
    }
    Some(carried)
}

/// The padding of `x` that stands for `padding` of `x` reshaped to `shape`.
fn padding_before_reshape(padding: &Padding, shape: &Shape, x: &Facts) -> Option<Padding> {
    carry(padding, shape, &x.ty.shape)
}

fn padded_shape(padding: &Padding, shape: &Shape) -> Option<Shape> {
    Some(padding.padded(shape))
}

/// The padding that stands for `padding` of `x` after the result is reshaped to `shape`.
fn padding_after_reshape(shape: &Shape, padding: &Padding, x: &Facts) -> Option<Padding> {
    carry(padding, &padding.padded(&x.ty.shape), shape)
}

/// `shape` without the border that `padding-after-reshape` gives it.
fn unpadded_shape(shape: &Shape, padding: &Padding, x: &Facts) -> Option<Shape> {
    let Padding { low, high } = padding_after_reshape(shape, padding, x)?;
    Some(izip!(shape, &low, &high).map(|(size, low, high)| &(size - low) - high).collect())
}

/// The view that repeats a scalar over the shape of `view`.
fn repeated_over(view: &View) -> Option<View> {
    Some(View::projection(view.shape.clone(), []))
}

/// Splits `view` of `x` padded into a view of `x` and the border around that.
///
/// Along each axis where it may leave `x`, the view must be a slice with a static, positive stride.
/// It declines if the view never reads `x`.
fn clip(view: &View, padding: &Padding, x: &Facts) -> Option<(View, Padding)> {
    let (mut shape, mut source) = (view.shape.clone(), view.source.clone());
    let none = vec![Dim::ZERO; view.rank()];
    let mut border = Padding { low: none.clone(), high: none };
    for (along, position, size) in izip!(0.., &mut source, &x.ty.shape) {
        position.offset = &position.offset - &padding.low[along];
        if !padding.touches(along) || position.stays_within(&view.shape, size) {
            continue;
        }
        let axis = position.axes().exactly_one().ok()?;
        let stride = position.coefficients[axis].as_static().filter(|&stride| stride > 0)?;
        let is_slice = view.source.iter().filter(|other| other.uses(axis)).count() == 1;
        if !is_slice || is_clamped(&position.offset) {
            return None;
        }
        let count = &view.shape[axis];
        let steps_before = |edge: &Dim| clamp(&(edge - &position.offset).ceil_div(stride), count);
        let first = if padding.low[along] == 0 { Dim::ZERO } else { steps_before(&Dim::ZERO) };
        let end = if padding.high[along] == 0 { count.clone() } else { steps_before(size) };
        // The clamp matters only to an empty slice, whose offset must still lie within `x`.
        position.offset = clamp(&(&position.offset + &(&first * &stride.into())), size);
        shape[axis] = &end - &first;
        border.high[axis] = count - &end;
        border.low[axis] = first;
    }
    (!shape.contains(&Dim::ZERO)).then(|| (View::new(shape, source), border))
}

fn clamp(value: &Dim, limit: &Dim) -> Dim {
    value.maximum(&Dim::ZERO).minimum(limit)
}

fn is_clamped(value: &Dim) -> bool {
    let mut atoms = value.terms().flat_map(|(atoms, _)| atoms);
    atoms.any(|atom| matches!(atom, Atom::Min(..) | Atom::Max(..)))
}

/// The view of `x` that reads what `view` reads of it once it is padded.
fn clipped(view: &View, padding: &Padding, x: &Facts) -> Option<View> {
    clip(view, padding, x).map(|(view, _)| view)
}

/// The border that `view` reads around `clipped`.
fn clipped_off(view: &View, padding: &Padding, x: &Facts) -> Option<Padding> {
    clip(view, padding, x).map(|(_, border)| border)
}

/// The part of a padding of the left operand that reaches the result of a contraction.
fn result_padding(contraction: &Contraction, padding: &Padding) -> Option<Padding> {
    let carry = |amounts: &[Dim]| {
        let axis = |at| contraction.lhs.iter().position(|&other| other == at);
        (0..contraction.results)
            .map(|at| axis(at).map_or(Dim::ZERO, |a| amounts[a].clone()))
            .collect()
    };
    Some(Padding { low: carry(&padding.low), high: carry(&padding.high) })
}
