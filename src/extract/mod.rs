//! Chooses the cheapest acyclic DAG from an AND/OR graph, counting shared classes once.
//!
//! In: a [`Graph`], the input program as a choice to beat, and a budget of work. Out: an
//! [`Extraction`] with a lower bound. Whatever the budget, the choice is complete and acyclic,
//! costs no more than the input program, and is the same on every run. Nothing recurses on the
//! depth of the graph, and on chain-like graphs time and memory are near-linear.
//!
//! The problem is NP-hard, so [`search`] combines methods that fail on different graphs:
//!
//! 1. [`simplify`] drops what no optimal choice needs, and splits the rest into independent parts.
//! 2. [`greedy`] gives each part a first [`plan`].
//! 3. [`bound`] proves a lower bound, and rules out the nodes that cannot close the gap to it.
//! 4. [`sweep`] improves the plan by dynamic programming, exactly where the cuts are narrow.
//! 5. Branch and bound takes what is left, and begins again at step 1 in each branch.

mod bound;
mod budget;
mod graph;
mod greedy;
mod layers;
mod needs;
mod plan;
mod search;
mod sets;
mod simplify;
mod sweep;
#[cfg(test)]
mod tests;

use budget::Budget;
pub(crate) use graph::{ClassId, Cost, Graph, NodeId};
use plan::Plan;
use search::{Outcome, Problem, Tactics};

/// The work that [`extract`] may do unless the user asks otherwise: about half a second's worth.
pub(crate) const DEFAULT_BUDGET: u64 = 40_000_000;

/// Which extractor to use, and for how long.
#[derive(Clone, Debug, Default)]
pub(crate) struct Method {
    work: Option<u64>,
}

impl Method {
    /// Limits the search to `work` visits to edges, in place of [`DEFAULT_BUDGET`].
    pub(crate) fn with_work(mut self, work: u64) -> Self {
        self.work = Some(work);
        self
    }

    /// As [`extract`], with this method's budget.
    pub(crate) fn run(
        &self,
        graph: &Graph,
        incumbent: Option<&[NodeId]>,
    ) -> crate::Result<Option<Extraction>> {
        Ok(extract(graph, incumbent, self.work.unwrap_or(DEFAULT_BUDGET)))
    }
}

/// A node for each class that the roots need.
#[derive(Clone, Debug)]
pub(crate) struct Extraction {
    /// The sum of the costs of the chosen nodes.
    pub(crate) cost: Cost,
    /// No acyclic choice costs less than this.
    pub(crate) lower_bound: Cost,
    order: Vec<NodeId>,
}

impl Extraction {
    /// Whether `cost` is proven to be the least possible.
    pub(crate) fn is_optimal(&self) -> bool {
        self.lower_bound == self.cost
    }

    /// The chosen nodes, children first.
    pub(crate) fn order(&self) -> &[NodeId] {
        &self.order
    }
}

/// Finds a cheap acyclic choice for the roots of `graph`, or `None` if there is no such choice.
///
/// `incumbent` lists the nodes of the input program, children first; where it has several nodes of
/// one class, the first counts. The result never costs more, and keeps those nodes on ties where it
/// can. `budget` limits the search, in visits to edges; simplification and the greedy plans always
/// run to their end.
pub(crate) fn extract(
    graph: &Graph,
    incumbent: Option<&[NodeId]>,
    budget: u64,
) -> Option<Extraction> {
    let incumbent = incumbent.and_then(|nodes| Plan::new(graph, nodes.iter().copied()));
    let hints = incumbent.as_ref().map_or(&[][..], |plan| &plan.nodes);
    let limit = incumbent.as_ref().map_or(Cost::MAX, |plan| plan.cost);
    // Every stage breaks ties in favour of the earlier node, so the incumbent's go first.
    let mut is_new = graph.per_node(|_| true);
    hints.iter().for_each(|&node| is_new[node] = false);
    let mut nodes: Vec<_> = graph.nodes().collect();
    nodes.sort_by_key(|&node| is_new[node]);

    let problem =
        Problem { graph, nodes: &nodes, roots: graph.roots(), hints, limit, tactics: Tactics::ALL };
    let Outcome { plan, lower_bound } = problem.solve(&mut Budget::new(budget))?;
    let plan = incumbent.filter(|incumbent| incumbent.cost <= plan.cost).unwrap_or(plan);
    Some(Extraction { cost: plan.cost, lower_bound, order: plan.nodes })
}
