//! Where the taps of one convolution lie among those of another.

use itertools::{Itertools, izip};

use super::table::{Placement, table};
use crate::term::{Affine, Contraction, Dim, Facts, View};

table! {
    shared_taps(Contraction, View, Contraction, View, Facts) -> Placement
        where (large, windows, small, part, filter) =>
            large.results == small.results && windows.source.len() == part.source.len()
            && [&large.lhs, &small.lhs, &small.rhs].map(Vec::len)
                == [windows.rank(), part.rank(), filter.ty.rank()];
}

/// The place of the `small` convolution's `filter` in the `large` one's, such that each weight
/// meets the same elements of the input there. Their left operands are `windows` and `part` of one
/// input.
fn shared_taps(
    large: &Contraction,
    windows: &View,
    small: &Contraction,
    part: &View,
    filter: &Facts,
) -> Option<Placement> {
    let axis_of = |loops: &[usize], at: usize| loops.iter().position(|&other| other == at);
    let filter_axis = |at| Some(Affine::axis(small.rhs.len(), axis_of(&small.rhs, at)?));
    let stride = |view: &View, axis: usize| {
        view.source.iter().map(|position| position.coefficients[axis].clone()).collect_vec()
    };
    // Each loop of the large convolution as a function of the small one's loops.
    let mut loops = (0..large.results).map(|at| Affine::axis(small.loops(), at)).collect_vec();
    let mut extents = vec![None; small.loops()];
    izip!(&small.lhs, &part.shape).for_each(|(&at, size)| extents[at] = Some(size));
    let mut unmatched = (small.results..small.loops()).collect_vec();
    for at in large.results..large.loops() {
        let axis = axis_of(&large.lhs, at)?;
        let along = windows.source.iter().positions(|read| read.uses(axis)).exactly_one().ok()?;
        let distance = &part.source[along].offset - &windows.source[along].offset;
        let start = distance.exact_div(&windows.source[along].coefficients[axis])?;
        let mut position = Affine::constant(small.loops(), start);
        let steps_alike = |&own: &usize| {
            axis_of(&small.lhs, own).is_some_and(|own| stride(part, own) == stride(windows, axis))
        };
        let mut end = &position.offset + &Dim::ONE;
        if let Some(found) = unmatched.iter().position(steps_alike) {
            let own = unmatched.remove(found);
            position.coefficients[own] = Dim::ONE;
            end = &position.offset + extents[own]?;
        }
        if !position.offset.is_nonnegative() || !end.is_at_most(&windows.shape[axis]) {
            return None;
        }
        loops.push(position);
    }

    // That was a guess. It is right if both then read the same elements, and have the same filters.
    let own_loops = (0..small.loops()).map(|at| Affine::axis(small.loops(), at)).collect_vec();
    let reads = |view: &View, operand: &[usize], loops: &[Affine]| {
        let position = operand.iter().map(|&at| loops[at].clone()).collect_vec();
        view.source.iter().map(|read| read.compose(&position, small.loops())).collect_vec()
    };
    let same_roles = (0..large.results).all(|at| {
        let roles = |each: &Contraction| [&each.lhs, &each.rhs].map(|loops| loops.contains(&at));
        roles(large) == roles(small)
    });
    let same_reads = reads(windows, &large.lhs, &loops) == reads(part, &small.lhs, &own_loops);
    if !(unmatched.is_empty() && same_roles && same_reads) {
        return None;
    }
    let none = Affine::constant(small.rhs.len(), Dim::ZERO);
    let in_filter =
        (0..small.loops()).map(|at| filter_axis(at).unwrap_or(none.clone())).collect_vec();
    let source = large.rhs.iter().map(|&at| loops[at].compose(&in_filter, small.rhs.len()));
    Some(Placement(View::new(filter.ty.shape.clone(), source.collect())))
}
