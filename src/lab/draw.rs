//! Drawing programs from an e-graph, by extracting under costs that are partly random.

use fastrand::Rng;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::walk::Walk;
use crate::cost::Pricing;
use crate::extract::{Cost, Graph, Method, NodeId};
use crate::saturate::Space;
use crate::{Error, Result};

/// A draw need not be the best under its costs, so its search is short.
const WORK_PER_DRAW: u64 = 5_000;
/// The cost of the dearest node. It leaves room for thousands of them in one sum.
const TOP_COST: f64 = (1_u64 << 50) as f64;

/// The programs of one block.
pub(super) struct Urn {
    graph: Graph,
    /// The logarithm of each node's cost before chance has a say.
    log_costs: Vec<f64>,
    seen: FxHashSet<Vec<NodeId>>,
}

/// How far a draw strays from the costs of its [`Urn`].
#[derive(Clone, Copy)]
pub(super) struct Chance {
    /// The power that each cost is raised to: 1 keeps it, and 0 makes all alike.
    pub(super) power: f64,
    /// Each cost is then multiplied by two to a random power, within this much of zero.
    pub(super) spread: f64,
    /// The most steps of a [`Walk`] that the extracted program then takes.
    pub(super) steps: usize,
}

impl Urn {
    /// An urn that favours what is cheap under `pricing`.
    pub(super) fn priced(space: &Space, pricing: &Pricing) -> Result<Self> {
        let (graph, _) = space.priced(pricing)?;
        let log_cost = |node| libm::log2(graph.cost(node).get().max(1) as f64);
        let log_costs = graph.nodes().map(log_cost).collect();
        Ok(Self { graph, log_costs, seen: FxHashSet::default() })
    }

    /// The nodes of a program, children first, unless it is one that was drawn before.
    pub(super) fn draw(&mut self, chance: Chance, rng: &mut Rng) -> Result<Option<Vec<NodeId>>> {
        let shaken = |log: &f64| chance.power * log + chance.spread * (2.0 * rng.f64() - 1.0);
        let logs = self.log_costs.iter().map(shaken).collect_vec();
        let top = logs.iter().copied().fold(f64::MIN, f64::max);
        for (node, log) in self.graph.nodes().zip(logs) {
            self.graph.set_cost(node, Cost::new(1 + (TOP_COST * libm::exp2(log - top)) as u64));
        }
        let extraction = Method::default().with_work(WORK_PER_DRAW).run(&self.graph, None)?;
        let extraction = extraction.ok_or_else(|| Error::internal("an e-graph has no program"))?;
        let mut program = extraction.order().to_vec();
        if chance.steps > 0 {
            let mut walk = Walk::new(&self.graph, &program, rng);
            for _ in 0..rng.usize(1..=chance.steps) {
                walk.step(rng);
            }
            program = walk.program();
        }
        Ok(self.seen.insert(program.iter().copied().sorted().collect()).then_some(program))
    }
}
