//! The anytime search: simplify, then narrow the gap between each part's best plan and its bound.

use super::bound::Bound;
use super::budget::Budget;
use super::forest::shares_nothing;
use super::graph::{ClassId, Cost, Graph, NodeId};
use super::greedy::Greedy;
use super::plan::Plan;
use super::relax::Relaxation;
use super::repair::Neighbourhoods;
use super::simplify::{Part, simplify};
use super::sweep::{Coverage, sweep};
use Step::{Probe, Relax, Repair, Sweep};

/// Subproblems nest no deeper than this, which bounds the stack.
const MAX_DEPTH: usize = 200;

/// The graphs of nested subproblems have at most this many nodes and edges in all: about 1 GB.
const MAX_HELD: usize = 12_000_000;

/// No sweep does more work than this, since its memory grows with its work.
const MAX_SWEEP: u64 = 100_000_000;

/// A probe may do this many passes' worth of work for each state of its width, and a little more.
const PROBE_PASSES: u64 = 16;
const PROBE_EXTRA: u64 = 1_000_000;

/// The passes' worth of work for the relaxation, and for each trial of a local search.
const RELAX_PASSES: u64 = 2000;
const TRIAL_PASSES: u64 = 50;

/// Something to try before branching.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Step {
    /// A sweep of this width. Each costs more than all before it, which are not wasted: a better
    /// plan guides the next sweep, and rules out more nodes.
    Sweep(usize),
    /// A sweep that gives up early if its cuts prove too wide to be cheap.
    Probe(usize),
    /// Lagrangian relaxation, until it converges.
    Relax,
    /// Large-neighbourhood search, until this many neighbourhoods in a row bring nothing.
    Repair(usize),
}

/// How a problem may be attacked, given where it arose.
#[derive(Clone, Copy)]
pub(super) struct Tactics {
    /// How many more levels of subproblems there may be.
    depth: usize,
    /// How large their graphs may be in all.
    room: usize,
    steps: &'static [Step],
}

impl Tactics {
    pub(super) const ANYTIME: Self = Self::new(&[
        Probe(4),
        Probe(16),
        Probe(64),
        Relax,
        Repair(20),
        Sweep(256),
        Sweep(1024),
        Repair(100),
    ]);
    pub(super) const EXACT: Self =
        Self::new(&[Probe(4), Probe(16), Probe(64), Relax, Sweep(256), Sweep(1024)]);

    pub(super) const fn new(steps: &'static [Step]) -> Self {
        Self { depth: MAX_DEPTH, room: MAX_HELD, steps }
    }

    pub(super) fn searches_locally(self) -> bool {
        self.steps.iter().any(|step| matches!(step, Repair(_)))
    }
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
    grain: u64,
    tactics: Tactics,
}

impl<'a> Search<'a> {
    /// Starts from the best of three greedy plans: by the hints, by cost, and by slack.
    fn new(part: &'a Part, hinted: &[bool], tactics: Tactics, budget: &mut Budget) -> Self {
        let graph = &part.graph;
        let hints: Vec<_> = graph.nodes().filter(|&it| hinted[part.origins[it].index()]).collect();
        let is_forest = shares_nothing(graph, budget);
        let mut greedy = vec![Greedy::around(graph, &hints, budget)];
        let bound = if is_forest {
            Bound { cost: Cost::ZERO, slack: graph.per_node(|node| graph.cost(node)) }
        } else {
            let bound = budget.share(1, 4, |budget| Bound::new(graph, budget));
            greedy.push(Greedy::dags(graph, budget));
            bound
        };
        greedy.push(Greedy::trees(graph, |node| bound.slack[node], budget));
        let plans = greedy.into_iter().filter_map(|greedy| Plan::new(graph, greedy.nodes));
        let best = plans.min_by_key(|plan| plan.cost).expect("every class of a part has a plan");
        let lower_bound = if is_forest { best.cost } else { bound.cost };
        Self { graph, lower_bound, bound, best, limit: Cost::MAX, grain: graph.grain(), tactics }
    }

    /// Only a plan cheaper than this is worth finding.
    fn target(&self) -> Cost {
        self.best.cost.min(self.limit)
    }

    /// The least bound that proves that there is no such plan, since costs come in grains.
    fn cutoff(&self) -> Cost {
        Cost::new(self.target().get().saturating_sub(1) / self.grain * self.grain + 1)
    }

    fn raise(&mut self, bound: Cost) {
        let rounded = bound.get().div_ceil(self.grain).saturating_mul(self.grain);
        self.lower_bound = self.lower_bound.max(Cost::new(rounded).min(self.best.cost));
    }

    fn is_over(&self, budget: &Budget) -> bool {
        let Tactics { depth, room, .. } = self.tactics;
        self.lower_bound >= self.target() || budget.is_spent() || depth == 0 || room == 0
    }

    fn offer(&mut self, plan: Plan) {
        if plan.cost < self.best.cost {
            self.best = plan;
        }
    }

    /// Takes each step, then branches. Whenever the bound rules out a fair share of the nodes, it
    /// starts afresh on the rest, which simplifies further and often falls apart.
    fn run(&mut self, budget: &mut Budget) {
        let graph = self.graph;
        let mut steps = self.tactics.steps.iter();
        let (mut can_probe, mut can_sweep, mut relaxing_pays) = (true, true, false);
        let passes = |count: u64| count * graph.size() as u64;
        while !self.is_over(budget) {
            let viable = self.bound.viable(graph, self.cutoff(), budget);
            if viable.len() * 8 <= graph.nodes().len() * 7 {
                let bound = self.explore(&viable, graph.roots(), self.tactics.steps, budget);
                return self.raise(bound);
            }
            match steps.next() {
                Some(&Probe(width)) => {
                    let work = passes(PROBE_PASSES * width as u64) + PROBE_EXTRA;
                    can_probe = can_probe && self.sweep(width, work.min(MAX_SWEEP), budget);
                }
                Some(&Sweep(width)) => {
                    can_sweep = can_sweep && !relaxing_pays && self.sweep(width, MAX_SWEEP, budget);
                }
                Some(Relax) => {
                    let relax = |it: &mut Budget| it.cap(passes(RELAX_PASSES), |it| self.relax(it));
                    relaxing_pays = budget.share(1, 2, relax);
                }
                Some(&Repair(tries)) => budget.share(1, 2, |it| self.repair(&viable, tries, it)),
                None => {
                    return self.branch(&viable, if relaxing_pays { &[Relax] } else { &[] }, budget);
                }
            }
        }
    }

    /// Tells whether the sweep reached the last layer.
    fn sweep(&mut self, width: usize, work: u64, budget: &mut Budget) -> bool {
        let run = |budget: &mut _| {
            sweep(self.graph, &self.best, &self.bound, self.cutoff(), width, budget)
        };
        let (plan, coverage) = budget.share(3, 4, |budget| budget.cap(work, run));
        if let Some(plan) = plan {
            self.offer(plan);
        }
        if coverage == Coverage::Exact {
            self.lower_bound = self.target();
        }
        coverage != Coverage::Unfinished
    }

    /// Raises the bound, and tells whether that closed most of the gap. The nodes that a good bound
    /// leaves with little slack make good plans.
    fn relax(&mut self, budget: &mut Budget) -> bool {
        let (graph, before) = (self.graph, self.bound.cost);
        let mut relaxation = budget.share(1, 4, |budget| Relaxation::new(graph, budget));
        let mut rounds = 0;
        while !self.is_over(budget) && !relaxation.has_converged() {
            let Some(bound) = relaxation.round(self.target(), budget) else { continue };
            rounds += 1;
            if rounds % 4 == 0 {
                self.cross(&Greedy::trees(graph, |node| bound.slack[node], budget), budget);
            }
            if bound.cost > self.bound.cost {
                self.raise(bound.cost);
                self.bound = bound;
            }
        }
        self.bound.cost - before >= self.target() - self.bound.cost
    }

    /// Looks for a better plan among the classes of the best plan and of `greedy`'s.
    fn cross(&mut self, greedy: &Greedy, budget: &mut Budget) {
        let graph = self.graph;
        let Some(other) = Plan::new(graph, greedy.nodes.iter().copied()) else { return };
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
        let tactics = self.nested(&[]);
        let problem = Problem { graph, nodes, roots: graph.roots(), hints, limit, tactics };
        let work = TRIAL_PASSES * graph.size() as u64;
        let Some(found) = budget.cap(work, |budget| problem.solve(budget)) else { return true };
        let is_finished = found.lower_bound >= found.plan.cost.min(limit);
        // An equal plan is a step sideways, from which other plans are near.
        if found.plan.cost <= limit {
            self.best = found.plan;
        }
        is_finished
    }

    fn repair(&mut self, viable: &[NodeId], tries: usize, budget: &mut Budget) {
        let mut neighbourhoods = Neighbourhoods::new(budget.spent());
        let mut failures = 0;
        while failures < tries && !self.is_over(budget) {
            let (before, nodes) =
                (self.best.cost, neighbourhoods.draw(self.graph, viable, &self.best));
            let was_solved = self.try_within(&nodes, budget);
            neighbourhoods.adapt(was_solved, &self.best);
            failures = if self.best.cost < before { 0 } else { failures + 1 };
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
        // No sweeps: these graphs differ too little from one that the sweeps have just failed on.
        // The branch that holds the pivot is the smaller, and hands back what it does not use.
        let holding = budget.share(3, 4, |budget| self.explore(&with, &roots, steps, budget));
        let avoiding = self.explore(&without, graph.roots(), steps, budget);
        self.raise(avoiding.min(holding));
    }

    fn nested(&self, steps: &'static [Step]) -> Tactics {
        let Tactics { depth, room, .. } = self.tactics;
        Tactics { depth: depth - 1, room: room.saturating_sub(self.graph.size()), steps }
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
        let problem = Problem { graph, nodes, roots, hints, limit, tactics: self.nested(steps) };
        let Some(outcome) = problem.solve(budget) else { return limit };
        self.offer(outcome.plan);
        outcome.lower_bound.min(self.target())
    }
}
