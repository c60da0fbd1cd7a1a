//! Branch and bound within one independent part of a graph.

use super::tactics::Step;
use super::{Problem, Tactics};
use crate::extract::bound::Bound;
use crate::extract::budget::Budget;
use crate::extract::forest::shares_nothing;
use crate::extract::graph::{ClassId, Cost, Graph, NodeId};
use crate::extract::greedy::Greedy;
use crate::extract::plan::Plan;
use crate::extract::simplify::Part;

/// A sweep is tried only if one that was at most this many times narrower reached the last layer.
const MAX_WIDENING: usize = 16;

/// The search within one part.
pub(super) struct Search<'a> {
    pub(super) graph: &'a Graph,
    pub(super) bound: Bound,
    pub(super) best: Plan,
    pub(super) lower_bound: Cost,
    pub(super) limit: Cost,
    /// Every plan costs a multiple of this.
    grain: u64,
    pub(super) tactics: Tactics,
}

impl<'a> Search<'a> {
    /// Starts from the best of three greedy plans: by the hints, by cost, and by slack. In a
    /// forest every node keeps its cost as slack, which makes the last of them optimal.
    pub(super) fn new(
        part: &'a Part,
        hinted: &[bool],
        tactics: Tactics,
        budget: &mut Budget,
    ) -> Self {
        let graph = &part.graph;
        let hints: Vec<_> = graph.nodes().filter(|&it| hinted[part.origins[it].index()]).collect();
        let is_forest = shares_nothing(graph, budget);
        let mut greedy = vec![Greedy::around(graph, &hints, budget)];
        let bound = if is_forest {
            Bound { cost: Cost::ZERO, slack: graph.per_node(|node| graph.cost(node)) }
        } else {
            let bound = budget.share(1, 4, |budget| Bound::new(graph, budget));
            greedy.push(budget.linear(graph.size(), |budget| Greedy::dags(graph, budget)));
            bound
        };
        greedy.push(Greedy::trees(graph, |node| bound.slack[node], budget));
        let plans = greedy.into_iter().filter_map(|greedy| Plan::new(graph, greedy.nodes));
        let best = plans.min_by_key(|plan| plan.cost).expect("every class of a part has a plan");
        let lower_bound = if is_forest { best.cost } else { bound.cost };
        Self { graph, lower_bound, bound, best, limit: Cost::MAX, grain: graph.grain(), tactics }
    }

    /// Only a plan cheaper than this is worth finding.
    pub(super) fn target(&self) -> Cost {
        self.best.cost.min(self.limit)
    }

    /// The least bound that proves that there is no such plan, since costs come in grains.
    pub(super) fn cutoff(&self) -> Cost {
        Cost::new(self.target().get().saturating_sub(1) / self.grain * self.grain + 1)
    }

    pub(super) fn raise(&mut self, bound: Cost) {
        let rounded = bound.get().div_ceil(self.grain).saturating_mul(self.grain);
        self.lower_bound = self.lower_bound.max(Cost::new(rounded).min(self.best.cost));
    }

    pub(super) fn is_over(&self, budget: &Budget) -> bool {
        self.lower_bound >= self.target() || budget.is_spent() || !self.tactics.can_nest()
    }

    pub(super) fn offer(&mut self, plan: Plan) {
        if plan.cost < self.best.cost {
            self.best = plan;
        }
    }

    /// Takes each step, then branches. Whenever the bound rules out a fair share of the nodes, it
    /// starts afresh on the rest, which simplifies further and often falls apart.
    pub(super) fn run(&mut self, budget: &mut Budget) {
        let graph = self.graph;
        let mut steps = self.tactics.steps.iter();
        let (mut can_probe, mut can_sweep, mut widest) = (true, true, 1);
        // Sweeps are not repeated in branches, whose graphs differ too little from this one.
        let mut in_branches = &[][..];
        while !self.is_over(budget) {
            let viable = self.bound.viable(graph, self.cutoff(), budget);
            if viable.len() * 8 <= graph.nodes().len() * 7 {
                let bound = self.explore(&viable, graph.roots(), self.tactics.steps, budget);
                return self.raise(bound);
            }
            match steps.next().copied() {
                Some(Step::Probe(width)) => {
                    can_probe = can_probe && self.probe(width, budget);
                    widest = if can_probe { width } else { widest };
                }
                Some(Step::Sweep(width)) => {
                    can_sweep &= width <= MAX_WIDENING * widest;
                    can_sweep = can_sweep && self.sweep(width, budget);
                }
                Some(Step::Relax) => {
                    if budget.share(1, 2, |budget| self.relax(budget)) {
                        (can_sweep, in_branches) = (false, &[Step::Relax]);
                    }
                }
                Some(Step::Repair(tries)) => {
                    budget.share(1, 2, |it| self.repair(&viable, tries, it))
                }
                Some(Step::Anneal) => budget.share(1, 2, |budget| self.anneal(&viable, budget)),
                None => return self.branch(&viable, in_branches, budget),
            }
        }
    }

    /// Splits on the dearest node that is in doubt: a plan either avoids it or holds it.
    fn branch(&mut self, viable: &[NodeId], steps: &'static [Step], budget: &mut Budget) {
        let graph = self.graph;
        let mut is_root = graph.per_class(false);
        graph.roots().iter().for_each(|&root| is_root[root] = true);
        let in_doubt = |class: ClassId| !is_root[class] || graph.nodes_of(class).len() > 1;
        let candidates = self.best.nodes.iter().copied().filter(|&it| in_doubt(graph.class(it)));
        let Some(pivot) = candidates.max_by_key(|&node| graph.cost(node)) else {
            // Every plan holds all the nodes of this one.
            self.lower_bound = self.best.cost;
            return;
        };
        let class = graph.class(pivot);

        let (mut with, mut without) = (viable.to_vec(), viable.to_vec());
        with.retain(|&node| node == pivot || graph.class(node) != class);
        without.retain(|&node| node != pivot);
        let roots = [graph.roots(), &[class]].concat();
        // The branch that holds the pivot is the smaller, and hands back what it does not use.
        let holding = budget.share(3, 4, |budget| self.explore(&with, &roots, steps, budget));
        let avoiding = self.explore(&without, graph.roots(), steps, budget);
        self.raise(avoiding.min(holding));
    }

    /// Solves a subproblem, and returns its lower bound or the target, whichever is less.
    fn explore(
        &mut self,
        nodes: &[NodeId],
        roots: &[ClassId],
        steps: &'static [Step],
        budget: &mut Budget,
    ) -> Cost {
        if self.is_over(budget) {
            return self.lower_bound.min(self.target());
        }
        let (graph, hints, limit) = (self.graph, &self.best.nodes, self.target());
        let tactics = self.tactics.nested(graph.size(), steps);
        let problem = Problem { graph, nodes, roots, hints, limit, tactics };
        let Some(outcome) = problem.solve(budget) else { return limit };
        self.offer(outcome.plan);
        outcome.lower_bound.min(self.target())
    }
}
