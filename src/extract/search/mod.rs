//! The anytime search: simplify, then narrow the gap between each part's best plan and its bound.
//!
//! In: a [`Problem`]. Out: a plan, if there is any, and a bound that holds however early the budget
//! ends. [`part`] takes the [`steps`] that the [`tactics`] list, and then splits the problem into
//! smaller ones, which come back here.

mod part;
mod steps;
mod tactics;

use super::budget::Budget;
use super::graph::{ClassId, Cost, Graph, NodeId};
use super::plan::Plan;
use super::simplify::simplify;
use part::Search;
#[cfg(test)]
pub(super) use tactics::Step;
pub(super) use tactics::Tactics;

/// The best plan found, and a cost that no plan is below.
pub(super) struct Outcome {
    pub(super) plan: Plan,
    pub(super) lower_bound: Cost,
}

/// The task of computing `roots` from some of the `nodes` of a graph.
#[derive(Clone, Copy)]
pub(super) struct Problem<'a> {
    pub(super) graph: &'a Graph,
    /// In order of preference, for ties.
    pub(super) nodes: &'a [NodeId],
    pub(super) roots: &'a [ClassId],
    /// The nodes of a good plan, which need not be among `nodes`.
    pub(super) hints: &'a [NodeId],
    /// Plans that cost this much are of no interest: proving that all do ends the search.
    pub(super) limit: Cost,
    pub(super) tactics: Tactics,
}

impl Problem<'_> {
    /// Returns `None` if there is no plan, and otherwise some plan whatever the budget.
    pub(super) fn solve(self, budget: &mut Budget) -> Option<Outcome> {
        let simplified = simplify(self.graph, self.nodes, self.roots, budget)?;
        let mut hinted = self.graph.per_node(|_| false);
        self.hints.iter().for_each(|&node| hinted[node] = true);
        let mut parts = simplified.parts;
        // Small parts go first, and leave the budget that they do not use to the large ones.
        parts.sort_by_key(|part| part.graph.size());
        let mut size_left = parts.iter().map(|part| part.graph.size()).sum();

        // Every part is bounded before any is searched, since each bound lowers the others' limits.
        let mut searches = Vec::new();
        for part in &parts {
            let start = |budget: &mut _| Search::new(part, &hinted, self.tactics, budget);
            searches.push(budget.share(part.graph.size(), size_left, start));
            size_left -= part.graph.size();
        }
        let mut lower_bound = simplified.cost + searches.iter().map(|it| it.lower_bound).sum();
        // A part that its share was too small for gets another, if others have since finished.
        let mut open: Vec<_> = searches.iter_mut().collect();
        let mut count = usize::MAX;
        while open.len() < count {
            count = open.len();
            let mut size_left = open.iter().map(|search| search.graph.size()).sum();
            open.retain_mut(|search| {
                if lower_bound < self.limit {
                    let others = lower_bound - search.lower_bound;
                    search.limit = self.limit - others;
                    budget.share(search.graph.size(), size_left, |budget| search.run(budget));
                    lower_bound = others + search.lower_bound;
                }
                size_left -= search.graph.size();
                search.lower_bound < search.best.cost
            });
        }
        let mut nodes = simplified.settled;
        for (part, search) in parts.iter().zip(searches) {
            nodes.extend(search.best.nodes.iter().map(|&node| part.origins[node]));
        }
        let plan = Plan::new(self.graph, nodes).expect("the plans of the parts fit together");
        Some(Outcome { plan, lower_bound })
    }
}
