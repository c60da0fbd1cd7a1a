//! A complete, acyclic choice of nodes.

use super::graph::{Cost, Graph, NodeId};

/// One node for each class that the roots need, children first.
#[derive(Clone, Debug)]
pub(super) struct Plan {
    pub(super) nodes: Vec<NodeId>,
    pub(super) cost: Cost,
}

impl Plan {
    /// Gives each class the first of its nodes in `choices`, and keeps what the roots need.
    /// Returns `None` if that leaves a needed class without a node, or closes a cycle.
    pub(super) fn new(graph: &Graph, choices: impl IntoIterator<Item = NodeId>) -> Option<Self> {
        let mut unvisited = graph.per_class(None);
        for node in choices {
            unvisited[graph.class(node)].get_or_insert(node);
        }
        let mut done = graph.per_class(false);
        let mut nodes = Vec::new();
        let mut path = vec![(None, graph.roots().iter())];
        while let Some((parent, children)) = path.last_mut() {
            if let Some(&child) = children.find(|&&child| !done[child]) {
                // A class on the path has given up its node, so a cycle fails here too.
                let node = unvisited[child].take()?;
                path.push((Some(node), graph.children(node).iter()));
            } else {
                if let Some(node) = *parent {
                    done[graph.class(node)] = true;
                    nodes.push(node);
                }
                path.pop();
            }
        }
        let cost = nodes.iter().map(|&node| graph.cost(node)).sum();
        Some(Self { nodes, cost })
    }
}
