//! Primitives about a contraction whose left operand is a splat or a broadcast.

use itertools::Itertools;

use super::table::{Filling, table};
use crate::term::{Contraction, Facts, View};

table! {
    is_broadcast(View) -> bool;
    least_repeats(Contraction, View) -> View where (c, v) => c.lhs.len() == v.rank();
    with_least_repeats(Contraction, View) -> Contraction where (c, v) => c.lhs.len() == v.rank();
    least_splat(Contraction, Facts) -> Filling where (c, x) => c.lhs.len() == x.ty.rank();
    with_least_splat(Contraction, Facts) -> Contraction;
}

/// The axes that the left operand cannot do without, given those that it `varies` along. They are
/// in a matmul's order: rows, then summed loops, then columns.
fn needed_axes(contraction: &Contraction, varies: impl Fn(usize) -> bool) -> Vec<usize> {
    let Contraction { lhs, rhs, results } = contraction;
    let is_needed =
        |&axis: &usize| varies(axis) || lhs[axis] >= *results || !rhs.contains(&lhs[axis]);
    let place = |&axis: &usize| (lhs[axis] + 1 == *results, lhs[axis]);
    (0..lhs.len()).filter(is_needed).sorted_by_key(place).collect()
}

fn with_axes(contraction: &Contraction, axes: &[usize]) -> Contraction {
    let lhs = axes.iter().map(|&axis| contraction.lhs[axis]).collect();
    Contraction { lhs, ..contraction.clone() }
}

/// Whether the view repeats along some axis.
fn is_broadcast(view: &View) -> bool {
    (0..view.rank()).any(|axis| !view.uses(axis))
}

fn least_repeats(contraction: &Contraction, view: &View) -> Option<View> {
    Some(view.along(&needed_axes(contraction, |axis| view.uses(axis))))
}

fn with_least_repeats(contraction: &Contraction, view: &View) -> Option<Contraction> {
    Some(with_axes(contraction, &needed_axes(contraction, |axis| view.uses(axis))))
}

fn least_splat(contraction: &Contraction, x: &Facts) -> Option<Filling> {
    let (value, axes) = (x.splat?, needed_axes(contraction, |_| false));
    Some(Filling(value, axes.into_iter().map(|axis| x.ty.shape[axis].clone()).collect()))
}

fn with_least_splat(contraction: &Contraction, x: &Facts) -> Option<Contraction> {
    x.splat.map(|_| with_axes(contraction, &needed_axes(contraction, |_| false)))
}
