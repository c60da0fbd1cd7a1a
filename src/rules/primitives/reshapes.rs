//! Primitives about moving ops across reshapes.

use super::table::table;
use super::views::reassociation;
use crate::term::{Affine, Dim, Facts, Reduction, Shape, View};

table! {
    only_merges(Shape, Facts) -> bool;
    expanding(Shape, Facts) -> View;
    collapsed(View, Shape) -> View;
    kept_shape(Reduction, Shape) -> Shape;
    reduction_before(Reduction, Shape, Facts) -> Reduction;
    kept_before(Reduction, Shape, Facts) -> Shape;
}

/// Whether reshaping `x` to `shape` splits no axis.
fn only_merges(shape: &Shape, x: &Facts) -> bool {
    expanding(shape, x).is_some()
}

/// The view that undoes the collapse of `x` to `shape`.
fn expanding(shape: &Shape, x: &Facts) -> Option<View> {
    View::splitting(shape, &x.ty.shape).filter(|view| !view.shape.contains(&Dim::ONE))
}

/// The view that is `view` collapsed to `shape`, if there is one.
fn collapsed(view: &View, shape: &Shape) -> Option<View> {
    let split = View::splitting(shape, &view.shape)?;
    // A merged axis steps as the finest of its parts does.
    let finest: Vec<_> = split.source.iter().map(|run| run.axes().last()).collect::<Option<_>>()?;
    let merge = |position: &Affine| Affine {
        offset: position.offset.clone(),
        coefficients: finest.iter().map(|&axis| position.coefficients[axis].clone()).collect(),
    };
    let merged = View::new(shape.clone(), view.source.iter().map(merge).collect());
    (split.compose(&merged) == *view).then_some(merged)
}

/// What the reduction leaves of `shape`.
fn kept_shape(reduction: &Reduction, shape: &Shape) -> Option<Shape> {
    Some(reduction.kept(shape.len()).map(|axis| shape[axis].clone()).collect())
}

/// The reduction of `x` that combines what `reduction` does of `x` reshaped. There is one if each
/// run of regrouped axes is reduced whole or not at all.
fn reduction_before(reduction: &Reduction, shape: &Shape, x: &Facts) -> Option<Reduction> {
    let mut axes = Vec::new();
    for (from, to) in reassociation(&x.ty.shape, shape)? {
        match to.clone().filter(|axis| reduction.axes.contains(axis)).count() {
            0 => {}
            count if count == to.len() => axes.extend(from),
            _ => return None,
        }
    }
    Some(Reduction { op: reduction.op, axes })
}

/// What `reduction-before` leaves of the shape of `x`.
fn kept_before(reduction: &Reduction, shape: &Shape, x: &Facts) -> Option<Shape> {
    kept_shape(&reduction_before(reduction, shape, x)?, &x.ty.shape)
}
