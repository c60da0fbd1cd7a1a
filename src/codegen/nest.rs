//! The loops of a stage that has no tile: pointwise work, reductions, poolings.

use itertools::Itertools;

use super::emitter::{Emitter, dim};
use super::evaluate::{Frame, moved};
use super::lanes::Lanes;
use crate::fuse::{Expr, FOLD_VECTORS, Fold, MAX_UNROLLED_TERMS, Vectorization};
use crate::ir::Value;
use crate::term::{Dim, Reduction, volume};

/// The start and the end of each parallel loop, in the part of a stage that one task does.
pub(super) type Ranges = [(Dim, Dim)];

/// Two chains of pointwise ops hide most of each other's latency, at twice the code.
const MAP_VECTORS: usize = 2;
/// Vectors of up to so many lanes gain from twice as many chains. A dynamic row does not: more of it
/// would be left to the masked loop at its end.
const SHORT_LANES: usize = 8;

type Values = Vec<Value>;

impl Emitter {
    /// Covers a range of `axis` with vectors: as wide as `width` while that fits, and then masked.
    pub(super) fn fold_lanes(
        &mut self,
        axis: usize,
        (start, end): (&Dim, &Dim),
        (width, tail_width): (usize, usize),
        inits: Values,
        body: &mut dyn FnMut(&mut Self, Dim, &Lanes, Values) -> Values,
    ) -> Values {
        let whole = (end - start).floor_div(width as i64) * dim(width);
        let middle = start + &self.pin(whole);
        let full = Lanes::whole(axis, width);
        let values =
            self.fold((start, &middle), width, inits, |e, at, values| body(e, at, &full, values));
        self.fold((&middle, end), tail_width, values, |e, at, values| {
            let lanes = e.lanes(axis, tail_width, &(end - &at));
            body(e, at, &lanes, values)
        })
    }

    /// As [`fold_lanes`](Self::fold_lanes) with nothing carried, so that the tail can be narrower.
    pub(super) fn each_lanes(
        &mut self,
        axis: usize,
        range: (&Dim, &Dim),
        (lanes, vectors): (usize, usize),
        body: &mut dyn FnMut(&mut Self, Dim, &Lanes),
    ) {
        let width = lanes * vectors;
        let rest = (range.1 - range.0).as_static().map(|length| length.max(0) as usize % width);
        let tail = rest.map_or(lanes, |rest| rest.next_power_of_two().max(lanes));
        self.fold_lanes(axis, range, (width, tail), Vec::new(), &mut |e, at, lanes, _| {
            body(e, at, lanes);
            Vec::new()
        });
    }

    /// Runs `body` at each position of `ranges`, by `steps`. The loops after those stay at zero.
    pub(super) fn each_position(
        &mut self,
        ranges: &Ranges,
        steps: &dyn Fn(usize) -> usize,
        position: &[Dim],
        body: &mut dyn FnMut(&mut Self, &[Dim]),
    ) {
        let Some(((start, end), outer)) = ranges.split_last() else { return body(self, position) };
        self.each_position(outer, steps, position, &mut |e, position| {
            let axis = outer.len();
            e.each((start, end), steps(axis), |e, at| body(e, &moved(position, axis, at)));
        });
    }
}

impl Frame<'_> {
    /// How many iterations of `axis` one step of the stage's loops does.
    pub(super) fn granule(self, axis: usize) -> usize {
        let is_last = axis + 1 == self.stage.parallel;
        match self.stage.vectorization(self.setting) {
            Vectorization::Parallel if is_last => self.lanes() * self.vectors(),
            Vectorization::Transposed(across) if is_last || axis == across => self.side(across),
            _ => 1,
        }
    }

    fn vectors(self) -> usize {
        let is_static = self.stage.extents[self.stage.parallel - 1].as_static().is_some();
        match self.stage.fold {
            Some(_) => FOLD_VECTORS,
            None if is_static && self.lanes() <= SHORT_LANES => 2 * MAP_VECTORS,
            None => MAP_VECTORS,
        }
    }

    pub(super) fn emit_nest(self, emitter: &mut Emitter, ranges: &Ranges) {
        let origin = vec![Dim::ZERO; self.stage.rank()];
        match (self.stage.vectorization(self.setting), ranges.split_last(), self.stage.fold) {
            (Vectorization::Transposed(across), ..) => {
                self.emit_transposed(emitter, ranges, across)
            }
            (Vectorization::Parallel, Some(((start, end), outer)), _) => {
                let emit_rows = |e: &mut Emitter, rows: &[Vec<Dim>], vectors: usize| {
                    let (axis, widths) = (outer.len(), (self.lanes(), vectors));
                    e.each_lanes(axis, (start, end), widths, &mut |e, at, lanes| {
                        let places = rows.iter().map(|row| moved(row, axis, at.clone()));
                        self.emit_in_order(e, &places.collect_vec(), Some(lanes));
                    });
                };
                let Some(((top, bottom), planes)) =
                    outer.split_last().filter(|_| self.stage.slides())
                else {
                    return emitter.each_position(outer, &|_| 1, &origin, &mut |e, position| {
                        emit_rows(e, &[position.to_vec()], self.vectors());
                    });
                };
                let whole = (bottom - top).floor_div(FOLD_VECTORS as i64) * dim(FOLD_VECTORS);
                let middle = top + &emitter.pin(whole);
                emitter.each_position(planes, &|_| 1, &origin, &mut |e, position| {
                    for (range, count) in [((top, &middle), FOLD_VECTORS), ((&middle, bottom), 1)] {
                        e.each(range, count, |e, at| {
                            let row = |nth| moved(position, planes.len(), &at + &dim(nth));
                            emit_rows(e, &(0..count).map(row).collect_vec(), 1);
                        });
                    }
                });
            }
            (Vectorization::Reduced, _, Some(fold)) => {
                emitter.each_position(ranges, &|_| 1, &origin, &mut |e, at| {
                    self.emit_across_lanes(e, at, fold)
                });
            }
            _ => emitter.each_position(ranges, &|_| 1, &origin, &mut |e, at| {
                self.emit_in_order(e, &[at.to_vec()], None)
            }),
        }
    }

    /// One result in each lane at each of `places`, its terms combined in the order of the loops.
    /// Nothing is stored until all are loaded, which lets LLVM drop the loads that repeat.
    fn emit_in_order(self, emitter: &mut Emitter, places: &[Vec<Dim>], lanes: Option<&Lanes>) {
        let mut points = places.iter().map(|place| self.at(place, lanes)).collect_vec();
        points.iter().for_each(|point| point.prefetch(emitter));
        if let (Some(fold), [first, ..]) = (self.stage.fold, places) {
            let inits = points.iter_mut().map(|point| point.wide(emitter, fold.init)).collect();
            let (parallel, rank) = (self.stage.parallel, self.stage.rank());
            let totals =
                self.fold_loops(emitter, parallel..rank, first, inits, &mut |e, at, totals| {
                    let add = |(place, total): (&Vec<Dim>, Value)| {
                        let position = [&place[..parallel], &at[parallel..]].concat();
                        let term = self.at(&position, lanes).wide(e, fold.term);
                        e.apply(fold.op, &[total, term])
                    };
                    places.iter().zip(totals).map(add).collect()
                });
            points =
                points.into_iter().zip(totals).map(|(it, total)| it.with_folded(total)).collect();
        }
        points.into_iter().for_each(|mut point| point.finish(emitter));
    }

    /// One result, with a share of its terms in each lane.
    fn emit_across_lanes(self, emitter: &mut Emitter, position: &[Dim], fold: Fold) {
        let axis = self.stage.rank() - 1;
        let extent = &self.stage.extents[axis];
        // A dynamic row may well be short, and its tail is masked at the full width.
        let vectors = extent.as_static().map_or(FOLD_VECTORS / 2, |extent| {
            (extent as usize).div_ceil(self.lanes()).next_power_of_two().min(FOLD_VECTORS)
        });
        let width = self.lanes() * vectors;
        let start = Reduction::start(fold.op, fold.element).expect("a fold's op is a reduction");
        let init = vec![emitter.splat(start, width)];
        let partial = self.fold_loops(
            emitter,
            self.stage.parallel..axis,
            position,
            init,
            &mut |e, position, totals| {
                e.fold_lanes(
                    axis,
                    (&Dim::ZERO, extent),
                    (width, width),
                    totals,
                    &mut |e, at, lanes, totals| {
                        let mut point = self.at(&moved(position, axis, at), Some(lanes));
                        point.prefetch(e);
                        let term = point.wide(e, fold.term);
                        let total = e.apply(fold.op, &[totals[0].clone(), term]);
                        vec![point.masked(e, total, totals[0].clone())]
                    },
                )
            },
        );
        let mut point = self.at(position, None);
        let mut total = emitter.reduce_lanes(fold.op, partial[0].clone());
        if self.stage.exprs[fold.init] != Expr::Constant(start) {
            let init = point.wide(emitter, fold.init);
            total = emitter.apply(fold.op, &[init, total]);
        }
        point.with_folded(total).finish(emitter);
    }

    /// Carries `values` through the whole of the reduced `loops`.
    fn fold_loops(
        self,
        emitter: &mut Emitter,
        loops: std::ops::Range<usize>,
        position: &[Dim],
        values: Values,
        body: &mut dyn FnMut(&mut Emitter, &[Dim], Values) -> Values,
    ) -> Values {
        if loops.is_empty() {
            return body(emitter, position, values);
        }
        let (axis, inner) = (loops.start, loops.start + 1..loops.end);
        let extent = &self.stage.extents[axis];
        let mut step = |e: &mut Emitter, at, values| {
            self.fold_loops(e, inner.clone(), &moved(position, axis, at), values, body)
        };
        match (extent.as_static(), volume(&self.stage.extents[axis..]).as_static()) {
            (Some(count), Some(1..=MAX_UNROLLED_TERMS)) => {
                (0..count).fold(values, |values, at| step(emitter, at.into(), values))
            }
            _ => emitter.fold((&Dim::ZERO, extent), 1, values, step),
        }
    }
}
