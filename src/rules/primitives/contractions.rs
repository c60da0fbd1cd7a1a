//! Primitives about contractions. They speak of the left operand; `swapped` turns to the right one.

use std::cmp::Reverse;

use itertools::Itertools;

use super::table;
use crate::term::{Affine, Contraction, Dim, Facts, Reduction, View};

table! {
    swapped(Contraction) -> Contraction;
    sums_something(Contraction, Facts, Facts) -> bool;
    as_contraction(Reduction, Facts) -> Contraction;
    in_source_order(View) -> View;
    absorbing(Contraction, View) -> Contraction;
    viewed(Contraction, View) -> Contraction;
    operand_view(Contraction, View, Facts) -> View;
    regrouped_inner(Contraction, Contraction) -> Contraction;
    regrouped_outer(Contraction, Contraction) -> Contraction;
    along_operand(Contraction, Facts, View) -> View;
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
fn source_order<'a>(source: impl IntoIterator<Item = &'a Affine>) -> Vec<usize> {
    let coarsest_first = |affine: &'a Affine| {
        affine.axes().sorted_by_key(|&axis| Reverse(affine.coefficients[axis].estimate() as i64))
    };
    source.into_iter().flat_map(coarsest_first).unique().collect()
}

/// The view with just the axes `kept` of `shape`, in that order, of what `source` reads.
fn restricted(shape: &[Dim], source: &[Affine], kept: &[usize]) -> View {
    let restrict = |affine: &Affine| Affine {
        offset: affine.offset.clone(),
        coefficients: kept.iter().map(|&axis| affine.coefficients[axis].clone()).collect(),
    };
    View::new(
        kept.iter().map(|&axis| shape[axis].clone()).collect(),
        source.iter().map(restrict).collect(),
    )
}

/// What is left of a view without its broadcasting and transposing.
fn in_source_order(view: &View) -> Option<View> {
    Some(restricted(&view.shape, &view.source, &source_order(&view.source)))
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
    let position = operand_position(contraction, view);
    Some(restricted(&[&view.shape[..], &summed].concat(), &position, &source_order(&position)))
}

/// The outer and inner contractions of `a·(b·c)`, given those of `(a·b)·c`.
///
/// There are none if either would sum nothing: an outer product never pays, and leaving those out
/// keeps a chain of `n` products to its `n²` runs of neighbours.
fn regrouped(outer: &Contraction, inner: &Contraction) -> Option<[Contraction; 2]> {
    let label = |&at: &usize| outer.lhs.get(at).copied().unwrap_or(outer.loops() + at);
    let [a, b] = [&inner.lhs, &inner.rhs].map(|loops| loops.iter().map(label).collect_vec());
    let c = &outer.rhs;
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

/// `view`, which has the result's shape, in the shape of the left operand `x`. There is such a view
/// if it varies only along axes that come from `x`.
fn along_operand(contraction: &Contraction, x: &Facts, view: &View) -> Option<View> {
    let position =
        (0..contraction.results).map(|at| match contraction.lhs.iter().position(|&l| l == at) {
            Some(axis) => Some(Affine::axis(x.ty.rank(), axis)),
            None => (!view.uses(at)).then(|| Affine::constant(x.ty.rank(), Dim::ZERO)),
        });
    Some(View::new(x.ty.shape.clone(), position.collect::<Option<_>>()?).compose(view))
}
