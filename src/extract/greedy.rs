//! Bottom-up choices, each made without regard to the users of its class.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::budget::Budget;
use super::graph::{ClassId, Cost, Graph, NodeId};
use super::sets::{Set, Sets};

/// An acyclic choice for every class that can be computed at all.
pub(super) struct Greedy {
    /// The chosen nodes, children first.
    pub(super) nodes: Vec<NodeId>,
    /// What each class's node was chosen for: `Cost::MAX` if it has none.
    pub(super) prices: Vec<Cost>,
}

impl Greedy {
    /// Minimizes the cost of each class's tree, in which a shared class counts at every use. That
    /// is an upper bound on the cost of the class, though on a deep graph it saturates.
    pub(super) fn trees(graph: &Graph, cost: impl Fn(NodeId) -> Cost, budget: &mut Budget) -> Self {
        Self::new(graph, budget, |node, below| cost(node) + below.of_children(graph, node).sum())
    }

    /// As [`Self::trees`] in floating point, which does not saturate. The prices are its bits.
    pub(super) fn unbounded_trees(graph: &Graph, budget: &mut Budget) -> Self {
        Self::new(graph, budget, |node, below| {
            let children = below.of_children(graph, node).map(|it| f64::from_bits(it.get()));
            Cost::new(children.fold(graph.cost(node).get() as f64, |sum, it| sum + it).to_bits())
        })
    }

    /// Minimizes the cost of the dearest node that each class needs.
    pub(super) fn bottlenecks(graph: &Graph, cost: impl Fn(NodeId) -> Cost) -> Self {
        let price = |node, below: &Self| cost(node).max(below.dearest_child(graph, node));
        Self::new(graph, &mut Budget::unlimited(), price)
    }

    /// Minimizes the cost of each class's dearest path, which is a lower bound on its cost.
    pub(super) fn paths(graph: &Graph, cost: impl Fn(NodeId) -> Cost, budget: &mut Budget) -> Self {
        Self::new(graph, budget, |node, below| cost(node) + below.dearest_child(graph, node))
    }

    /// Minimizes the cost of each class's DAG, given the choices below it. Once the budget is spent,
    /// it goes on with trees.
    pub(super) fn dags(graph: &Graph, budget: &mut Budget) -> Self {
        let (mut dags, mut known) = (Dags::new(graph), 0);
        budget.spend(graph.size());
        Self::new(graph, &mut Budget::unlimited(), |node, below| {
            dags.extend(graph, &below.nodes[known..], budget);
            known = below.nodes.len();
            if budget.is_spent() {
                return graph.cost(node) + below.of_children(graph, node).sum();
            }
            let cost = dags.cost(graph.children(node), Set::EMPTY);
            budget.spend(dags.sets.take_steps());
            graph.cost(node) + cost
        })
    }

    /// Keeps as much of `hints` as it can. If they are a plan, then it keeps them all, and gives
    /// every other class the cheapest way to build on that plan.
    pub(super) fn around(graph: &Graph, hints: &[NodeId], budget: &mut Budget) -> Self {
        let mut costs = graph.per_node(|node| graph.cost(node) + Cost::new(1));
        for &node in hints {
            costs[node] = Cost::ZERO;
        }
        Self::trees(graph, |node| costs[node], budget)
    }

    /// The highest price among the children of `node`.
    pub(super) fn dearest_child(&self, graph: &Graph, node: NodeId) -> Cost {
        self.of_children(graph, node).max().unwrap_or_default()
    }

    fn of_children(&self, graph: &Graph, node: NodeId) -> impl Iterator<Item = Cost> {
        graph.children(node).iter().map(|&child| self.prices[child])
    }

    /// Knuth's generalization of Dijkstra's algorithm. A node is priced once all its children are
    /// chosen, so no cycle can form. Of equally cheap nodes on offer, the earliest wins.
    fn new(
        graph: &Graph,
        budget: &mut Budget,
        mut price: impl FnMut(NodeId, &Self) -> Cost,
    ) -> Self {
        budget.spend(graph.size());
        let mut greedy = Self { nodes: Vec::new(), prices: graph.per_class(Cost::MAX) };
        let mut chosen = graph.per_class(false);
        let mut offers = graph.per_class(None);
        let mut missing = graph.per_node(|node| graph.children(node).len());
        let mut ready: Vec<_> = graph.nodes().filter(|&node| missing[node] == 0).collect();
        let mut queue = BinaryHeap::new();
        loop {
            for node in ready.drain(..).filter(|&node| !chosen[graph.class(node)]) {
                let (offer, best) = ((price(node, &greedy), node), &mut offers[graph.class(node)]);
                if best.is_none_or(|best| offer < best) {
                    *best = Some(offer);
                    queue.push(Reverse(offer));
                }
            }
            let Some(Reverse((price, node))) = queue.pop() else { return greedy };
            let class = graph.class(node);
            if std::mem::replace(&mut chosen[class], true) {
                continue;
            }
            greedy.nodes.push(node);
            greedy.prices[class] = price;
            for &user in graph.users(class) {
                missing[user] -= 1;
                if missing[user] == 0 {
                    ready.push(user);
                }
            }
        }
    }
}

/// The DAG of each class under one choice of nodes, as a set weighted by their costs.
pub(super) struct Dags {
    pub(super) sets: Sets,
    of: Vec<Set>,
}

impl Dags {
    pub(super) fn new(graph: &Graph) -> Self {
        Self { sets: Sets::new(graph), of: graph.per_class(Set::EMPTY) }
    }

    /// Chooses `nodes`, which come children first, for as long as the budget lasts.
    pub(super) fn extend(&mut self, graph: &Graph, nodes: &[NodeId], budget: &mut Budget) {
        for &node in nodes {
            if budget.is_spent() {
                return;
            }
            let (class, below) = (graph.class(node), self.union(graph.children(node), Set::EMPTY));
            self.of[class] = self.sets.insert(below, class, graph.cost(node));
            budget.spend(self.sets.take_steps());
        }
    }

    /// The DAGs of `classes`, together with `rest`.
    pub(super) fn union(&mut self, classes: &[ClassId], rest: Set) -> Set {
        self.sets.union(classes.iter().map(|&class| self.of[class]).chain([rest]))
    }

    /// The weight of [`Self::union`], as [`Sets::weight_of_union`] estimates it.
    pub(super) fn cost(&mut self, classes: &[ClassId], rest: Set) -> Cost {
        self.sets.weight_of_union(classes.iter().map(|&class| self.of[class]).chain([rest]))
    }
}
