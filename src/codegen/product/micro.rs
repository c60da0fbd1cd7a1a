//! The micro-kernel: the loop that keeps a tile of sums in registers.

use itertools::Itertools;

use super::{Blocked, Site};
use crate::codegen::emitter::{Emitter, dim, offset};
use crate::codegen::evaluate::moved;
use crate::codegen::lanes::Cache;
use crate::cost::Cpu;
use crate::fuse::{Band, Expr};
use crate::ir::{Plain, Scalar, Value};
use crate::term::{Dim, volume};

/// A step of the sum with fewer multiply-adds than this is short enough for the loop's own
/// instructions to compete with them.
const MIN_LOOP_FMAS: usize = 24;

impl Blocked<'_> {
    /// Adds the terms in `range` of the outermost summed loop to the tile's sums.
    pub(super) fn accumulate(
        &self,
        emitter: &mut Emitter,
        site: &Site,
        sums: &Value,
        range: (&Dim, &Dim),
        from_zero: bool,
    ) {
        let (lanes, element) = (self.whole_vector(), self.fold.element);
        let slots =
            (0..self.tile.rows * self.tile.vectors).map(|at| &site.slot + &dim(at * lanes.width));
        let inits = slots.clone().map(|at| match from_zero {
            true => emitter.splat(Scalar::zero(element), lanes.width),
            false => {
                let at = emitter.index(&at);
                let stored = emitter.load_lanes(sums, at, None, &lanes);
                emitter.resize(stored, element)
            }
        });
        let inits = inits.collect_vec();
        let rows = self.rows_of(emitter, site);
        let totals = self.sum_tile(emitter, site, &rows, range, inits);
        for (at, total) in slots.zip(totals) {
            let at = emitter.index(&at);
            emitter.store_lanes(total, sums, at, None, &lanes);
        }
    }

    /// The same for sums that start in registers, as `inits`, and stay there.
    pub(super) fn sum_tile(
        &self,
        emitter: &mut Emitter,
        site: &Site,
        rows: &[Vec<Dim>],
        range: (&Dim, &Dim),
        inits: Vec<Value>,
    ) -> Vec<Value> {
        let counted = match self.tile.band {
            Some(band) => self.within(emitter, band, rows, range),
            None => (range.0.clone(), range.1.clone()),
        };
        self.sum(emitter, &Step { site, rows, first: range.0, counted }, &[], inits)
    }

    /// The part of `range` in which any of the `rows` lies within the band.
    fn within(
        &self,
        emitter: &mut Emitter,
        band: Band,
        rows: &[Vec<Dim>],
        range: (&Dim, &Dim),
    ) -> (Dim, Dim) {
        let mut at = |row, expr| self.frame.at(row, None).wide(emitter, expr);
        let slack = at(&rows[0], band.slack);
        let positions = rows.iter().map(|row| at(row, band.position)).collect_vec();
        let [least, greatest] = [Plain::MinUI, Plain::MaxUI].map(|op| {
            let pick = |a, b: &Value| emitter.apply(op, &[a, b.clone()]);
            let extreme = positions[1..].iter().fold(positions[0].clone(), pick);
            emitter.bind(extreme)
        });
        let slack = emitter.bind(slack);
        let mut steps = |distance: Dim| {
            let steps = emitter.pin(distance.maximum(&Dim::ZERO)).ceil_div(band.step);
            emitter.pin(steps)
        };
        let first = steps(Dim::from(band.start) - slack.clone() - greatest).maximum(range.0);
        let end = steps(Dim::from(band.end) + slack - least).minimum(range.1);
        (emitter.pin(first), emitter.pin(end))
    }

    /// Runs the summed loops that follow those whose positions are `outer`.
    fn sum(
        &self,
        emitter: &mut Emitter,
        step: &Step<'_>,
        outer: &[Dim],
        totals: Vec<Value>,
    ) -> Vec<Value> {
        let stage = self.frame.stage;
        let axis = stage.parallel + outer.len();
        let Some(extent) = stage.extents.get(axis) else {
            return self.step(emitter, step, outer, totals);
        };
        let (first, end) = &step.counted;
        let range = if outer.is_empty() { (first, end) } else { (&Dim::ZERO, extent) };
        let wanted =
            if axis + 1 == stage.rank() { MIN_LOOP_FMAS.div_ceil(totals.len()).min(4) } else { 1 };
        let divides = |times: &usize| (range.1 - range.0).exact_div(&dim(*times)).is_some();
        let unroll = (1..=wanted).rev().find(divides).unwrap_or(1);
        emitter.fold(range, unroll, totals, |e, at, totals| {
            (0..unroll).fold(totals, |totals, nth| {
                self.sum(e, step, &[outer, &[&at + &dim(nth)]].concat(), totals)
            })
        })
    }

    /// Adds one term to each sum of the tile.
    fn step(
        &self,
        emitter: &mut Emitter,
        step: &Step<'_>,
        summed: &[Dim],
        totals: Vec<Value>,
    ) -> Vec<Value> {
        let (stage, lanes) = (self.frame.stage, self.whole_vector());
        let position = |parallel: &[Dim]| [&parallel[..stage.parallel], summed].concat();
        let panel = &(&step.site.panel * &self.tile.panel_stride) - &step.site.overlap;
        let first = offset(
            &self.panels.index,
            &moved(&position(&step.site.position), lanes.axis, Dim::ZERO),
        ) + panel;
        let first = emitter.pin(first);
        let memref = &self.frame.buffers[self.panels.buffer.0].0;
        let vectors = (0..self.tile.vectors).map(|nth| {
            let at = emitter.index(&(&first + &dim(nth * lanes.width)));
            let stored = emitter.load_lanes(memref, at, None, &lanes);
            emitter.resize(stored, self.fold.element)
        });
        let vectors = vectors.collect_vec();
        self.prefetch(emitter, step, summed);
        let times = Plain::multiplication(self.fold.element);
        let mut totals = totals.into_iter();
        let mut updated = Vec::new();
        for row in step.rows {
            let scale =
                self.frame.at(&position(row), Some(&lanes)).wide(emitter, self.product.broadcast);
            for (vector, total) in vectors.iter().zip(&mut totals) {
                let factors = [scale.clone(), vector.clone()];
                updated.push(if let Expr::Dot(dot, _) = stage.exprs[self.fold.term] {
                    emitter.dot(dot, factors, total)
                } else {
                    let term = emitter.apply(times, &factors);
                    emitter.apply(self.fold.op, &[total, term])
                });
            }
        }
        updated
    }

    /// Fetches the next block of weights while the tiles pass over this one, a little in each step,
    /// so that its first tile does not wait for memory. Packed blocks lie one after another.
    fn prefetch(&self, emitter: &mut Emitter, step: &Step<'_>, summed: &[Dim]) {
        let stage = self.frame.stage;
        let single_block =
            self.panel_count.is_at_most(&dim(self.panels_per_block)) && self.depth.is_none();
        if !self.tile.cold || self.tile_count == 1 || single_block {
            return;
        }
        let width = self.tile.columns();
        let line = Cpu::LINE_BYTES / self.fold.element.bytes();
        let pace = ((width as f64 / self.tile_count.estimate()).ceil() as usize).clamp(1, line);
        let inner = &stage.extents[stage.parallel + 1..];
        let per_panel =
            self.depth.map_or(stage.extents[stage.parallel].clone(), dim) * volume(inner);
        let per_block = &per_panel * &dim(self.panels_per_block);
        // Steps are counted from the start of the panels, of which this block is a run.
        let counted = |position: &[Dim]| {
            let term = |(at, axis): (&Dim, usize)| at * &volume(&stage.extents[axis + 1..]);
            position.iter().zip(stage.parallel..).map(term).sum::<Dim>()
        };
        let whole_panel = volume(&stage.extents[stage.parallel..]);
        let first_panel =
            step.site.panel.floor_div(self.panels_per_block as i64) * dim(self.panels_per_block);
        let block_start = &first_panel * &whole_panel + counted(std::slice::from_ref(step.first));
        let done = &step.site.panel * &whole_panel + counted(summed) - block_start.clone();
        let batch =
            offset(&self.panels.index, &moved(&step.site.position, stage.parallel - 1, Dim::ZERO));
        let next_block = batch + (&block_start + &per_block) * dim(width);
        let at = next_block + (&step.site.tile * &per_block + done) * dim(pace);
        emitter.prefetch(&self.frame.buffers[self.panels.buffer.0].0, &at, Cache::Second);
    }
}

/// What stays the same through one run of the micro-kernel.
struct Step<'a> {
    site: &'a Site,
    /// The position of each row of the tile.
    rows: &'a [Vec<Dim>],
    /// Where the block of the outermost summed loop begins.
    first: &'a Dim,
    /// The part of that block to run.
    counted: (Dim, Dim),
}
