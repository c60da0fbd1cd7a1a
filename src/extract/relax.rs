//! A stronger bound, by Lagrangian relaxation over the cuts that the dual ascent finds.
//!
//! The ascent never takes back what it has charged to a cut. Here the charges move, by subgradient
//! steps, and may overdraw a node as long as the overdraft is taken off the bound. Now and then the
//! ascent runs on what is left of the costs, which finds new cuts. Floating point only steers:
//! charges are whole numbers, and each bound is computed from them exactly.

use rustc_hash::FxHashSet;

use super::bound::Bound;
use super::budget::Budget;
use super::graph::{ClassId, Cost, Graph, NodeId};

/// The number of steps between two ascents.
const STEPS: usize = 12;

/// The weight of the newest subgradient in the direction, which averages them to avoid zigzags.
const NOVELTY: f64 = 0.15;

/// A cut is dropped once it has had no charge at this many ascents in a row.
const MAX_IDLE: u32 = 4;

/// Steps begin at this share of Polyak's length, and the search ends when they fall to the second.
const FIRST_PACE: f64 = 0.5;
const LAST_PACE: f64 = 0.002;

/// Nodes of which every plan holds one.
struct Cut {
    nodes: Vec<NodeId>,
    charge: u64,
    direction: f64,
    /// `None` for a cut that is never dropped.
    idle: Option<u32>,
}

/// Cuts and their charges, which improve with each [`round`](Self::round).
pub(super) struct Relaxation<'a> {
    graph: &'a Graph,
    cuts: Vec<Cut>,
    /// The cost of each node less the charges of its cuts.
    balances: Vec<i128>,
    pace: f64,
    record: i128,
    has_begun: bool,
}

impl<'a> Relaxation<'a> {
    pub(super) fn new(graph: &'a Graph, budget: &mut Budget) -> Self {
        let balances = graph.per_node(|node| graph.cost(node).get().into());
        let cut = |nodes| Cut { nodes, charge: 0, direction: 0.0, idle: None };
        let cuts = graph.roots().iter().filter_map(|&root| nearest_cut(graph, root, budget));
        Self {
            graph,
            cuts: cuts.map(cut).collect(),
            balances,
            pace: FIRST_PACE,
            record: 0,
            has_begun: false,
        }
    }

    /// Whether more rounds are unlikely to help.
    pub(super) fn has_converged(&self) -> bool {
        self.pace < LAST_PACE
    }

    /// Moves the charges towards a bound of `target`, and returns the bound that they then give.
    pub(super) fn round(&mut self, target: Cost, budget: &mut Budget) -> Option<Bound> {
        let is_first = !std::mem::replace(&mut self.has_begun, true);
        let mut highest = i128::MIN;
        for _ in 0..if is_first { 0 } else { STEPS } {
            self.step(target, budget);
            highest = highest.max(self.value());
        }
        // Progress must close a fair share of the gap, or a long crawl would pass for it.
        if highest <= self.record + (i128::from(target.get()) - self.record) / 200 {
            self.pace *= 0.8;
        }
        self.record = self.record.max(highest);

        let value = self.value();
        let left = self.balances.iter().map(|&balance| Cost::new(balance.max(0) as u64));
        let mut found = Vec::new();
        let mut bound = Bound::ascend(self.graph, left.collect(), Some(&mut found), budget);
        self.cuts.retain_mut(|cut| {
            cut.idle = cut.idle.map(|idle| if cut.charge == 0 { idle + 1 } else { 0 });
            cut.idle < Some(MAX_IDLE)
        });
        let known: FxHashSet<_> = self.cuts.iter().map(|cut| &cut.nodes).collect();
        found.retain(|(nodes, _)| is_first || !known.contains(nodes));
        for (nodes, amount) in found {
            let charge = if is_first { amount.get() } else { 0 };
            nodes.iter().for_each(|&node| self.balances[node] -= i128::from(charge));
            self.cuts.push(Cut { nodes, charge, direction: 0.0, idle: Some(0) });
        }
        bound.cost = Cost::new(u64::try_from(value + i128::from(bound.cost.get())).ok()?);
        Some(bound)
    }

    /// The charges less the overdrafts. Every plan costs this, plus its nodes' positive balances.
    fn value(&self) -> i128 {
        let charges: i128 = self.cuts.iter().map(|cut| i128::from(cut.charge)).sum();
        charges + self.balances.iter().map(|&balance| balance.min(0)).sum::<i128>()
    }

    /// Charges more to the cuts with no overdrawn node, and less to those with several.
    fn step(&mut self, target: Cost, budget: &mut Budget) {
        let gap = (i128::from(target.get()) - self.value()).max(0) as f64;
        let (mut norm, mut work) = (0.0, self.balances.len());
        for cut in &mut self.cuts {
            let overdrawn = cut.nodes.iter().filter(|&&node| self.balances[node] < 0).count();
            cut.direction += NOVELTY * (1.0 - overdrawn as f64 - cut.direction);
            if cut.charge > 0 || cut.direction > 0.0 {
                norm += cut.direction * cut.direction;
            }
            work += cut.nodes.len();
        }
        budget.spend(work / 4);
        let length = self.pace * gap / norm.max(1.0);
        for cut in &mut self.cuts {
            let charge = ((cut.charge as f64 + length * cut.direction) as u64).min(target.get());
            let change = i128::from(charge) - i128::from(cut.charge);
            if change != 0 {
                cut.charge = charge;
                cut.nodes.iter().for_each(|&node| self.balances[node] -= change);
            }
        }
    }
}

/// The cut nearest to `root` in which every node has a cost. The ascent passes over a root that
/// the charges of others have made free, though its cut may be worth more than theirs.
fn nearest_cut(graph: &Graph, root: ClassId, budget: &mut Budget) -> Option<Vec<NodeId>> {
    let mut zone = FxHashSet::from_iter([root]);
    let (mut open, mut cut) = (vec![root], Vec::new());
    let is_blocked =
        |node, zone: &FxHashSet<_>| graph.children(node).iter().any(|it| zone.contains(it));
    while let Some(class) = open.pop() {
        budget.spend(4 * graph.nodes_of(class).len());
        if budget.is_spent() {
            return None;
        }
        for &node in graph.nodes_of(class) {
            if graph.cost(node) > Cost::ZERO {
                cut.push(node);
            } else if !is_blocked(node, &zone) {
                let &child = graph.children(node).first()?;
                zone.insert(child);
                open.push(child);
            }
        }
    }
    cut.retain(|&node| !is_blocked(node, &zone));
    cut.sort_unstable();
    Some(cut)
}
