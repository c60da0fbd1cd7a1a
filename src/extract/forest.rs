//! Recognizes graphs in which no plan can use a class twice, such as those of matrix chains.
//!
//! There the cheapest tree is the cheapest DAG, and the greedy choice needs no search to prove it.

use super::budget::Budget;
use super::graph::{ClassId, Graph};
use super::layers::Layers;

/// A set of the layers that have no child outside themselves. If there are more of them than bits,
/// several share a bit, which can only make sets seem to overlap.
type Sinks = [u64; 8];

/// Whether the children of each node, and the roots, lead to no class in common. Two classes that
/// lead to the same class also lead to the same sink, so only sinks are tracked.
pub(super) fn shares_nothing(graph: &Graph, budget: &mut Budget) -> bool {
    budget.spend(2 * graph.size());
    let mut below = graph.per_class(Sinks::default());
    let mut count = 0;
    for layer in Layers::new(graph).members.iter().rev() {
        let mut sinks = Sinks::default();
        for child in layer.iter().flat_map(|&class| graph.successors(class)) {
            insert(&mut sinks, &below[child]);
        }
        if sinks == Sinks::default() {
            sinks[count / 64 % sinks.len()] = 1 << (count % 64);
            count += 1;
        }
        layer.iter().for_each(|&class| below[class] = sinks);
    }
    let are_apart = |classes: &[ClassId]| {
        let mut seen = Sinks::default();
        classes.iter().all(|&class| insert(&mut seen, &below[class]))
    };
    are_apart(graph.roots()) && graph.nodes().all(|node| are_apart(graph.children(node)))
}

/// Adds `more` to `sinks`, and tells whether all of it was new.
fn insert(sinks: &mut Sinks, more: &Sinks) -> bool {
    let words = sinks.iter_mut().zip(more);
    words.fold(0, |common, (word, more)| common | std::mem::replace(word, *word | more) & more) == 0
}
