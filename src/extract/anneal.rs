//! Simulated annealing: change the node of one class at a time, and sometimes keep a loss.
//!
//! Every class has a node at all times, needed or not, and those nodes never form a cycle. A count
//! of uses tells which classes are needed, so a move costs only as much as it changes.

use fastrand::Rng;

use super::budget::Budget;
use super::graph::{ClassId, Graph, NodeId};
use super::greedy::Greedy;
use super::layers::Layers;
use super::plan::Plan;
use super::prizes::Prizes;

/// The temperature falls between these multiples of the median loss of a move.
const HOT: f64 = 1.0;
const COLD: f64 = 0.02;

/// The number of moves that this median is taken over.
const SAMPLES: usize = 256;

/// What stays the same from one run to the next.
pub(super) struct Annealer<'a> {
    graph: &'a Graph,
    prizes: &'a Prizes,
    layers: Layers,
    /// The nodes that have an alternative.
    moves: Vec<NodeId>,
    rng: Rng,
}

impl<'a> Annealer<'a> {
    /// The children of the `usable` nodes can all be computed.
    pub(super) fn new(graph: &'a Graph, prizes: &'a Prizes, usable: &[NodeId]) -> Self {
        let mut moves = usable.to_vec();
        moves.retain(|&node| graph.nodes_of(graph.class(node)).len() > 1);
        Self { graph, prizes, layers: Layers::new(graph), moves, rng: Rng::with_seed(0) }
    }

    /// Heats `start` and cools it over `work` units. Returns the best choices met on the way.
    pub(super) fn run(&mut self, start: &Plan, work: u64, budget: &mut Budget) -> Vec<NodeId> {
        let graph = self.graph;
        let mut state = State::new(graph, self.prizes, &self.layers, start, budget);
        let mut losses = Vec::new();
        for _ in 0..SAMPLES {
            let (before, Some(&node)) = (state.cost, self.rng.choice(&self.moves)) else { break };
            if let Some(old) = state.try_switch(node) {
                losses.extend((state.cost != before).then(|| state.cost.abs_diff(before)));
                state.switch(old);
            }
        }
        losses.sort_unstable();
        let typical = losses.get(losses.len() / 2).map_or(1.0, |&loss| loss as f64);

        let (mut best, mut least) = (state.choices.clone(), state.cost);
        // The classes in which `best` may differ from the state, so that a record is quick to note.
        let (mut changed, mut is_changed) = (Vec::new(), graph.per_class(false));
        let first = budget.spent();
        while budget.spent() - first < work
            && !budget.is_spent()
            && let Some(&node) = self.rng.choice(&self.moves)
        {
            let before = state.cost;
            if let Some(old) = state.try_switch(node) {
                let progress = (budget.spent() - first) as f64 / work as f64;
                let temperature = || typical * HOT * libm::pow(COLD / HOT, progress);
                let loss = (state.cost - before) as f64;
                if loss > 0.0 && loss > -temperature() * libm::log(self.rng.f64()) {
                    state.switch(old);
                } else if !std::mem::replace(&mut is_changed[graph.class(node)], true) {
                    changed.push(graph.class(node));
                }
            }
            if state.cost < least {
                least = state.cost;
                for class in changed.drain(..) {
                    (best[class], is_changed[class]) = (state.choices[class], false);
                }
            }
            budget.spend(4 + std::mem::take(&mut state.steps));
        }
        best.into_iter().flatten().collect()
    }
}

/// A node for every class that can be computed.
struct State<'a> {
    graph: &'a Graph,
    layers: &'a Layers,
    /// What needing each node adds: its cost less the prize of its class.
    net: Vec<i128>,
    choices: Vec<Option<NodeId>>,
    /// How many roots and needed nodes use each class.
    uses: Vec<u32>,
    cost: i128,
    stack: Vec<ClassId>,
    /// The number of the last search for a cycle, and of the last that visited each class.
    search: u64,
    visited: Vec<u64>,
    steps: usize,
}

impl<'a> State<'a> {
    fn new(
        graph: &'a Graph,
        prizes: &Prizes,
        layers: &'a Layers,
        plan: &Plan,
        budget: &mut Budget,
    ) -> Self {
        let mut choices = graph.per_class(None);
        let others = Greedy::around(graph, &plan.nodes, budget).nodes;
        for &node in others.iter().chain(&plan.nodes) {
            choices[graph.class(node)] = Some(node);
        }
        let prize = |node| i128::from(prizes.of(graph.class(node)).get());
        let mut state = Self {
            graph,
            layers,
            net: graph.per_node(|node| i128::from(graph.cost(node).get()) - prize(node)),
            choices,
            uses: graph.per_class(0),
            cost: 0,
            stack: Vec::new(),
            search: 0,
            visited: graph.per_class(0),
            steps: 0,
        };
        state.count(graph.roots(), 1);
        state
    }

    /// Chooses `node` and returns the node that it replaces, unless that is itself or a cycle forms.
    fn try_switch(&mut self, node: NodeId) -> Option<NodeId> {
        let old = self.choices[self.graph.class(node)].filter(|&old| old != node)?;
        (!self.closes_cycle(node)).then(|| self.switch(node)).map(|()| old)
    }

    fn switch(&mut self, node: NodeId) {
        let class = self.graph.class(node);
        if let Some(old) = self.choices[class].replace(node)
            && self.uses[class] > 0
        {
            self.cost += self.net[node] - self.net[old];
            self.count(self.graph.children(node), 1);
            self.count(self.graph.children(old), -1);
        }
    }

    /// Adds a use of each of `classes` or takes one away, and follows up where that changes a need.
    fn count(&mut self, mut classes: &'a [ClassId], change: i32) {
        let turning_point = u32::from(change > 0);
        loop {
            self.steps += classes.len();
            for &class in classes {
                self.uses[class] = self.uses[class].wrapping_add_signed(change);
                if self.uses[class] == turning_point {
                    self.stack.push(class);
                }
            }
            let Some(class) = self.stack.pop() else { return };
            let node = self.choices[class].expect("only classes that can be computed are used");
            self.cost += i128::from(change) * self.net[node];
            classes = self.graph.children(node);
        }
    }

    fn closes_cycle(&mut self, node: NodeId) -> bool {
        let (graph, layer_of) = (self.graph, &self.layers.of);
        let class = graph.class(node);
        self.search += 1;
        let mut next = Some(node);
        while let Some(node) = next {
            self.steps += graph.children(node).len();
            for &child in graph.children(node).iter().filter(|&&it| layer_of[it] == layer_of[class])
            {
                if child == class {
                    self.stack.clear();
                    return true;
                }
                if std::mem::replace(&mut self.visited[child], self.search) != self.search {
                    self.stack.push(child);
                }
            }
            next = self.stack.pop().and_then(|class| self.choices[class]);
        }
        false
    }
}
