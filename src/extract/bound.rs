//! A lower bound by dual ascent.
//!
//! Take any set of classes that holds a root: the *zone*. The first of them that a plan computes
//! has a node with no child in the zone, so every plan holds a node of that *cut*. Taking an amount
//! off the cost of each node in the cut therefore takes at least that amount off every plan. The
//! ascent does so until some plan is free, and the amounts add up to a bound that respects both
//! sharing and acyclicity. It is Wong's method for Steiner trees, and kin to LM-cut in planning.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::budget::Budget;
use super::graph::{ClassId, Classes, Cost, Graph, NodeId};
use super::greedy::Greedy;

/// Cuts, each with the amount that was taken off its nodes.
pub(super) type Charges = Vec<(Vec<NodeId>, Cost)>;

/// Every plan costs at least `cost` plus the `slack` of its nodes.
pub(super) struct Bound {
    pub(super) cost: Cost,
    pub(super) slack: Vec<Cost>,
}

impl Bound {
    /// Bounds a graph in which every class can be computed. Ending early only weakens the bound.
    pub(super) fn new(graph: &Graph, budget: &mut Budget) -> Self {
        Self::ascend(graph, graph.per_node(|node| graph.cost(node)), None, budget)
    }

    /// As [`Self::new`] for other `costs`. Adds each cut, and what it was charged, to `cuts`.
    pub(super) fn ascend(
        graph: &Graph,
        costs: Vec<Cost>,
        cuts: Option<&mut Charges>,
        budget: &mut Budget,
    ) -> Self {
        let mut ascent = Ascent {
            graph,
            depths: Greedy::paths(graph, |node| costs[node], budget).prices,
            bound: Self { cost: Cost::ZERO, slack: costs },
            places: graph.per_class(Place::Outside),
            pulled: graph.per_class(Classes::new()),
            blockers: graph.per_node(|_| 1),
            due: graph.per_node(|_| None),
            cut: BinaryHeap::new(),
            charges: cuts,
            budget,
        };
        // Shallow roots first: their cuts are small, and once free they stay out of later zones.
        let mut roots = graph.roots().to_vec();
        roots.sort_by_key(|&root| ascent.depths[root]);
        for root in roots {
            ascent.make_free(root);
        }
        ascent.bound
    }

    /// The nodes that a plan cheaper than `limit` may hold. A plan with a node also holds a path
    /// down to it from a root, and a path down from it to a leaf, and pays the slack of both.
    pub(super) fn viable(&self, graph: &Graph, limit: Cost, budget: &mut Budget) -> Vec<NodeId> {
        let below = Greedy::paths(graph, |node| self.slack[node], budget);
        budget.spend(graph.size());
        let mut viable = Vec::new();
        let mut visited = graph.per_class(false);
        let mut queue: BinaryHeap<_> =
            graph.roots().iter().map(|&root| Reverse((self.cost, root))).collect();
        while let Some(Reverse((above, class))) = queue.pop() {
            if std::mem::replace(&mut visited[class], true) {
                continue;
            }
            for &node in graph.nodes_of(class) {
                let cost = above + self.slack[node];
                if cost + below.dearest_child(graph, node) < limit {
                    viable.push(node);
                    let children = graph.children(node).iter().filter(|&&child| !visited[child]);
                    queue.extend(children.map(|&child| Reverse((cost, child))));
                }
            }
        }
        viable.sort_unstable();
        viable
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Outside,
    Zone,
    /// Nodes without slack compute the class.
    Free,
}

struct Ascent<'a> {
    graph: &'a Graph,
    budget: &'a mut Budget,
    depths: Vec<Cost>,
    bound: Bound,
    places: Vec<Place>,
    /// The zone is a tree: these are the classes that joined it for the sake of each class.
    pulled: Vec<Classes>,
    /// What keeps a node out of the cut: each child in the zone, and its class being outside.
    blockers: Vec<u32>,
    /// For a node in the cut, the value of the bound at which its slack runs out. Raising the
    /// bound thus charges the whole cut at once.
    due: Vec<Option<Cost>>,
    /// The cut by `due`, along with outdated entries.
    cut: BinaryHeap<Reverse<(Cost, NodeId)>>,
    charges: Option<&'a mut Charges>,
}

impl Ascent<'_> {
    fn make_free(&mut self, root: ClassId) {
        if self.places[root] == Place::Free {
            return;
        }
        self.enter(root);
        while !self.budget.is_spent()
            && let Some(Reverse((due, node))) = self.cut.pop()
        {
            if self.due[node] != Some(due) {
                continue;
            }
            if due > self.bound.cost {
                self.record(node, due - self.bound.cost);
            }
            self.bound.cost = due;
            // The node has no slack left, so it must leave the cut: either its class is now free,
            // or a child joins the zone. The deepest promises the most.
            let class = self.graph.class(node);
            let children = self.graph.children(node).iter().copied();
            let unpaid = children.filter(|&child| self.places[child] != Place::Free);
            if let Some(child) = unpaid.max_by_key(|&child| self.depths[child]) {
                self.pulled[class].push(child);
                self.enter(child);
            } else {
                self.leave(class);
                self.places[class] = Place::Free;
            }
        }
        self.leave(root);
    }

    /// Notes the present cut, of which `popped` has already left the heap.
    fn record(&mut self, popped: NodeId, amount: Cost) {
        let Some(charges) = &mut self.charges else { return };
        self.budget.spend(2 * self.cut.len());
        self.cut.retain(|&Reverse((due, node))| self.due[node] == Some(due));
        let mut nodes: Vec<_> = self.cut.iter().map(|it| it.0.1).chain([popped]).collect();
        nodes.sort_unstable();
        nodes.dedup();
        charges.push((nodes, amount));
    }

    fn enter(&mut self, class: ClassId) {
        self.places[class] = Place::Zone;
        self.block(self.graph.users(class));
        self.unblock(self.graph.nodes_of(class));
    }

    /// Takes `class` out of the zone, with all that joined for its sake. Those that another node
    /// waits for will be pulled back in; the rest would only make the cut wider.
    fn leave(&mut self, class: ClassId) {
        let mut leaving = vec![class];
        while let Some(class) = leaving.pop() {
            if self.places[class] == Place::Zone {
                self.places[class] = Place::Outside;
                self.block(self.graph.nodes_of(class));
                self.unblock(self.graph.users(class));
                leaving.extend(self.pulled[class].drain(..));
            }
        }
    }

    fn block(&mut self, nodes: &[NodeId]) {
        self.budget.spend(nodes.len());
        for &node in nodes {
            self.blockers[node] += 1;
            if let Some(due) = self.due[node].take() {
                self.bound.slack[node] = due - self.bound.cost;
            }
        }
    }

    fn unblock(&mut self, nodes: &[NodeId]) {
        self.budget.spend(nodes.len());
        for &node in nodes {
            self.blockers[node] -= 1;
            if self.blockers[node] == 0 {
                let due = self.bound.cost + self.bound.slack[node];
                self.due[node] = Some(due);
                self.cut.push(Reverse((due, node)));
                self.budget.spend(self.cut.len().ilog2() as usize);
            }
        }
    }
}
