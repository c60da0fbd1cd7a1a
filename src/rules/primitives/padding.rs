//! Primitives about pads.

use itertools::izip;

use super::views::reassociation;
use super::{Placement, table};
use crate::term::{Affine, Dim, Facts, Padding, Shape, View};

table! {
    interior(Padding, Facts) -> Placement;
    filling(Padding, Facts) -> View;
    padding_sum(Padding, Padding) -> Padding;
    within_source(View, Padding, Facts) -> View;
    padding_before_reshape(Padding, Shape, Facts) -> Padding;
    padded_shape(Padding, Shape) -> Shape;
    padding_after_reshape(Shape, Padding, Facts) -> Padding;
    unpadded_shape(Shape, Padding, Facts) -> Shape;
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
