//! Primitives about views, reshapes and reductions.

use std::ops::Range;

use itertools::Itertools;

use super::table::table;
use crate::term::{Affine, Dim, Facts, Reduction, Shape, View};

table! {
    is_no_shift(View, Facts) -> bool;
    is_injective(View) -> bool;
    has_no_unit_size(View) -> bool;
    spans(View, Facts) -> bool;
    have_one_shape(Facts, Facts) -> bool;
    varying_part(View) -> View;
    repeating_part(View) -> View;
    fill_like(View, Facts) -> View;
    compose(View, View) -> View where (outer, inner) => outer.source.len() == inner.rank();
    splitting(Shape, Facts) -> View;
    as_split(View, Facts) -> Shape;
    shape_of(View) -> Shape;
    before_reshape(View, Shape, Facts) -> View where (v, shape, _) => v.source.len() == shape.len();
    before_reduction(View, Reduction, Facts) -> View
        where (_, r, x) => r.axes.last() < Some(&x.ty.rank());
    innermost(View, Reduction) -> Reduction;
}

/// Whether the view reads no element twice: a slice, a transpose or a split, but no broadcast.
fn is_injective(view: &View) -> bool {
    view.is_injective() && has_no_unit_size(view)
}

/// A unit axis is a broadcast too, made for a pad or a concat to grow.
fn has_no_unit_size(view: &View) -> bool {
    !view.shape.contains(&Dim::ONE)
}

/// Whether the view does more than trim a thin or an unknown margin off `x`. That would save no work
/// that a cost model sees, and in a chain of such views each would sink past all the others.
fn is_no_shift(view: &View, x: &Facts) -> bool {
    let [kept, whole] = [&view.shape, &x.ty.shape].map(|shape| crate::term::volume(shape));
    kept == whole || view.rank() != x.ty.rank() || kept.estimate() <= 0.75 * whole.estimate()
}

/// Whether the view leaves out no element of `x`, unless it is empty.
fn reads_all(view: &View, x: &Facts) -> bool {
    view.as_projection(&x.ty.shape).is_some() || view.is_bijective(&x.ty.shape)
}

/// Whether the view reads all of `x`, or slides an overlapping window over it.
fn spans(view: &View, x: &Facts) -> bool {
    let varying = view.along(&varying_axes(view));
    reads_all(view, x) || !varying.is_injective() && !x.ty.shape.contains(&Dim::ONE)
}

fn have_one_shape(a: &Facts, b: &Facts) -> bool {
    a.ty.shape == b.ty.shape
}

fn varying_axes(view: &View) -> Vec<usize> {
    (0..view.rank()).filter(|&axis| view.uses(axis)).collect()
}

/// The view without the axes that it repeats along, if it has some and then reads nothing twice.
fn varying_part(view: &View) -> Option<View> {
    let part = view.along(&varying_axes(view));
    (part.rank() < view.rank() && part.is_injective()).then_some(part)
}

/// The broadcast that makes the view from its `varying-part`.
fn repeating_part(view: &View) -> Option<View> {
    Some(View::projection(view.shape.clone(), varying_axes(view)))
}

/// The view that fills the shape of `x` with a scalar, if `fill` repeats one.
fn fill_like(fill: &View, x: &Facts) -> Option<View> {
    fill.source.is_empty().then(|| View::projection(x.ty.shape.clone(), []))
}

fn compose(outer: &View, inner: &View) -> Option<View> {
    Some(outer.compose(inner))
}

/// The view that reshapes `x`, if the reshape merges no axes.
fn splitting(shape: &Shape, x: &Facts) -> Option<View> {
    View::splitting(&x.ty.shape, shape)
}

/// The shape that the view gives `x`, if all it does is split axes.
fn as_split(view: &View, x: &Facts) -> Option<Shape> {
    let splits = View::splitting(&x.ty.shape, &view.shape)? == *view;
    (splits && has_no_unit_size(view)).then(|| view.shape.clone())
}

fn shape_of(view: &View) -> Option<Shape> {
    Some(view.shape.clone())
}

/// The finest runs of axes of two shapes that hold the same elements, in order.
pub(super) fn reassociation(from: &[Dim], to: &[Dim]) -> Option<Vec<(Range<usize>, Range<usize>)>> {
    let volume = |shape: &[Dim], axes: Range<usize>| crate::term::volume(&shape[axes]);
    let mut groups = Vec::new();
    let (mut i, mut j) = (0, 0);
    while i < from.len() || j < to.len() {
        let mut ends = (i + 1..=from.len()).cartesian_product(j + 1..=to.len());
        let (m, n) = ends.find(|&(m, n)| volume(from, i..m) == volume(to, j..n))?;
        groups.push((i..m, j..n));
        (i, j) = (m, n);
    }
    Some(groups)
}

/// The view of `x` that reads what `view` reads of `x` reshaped, in the same order. There is one if
/// the view takes each run of regrouped axes whole.
fn before_reshape(view: &View, shape: &Shape, x: &Facts) -> Option<View> {
    let groups = reassociation(&x.ty.shape, shape)?;
    let is_plain = |(from, to): &(Range<usize>, Range<usize>)| from.len() == 1 && to.len() == 1;
    // For each axis of the view, the axes of `x` that stand in for it, if it is regrouped.
    let mut replaced: Vec<Option<Range<usize>>> = vec![None; view.rank()];
    for (from, to) in groups.iter().filter(|group| !is_plain(group)) {
        let first = view.source[to.start].as_axis()?;
        for (axis, source) in (first..).zip(to.clone()) {
            let whole =
                view.source[source].as_axis() == Some(axis) && view.shape[axis] == shape[source];
            if !whole || view.source.iter().filter(|affine| affine.uses(axis)).count() > 1 {
                return None;
            }
            replaced[axis] = Some(if axis == first { from.clone() } else { 0..0 });
        }
    }
    let (mut new_shape, mut starts) = (Shape::new(), Vec::new());
    for (size, stand_in) in view.shape.iter().zip(&replaced) {
        starts.push(new_shape.len());
        match stand_in {
            Some(axes) => new_shape.extend_from_slice(&x.ty.shape[axes.clone()]),
            None => new_shape.push(size.clone()),
        }
    }
    let rank = new_shape.len();
    let axis = |at: usize| Affine::axis(rank, at.min(rank - 1));
    let renumbered = starts.iter().map(|&start| axis(start)).collect_vec();
    let mut source = Vec::new();
    for group @ (from, to) in &groups {
        let affine = &view.source[to.start];
        if is_plain(group) {
            source.push(affine.compose(&renumbered, rank));
        } else {
            source.extend((starts[affine.as_axis()?]..).take(from.len()).map(axis));
        }
    }
    Some(View::new(new_shape, source))
}

/// The view of `x` that does `view` to the axes that the reduction keeps, and has the reduced axes
/// whole after those.
fn before_reduction(view: &View, reduction: &Reduction, x: &Facts) -> Option<View> {
    let reduced = reduction.axes.iter().map(|&axis| x.ty.shape[axis].clone());
    let shape: Shape = view.shape.iter().cloned().chain(reduced).collect();
    let axes = (0..shape.len()).map(|axis| Affine::axis(shape.len(), axis)).collect_vec();
    let mut kept = view.source.iter().map(|affine| affine.compose(&axes, shape.len()));
    let source =
        (0..x.ty.rank()).map(|axis| match reduction.axes.iter().position(|&a| a == axis) {
            Some(nth) => Some(axes[view.rank() + nth].clone()),
            None => kept.next(),
        });
    Some(View::new(shape.clone(), source.collect::<Option<_>>()?))
}

/// The reduction that goes with `before-reduction`.
fn innermost(view: &View, reduction: &Reduction) -> Option<Reduction> {
    Some(Reduction { op: reduction.op, axes: (view.rank()..).take(reduction.axes.len()).collect() })
}
