//! The extractors that come with linsat, and what each one runs.

use std::time::{Duration, Instant};

use super::budget::Budget;
use super::forest::shares_nothing;
use super::graph::{Cost, Graph, NodeId};
use super::greedy::Greedy;
use super::plan::Plan;
use super::prizes::Prizes;
use super::search::{Outcome, Problem, Tactics};
use super::{Extraction, collect, ilp};
use crate::Cancel;

/// Some passes cannot be interrupted. A search stops this much early for each node and edge, so
/// that the last of them ends in time.
const WIND_UP: Duration = Duration::from_micros(3);

/// A forest of this many nodes and edges is not simplified, which would take most of the time and
/// gain only that more ties go to the incumbent.
pub(super) const LARGE: usize = 200_000;

/// The extractors that come with linsat.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BuiltInExtractor {
    /// Starts from greedy, and improves the choice and its lower bound until they meet or a limit
    /// is reached. Given no limit, it stops after about half a second's work.
    #[default]
    Anytime,
    /// Simplification, dynamic programming on narrow cuts, and branch and bound. Given no limit,
    /// it takes as long as a proof takes.
    Exact,
    /// Integer linear programming, with the `microlp` solver. It heeds only a limit on time, and
    /// needs one on the e-graph of a whole model.
    Ilp,
    /// Bottom up, the node whose DAG is cheapest given the choices below it.
    DagGreedy,
    /// Bottom up, the node whose tree is cheapest: a shared class counts at every use.
    TreeGreedy,
}

/// One extraction to be done.
#[derive(Clone, Copy)]
pub(crate) struct Task<'a> {
    pub(crate) graph: &'a Graph,
    pub(crate) prizes: &'a Prizes,
    /// A choice to beat, children first. The greedy extractors ignore it.
    pub(crate) incumbent: Option<&'a [NodeId]>,
    pub(crate) work: Option<u64>,
    pub(crate) deadline: Option<Instant>,
    /// Ends the search as a deadline does.
    pub(crate) cancel: Option<&'a Cancel>,
}

impl Task<'_> {
    /// Returns `None` if the roots cannot be computed.
    pub(crate) fn solve(self, extractor: BuiltInExtractor) -> Option<Extraction> {
        let Self { graph, prizes, .. } = self;
        let wind_up = WIND_UP.mul_f64(graph.size() as f64);
        let early = |end: Instant| end - wind_up.min(end.duration_since(Instant::now()) / 3);
        let budget = &mut Budget::new(self.work, self.deadline.map(early)).until(self.cancel);
        let incumbent = self.incumbent.and_then(|nodes| prizes.plan(graph, nodes.iter().copied()));
        let baseline =
            |greedy: Greedy| Some(Extraction::new(prizes.plan(graph, greedy.nodes)?, Cost::ZERO));
        let tactics = match extractor {
            BuiltInExtractor::Anytime => Tactics::ANYTIME,
            BuiltInExtractor::Exact => Tactics::EXACT,
            BuiltInExtractor::Ilp => {
                return Some(ilp::solve(graph, prizes, budget)?.or_incumbent(incumbent));
            }
            BuiltInExtractor::DagGreedy => {
                let budget = &mut Budget::new(None, self.deadline).until(self.cancel);
                let found = baseline(Greedy::dags(graph, budget))?;
                let warning = "`dag-greedy` ran out of time, and went on as `tree-greedy`";
                return Some(found.with_warning(budget.is_late().then(|| warning.to_owned())));
            }
            BuiltInExtractor::TreeGreedy => {
                return baseline(Greedy::unbounded_trees(graph, budget));
            }
        };
        let Outcome { plan, lower_bound } = if prizes.is_empty() {
            without_prizes(graph, incumbent.as_ref(), tactics, budget)?
        } else {
            collect::search(graph, prizes, tactics, budget)?
        };
        Some(Extraction::new(plan, lower_bound).or_incumbent(incumbent))
    }
}

fn without_prizes(
    graph: &Graph,
    incumbent: Option<&Plan>,
    tactics: Tactics,
    budget: &mut Budget,
) -> Option<Outcome> {
    if graph.size() >= LARGE && shares_nothing(graph, budget) {
        let plan = Plan::new(graph, Greedy::trees(graph, |node| graph.cost(node), budget).nodes)?;
        return Some(Outcome { lower_bound: plan.cost, plan });
    }
    let hints = incumbent.map_or(&[][..], |plan| &plan.nodes);
    let limit = incumbent.map_or(Cost::MAX, |plan| plan.cost);
    // Every stage breaks ties in favour of the earlier node, so the incumbent's go first.
    let mut is_new = graph.per_node(|_| true);
    hints.iter().for_each(|&node| is_new[node] = false);
    let mut nodes: Vec<_> = graph.nodes().collect();
    nodes.sort_by_key(|&node| is_new[node]);
    Problem { graph, nodes: &nodes, roots: graph.roots(), hints, limit, tactics }.solve(budget)
}
