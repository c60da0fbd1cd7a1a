//! Primitives about reductions of products and of broadcasts.

use itertools::Itertools;

use super::table::{Filling, table};
use crate::ir::{Plain, Scalar, ScalarOp};
use crate::term::{Contraction, Dim, Facts, Reduction, View};

table! {
    is_summation(Reduction) -> bool;
    reduces_something(Reduction, Facts) -> bool where (r, x) => r.axes.last() < Some(&x.ty.rank());
    magnifies(Facts) -> bool;
    combining_op(Reduction) -> ScalarOp;
    multiplication(Facts) -> ScalarOp;
    term_count(Reduction, Facts) -> Filling where (r, x) => r.axes.last() < Some(&x.ty.rank());
    rest_of_reduction(Reduction, Reduction) -> Reduction;
    over_rows(Contraction, Reduction) -> Reduction;
    operand_sum(Contraction, Reduction) -> Reduction;
    without_summed_axes(Contraction, Reduction) -> Contraction;
    summing_batch(Contraction, Reduction) -> Contraction;
    over_copies(View, Reduction) -> Reduction where (v, r) => r.axes.last() < Some(&v.rank());
    without_reduced_axes(View, Reduction) -> View where (v, r) => r.axes.last() < Some(&v.rank());
    distinct_rows(View, Reduction) -> View;
    of_distinct_rows(View, Reduction) -> Reduction;
    repeating_results(View, Reduction) -> View;
}

fn is_summation(reduction: &Reduction) -> bool {
    matches!(reduction.op, Plain::AddF | Plain::AddI)
}

/// Whether each result provably combines at least one element of `x`.
fn reduces_something(reduction: &Reduction, x: &Facts) -> bool {
    reduction.axes.iter().all(|&axis| Dim::ONE.is_at_most(&x.ty.shape[axis]))
}

/// Whether `x` is a splat of magnitude one or more.
fn magnifies(x: &Facts) -> bool {
    x.splat.is_some_and(|value| value.to_f64().abs() >= 1.0)
}

fn combining_op(reduction: &Reduction) -> Option<ScalarOp> {
    Some(reduction.op.into())
}

/// `mulf` or `muli`, as suits the elements of `x`.
fn multiplication(x: &Facts) -> Option<ScalarOp> {
    Some(Plain::multiplication(x.ty.element).into())
}

/// How many elements of `x` each result combines, if that is static, not zero, and exact as a
/// float.
fn term_count(reduction: &Reduction, x: &Facts) -> Option<Filling> {
    let size = |axis: usize| x.ty.shape[axis].clone();
    let count = reduction.axes.iter().copied().map(size).product::<Dim>().as_static()?;
    let value = Scalar::int(x.ty.element, count);
    let is_exact = !x.ty.element.is_float() || value.to_f64() == count as f64;
    (count > 0 && is_exact).then(|| Filling(value, reduction.kept(x.ty.rank()).map(size).collect()))
}

/// The reduction by the same op over `axes`, unless there are none.
fn over(reduction: &Reduction, axes: impl Iterator<Item = usize>) -> Option<Reduction> {
    Some(Reduction { op: reduction.op, axes: axes.collect() }).filter(|part| !part.axes.is_empty())
}

/// What is left of `whole` once `part` of it is done.
fn rest_of_reduction(whole: &Reduction, part: &Reduction) -> Option<Reduction> {
    over(whole, part.kept(whole.axes.last()? + 1).positions(|axis| whole.axes.contains(&axis)))
}

/// The part of a reduction of a product that runs along the left operand alone.
fn over_rows(contraction: &Contraction, reduction: &Reduction) -> Option<Reduction> {
    over(reduction, reduction.axes.iter().copied().filter(|at| !contraction.rhs.contains(at)))
}

/// A sum of a product as a sum of the left operand, if it runs along that one alone.
fn operand_sum(contraction: &Contraction, sum: &Reduction) -> Option<Reduction> {
    over_rows(contraction, sum).filter(|rows| is_summation(sum) && rows == sum)?;
    over(sum, contraction.lhs.iter().positions(|at| sum.axes.contains(at)))
}

/// The contraction that goes with `operand-sum`.
fn without_summed_axes(contraction: &Contraction, sum: &Reduction) -> Option<Contraction> {
    let lhs = contraction.lhs.iter().copied().filter(|at| !sum.axes.contains(at)).collect_vec();
    Contraction::from_labels(&lhs, &contraction.rhs, &sum.kept(contraction.results).collect_vec())
}

/// The contraction that also does a sum of its result, if that runs along both operands.
fn summing_batch(contraction: &Contraction, sum: &Reduction) -> Option<Contraction> {
    let kept = sum.kept(contraction.results).collect_vec();
    Contraction::from_labels(&contraction.lhs, &contraction.rhs, &kept)
        .filter(|_| is_summation(sum))
}

/// The part of a reduction of `view` along which the view only repeats.
fn over_copies(view: &View, reduction: &Reduction) -> Option<Reduction> {
    over(reduction, reduction.axes.iter().copied().filter(|&axis| !view.uses(axis)))
}

/// `view` with just the axes that the reduction keeps, if it only repeats along the others.
fn without_reduced_axes(view: &View, reduction: &Reduction) -> Option<View> {
    over_copies(view, reduction).filter(|copies| copies == reduction)?;
    Some(view.along(&reduction.kept(view.rank()).collect_vec()))
}

/// The axes of `view` that vary or are reduced, unless that is all of them.
fn needed_axes(view: &View, reduction: &Reduction) -> Option<Vec<usize>> {
    let needed = (0..view.rank()).filter(|axis| view.uses(*axis) || reduction.axes.contains(axis));
    Some(needed.collect_vec()).filter(|needed| needed.len() < view.rank())
}

/// `view` without the axes that it repeats along and the reduction keeps.
fn distinct_rows(view: &View, reduction: &Reduction) -> Option<View> {
    Some(view.along(&needed_axes(view, reduction)?))
}

/// The reduction that goes with `distinct-rows`.
fn of_distinct_rows(view: &View, reduction: &Reduction) -> Option<Reduction> {
    let needed = needed_axes(view, reduction)?;
    over(reduction, needed.iter().positions(|axis| reduction.axes.contains(axis)))
}

/// The broadcast that restores the axes that `distinct-rows` leaves out.
fn repeating_results(view: &View, reduction: &Reduction) -> Option<View> {
    let kept = || reduction.kept(view.rank());
    let shape = kept().map(|axis| view.shape[axis].clone()).collect();
    Some(View::projection(shape, kept().positions(|axis| view.uses(axis))))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::ElementType::{F16, Int};
    use crate::term::{Operator, TermType};

    #[test]
    fn a_count_of_terms_is_neither_zero_nor_rounded() {
        let count = |element, size: i64| {
            let x = Operator::Input(0, TermType::new(element, [size.into()]));
            let filling = term_count(&Reduction::sum(element, [0]), &Facts::of(&x, &[]).unwrap());
            filling.map(|Filling(value, _)| value.to_f64())
        };
        assert_eq!([0, 2048, 2049].map(|size| count(F16, size)), [None, Some(2048.0), None]);
        assert_eq!([0, 2049].map(|size| count(Int(32), size)), [None, Some(2049.0)]);
    }
}
