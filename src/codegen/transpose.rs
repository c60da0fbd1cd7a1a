//! Stages whose loads run along one loop and whose store runs along another.
//!
//! A square block is computed a row at a time, turned in registers, and stored a column at a time,
//! so that both sides move whole cache lines.

use std::mem;

use itertools::Itertools;

use super::emitter::{Emitter, dim};
use super::evaluate::{Frame, moved};
use super::lanes::Lanes;
use super::nest::Ranges;
use crate::cost::Cpu;
use crate::ir::{Attribute, Op, Value};
use crate::term::Dim;

/// A stage this cheap is unrolled over a whole block, which then never leaves the registers.
const MAX_UNROLLED_CYCLES: f64 = 4.0;

impl Frame<'_> {
    /// The side of a block: twice the lanes, if a row of that many fits in a cache line and needs no
    /// mask. Narrow elements count as the 32 bits that they are computed in.
    pub(super) fn side(self, across: usize) -> usize {
        let double = 2 * self.lanes();
        let bytes = self.buffers[self.stage.store.buffer.0].1.bytes().max(4);
        let divides = |axis: usize| self.stage.extents[axis].exact_div(&dim(double)).is_some();
        let pays = double * bytes <= Cpu::LINE_BYTES
            && divides(across)
            && divides(self.stage.parallel - 1);
        if pays { double } else { self.lanes() }
    }

    pub(super) fn emit_transposed(self, emitter: &mut Emitter, ranges: &Ranges, across: usize) {
        let (side, along) = (self.side(across), self.stage.parallel - 1);
        let element = self.buffers[self.stage.store.buffer.0].1;
        let block = emitter.on_stack(element, (side * side) as u64);
        let whole = Lanes::whole(along, side);
        let row = |e: &mut Emitter, at: &Dim| e.index(&(at * &dim(side)));
        let each_row = |e: &mut Emitter, count: &Dim, body: &dyn Fn(&mut Emitter, Dim)| match count
            .as_static()
        {
            Some(count) if self.stage.cycles_per_vector() <= MAX_UNROLLED_CYCLES => {
                (0..count).for_each(|at| body(e, at.into()));
            }
            _ => e.each((&Dim::ZERO, count), 1, body),
        };
        let origin = vec![Dim::ZERO; self.stage.rank()];
        let emit_block = |e: &mut Emitter, corner: &[Dim]| {
            let [height, width] = [along, across].map(|axis| {
                let (start, end) = &ranges[axis];
                let divides = self.stage.extents[axis].exact_div(&dim(side)).is_some();
                let left = if (end - start).is_at_most(&dim(side)) {
                    end - start
                } else {
                    end - &corner[axis]
                };
                if divides { dim(side) } else { e.pin(left.minimum(&dim(side))) }
            });
            let loaded = e.lanes(across, side, &width);
            each_row(e, &height, &|e, at| {
                let position = moved(corner, along, &corner[along] + &at);
                let value = self.at(&position, Some(&loaded)).wide(e, self.stage.value);
                let at = row(e, &at);
                e.store_lanes(value, &block, at, None, &whole);
            });
            let rows = (0..side).map(|at| {
                let at = row(e, &dim(at));
                e.load_lanes(&block, at, None, &whole)
            });
            for (at, column) in transposed(rows.collect(), e).into_iter().enumerate() {
                let at = row(e, &dim(at));
                e.store_lanes(column, &block, at, None, &whole);
            }
            let stored = e.lanes(along, side, &height);
            each_row(e, &width, &|e, at| {
                let position = moved(corner, across, &corner[across] + &at);
                let at = row(e, &at);
                let column = e.load_lanes(&block, at, None, &whole);
                self.at(&position, Some(&stored)).store(e, column);
            });
        };
        // The loads lead: they stall on a miss where stores need not, and hardware prefetches only
        // what runs forward through memory.
        let mut outer = ranges.to_vec();
        let (start, end) = mem::replace(&mut outer[across], (Dim::ZERO, Dim::ONE));
        emitter.each_position(&outer, &|axis| self.granule(axis), &origin, &mut |e, position| {
            e.each((&start, &end), side, |e, at| emit_block(e, &moved(position, across, at)));
        });
    }
}

/// Transposes a square of vectors by swapping its off-diagonal blocks, from the largest to the
/// smallest. Each swap is one two-source shuffle on every target.
fn transposed(mut rows: Vec<Value>, emitter: &mut Emitter) -> Vec<Value> {
    let side = rows.len();
    for block in (0..side.ilog2()).rev().map(|level| 1 << level) {
        for upper in (0..side).filter(|row| row & block == 0) {
            let pair = [rows[upper].clone(), rows[upper + block].clone()];
            [rows[upper], rows[upper + block]] = [0, block].map(|shift| {
                let source =
                    |lane: usize| if lane & block == 0 { lane } else { side + lane - block };
                let mask = (0..side).map(|lane| (source(lane) + shift) as i64).collect_vec();
                let op = Op::new("vector.shuffle", pair.clone(), [pair[0].ty().clone()]);
                emitter.value(op.with("mask", Attribute::ints(mask)))
            });
        }
    }
    rows
}
