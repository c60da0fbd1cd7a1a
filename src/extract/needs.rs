//! What a class needs, whichever way it is computed.

use super::budget::Budget;
use super::graph::{ClassId, Cost, Graph, NodeId};
use super::layers::Layers;
use super::sets::{Set, Sets};

/// A class with more nodes than this is taken to need only itself, which is sound. So many seldom
/// have anything useful in common, and on a long chain of matmuls finding out doubles the time.
const MAX_NODES: usize = 48;

/// For each class, classes that occur in every one of its DAGs: dominators, for AND/OR graphs.
pub(super) struct Needs {
    sets: Sets,
    /// A class needs itself, so the set is empty only if it is unreachable or cannot be computed.
    of: Vec<Set>,
}

impl Needs {
    /// Finds the greatest solution of `needs(class) = {class} ∪ ⋂ nodes ⋃ children needs(child)`.
    /// `order` holds a node of each class that can be computed, children first. Once the budget is
    /// spent, the remaining classes are taken to need only themselves.
    pub(super) fn new(
        graph: &Graph,
        layers: &Layers,
        order: &[NodeId],
        budget: &mut Budget,
    ) -> Self {
        let mut needs = Self { sets: Sets::new(graph), of: graph.per_class(Set::EMPTY) };
        let mut classes: Vec<_> = order.iter().map(|&node| graph.class(node)).collect();
        classes.retain(|&class| layers.of[class].is_some());
        classes.sort_by_key(|&class| std::cmp::Reverse(layers.of[class]));
        let mut stale = graph.per_class(true);
        for layer in classes.chunk_by(|&a, &b| layers.of[a] == layers.of[b]) {
            if !needs.settle(graph, layer, &mut stale, budget) {
                // Short of the fixed point, a set may hold too much.
                for &class in layer {
                    needs.of[class] = needs.sets.insert(Set::EMPTY, class, Cost::new(1));
                }
            }
        }
        budget.spend(graph.size() + needs.sets.take_steps());
        needs
    }

    /// Updates the classes of `layer` until none changes. Tells whether the budget was enough.
    fn settle(
        &mut self,
        graph: &Graph,
        layer: &[ClassId],
        stale: &mut [bool],
        budget: &mut Budget,
    ) -> bool {
        while layer.iter().any(|&class| stale[class.index()]) {
            budget.spend(layer.len() / 4);
            for &class in layer {
                if budget.is_spent() {
                    return false;
                }
                if std::mem::take(&mut stale[class.index()]) {
                    if self.update(graph, class) {
                        graph
                            .users(class)
                            .iter()
                            .for_each(|&user| stale[graph.class(user).index()] = true);
                    }
                    budget.spend(self.sets.take_steps());
                }
            }
        }
        true
    }

    /// Whether all of `classes` can be computed.
    pub(super) fn can_compute(&self, classes: &[ClassId]) -> bool {
        classes.iter().all(|&class| self.of[class] != Set::EMPTY)
    }

    /// Whether computing `class` always computes `other`.
    pub(super) fn implies(&self, class: ClassId, other: ClassId) -> bool {
        self.sets.contains(self.of[class], other)
    }

    /// For each class, whether one of the roots implies it.
    pub(super) fn forced(&mut self, graph: &Graph) -> Vec<bool> {
        let forced = self.union(graph.roots());
        graph.classes().map(|class| self.sets.contains(forced, class)).collect()
    }

    fn union(&mut self, classes: &[ClassId]) -> Set {
        self.sets.union(classes.iter().map(|&class| self.of[class]))
    }

    /// Applies the equation to `class`, and tells whether that changed its set.
    fn update(&mut self, graph: &Graph, class: ClassId) -> bool {
        let mut common = (graph.nodes_of(class).len() > MAX_NODES).then_some(Set::EMPTY);
        for &node in graph.nodes_of(class) {
            if common != Some(Set::EMPTY) && self.can_compute(graph.children(node)) {
                let below = self.union(graph.children(node));
                common = Some(self.sets.intersection(common.unwrap_or(below), below));
            }
        }
        let common = common.expect("the children of one of its nodes come earlier");
        // With unit weights a set weighs its size, and a set that changes can only shrink.
        let new = self.sets.insert(common, class, Cost::new(1));
        let changed = self.sets.weight(new) != self.sets.weight(self.of[class]);
        if changed {
            self.of[class] = new;
        }
        changed
    }
}
