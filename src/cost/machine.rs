//! An analytic model of the time that the back end's code takes on one core.
//!
//! Fusion happens after extraction, so pointwise ops and views are priced as already fused into a
//! neighbour: they pay for their arithmetic, and only ops that anchor a kernel pay for memory.

use super::operation::elements;
use super::{CostModel, Cpu, Operation, Producer};
use crate::ir::{Plain, ScalarOp};
use crate::term::{Contraction, Operator, TermType, View};

/// Vector multiply-adds that a core starts each cycle.
const FMAS_PER_CYCLE: f64 = 2.0;
/// What one core streams from the shared cache.
const BYTES_PER_CYCLE: f64 = 16.0;
/// What it streams from main memory.
const MEMORY_BYTES_PER_CYCLE: f64 = 4.0;
/// One core's part of the shared cache, in second-level caches.
const SHARED_CACHE_IN_L2S: f64 = 4.0;
/// Starting a kernel: a call, cold loops, and waking the other threads.
const KERNEL_CYCLES: f64 = 200.0;
/// Every term costs something, so that of two equally fast programs the shorter wins.
const TERM_CYCLES: f64 = 1.0;
/// Work at compile time is done once for many calls, but of two ways to fold a weight the quicker
/// should win.
const COMPILE_TIME_SHARE: f64 = 1e-3;
/// Each loop of a contraction adds address arithmetic, so a plain matmul beats a split one.
const LOOP_OVERHEAD: f64 = 0.02;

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

/// The default cost model.
pub(super) struct Analytic;

impl CostModel for Analytic {
    fn name(&self) -> &str {
        "machine"
    }

    fn cost(&self, op: &Operation<'_>) -> f64 {
        let Operation { operator, operands, result, cpu } = *op;
        let unfused =
            operands.first().map_or(0.0, |x| unfused_cycles(operator, x.ty, x.producer, result));
        let types: Vec<_> = operands.iter().map(|operand| operand.ty).collect();
        let cycles = TERM_CYCLES + Machine(cpu).cycles(operator, &types, result) + unfused;
        cycles * if op.is_constant() { COMPILE_TIME_SHARE } else { 1.0 }
    }
}

fn streaming_cycles(ty: &TermType) -> f64 {
    elements(ty) * ty.element.bytes() as f64 / BYTES_PER_CYCLE
}

/// The extra pass over memory where a term that is otherwise free cannot fuse with its operand.
fn unfused_cycles(operator: &Operator, x: &TermType, producer: Producer, result: &TermType) -> f64 {
    match (operator, producer) {
        // The ops after a slice cannot run on the product's accumulators.
        (Operator::View(_), Producer::Product) if elements(result) < elements(x) => {
            KERNEL_CYCLES + 2.0 * streaming_cycles(result)
        }
        // Strides cannot merge axes, so the view is gathered into a buffer, as in im2col.
        (Operator::Reshape(shape), Producer::View)
            if View::splitting(&x.shape, shape).is_none() =>
        {
            KERNEL_CYCLES + elements(result)
        }
        _ => 0.0,
    }
}

impl Machine {
    /// Whether to pad `tiles` tiles once and keep them, rather than pad one at each of `uses`.
    pub(crate) fn packing_pays(&self, tile: &TermType, tiles: f64, uses: f64) -> bool {
        let copy = KERNEL_CYCLES + streaming_cycles(tile);
        let bytes = elements(tile) * tile.element.bytes() as f64;
        let spills = tiles * bytes > SHARED_CACHE_IN_L2S * self.0.l2_bytes as f64;
        let read = if spills { bytes / MEMORY_BYTES_PER_CYCLE } else { 0.0 };
        // Each tile is padded, and then copied to its place.
        tiles * 2.0 * copy + uses * read < uses * copy
    }

    fn vectors(&self, ty: &TermType) -> f64 {
        elements(ty) / self.0.lanes(ty.element) as f64
    }

    fn cycles(&self, operator: &Operator, operands: &[&TermType], result: &TermType) -> f64 {
        match (operator, operands) {
            (Operator::Map(op), _) => op_cycles(*op) * self.vectors(result),
            (Operator::View(view), _) => self.view_cycles(view, result),
            (Operator::Gather, _) => elements(result),
            (Operator::Pad(_) | Operator::Concat(_), _) => KERNEL_CYCLES + streaming_cycles(result),
            (Operator::Insert(_), [source, _]) => {
                KERNEL_CYCLES + streaming_cycles(result) + streaming_cycles(source)
            }
            (Operator::Reduce(_), [source, ..]) => {
                KERNEL_CYCLES + self.vectors(source) + streaming_cycles(source)
            }
            (Operator::Contract(contraction), [lhs, rhs, ..]) => {
                let traffic: f64 = [lhs, rhs, result].map(streaming_cycles).iter().sum();
                let arithmetic = self.arithmetic_cycles(contraction, lhs, rhs);
                // Of two orders of a sum, the one that follows the operands' axes should win.
                let is_ordered = |loops: &[usize]| {
                    loops.iter().filter(|&&at| at >= contraction.results).is_sorted()
                };
                let ordered = is_ordered(&contraction.lhs) && is_ordered(&contraction.rhs);
                KERNEL_CYCLES + arithmetic + traffic + if ordered { 0.0 } else { TERM_CYCLES }
            }
            _ => 0.0,
        }
    }

    /// A view is free as long as neighbouring lanes stay neighbours, or are one element.
    fn view_cycles(&self, view: &View, result: &TermType) -> f64 {
        let (Some(lane), Some((last, others))) =
            (view.rank().checked_sub(1), view.source.split_last())
        else {
            return 0.0;
        };
        let steps = last.coefficients[lane].estimate().abs() > 1.0;
        let scattered = steps || others.iter().any(|affine| affine.uses(lane));
        if scattered && view.is_injective() { 2.0 * self.vectors(result) } else { 0.0 }
    }

    fn arithmetic_cycles(&self, contraction: &Contraction, lhs: &TermType, rhs: &TermType) -> f64 {
        let extents = contraction.extents(&lhs.shape, &rhs.shape).unwrap_or_default();
        let size = |keep: &dyn Fn(&usize) -> bool| -> f64 {
            (0..extents.len()).filter(keep).map(|at| extents[at].estimate().max(0.0)).product()
        };
        let rows = size(&|at| !contraction.rhs.contains(at));
        let columns = size(&|at| !contraction.lhs.contains(at));
        let lanes = self.0.lanes(lhs.element) as f64;
        // Lanes run along the rows or the columns, whichever wastes fewer. With no reuse on one
        // side they run along the sum, and loads bound the rate.
        let filled = |count: f64| count / (lanes * (count / lanes).ceil()).max(1.0);
        let rate = match rows.min(columns) > 1.0 {
            true => FMAS_PER_CYCLE * filled(rows).max(filled(columns)),
            false => 1.0,
        };
        size(&|_| true) / (lanes * rate) * (1.0 + LOOP_OVERHEAD * extents.len() as f64)
    }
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
