//! Primitives about contractions. They speak of the left operand; `swapped` turns to the right one.

use std::cmp::Reverse;

use itertools::Itertools;

use super::table::{Placement, table};
use crate::term::{Affine, Contraction, Dim, Facts, Reduction, Shape, View};

table! {
    swapped(Contraction) -> Contraction;
    sums_something(Contraction, Facts, Facts) -> bool;
    as_contraction(Reduction, Facts) -> Contraction;
    in_source_order(View) -> View;
    repetition(View) -> View;
    absorbing(Contraction, View) -> Contraction where (c, v) => c.lhs.len() == v.rank();
    viewed(Contraction, View) -> Contraction where (c, v) => c.results == v.source.len();
    operand_view(Contraction, View, Facts) -> View
        where (c, v, x) => c.results == v.source.len() && c.lhs.len() == x.ty.rank();
    regrouped_inner(Contraction, Contraction) -> Contraction;
    regrouped_outer(Contraction, Contraction) -> Contraction;
    along_operand(Contraction, Facts, View) -> View
        where (c, x, v) => c.lhs.len() == x.ty.rank() && c.results == v.rank();
    across_operands(Contraction, Facts, View) -> View
        where (c, x, v) => c.lhs.len() == x.ty.rank() && c.rhs.len() == v.rank();
    facing(Contraction, Placement, Facts) -> View
        where (c, part, x) => c.lhs.len() == part.source.len() && c.rhs.len() == x.ty.rank();
    without_repeated_rows(Contraction, View) -> Contraction where (c, v) => c.lhs.len() == v.rank();
    repeating_rows(Contraction, View, Facts) -> View
        where (c, v, result) => c.lhs.len() == v.rank() && c.results == result.ty.rank();
    with_folded_loops(Contraction) -> Contraction;
    folded_operand(Contraction, Facts) -> Shape;
    sizes_of(Facts) -> Shape;
    in_operand_order(Contraction) -> Contraction;
}

fn swapped(contraction: &Contraction) -> Option<Contraction> {
    Some(contraction.swapped())
}

/// Whether a factor may move into or out of the product of `a` and `b`. Not if that can be an empty
/// sum of floats: zero times an infinity is a NaN outside the sum, and nothing inside it.
fn sums_something(contraction: &Contraction, a: &Facts, b: &Facts) -> bool {
    let extents = contraction.extents(&a.ty.shape, &b.ty.shape).unwrap_or_default();
    let Some((kept, summed)) = extents.split_at_checked(contraction.results) else { return false };
    // A size that the result shares is zero only when there is no result.
    !a.ty.element.is_float() || summed.iter().all(|n| Dim::ONE.is_at_most(n) || kept.contains(n))
}

/// The contraction of two tensors shaped like `x` that sums their products as `reduction` does.
fn as_contraction(reduction: &Reduction, x: &Facts) -> Option<Contraction> {
    let (all, kept) = ((0..x.ty.rank()).collect_vec(), reduction.kept(x.ty.rank()).collect_vec());
    let sums = *reduction == Reduction::sum(x.ty.element, reduction.axes.iter().copied());
    Contraction::from_labels(&all, &all, &kept).filter(|_| sums)
}

/// The axes that `source` varies along, ordered as the elements that they step over are.
fn source_order(source: &[Affine]) -> Vec<usize> {
    let coarsest_first = |affine: &Affine| {
        affine.axes().sorted_by_key(|&axis| Reverse(affine.coefficients[axis].estimate() as i64))
    };
    source.iter().flat_map(coarsest_first).unique().collect()
}

/// What is left of a view without its broadcasting and transposing.
fn in_source_order(view: &View) -> Option<View> {
    Some(view.along(&source_order(&view.source)))
}

/// The broadcast that makes `in-source-order` of a view the view again, if it repeats at all.
fn repetition(view: &View) -> Option<View> {
    let varying = source_order(&view.source);
    (varying.len() < view.rank()).then(|| View::projection(view.shape.clone(), varying))
}

/// The contraction that does the broadcasting and transposing of a view of its left operand.
fn absorbing(contraction: &Contraction, view: &View) -> Option<Contraction> {
    let lhs = source_order(&view.source).iter().map(|&axis| contraction.lhs[axis]).collect_vec();
    Contraction::from_labels(&lhs, &contraction.rhs, &(0..contraction.results).collect_vec())
        .filter(|absorbed| absorbed.loops() == contraction.loops())
}

/// The left operand's position, over the axes of `view` and then the summed loops.
fn operand_position(contraction: &Contraction, view: &View) -> Vec<Affine> {
    let rank = view.rank() + contraction.loops() - contraction.results;
    let axes = (0..rank).map(|axis| Affine::axis(rank, axis)).collect_vec();
    let position = |&at: &usize| match at.checked_sub(contraction.results) {
        Some(summed) => axes[view.rank() + summed].clone(),
        None => view.source[at].compose(&axes, rank),
    };
    contraction.lhs.iter().map(position).collect()
}

/// The contraction of `operand-view`s that computes just `view` of the result.
fn viewed(contraction: &Contraction, view: &View) -> Option<Contraction> {
    let loops = |contraction| source_order(&operand_position(contraction, view));
    let (lhs, rhs) = (loops(contraction), loops(&contraction.swapped()));
    Contraction::from_labels(&lhs, &rhs, &(0..view.rank()).collect_vec())
}

/// The part of the left operand `x` that `view` of the result depends on.
fn operand_view(contraction: &Contraction, view: &View, x: &Facts) -> Option<View> {
    let size = |at| Some(x.ty.shape[contraction.lhs.iter().position(|&l| l == at)?].clone());
    let summed: Vec<_> =
        (contraction.results..contraction.loops()).map(size).collect::<Option<_>>()?;
    let shape = [&view.shape[..], &summed].concat();
    in_source_order(&View { shape, source: operand_position(contraction, view) })
}

/// The outer and inner contractions of `a·(b·c)`, given those of `(a·b)·c`.
///
/// There are none if either would sum nothing: an outer product never pays, and leaving those out
/// keeps a chain of `n` products to its `n²` runs of neighbours. Nor are there any if `a` and `c`
/// share a batch that `b` lacks, since `b·c` would then be an outer product along that axis.
fn regrouped(outer: &Contraction, inner: &Contraction) -> Option<[Contraction; 2]> {
    let label = |&at: &usize| outer.lhs.get(at).copied().unwrap_or(outer.loops() + at);
    let [a, b] = [&inner.lhs, &inner.rhs].map(|loops| loops.iter().map(label).collect_vec());
    let c = &outer.rhs;
    if (0..outer.results).any(|at| a.contains(&at) && c.contains(&at) && !b.contains(&at)) {
        return None;
    }
    let in_product = |label: &usize| b.contains(label) || c.contains(label);
    // The loops that `a` sums with take the place of its own in the result, so that a product has
    // one layout by whichever route it is reached.
    let (mut product, links): (Vec<_>, Vec<_>) = (
        (0..outer.results).filter(in_product).collect(),
        a.iter().copied().filter(|&label| label >= outer.results).collect(),
    );
    let place = (0..outer.results).position(|label| !in_product(&label)).unwrap_or(0);
    product.splice(place..place, links);
    let result = (0..outer.results).collect_vec();
    let pair = [
        Contraction::from_labels(&a, &product, &result)?,
        Contraction::from_labels(&b, c, &product)?,
    ];
    pair.iter().all(|each| each.loops() > each.results).then_some(pair)
}

fn regrouped_outer(outer: &Contraction, inner: &Contraction) -> Option<Contraction> {
    regrouped(outer, inner).map(|[outer, _]| outer)
}

fn regrouped_inner(outer: &Contraction, inner: &Contraction) -> Option<Contraction> {
    regrouped(outer, inner).map(|[_, inner]| inner)
}

/// `view`, whose axes run along `loops`, in the shape of the left operand `x`. There is such a view
/// if it varies only along loops of `x`.
fn in_left_operand(
    contraction: &Contraction,
    x: &Facts,
    view: &View,
    loops: impl Iterator<Item = usize>,
) -> Option<View> {
    let position =
        loops.enumerate().map(|(own, at)| match contraction.lhs.iter().position(|&l| l == at) {
            Some(axis) => Some(Affine::axis(x.ty.rank(), axis)),
            None => (!view.uses(own)).then(|| Affine::constant(x.ty.rank(), Dim::ZERO)),
        });
    Some(View::new(x.ty.shape.clone(), position.collect::<Option<_>>()?).compose(view))
}

/// `view`, which has the result's shape, in the shape of the left operand `x`.
fn along_operand(contraction: &Contraction, x: &Facts, view: &View) -> Option<View> {
    in_left_operand(contraction, x, view, 0..contraction.results)
}

/// `view`, which has the right operand's shape, in the shape of the left operand `x`.
fn across_operands(contraction: &Contraction, x: &Facts, view: &View) -> Option<View> {
    in_left_operand(contraction, x, view, contraction.rhs.iter().copied())
}

/// The part of the right operand `x` that is multiplied with `part` of the left one, which is a box
/// as `interior` gives it.
fn facing(contraction: &Contraction, part: &View, x: &Facts) -> Option<View> {
    let View { mut shape, mut source } = View::identity(&x.ty.shape);
    for (axis, at) in contraction.rhs.iter().enumerate() {
        if let Some(left) = contraction.lhs.iter().position(|l| l == at) {
            shape[axis] = part.shape.get(left)?.clone();
            source[axis].offset = part.source[left].offset.clone();
        }
    }
    Some(View::new(shape, source))
}

/// The loops that `view` of the left operand varies along, and the axes of the result that either
/// operand does. It declines if that is every axis.
fn varying_loops(contraction: &Contraction, view: &View) -> Option<[Vec<usize>; 2]> {
    let lhs = source_order(&view.source).iter().map(|&axis| contraction.lhs[axis]).collect_vec();
    let varies = |at: &usize| lhs.contains(at) || contraction.rhs.contains(at);
    let result = (0..contraction.results).filter(varies).collect_vec();
    (result.len() < contraction.results).then_some([lhs, result])
}

/// As `absorbing`, but without the axes of the result along which nothing varies.
fn without_repeated_rows(contraction: &Contraction, view: &View) -> Option<Contraction> {
    let [lhs, result] = varying_loops(contraction, view)?;
    Contraction::from_labels(&lhs, &contraction.rhs, &result)
}

/// The broadcast that restores the axes of `result` that `without-repeated-rows` leaves out.
fn repeating_rows(contraction: &Contraction, view: &View, result: &Facts) -> Option<View> {
    let [_, kept] = varying_loops(contraction, view)?;
    Some(View::projection(result.ty.shape.clone(), kept))
}

/// Whether loop `at` comes right after the one before it in every tensor that has either.
fn continues(contraction: &Contraction, at: usize) -> bool {
    let follows = |loops: &[usize]| {
        let place = |at| loops.iter().position(|&l| l == at);
        place(at - 1).map(|before| before + 1) == place(at)
    };
    at > 0 && at != contraction.results && follows(&contraction.lhs) && follows(&contraction.rhs)
}

/// The contraction with one loop for each run of neighbours. It declines unless that is news and is
/// a matmul: one loop at most for each of the batch, the rows, the columns and the sum.
fn with_folded_loops(contraction: &Contraction) -> Option<Contraction> {
    let result = (0..contraction.results).collect_vec();
    let [lhs, rhs, result] = [&contraction.lhs, &contraction.rhs, &result]
        .map(|loops| loops.iter().copied().filter(|&at| !continues(contraction, at)).collect_vec());
    let folded = Contraction::from_labels(&lhs, &rhs, &result)?;
    let role = |at| (folded.lhs.contains(&at), folded.rhs.contains(&at), at < folded.results);
    (folded != *contraction && (0..folded.loops()).map(role).all_unique()).then_some(folded)
}

/// The shape that the left operand `x` has in `with-folded-loops`.
fn folded_operand(contraction: &Contraction, x: &Facts) -> Option<Shape> {
    let mut shape = Shape::new();
    for (&at, size) in contraction.lhs.iter().zip(&x.ty.shape) {
        let outer = if continues(contraction, at) { shape.pop()? } else { Dim::ONE };
        // Upstream cannot lower the expansion of one axis into two dynamic ones.
        outer.as_static().or(size.as_static())?;
        shape.push(&outer * size);
    }
    Some(shape)
}

fn sizes_of(x: &Facts) -> Option<Shape> {
    Some(x.ty.shape.clone())
}

/// The contraction that sums in the order of the left operand's axes, unless this one does.
fn in_operand_order(contraction: &Contraction) -> Option<Contraction> {
    let Contraction { lhs, rhs, results } = contraction;
    let label = |at: &usize| match lhs.iter().position(|l| l == at) {
        Some(axis) if at >= results => results + axis,
        _ => *at,
    };
    let [lhs, rhs] = [lhs, rhs].map(|loops| loops.iter().map(label).collect_vec());
    Contraction::from_labels(&lhs, &rhs, &(0..*results).collect_vec())
        .filter(|ordered| ordered != contraction)
}
