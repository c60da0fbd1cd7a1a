//! The order of a buffer's axes in memory, and of a stage's loops.
//!
//! Readers reach a buffer through strides, so its producer may pick the order. A convolution picks
//! channels last, where its weights fill the lanes, and pointwise stages follow their inputs. A
//! network thus changes layout only where it begins and ends.

use std::ops::BitOr;

use itertools::Itertools;

use super::{Access, BufferId, Buffers, Expr, Setting, Stage, product};
use crate::ir::FpMode;
use crate::term::{Affine, Dim, View, volume};

/// The dense layout of `shape` with its axes in `order`, outermost first.
pub(super) fn ordered(buffer: BufferId, shape: &[Dim], order: &[usize]) -> Access {
    let (mut index, mut stride) = (Affine::constant(shape.len(), Dim::ZERO), Dim::ONE);
    for &axis in order.iter().rev() {
        index.coefficients[axis] = stride.clone();
        stride = &stride * &shape[axis];
    }
    Access { buffer, index }
}

pub(super) fn row_major(buffer: BufferId, shape: &[Dim]) -> Access {
    ordered(buffer, shape, &(0..shape.len()).collect_vec())
}

/// `axes` from the longest stride of `access` to the shortest. Those that it ignores go first.
pub(super) fn by_stride(
    access: Option<&Access>,
    axes: impl IntoIterator<Item = usize>,
) -> Vec<usize> {
    let stride = |axis| match access.map_or(0.0, |access| access.stride(axis).estimate().abs()) {
        0.0 => f64::INFINITY,
        stride => stride,
    };
    axes.into_iter().sorted_by(|&a, &b| stride(b).total_cmp(&stride(a))).collect()
}

/// The first of the loads that touch the most elements.
fn widest<'a>(stage: &Stage, exprs: impl Iterator<Item = &'a Expr>) -> Option<&'a Access> {
    let reach = |load: &Access| {
        load.index.axes().map(|axis| stage.extents[axis].estimate()).product::<f64>()
    };
    let loads =
        exprs.filter_map(|expr| if let Expr::Load(load) = expr { Some(load) } else { None });
    loads.min_by(|a, b| reach(b).total_cmp(&reach(a)))
}

/// Orders the loops so that the store, and within a reduction the loads, run forward through
/// memory. Drops the loops that run once.
pub(super) fn order_loops(stage: &mut Stage, fp: FpMode) {
    let mut loops = by_stride(Some(&stage.store), 0..stage.parallel);
    // A product packs the operand that fills the lanes in any order, so the other one leads.
    let leader = product::factors(stage, loops.last().copied()).map(|[rows, _]| rows);
    let leader = leader.or(stage.fold.map(|fold| fold.term)).filter(|_| stage.may_reorder(fp));
    let load = leader.and_then(|expr| widest(stage, stage.cone(expr)));
    loops.extend(by_stride(load, stage.parallel..stage.rank()));
    loops.retain(|&axis| stage.extents[axis] != 1);
    stage.keep_loops(&loops);
}

/// What readers ask of a buffer's layout: a bit for each axis that must lie just inside the axis
/// before it. The last bit stands for all further axes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Demand(u64);

impl Demand {
    pub(super) const NONE: Self = Self(0);
    pub(super) const ROW_MAJOR: Self = Self(u64::MAX);

    fn bit(axis: usize) -> u64 {
        1 << axis.min(63)
    }

    pub(super) fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// What lets a reshape, of which this is demanded, share its operand's buffer. Merging the rows
    /// and columns of an image thus leaves its channels free to come last.
    pub(super) fn before_reshape(self, from: &[Dim], to: &[Dim]) -> Self {
        let Some(merged) = View::splitting(to, from).filter(|_| self == Self::NONE) else {
            return Self::ROW_MAJOR;
        };
        let inner = merged.source.iter().flat_map(|run| run.axes().skip(1));
        Self(inner.map(Self::bit).fold(0, u64::bitor))
    }

    fn allows(self, order: &[usize]) -> bool {
        let follows = |(at, &axis): (usize, &usize)| at > 0 && order[at - 1] + 1 == axis;
        let is_free = |axis: usize| axis == 0 || self.0 & Self::bit(axis) == 0;
        order.iter().enumerate().all(|place| is_free(*place.1) || follows(place))
    }
}

/// `place`, which meets [`Demand::before_reshape`], as that of the reshaped term.
pub(super) fn reshaped(place: &Access, from: &[Dim], to: &[Dim]) -> Access {
    let Some(merged) = View::splitting(to, from) else { return row_major(place.buffer, to) };
    let stride = |run: &Affine| run.axes().last().map_or(Dim::ZERO, |it| place.stride(it).clone());
    let coefficients = merged.source.iter().map(stride).collect();
    Access { buffer: place.buffer, index: Affine { coefficients, offset: Dim::ZERO } }
}

/// How to store a term.
pub(super) struct Choice {
    pub(super) order: Vec<usize>,
    /// Whether the term must then be copied into row-major order.
    pub(super) needs_copy: bool,
}

/// Cycles for each element that is transposed by a pass of its own.
const TRANSPOSE_CYCLES: f64 = 0.5;
/// Readers are likely to run along the last axis, or along channels as this product's weights do.
/// Another order should pay for itself.
const SURPRISE_CYCLES: f64 = 0.25;

/// The layout for a term of `shape`, of which `stage` computes the view `part`.
pub(super) fn choose(
    (stage, part): &(Stage, View),
    shape: &[Dim],
    demand: Demand,
    buffers: &Buffers,
    setting: Setting,
) -> Choice {
    let natural = (0..shape.len()).collect_vec();
    let Some(factors) = product::operands(stage) else {
        // A broadcast says nothing about the axes that it repeats along.
        let spans = |load: &&Access| {
            (0..stage.parallel).all(|a| load.index.uses(a) || stage.extents[a] == 1)
        };
        let load = widest(stage, stage.exprs.iter()).filter(spans);
        let order = Some(by_stride(load, natural.clone())).filter(|order| demand.allows(order));
        return Choice { order: order.unwrap_or(natural), needs_copy: false };
    };
    // Shared axes, then those of one operand alone, then those of the other, which fill the lanes.
    let lanes_from = |[rows, columns]: [usize; 2]| {
        let of = |wanted: (bool, bool), leader| {
            let axes = natural.iter().copied();
            let axes =
                axes.filter(|&a| (stage.varies(rows, a), stage.varies(columns, a)) == wanted);
            by_stride(widest(stage, stage.cone(leader)), axes)
        };
        [
            of((false, false), rows),
            of((true, true), rows),
            of((true, false), rows),
            of((false, true), columns),
        ]
        .concat()
    };
    let elements = volume(shape).estimate();
    let is_usual = |order: &[usize]| {
        let of_weights = |&axis: &usize| {
            factors.iter().all(|&it| stage.varies(it, axis) == stage.is_early(it, buffers))
        };
        order.last() == natural.last() || order.last().is_some_and(of_weights)
    };
    let cycles = |order: &Vec<usize>| {
        let mut trial = stage.clone();
        trial.store = ordered(BufferId(0), shape, order).compose(&part.source, stage.rank());
        order_loops(&mut trial, setting.fp);
        let detour = match (demand.allows(order), is_usual(order)) {
            (false, _) => TRANSPOSE_CYCLES,
            (true, false) => SURPRISE_CYCLES,
            (true, true) => 0.0,
        };
        product::cycles(trial, buffers, setting) + detour * elements
    };
    let like_input = by_stride(widest(stage, stage.exprs.iter()), natural.clone());
    let candidates =
        [natural.clone(), lanes_from(factors), lanes_from([factors[1], factors[0]]), like_input];
    let priced = candidates.into_iter().unique().map(|order| (cycles(&order), order));
    let order =
        priced.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(natural.clone(), |(_, order)| order);
    Choice { needs_copy: !demand.allows(&order), order }
}
