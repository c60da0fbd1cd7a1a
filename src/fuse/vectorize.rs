//! Choosing the loop that the lanes of a stage's vectors run along, by rough cycle counts.

use super::{Access, Expr, Setting, Stage};
use crate::cost::op_cycles;
use crate::ir::ElementType;
use crate::term::volume;

/// Which loop the lanes of a stage's vectors run along, unless it has a [`Tile`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Vectorization {
    /// None.
    Scalar,
    /// The last parallel loop.
    Parallel,
    /// The last reduced loop. The lanes are combined at its end.
    Reduced,
    /// This loop for loading, and the last parallel loop for storing.
    Transposed(usize),
}

/// Independent accumulators: two ports, and adds that take two to four cycles.
pub(crate) const FOLD_VECTORS: usize = 4;
/// Reductions up to this many terms, such as a 3×3 window, are unrolled whole.
pub(crate) const MAX_UNROLLED_TERMS: i64 = 9;
/// Longer reductions are not taken for windows.
const MAX_WINDOW_TERMS: i64 = 256;

/// For each lane of a gather or a scatter, which no CPU does much faster than a loop would.
const SCATTERED_CYCLES: f64 = 1.5;
/// For the shuffles that transpose one vector.
const TRANSPOSE_CYCLES: f64 = 4.0;
/// For combining the lanes of a vector, each step of which waits for the one before.
const COMBINE_CYCLES: f64 = 12.0;
/// Enough for a bias, a residual and a cheap activation.
const CHEAP_RESULT_CYCLES: f64 = 7.5;

impl Expr {
    fn cycles(&self) -> f64 {
        match self {
            Self::Load(_) | Self::Gather(..) | Self::Dot(..) => 1.0,
            _ => self.op().map_or(0.0, op_cycles),
        }
    }
}

impl Stage {
    /// The cycles for one vector of every expression, and for storing it.
    pub(crate) fn cycles_per_vector(&self) -> f64 {
        1.0 + self.exprs.iter().map(Expr::cycles).sum::<f64>()
    }

    /// Whether it does little apart from the terms of its reduction.
    pub(crate) fn has_cheap_results(&self) -> bool {
        1.0 + self.outside_reduction().map(Expr::cycles).sum::<f64>() <= CHEAP_RESULT_CYCLES
    }

    /// What is computed once for each result: the start of the reduction, and what follows it.
    fn outside_reduction(&self) -> impl Iterator<Item = &Expr> {
        let roots = self.fold.iter().map(|fold| fold.init).chain([self.value]);
        roots.flat_map(|root| self.cone(root))
    }

    /// The cycles for what the stage gathers outside its reduction, with lanes along the last
    /// parallel loop.
    pub(super) fn gather_cycles(&self) -> f64 {
        let loads = self.outside_reduction().filter_map(Expr::access);
        let gathers = loads.filter(|load| load.scatters(self.parallel - 1)).count();
        gathers as f64 * SCATTERED_CYCLES * volume(&self.extents[..self.parallel]).estimate()
    }

    /// Whether a window slides down the rows, so that neighbouring rows, taken together, load much
    /// of their data once.
    pub(crate) fn slides(&self) -> bool {
        let terms = volume(&self.extents[self.parallel..]).as_static();
        let overlaps = |load: &Access, rows: usize| {
            let steps = |axis| load.stride(rows).exact_div(load.stride(axis))?.as_static();
            // By two, too little is shared to make up for reading memory out of order, unless each
            // load needs a shuffle.
            let most = if load.scatters(rows + 1) { 2 } else { 1 };
            (self.parallel..self.rank()).filter_map(steps).any(|steps| (1..=most).contains(&steps))
        };
        matches!(terms, Some(2..=MAX_WINDOW_TERMS))
            && !self.updates_in_place()
            && (self.parallel.checked_sub(2).filter(|&rows| rows >= self.shared))
                .is_some_and(|rows| self.loads().any(|load| overlaps(load, rows)))
    }

    /// Each way to fill the lanes, with its cycles for one iteration of all the loops.
    fn vectorizations(&self, setting: Setting) -> Vec<(Vectorization, f64)> {
        let lanes = setting.cpu.lanes(ElementType::F32) as f64;
        let work = self.cycles_per_vector();
        let terms = volume(&self.extents[self.parallel..]).estimate().max(1.0);
        let filled = |axis: usize| {
            let extent = self.extents[axis].estimate().max(1.0);
            extent / (extent / lanes).ceil()
        };
        let loading = |axis: usize| {
            let extra = |expr: &Expr| match expr.access().filter(|load| load.scatters(axis)) {
                None => 0.0,
                Some(_) if axis + 1 == self.parallel && self.would_repack(expr) => 0.0,
                Some(load) => load
                    .short_stride(axis)
                    .map_or(SCATTERED_CYCLES, |stride| stride as f64 / filled(axis)),
            };
            work / filled(axis) + self.exprs.iter().map(extra).sum::<f64>()
        };
        let mut ways = vec![(Vectorization::Scalar, work)];
        if let Some(last) = self.parallel.checked_sub(1).filter(|&last| last >= self.shared) {
            let storing = if self.store.scatters(last) { SCATTERED_CYCLES / terms } else { 0.0 };
            ways.push((Vectorization::Parallel, loading(last) + storing));
            let runs_along = |axis: &usize| self.loads().any(|load| *load.stride(*axis) == 1);
            for axis in (self.shared..last).filter(runs_along).filter(|_| self.fold.is_none()) {
                let turning = TRANSPOSE_CYCLES * lanes / (filled(axis) * filled(last));
                ways.push((Vectorization::Transposed(axis), loading(axis) + turning + storing));
            }
        }
        if self.rank() > self.parallel && self.may_reorder(setting.fp) {
            ways.push((Vectorization::Reduced, loading(self.rank() - 1) + COMBINE_CYCLES / terms));
        }
        ways
    }

    pub(crate) fn vectorization(&self, setting: Setting) -> Vectorization {
        let best = self.vectorizations(setting).into_iter().min_by(|a, b| a.1.total_cmp(&b.1));
        best.map_or(Vectorization::Scalar, |(way, _)| way)
    }

    /// Roughly the cycles that the stage takes. A tile starts two multiply-adds in each.
    pub(crate) fn cycles(&self, setting: Setting) -> f64 {
        match &self.tile {
            Some(tile) => volume(&self.extents).estimate() / (2 * tile.lanes) as f64,
            None => self.plain_cycles(setting),
        }
    }

    /// The cycles that the stage takes without a tile.
    pub(crate) fn plain_cycles(&self, setting: Setting) -> f64 {
        let cycles = self.vectorizations(setting).into_iter().map(|(_, cycles)| cycles);
        volume(&self.extents).estimate() * cycles.fold(f64::INFINITY, f64::min)
    }
}
