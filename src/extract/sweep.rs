//! Dynamic programming over the cuts between layers, from the roots down.
//!
//! What remains to be decided below a cut depends only on the classes that the choices above it
//! still wait for. So a state is that *pending* set, and a step replaces a pending class by the
//! children of one of its nodes. Within a cyclic layer the steps may come in any order, and a class
//! may be paid for again; going round a cycle thus never empties the set, and needs no check.
//!
//! Where there are more states than the width allows, the sweep keeps those that would be cheapest
//! if finished by a fixed policy, which follows the best plan so far. A narrow sweep is therefore a
//! local search around that plan, and a sweep that never has to drop a state is exact.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::bound::Bound;
use super::budget::Budget;
use super::graph::{ClassId, Cost, Graph, NodeId};
use super::greedy::{Dags, Greedy};
use super::layers::Layers;
use super::plan::Plan;
use super::sets::Set;

/// A state is tested for dominance against this many of the best states only. With fewer, dominated
/// states crowd out the rest once values come in four layouts; more prove nothing further.
const RIVALS: usize = 256;

/// Only this many nodes of a class are tried as detours.
const DETOURS: usize = 8;

/// How much of the search space a sweep has covered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Coverage {
    /// If any plan is cheaper than the limit, the sweep has found an optimal one.
    Exact,
    /// Some cut had more states than the width.
    Narrow,
    /// The budget ran out above the last layer.
    Unfinished,
}

/// Looks for a plan cheaper than `limit`, keeping at most `width` states at each cut.
pub(super) fn sweep(
    graph: &Graph,
    best: &Plan,
    bound: &Bound,
    limit: Cost,
    width: usize,
    budget: &mut Budget,
) -> (Option<Plan>, Coverage) {
    let layers = Layers::narrow(graph);
    budget.spend(2 * graph.size());
    let policy = Greedy::around(graph, &best.nodes, budget).nodes;
    let mut dags = Dags::new(graph);
    dags.extend(graph, &policy, budget);
    if budget.is_spent() {
        return (None, Coverage::Unfinished);
    }

    // A root becomes pending only at its own layer, or thousands of them could fill every state.
    let mut roots = vec![Vec::new(); layers.members.len()];
    for &root in graph.roots() {
        roots[layers.of[root].expect("a root reaches itself")].push(root);
    }
    let mut later_roots = vec![Set::EMPTY; roots.len()];
    for layer in (1..roots.len()).rev() {
        later_roots[layer - 1] = dags.union(&roots[layer], later_roots[layer]);
    }

    let trees = Greedy::trees(graph, |node| graph.cost(node), budget).prices;
    let mut sweep = Sweep {
        graph,
        layers: &layers,
        bound,
        limit,
        width,
        trees,
        detours: FxHashMap::default(),
        dags,
        steps: Vec::new(),
        coverage: Coverage::Exact,
        budget,
    };
    let mut states = vec![State { floor: bound.cost, forecast: best.cost, ..State::default() }];
    let mut rest = Set::EMPTY;
    for (layer, roots) in roots.iter().enumerate() {
        states.iter_mut().for_each(|state| state.require(roots));
        rest = later_roots[layer];
        states = sweep.cross(layer, states, rest);
        if sweep.budget.is_spent() {
            sweep.coverage = Coverage::Unfinished;
            break;
        }
    }
    let plan = states.first().and_then(|state| sweep.finish(state, rest, &policy));
    (plan, sweep.coverage)
}

type Pending = SmallVec<[ClassId; 8]>;

/// The choices made so far.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct State {
    /// The cost of the whole plan if the policy makes the remaining choices. States sort by it.
    forecast: Cost,
    /// The latest entry in [`Sweep::steps`]. Newer states sort first, so that among equal forecasts
    /// the search dives out of a cyclic layer rather than try its steps in every order.
    last_step: Reverse<Option<usize>>,
    paid: Cost,
    /// No plan with these choices costs less.
    floor: Cost,
    /// Sorted, without repeats.
    pending: Pending,
}

impl State {
    fn require(&mut self, classes: &[ClassId]) {
        if !classes.is_empty() {
            self.pending.extend_from_slice(classes);
            self.pending.sort();
            self.pending.dedup();
        }
    }

    /// The work of copying, hashing or queueing the state.
    fn work(&self) -> usize {
        8 + self.pending.len()
    }

    fn awaits(&self, class: ClassId) -> bool {
        self.pending.binary_search(&class).is_ok()
    }
}

/// The cheapest way known to reach each pending set: the table of the dynamic program.
#[derive(Default)]
struct LeastPaid(FxHashMap<Pending, Cost>);

impl LeastPaid {
    fn beats(&self, state: &State) -> bool {
        self.0.get(&state.pending).is_some_and(|&paid| paid < state.paid)
    }

    /// Records `state` if it is the first or a strictly cheaper way, and tells whether it was.
    fn improve(&mut self, state: &State) -> bool {
        let improves = self.0.get(&state.pending).is_none_or(|&paid| state.paid < paid);
        if improves {
            self.0.insert(state.pending.clone(), state.paid);
        }
        improves
    }
}

struct Sweep<'a> {
    graph: &'a Graph,
    layers: &'a Layers,
    bound: &'a Bound,
    limit: Cost,
    width: usize,
    /// The cost of each class's cheapest tree.
    trees: Vec<Cost>,
    /// The DAG of each class under the policy.
    dags: Dags,
    /// Each step taken: its node, and the step before it.
    steps: Vec<(NodeId, Option<usize>)>,
    /// Scratch space for [`Self::is_dominated`].
    detours: FxHashMap<ClassId, Cost>,
    coverage: Coverage,
    budget: &'a mut Budget,
}

impl Sweep<'_> {
    /// Advances `states` until none awaits a class of `layer`, and returns them best first.
    /// `rest` is what the policy computes for the roots of later layers.
    fn cross(&mut self, layer: usize, states: Vec<State>, rest: Set) -> Vec<State> {
        let layers = self.layers;
        let is_here = |class: &ClassId| layers.of[*class] == Some(layer);
        self.budget.spend(states.iter().map(|state| 1 + state.pending.len()).sum());
        let (open, mut crossed): (Vec<_>, Vec<_>) =
            states.into_iter().partition(|state| state.pending.iter().any(is_here));
        if open.is_empty() {
            return crossed;
        }
        let mut open: BinaryHeap<_> = open.into_iter().map(Reverse).collect();
        let mut least_paid = LeastPaid::default();
        let mut expanded = Vec::new();
        // Past its allowance the search follows only states that beat all those that have crossed.
        let mut to_beat = crossed.first().map(|state| state.forecast);
        let mut allowance = self.width * layers.members[layer].len();
        while let Some(Reverse(state)) = open.pop() {
            self.budget.spend(state.work());
            if self.budget.is_spent() {
                crossed.push(state);
                break;
            }
            if !state.pending.iter().any(is_here) {
                to_beat = Some(to_beat.map_or(state.forecast, |it| it.min(state.forecast)));
                crossed.push(state);
                continue;
            }
            if least_paid.beats(&state) || self.is_dominated(&state, &expanded) {
                continue;
            }
            if allowance == 0 && to_beat.is_some_and(|it| it <= state.forecast) {
                self.coverage = Coverage::Narrow;
                continue;
            }
            allowance = allowance.saturating_sub(1);
            for &class in state.pending.iter().filter(|class| is_here(class)) {
                // In reverse, since the newest state wins a tie and the earliest node should.
                let nodes = self.graph.nodes_of(class).iter().rev();
                let next = nodes.filter_map(|&node| self.step(&state, node, rest, &mut least_paid));
                open.extend(next.map(Reverse));
            }
            expanded.push(state);
        }
        self.select(crossed)
    }

    /// The state after choosing `node`, unless it cannot beat the limit or an earlier state, or
    /// the budget is spent.
    fn step(
        &mut self,
        state: &State,
        node: NodeId,
        rest: Set,
        least_paid: &mut LeastPaid,
    ) -> Option<State> {
        let paid = state.paid + self.graph.cost(node);
        let floor = state.floor + self.bound.slack[node];
        self.budget.spend(1);
        // In a wide cyclic layer, the steps from one state alone take quadratic time and memory.
        if paid.max(floor) >= self.limit || self.budget.is_spent() {
            return None;
        }
        let class = self.graph.class(node);
        let pending = state.pending.iter().copied().filter(|&it| it != class).collect();
        let mut next = State { paid, floor, pending, ..*state };
        next.require(self.graph.children(node));
        self.budget.spend(next.work());
        if !least_paid.improve(&next) {
            return None;
        }
        next.forecast = paid + self.dags.cost(&next.pending, rest);
        self.budget.spend(self.dags.sets.take_steps());
        next.last_step = Reverse(Some(self.steps.len()));
        self.steps.push((node, state.last_step.0));
        Some(next)
    }

    /// The best `width` states that no other dominates.
    fn select(&mut self, mut states: Vec<State>) -> Vec<State> {
        states.sort_unstable();
        let mut least_paid = LeastPaid::default();
        let mut kept = Vec::new();
        for state in states {
            self.budget.spend(state.work());
            if !least_paid.improve(&state) || self.is_dominated(&state, &kept) {
                continue;
            }
            if kept.len() == self.width {
                self.coverage = Coverage::Narrow;
                break;
            }
            kept.push(state);
        }
        kept
    }

    /// Whether every way to finish `state` gives one as cheap for some rival: the same choices,
    /// plus a detour for each class that only the rival awaits. With detours it must be strictly
    /// cheaper, since at a tie it might have to pass through `state` itself.
    fn is_dominated(&mut self, state: &State, rivals: &[State]) -> bool {
        let (graph, trees) = (self.graph, &self.trees);
        let mut work = 0;
        // A detour is one node, such as a change of layout, with a tree for each child not awaited.
        let price_detour = |class: ClassId| {
            let prices = graph.nodes_of(class).iter().take(DETOURS).map(|&node| {
                let unmet = graph.children(node).iter().filter(|&&child| !state.awaits(child));
                graph.cost(node) + unmet.map(|&child| trees[child]).sum()
            });
            prices.fold(trees[class], Cost::min)
        };
        self.detours.clear();
        let dominated = rivals.iter().take(RIVALS).any(|rival| {
            work += 1;
            let mut price = rival.paid;
            price <= state.paid
                && rival.pending.iter().filter(|&&class| !state.awaits(class)).all(|&extra| {
                    work += 2;
                    price += *self.detours.entry(extra).or_insert_with(|| price_detour(extra));
                    price < state.paid
                })
        });
        self.budget.spend(work + DETOURS * self.detours.len());
        dominated
    }

    /// The plan in which `policy` makes the choices that `state` has left open.
    fn finish(&mut self, state: &State, rest: Set, policy: &[NodeId]) -> Option<Plan> {
        let below = self.dags.union(&state.pending, rest);
        let is_below = |&node: &NodeId| self.dags.sets.contains(below, self.graph.class(node));
        let step = |index: Option<usize>| index.map(|index| self.steps[index]);
        let steps = std::iter::successors(step(state.last_step.0), |&(_, before)| step(before));
        let nodes = policy.iter().copied().filter(is_below).chain(steps.map(|(node, _)| node));
        Plan::new(self.graph, nodes)
    }
}
