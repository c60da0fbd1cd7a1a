//! The anytime search: simplify, then narrow the gap between each part's best plan and its bound.

use super::bound::Bound;
use super::budget::Budget;
use super::graph::{ClassId, Cost, Graph, NodeId};
use super::greedy::Greedy;
use super::plan::Plan;
use super::simplify::{Part, simplify};
use super::sweep::{Coverage, sweep};

/// Subproblems nest no deeper than this, which bounds the stack and the graphs held at once.
const MAX_DEPTH: usize = 64;

/// The widths of successive sweeps. Each costs more than all before it, which are not wasted: a
/// better plan guides the next sweep, and rules out more nodes.
const WIDTHS: &[usize] = &[4, 16, 64, 256, 1024];

/// How a problem may be attacked, given where it arose.
#[derive(Clone, Copy)]
pub(super) struct Tactics {
    /// How many more levels of subproblems there may be.
    pub(super) depth: usize,
    /// The sweeps to try before branching.
    pub(super) widths: &'static [usize],
}

impl Tactics {
    pub(super) const ALL: Self = Self { depth: MAX_DEPTH, widths: WIDTHS };
}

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
        let total_size = parts.iter().map(|part| part.graph.size()).sum();

        // Every part is bounded before any is searched, since each bound lowers the others' limits.
        let mut searches = Vec::new();
        let mut size_left = total_size;
        for part in &parts {
            let start = |budget: &mut _| Search::new(part, &hinted, self.tactics, budget);
            searches.push(budget.share(part.graph.size(), size_left, start));
            size_left -= part.graph.size();
        }
        let mut lower_bound = simplified.cost + searches.iter().map(|it| it.lower_bound).sum();
        let mut nodes = simplified.settled;
        let mut size_left = total_size;
        for (part, mut search) in parts.iter().zip(searches) {
            if lower_bound < self.limit {
                let others = lower_bound - search.lower_bound;
                search.limit = self.limit - others;
                budget.share(part.graph.size(), size_left, |budget| search.run(budget));
                lower_bound = others + search.lower_bound;
            }
            size_left -= part.graph.size();
            nodes.extend(search.best.nodes.iter().map(|&node| part.origins[node]));
        }
        let plan = Plan::new(self.graph, nodes).expect("the plans of the parts fit together");
        Some(Outcome { plan, lower_bound })
    }
}

/// The search within one part.
struct Search<'a> {
    graph: &'a Graph,
    bound: Bound,
    best: Plan,
    lower_bound: Cost,
    limit: Cost,
    tactics: Tactics,
}

impl<'a> Search<'a> {
    /// Starts from the best of three greedy plans: by the hints, by cost, and by slack.
    fn new(part: &'a Part, hinted: &[bool], tactics: Tactics, budget: &mut Budget) -> Self {
        let graph = &part.graph;
        let hints: Vec<_> = graph.nodes().filter(|&it| hinted[part.origins[it].index()]).collect();
        let bound = budget.share(1, 4, |budget| Bound::new(graph, budget));
        let best = [
            Greedy::around(graph, &hints, budget),
            Greedy::dags(graph, budget),
            Greedy::trees(graph, |node| bound.slack[node], budget),
        ]
        .into_iter()
        .filter_map(|greedy| Plan::new(graph, greedy.nodes))
        .min_by_key(|plan| plan.cost)
        .expect("every class of a part can be computed");
        Self { graph, lower_bound: bound.cost, bound, best, limit: Cost::MAX, tactics }
    }

    /// Only a plan cheaper than this is worth finding.
    fn target(&self) -> Cost {
        self.best.cost.min(self.limit)
    }

    fn is_over(&self, budget: &Budget) -> bool {
        self.lower_bound >= self.target() || budget.is_spent() || self.tactics.depth == 0
    }

    fn offer(&mut self, plan: Plan) {
        if plan.cost < self.best.cost {
            self.best = plan;
        }
    }

    /// Sweeps ever wider, then branches. Whenever the bound rules out a fair share of the nodes, it
    /// starts afresh on the rest, which simplifies further and often falls apart.
    fn run(&mut self, budget: &mut Budget) {
        let graph = self.graph;
        let mut widths = self.tactics.widths;
        while !self.is_over(budget) {
            let target = self.target();
            let viable = self.bound.viable(graph, target, budget);
            if viable.len() * 8 <= graph.nodes().len() * 7 {
                let bound = self.explore(&viable, graph.roots(), self.tactics.widths, budget);
                self.lower_bound = self.lower_bound.max(bound);
                return;
            }
            let Some(&width) = widths.split_off_first() else {
                return self.branch(&viable, budget);
            };
            let (plan, coverage) = budget
                .share(3, 4, |budget| sweep(graph, &self.best, &self.bound, target, width, budget));
            if let Some(plan) = plan {
                self.offer(plan);
            }
            match coverage {
                Coverage::Exact => self.lower_bound = self.target(),
                Coverage::Narrow => {}
                Coverage::Unfinished => widths = &[],
            }
        }
    }

    /// Splits on the dearest node that is in doubt: a plan either avoids it or holds it.
    fn branch(&mut self, viable: &[NodeId], budget: &mut Budget) {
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
        // No sweeps: these graphs differ too little from one that the sweeps have just failed on.
        // The branch that holds the pivot is the smaller, and hands back what it does not use.
        let holding = budget.share(3, 4, |budget| self.explore(&with, &roots, &[], budget));
        let avoiding = self.explore(&without, graph.roots(), &[], budget);
        self.lower_bound = self.lower_bound.max(avoiding.min(holding));
    }

    /// Solves a subproblem, and returns its lower bound or the target, whichever is less.
    fn explore(
        &mut self,
        nodes: &[NodeId],
        roots: &[ClassId],
        widths: &'static [usize],
        budget: &mut Budget,
    ) -> Cost {
        let (graph, hints, limit) = (self.graph, &self.best.nodes, self.target());
        let tactics = Tactics { depth: self.tactics.depth - 1, widths };
        let problem = Problem { graph, nodes, roots, hints, limit, tactics };
        let Some(outcome) = problem.solve(budget) else { return limit };
        self.offer(outcome.plan);
        outcome.lower_bound.min(self.target())
    }
}
