//! From real costs, of any sign and size, to the whole numbers that the searches work on.
//!
//! Costs are rounded *down* to multiples of a power of two, so a lower bound on the rounded graph
//! holds for the real one. The unit comes from a plan whose dearest node is as cheap as can be: a
//! huge cost that can be avoided does not coarsen it.

use super::graph::{Cost, Graph};
use super::greedy::Greedy;
use super::plan::Plan;
use super::prizes::Prizes;
use super::reach::usable;

/// That plan and all prizes come to about 2^this units, which leaves room for the costs of trees.
const PLAN_BITS: i32 = 48;

/// Where a coarser unit is exact, it is made this many bits finer, for fractional bounds.
const FRACTION_BITS: i32 = 16;

/// Dearer nodes count as this much, which is still far more than the optimum.
const DEAREST: i64 = 1 << 60;

/// How the costs of a graph relate to real ones.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scale {
    /// A real cost of 1 is 2^this units.
    exponent: i32,
    pub(crate) prizes: Prizes,
}

impl Scale {
    /// Sets the cost of each node of `graph` from `costs`, which must be finite for every node that
    /// a plan can hold. Returns `None` if there is no plan.
    pub(crate) fn apply(graph: &mut Graph, costs: &[f64]) -> Option<Self> {
        // Floats that are not negative sort as their bits do.
        let rank = |cost: f64| Cost::new(if cost > 0.0 { cost.to_bits() } else { 0 });
        let modest = Greedy::bottlenecks(graph, |node| rank(costs[node.index()]));
        let plan = Plan::new(graph, modest.nodes)?;
        let mut least = graph.per_class(0.0_f64);
        let (mut smallest, mut exact) = (f64::MAX, None);
        for node in usable(graph) {
            let (class, cost) = (graph.class(node), costs[node.index()]);
            least[class] = least[class].min(cost);
            if cost != 0.0 {
                smallest = smallest.min(cost.abs());
                exact = exact.max(Some(-lowest_bit(cost)));
            }
        }
        let paid: f64 = plan.nodes.iter().map(|node| costs[node.index()].max(0.0)).sum();
        let span = (paid - least.iter().sum::<f64>()).clamp(smallest, f64::MAX);
        let exponent =
            exact.map_or(0, |exact| (PLAN_BITS - libm::ilogb(span)).min(exact + FRACTION_BITS));

        let units = |cost: f64| match libm::scalbn(cost, exponent).floor() as i64 {
            // The product can underflow to zero, which would be rounding up.
            0 if cost < 0.0 => -1,
            units => units.clamp(-DEAREST, DEAREST),
        };
        for node in graph.nodes() {
            let excess = units(costs[node.index()]) - units(least[graph.class(node)]);
            graph.set_cost(node, Cost::new(excess.max(0).unsigned_abs()));
        }
        let prizes = least.iter().map(|&least| Cost::new(units(least).unsigned_abs()));
        Some(Self { exponent, prizes: Prizes::new(prizes.collect()) })
    }

    /// The real value of the cost of a plan, or of a bound on one.
    pub(crate) fn real(&self, cost: Cost) -> f64 {
        let units = i128::from(cost.get()) - i128::from(self.prizes.total().get());
        libm::scalbn(units as f64, -self.exponent)
    }
}

/// The exponent of the greatest power of two that divides `value`, which is not zero.
fn lowest_bit(value: f64) -> i32 {
    let (fraction, exponent) = libm::frexp(value.abs());
    let digits = f64::MANTISSA_DIGITS as i32;
    exponent - digits + (libm::scalbn(fraction, digits) as u64).trailing_zeros() as i32
}
