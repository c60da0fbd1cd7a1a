//! The ways to improve a part's plan or its bound without branching, and the work that each gets.
//!
//! Work is measured in passes over the part. The amounts were tuned on extraction-gym's graphs and
//! on random set covers: each method gets enough for the graphs that it suits, and little more.

use super::Problem;
use super::part::Search;
use crate::extract::anneal::Annealer;
use crate::extract::budget::Budget;
use crate::extract::graph::NodeId;
use crate::extract::greedy::Greedy;
use crate::extract::plan::Plan;
use crate::extract::prizes::Prizes;
use crate::extract::relax::Relaxation;
use crate::extract::repair::Neighbourhoods;
use crate::extract::sweep::{Coverage, sweep};

/// No sweep does more work than this, since its memory grows with its work.
const MAX_SWEEP: u64 = 100_000_000;

/// A probe may do this many passes' worth of work for each state of its width, and a little more.
const PROBE_PASSES: u64 = 16;
const PROBE_EXTRA: u64 = 1_000_000;

const RELAX_PASSES: u64 = 2000;
const ANNEAL_PASSES: u64 = 8000;
/// For each neighbourhood, and each crossing of two plans.
const TRIAL_PASSES: u64 = 50;

/// The relaxation suggests a plan once in this many rounds.
const ROUNDS_PER_PLAN: u32 = 4;

impl Search<'_> {
    /// As [`Self::sweep`], with little work.
    pub(super) fn probe(&mut self, width: usize, budget: &mut Budget) -> bool {
        let work = self.passes(PROBE_PASSES * width as u64) + PROBE_EXTRA;
        self.sweep_within(width, work.min(MAX_SWEEP), budget)
    }

    /// Tells whether the sweep reached the last layer.
    pub(super) fn sweep(&mut self, width: usize, budget: &mut Budget) -> bool {
        self.sweep_within(width, MAX_SWEEP, budget)
    }

    /// Raises the bound, and tells whether that closed most of the gap. The nodes that a good bound
    /// leaves with little slack make good plans.
    pub(super) fn relax(&mut self, budget: &mut Budget) -> bool {
        let (graph, before) = (self.graph, self.bound.cost);
        budget.cap(self.passes(RELAX_PASSES), |budget| {
            let mut relaxation = budget.share(1, 4, |budget| Relaxation::new(graph, budget));
            let mut rounds = 0;
            while !self.is_over(budget) && !relaxation.has_converged() {
                let Some(bound) = relaxation.round(self.target(), budget) else { continue };
                rounds += 1;
                if rounds % ROUNDS_PER_PLAN == 0 {
                    self.cross(Greedy::trees(graph, |node| bound.slack[node], budget), budget);
                }
                if bound.cost > self.bound.cost {
                    self.raise(bound.cost);
                    self.bound = bound;
                }
            }
        });
        self.bound.cost - before >= self.target() - self.bound.cost
    }

    pub(super) fn repair(&mut self, viable: &[NodeId], tries: usize, budget: &mut Budget) {
        let mut neighbourhoods = Neighbourhoods::new(budget.spent());
        let mut failures = 0;
        while failures < tries && !self.is_over(budget) {
            let before = self.best.cost;
            let nodes = neighbourhoods.draw(self.graph, viable, &self.best);
            let was_solved = self.try_within(&nodes, budget);
            neighbourhoods.adapt(was_solved, &self.best);
            failures = if self.best.cost < before { 0 } else { failures + 1 };
        }
    }

    pub(super) fn anneal(&mut self, viable: &[NodeId], budget: &mut Budget) {
        let (graph, prizes, work) = (self.graph, Prizes::NONE, self.passes(ANNEAL_PASSES));
        let choices = Annealer::new(graph, &prizes, viable).run(&self.best, work, budget);
        self.offer(Plan::new(graph, choices).expect("annealing keeps a plan"));
    }

    fn passes(&self, count: u64) -> u64 {
        count * self.graph.size() as u64
    }

    fn sweep_within(&mut self, width: usize, work: u64, budget: &mut Budget) -> bool {
        let run = |budget: &mut _| {
            sweep(self.graph, &self.best, &self.bound, self.cutoff(), width, budget)
        };
        let (plan, coverage) = budget.share(3, 4, |budget| budget.cap(work, run));
        if let Some(plan) = plan {
            self.offer(plan);
        }
        if coverage == Coverage::Exact {
            self.raise(self.target());
        }
        coverage != Coverage::Unfinished
    }

    /// Looks for a better plan among the classes of the best plan and of `greedy`'s.
    fn cross(&mut self, greedy: Greedy, budget: &mut Budget) {
        let graph = self.graph;
        let Some(other) = Plan::new(graph, greedy.nodes) else { return };
        let mut is_used = graph.per_class(false);
        other.nodes.iter().chain(&self.best.nodes).for_each(|&it| is_used[graph.class(it)] = true);
        let mut nodes: Vec<_> = graph.nodes().filter(|&it| is_used[graph.class(it)]).collect();
        nodes.retain(|&node| graph.children(node).iter().all(|&child| is_used[child]));
        self.offer(other);
        self.try_within(&nodes, budget);
    }

    /// Searches briefly among `nodes`, which hold the best plan. Tells whether it finished.
    fn try_within(&mut self, nodes: &[NodeId], budget: &mut Budget) -> bool {
        let (graph, hints, limit) = (self.graph, &self.best.nodes, self.best.cost);
        let tactics = self.tactics.nested(graph.size(), &[]);
        let problem = Problem { graph, nodes, roots: graph.roots(), hints, limit, tactics };
        let work = self.passes(TRIAL_PASSES);
        let Some(found) = budget.cap(work, |budget| problem.solve(budget)) else { return true };
        let is_finished = found.lower_bound >= found.plan.cost.min(limit);
        // An equal plan is a step sideways, from which other plans are near.
        if found.plan.cost <= limit {
            self.best = found.plan;
        }
        is_finished
    }
}
