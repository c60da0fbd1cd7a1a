//! An analytic model of the time that each op takes on one core, for extraction to add up.
//!
//! Fusion happens after extraction, so pointwise ops and views are priced as already fused into a
//! neighbour: they pay for their arithmetic, and only ops that anchor a kernel pay for memory.

use super::operation::{bytes, elements};
use super::{CostModel, Cpu, Operand, Operation, Producer, Rates, Resource};
use crate::ir::{Plain, ScalarOp};
use crate::term::{Contraction, Operator, TermType, View};

/// Vector multiply-adds that a core starts each cycle.
const FMAS_PER_CYCLE: f64 = 2.0;
/// What one core streams from the shared cache.
const BYTES_PER_CYCLE: f64 = 16.0;
/// What it streams from main memory.
const MEMORY_BYTES_PER_CYCLE: f64 = 4.0;
/// How much of the shared cache the tiles that a loop keeps may fill, in second-level caches.
const KEPT_TILES_IN_L2S: f64 = 4.0;
/// Starting a kernel: a call, cold loops, and waking the other threads.
const KERNEL_CYCLES: f64 = 200.0;
/// Every term costs something, so that of two equally fast programs the shorter wins.
const TERM_CYCLES: f64 = 1.0;
/// Work at compile time is done once for many calls, but of two ways to fold a weight the quicker
/// should win.
const COMPILE_TIME_SHARE: f64 = 1e-3;
/// Each loop of a contraction adds address arithmetic, so a plain matmul beats a split one. It is
/// too little to pay for im2col.
const LOOP_OVERHEAD: f64 = 0.005;

/// The cycles that `op` takes for each vector, when many are in flight.
pub(crate) fn op_cycles(op: ScalarOp) -> f64 {
    use Plain::*;
    match op {
        _ if op.can_trap() => 64.0,
        ScalarOp::Plain(DivF) => 6.0,
        ScalarOp::Plain(Sqrt | Exp | Exp2) => 8.0,
        ScalarOp::Plain(Rsqrt | Log | Tanh | Erf) => 14.0,
        ScalarOp::Plain(FPowI) => 2.0,
        // These call the C library for each lane.
        ScalarOp::Plain(op) if op == RemF || (Cbrt..=Atanh).contains(&op) => 200.0,
        _ => 0.5,
    }
}

/// One core.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Machine(pub(crate) Cpu);

impl Machine {
    /// Whether to pad `tiles` tiles once and keep them, rather than pad one at each of `uses`.
    pub(crate) fn packing_pays(&self, tile: &TermType, tiles: f64, uses: f64) -> bool {
        let copy = KERNEL_CYCLES + bytes(tile) / BYTES_PER_CYCLE;
        let spills = tiles * bytes(tile) > KEPT_TILES_IN_L2S * self.0.l2_bytes as f64;
        let read = if spills { bytes(tile) / MEMORY_BYTES_PER_CYCLE } else { 0.0 };
        // Each tile is padded, and then copied to its place.
        tiles * 2.0 * copy + uses * read < uses * copy
    }
}

/// The default cost model. A calibration scales each of its parts by the rates behind that part.
pub(crate) struct Analytic {
    pub(crate) name: String,
    pub(crate) rates: Rates,
}

impl CostModel for Analytic {
    fn name(&self) -> &str {
        &self.name
    }

    fn cost(&self, op: &Operation<'_>) -> f64 {
        let unfused = op.operands.first().map_or(0.0, |x| self.unfused_cycles(op, x));
        let share = if op.is_constant() { COMPILE_TIME_SHARE } else { 1.0 };
        (TERM_CYCLES + self.cycles(op) + unfused) * share
    }
}

impl Analytic {
    /// How much longer than at the built-in rates these `amounts` of work take.
    fn slowdown(&self, amounts: &[(Resource, f64)]) -> f64 {
        let cycles = |rates: &Rates| amounts.iter().map(|&(it, n)| rates.0[it] * n).sum::<f64>();
        cycles(&self.rates) / cycles(&Rates::BUILT_IN)
    }

    fn kernel_cycles(&self) -> f64 {
        KERNEL_CYCLES * self.slowdown(&[(Resource::Kernel, 1.0)])
    }

    fn streaming_cycles(&self, ty: &TermType) -> f64 {
        let line = [(Resource::Store, 1.0), (Resource::SharedCacheByte, 64.0)];
        bytes(ty) / BYTES_PER_CYCLE * self.slowdown(&line)
    }

    fn gathering_cycles(&self, ty: &TermType) -> f64 {
        elements(ty) * self.slowdown(&[(Resource::GatheredLane, 1.0)])
    }

    /// The extra pass over memory where an op that is otherwise free cannot fuse with `x`.
    fn unfused_cycles(&self, op: &Operation<'_>, x: &Operand<'_>) -> f64 {
        match (op.operator, x.producer) {
            // The ops after a slice cannot run on the product's accumulators.
            (Operator::View(_), Producer::Product) if elements(op.result) < elements(x.ty) => {
                self.kernel_cycles() + 2.0 * self.streaming_cycles(op.result)
            }
            // Strides cannot merge axes, so the view is gathered into a buffer, as in im2col.
            (Operator::Reshape(shape), Producer::View)
                if View::splitting(&x.ty.shape, shape).is_none() =>
            {
                self.kernel_cycles() + self.gathering_cycles(op.result)
            }
            _ => 0.0,
        }
    }

    fn cycles(&self, op: &Operation<'_>) -> f64 {
        let vectors = |ty: &TermType| elements(ty) / op.cpu.lanes(ty.element) as f64;
        let kernel = |streams: &[&TermType]| {
            self.kernel_cycles() + streams.iter().map(|ty| self.streaming_cycles(ty)).sum::<f64>()
        };
        match (op.operator, op.operands) {
            (&Operator::Map(scalar), _) => {
                let slowdown = self.slowdown(&[(Resource::of(scalar), 1.0)]);
                op_cycles(scalar) * vectors(op.result) * slowdown
            }
            (Operator::View(view), _) if is_scattered(view) => {
                2.0 * vectors(op.result) * self.slowdown(&[(Resource::Transpose, 1.0)])
            }
            (Operator::Gather, _) => self.gathering_cycles(op.result),
            (Operator::Pad(_) | Operator::Concat(_), _) => kernel(&[op.result]),
            (Operator::Insert(_), [source, _]) => kernel(&[op.result, source.ty]),
            (Operator::Reduce(_), [source, ..]) => kernel(&[source.ty]) + vectors(source.ty),
            (Operator::Contract(contraction), [lhs, rhs, ..]) => {
                // Of two orders of a sum, the one that follows the operands' axes should win.
                let is_ordered = |loops: &[usize]| {
                    loops.iter().filter(|&&at| at >= contraction.results).is_sorted()
                };
                let ordered = is_ordered(&contraction.lhs) && is_ordered(&contraction.rhs);
                kernel(&[lhs.ty, rhs.ty, op.result])
                    + product_cycles(op, contraction)
                    + if ordered { 0.0 } else { TERM_CYCLES }
            }
            _ => 0.0,
        }
    }
}

/// A view is free as long as neighbouring lanes stay neighbours, or are one element.
fn is_scattered(view: &View) -> bool {
    let (Some(lane), Some((last, others))) = (view.rank().checked_sub(1), view.source.split_last())
    else {
        return false;
    };
    let steps = last.coefficients[lane].estimate().abs() > 1.0;
    (steps || others.iter().any(|affine| affine.uses(lane))) && view.is_injective()
}

fn product_cycles(op: &Operation<'_>, contraction: &Contraction) -> f64 {
    let [batch, rows, columns, terms] = op.matmul_sizes().unwrap_or_default();
    let lanes = op.cpu.lanes(op.result.element) as f64;
    // Lanes run along the rows or the columns, whichever wastes fewer. With no reuse on one side
    // they run along the sum, and loads bound the rate.
    let filled = |count: f64| count / (lanes * (count / lanes).ceil()).max(1.0);
    let rate = match rows.min(columns) > 1.0 {
        true => FMAS_PER_CYCLE * filled(rows).max(filled(columns)),
        false => 1.0,
    };
    let overhead = 1.0 + LOOP_OVERHEAD * contraction.loops() as f64;
    batch * rows * columns * terms / (lanes * rate) * overhead
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::ElementType;

    #[test]
    fn packing_pays_only_for_tiles_that_are_reused_and_stay_in_cache() {
        let model = Machine(Cpu::with_features(|_| false));
        let tile = TermType::new(ElementType::F32, [64.into(), 64.into()]);
        assert!(model.packing_pays(&tile, 8.0, 64.0));
        assert!(!model.packing_pays(&tile, 8.0, 16.0));
        assert!(!model.packing_pays(&tile, 8000.0, 64000.0));
    }
}
