//! Primitives about concats, and about where their axis goes in the ops around them.

use itertools::{Itertools, izip};

use super::table::{Axis, table};
use crate::term::{Affine, Contraction, Dim, Facts, Padding, Reduction, View};

table! {
    has_no_unit_axis(Facts) -> bool;
    room_before(Axis, Facts) -> Padding where (axis, x) => *axis < x.ty.rank();
    room_after(Axis, Facts) -> Padding where (axis, x) => *axis < x.ty.rank();
    joined_views(Axis, View, View) -> View
        where (axis, a, b) => *axis < a.rank() && a.rank() == b.rank();
    axis_in_view(View, Axis) -> Axis where (v, axis) => *axis < v.source.len();
    reduces_axis(Reduction, Axis) -> bool;
    axis_after_reduction(Reduction, Axis) -> Axis;
    sums_axis(Contraction, Axis) -> bool where (c, axis) => *axis < c.lhs.len();
    axis_in_result(Contraction, Axis) -> Axis where (c, axis) => *axis < c.lhs.len();
    axis_in_operand(Contraction, Axis) -> Axis;
}

/// Whether `x` may be the operand of any term. Only pads and concats take unit axes.
fn has_no_unit_axis(x: &Facts) -> bool {
    !x.ty.shape.contains(&Dim::ONE)
}

/// The padding that makes room for `part` before another tensor.
fn room_before(&axis: &usize, part: &Facts) -> Option<Padding> {
    let none = vec![Dim::ZERO; part.ty.rank()];
    let mut low = none.clone();
    low[axis] = part.ty.shape[axis].clone();
    Some(Padding { low, high: none })
}

/// The padding that makes room for `part` after another tensor.
fn room_after(axis: &usize, part: &Facts) -> Option<Padding> {
    room_before(axis, part).map(|Padding { low, high }| Padding { low: high, high: low })
}

/// The view that reads `first` and then `second`, if the second carries on where the first ends.
fn joined_views(&axis: &usize, first: &View, second: &View) -> Option<View> {
    let mut shape = first.shape.clone();
    shape[axis] = &first.shape[axis] + &second.shape[axis];
    // A view has no stride of its own along a unit axis, so the distance between the two gives it.
    let position = |(a, b): (&Affine, &Affine)| {
        let mut joined = a.clone();
        if first.shape[axis] == 1 {
            joined.coefficients[axis] = &b.offset - &a.offset;
        }
        joined
    };
    let joined = View::new(shape, izip!(&first.source, &second.source).map(position).collect());
    let mut rest = View::identity(&second.shape);
    rest.source[axis].offset = first.shape[axis].clone();
    (rest.compose(&joined) == *second).then_some(joined)
}

/// The one axis of `view` that runs along `axis` of its source.
fn axis_in_view(view: &View, &axis: &usize) -> Option<Axis> {
    view.source[axis].axes().exactly_one().ok().map(Axis)
}

fn reduces_axis(reduction: &Reduction, axis: &usize) -> bool {
    reduction.axes.contains(axis)
}

/// The place of `axis` among those that the reduction keeps.
fn axis_after_reduction(reduction: &Reduction, &axis: &usize) -> Option<Axis> {
    reduction.kept(axis + 1).position(|kept| kept == axis).map(Axis)
}

/// Whether the contraction sums along `axis` of its left operand.
fn sums_axis(contraction: &Contraction, &axis: &usize) -> bool {
    contraction.lhs[axis] >= contraction.results
}

/// The axis of the result that runs along `axis` of the left operand.
fn axis_in_result(contraction: &Contraction, axis: &usize) -> Option<Axis> {
    (!sums_axis(contraction, axis)).then(|| Axis(contraction.lhs[*axis]))
}

/// The axis of the left operand that runs along `axis` of the result, if the right has none.
fn axis_in_operand(contraction: &Contraction, axis: &usize) -> Option<Axis> {
    let own = contraction.lhs.iter().position(|at| at == axis)?;
    (!contraction.rhs.contains(axis)).then_some(Axis(own))
}
