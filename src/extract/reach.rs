//! Which classes and nodes can be part of a plan at all.

use super::budget::Budget;
use super::graph::{Cost, Graph, NodeId};
use super::greedy::Greedy;

/// For each class, whether some acyclic choice computes it.
pub(crate) fn computable(graph: &Graph) -> Vec<bool> {
    let paths = Greedy::paths(graph, |_| Cost::ZERO, &mut Budget::unlimited());
    paths.prices.iter().map(|&price| price == Cost::ZERO).collect()
}

/// The nodes that the roots reach through nodes whose children can all be computed.
pub(super) fn usable(graph: &Graph) -> Vec<NodeId> {
    let computable = computable(graph);
    let (mut nodes, mut seen) = (Vec::new(), graph.per_class(false));
    let mut stack = graph.roots().to_vec();
    while let Some(class) = stack.pop() {
        if !std::mem::replace(&mut seen[class], true) {
            for &node in graph.nodes_of(class) {
                if graph.children(node).iter().all(|&child| computable[child] && child != class) {
                    nodes.push(node);
                    stack.extend(graph.children(node));
                }
            }
        }
    }
    nodes.sort_unstable();
    nodes
}
