//! A complete, acyclic choice of nodes.

use super::graph::{ClassId, Cost, Graph, NodeId};

/// One node for each class that the roots need, children first.
#[derive(Clone, Debug)]
pub(crate) struct Plan {
    pub(crate) nodes: Vec<NodeId>,
    pub(crate) cost: Cost,
}

/// Why some choices are not a plan.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Flaw {
    /// The class is needed, and has no node.
    Missing(ClassId),
    /// The class needs itself.
    Cycle(ClassId),
}

impl Plan {
    /// Gives each class the first of its nodes in `choices`, and keeps what the roots need.
    /// Returns `None` if that leaves a needed class without a node, or closes a cycle.
    pub(crate) fn new(graph: &Graph, choices: impl IntoIterator<Item = NodeId>) -> Option<Self> {
        Self::checked(graph, choices).ok()
    }

    /// As [`Self::new`], with the reason for a failure.
    pub(crate) fn checked(
        graph: &Graph,
        choices: impl IntoIterator<Item = NodeId>,
    ) -> Result<Self, Flaw> {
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
                let Some(node) = unvisited[child].take() else {
                    let mut above = path.iter().filter_map(|&(node, _)| node);
                    let is_cycle = above.any(|node| graph.class(node) == child);
                    return Err(if is_cycle { Flaw::Cycle(child) } else { Flaw::Missing(child) });
                };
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
        Ok(Self { nodes, cost })
    }
}
