//! Primitives about inserts, whose place is the view of the destination that they replace.

use itertools::{Itertools, izip};

use super::table::{Filling, Placement, table};
use crate::term::{Affine, Dim, Facts, Padding, View};

table! {
    has_no_axes(Facts) -> bool;
    element_of(Facts) -> Filling;
    view_of_place(Placement) -> View;
    reads_place(View, Placement) -> bool;
    is_beside(View, Placement) -> bool;
    within_place(View, Placement) -> View;
    nested_place(Placement, Placement) -> Placement
        where (outer, inner) => inner.source.len() == outer.rank();
    margins(Placement, Facts) -> Padding
        where (place, dest) => place.source.len() == dest.ty.rank();
}

/// Whether `x` is a scalar, every view of which is a fill.
fn has_no_axes(x: &Facts) -> bool {
    x.ty.rank() == 0
}

/// The scalar that a splat repeats.
fn element_of(splat: &Facts) -> Option<Filling> {
    Some(Filling(splat.splat?, Vec::new()))
}

/// The view of the destination that an insert replaces.
fn view_of_place(place: &View) -> Option<View> {
    Some(place.clone())
}

/// Whether `view` reads just `place`, in the same order.
fn reads_place(view: &View, place: &View) -> bool {
    view == place
}

/// Whether `view` provably ends before `place` starts, or starts after it ends, along some axis.
fn is_beside(view: &View, place: &View) -> bool {
    let precedes = |a: &(Dim, Dim), b: &(Dim, Dim)| (&a.1 + &Dim::ONE).is_at_most(&b.0);
    izip!(&view.source, &place.source).any(|(read, written)| {
        let ranges = read.range(&view.shape).zip(written.range(&place.shape));
        ranges.is_some_and(|(a, b)| precedes(&a, &b) || precedes(&b, &a))
    })
}

/// The view of an inserted tensor that reads what `view` reads of the result, if that is provably
/// nothing but `place`.
fn within_place(view: &View, place: &View) -> Option<View> {
    if view == place {
        return Some(View::identity(&place.shape));
    }
    let origin = Affine::constant(view.rank(), Dim::ZERO);
    let mut source =
        place.shape.iter().map(|size| (*size == 1).then(|| origin.clone())).collect_vec();
    for (read, written) in izip!(&view.source, &place.source) {
        let shifted = Affine { offset: &read.offset - &written.offset, ..read.clone() };
        let Some(axis) = written.axes().at_most_one().ok()? else {
            if shifted == origin {
                continue;
            }
            return None;
        };
        let steps = |distance: &Dim| distance.exact_div(&written.coefficients[axis]);
        let position = Affine {
            offset: steps(&shifted.offset)?,
            coefficients: shifted.coefficients.iter().map(steps).collect::<Option<_>>()?,
        };
        let is_inside = position.stays_within(&view.shape, &place.shape[axis]);
        if !is_inside || source[axis].replace(position).is_some() {
            return None;
        }
    }
    Some(View::new(view.shape.clone(), source.into_iter().collect::<Option<_>>()?))
}

/// The place `inner` of a tensor that is itself inserted at `outer`.
fn nested_place(outer: &View, inner: &View) -> Option<Placement> {
    Some(Placement(inner.compose(outer)))
}

/// What `place` leaves of `dest` on each side, if it is a box with the same axes and unit strides.
/// An empty place may lie anywhere, so the margins must be provably not negative.
fn margins(place: &View, dest: &Facts) -> Option<Padding> {
    let low = place.source.iter().map(|position| position.offset.clone()).collect_vec();
    let high = izip!(&dest.ty.shape, &low, &place.shape).map(|(all, low, own)| &(all - low) - own);
    let padding = Padding { high: high.collect(), low };
    let is_box = place.rank() == dest.ty.rank() && padding.interior(&place.shape) == *place;
    (is_box && padding.low.iter().chain(&padding.high).all(Dim::is_nonnegative)).then_some(padding)
}
