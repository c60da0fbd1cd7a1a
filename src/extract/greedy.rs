//! Bottom-up choices, each made without regard to the users of its class.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::graph::{Cost, Graph, NodeId};
use super::sets::{Set, Sets};

/// Gives each class the node whose DAG is cheapest, given the choices below it. Children first.
pub(super) fn cheapest_dags(graph: &Graph) -> Vec<NodeId> {
    let mut sets = Sets::new(graph);
    let mut dags = graph.per_class(Set::EMPTY);
    let mut missing = graph.per_node(|node| graph.children(node).len());
    let leaves = graph.nodes().filter(|&node| missing[node] == 0);
    let mut queue: BinaryHeap<Reverse<(Cost, NodeId)>> =
        leaves.map(|node| Reverse((graph.cost(node), node))).collect();
    let mut chosen = Vec::new();
    while let Some(Reverse((_, node))) = queue.pop() {
        let class = graph.class(node);
        if dags[class] != Set::EMPTY {
            continue;
        }
        let below = sets.union(graph.children(node).iter().map(|&child| dags[child]));
        dags[class] = sets.insert(below, class, graph.cost(node));
        chosen.push(node);
        for &user in graph.users(class) {
            missing[user] -= 1;
            if missing[user] == 0 && dags[graph.class(user)] == Set::EMPTY {
                let below = sets.weight_of_union(graph.children(user).iter().map(|&c| dags[c]));
                queue.push(Reverse((graph.cost(user) + below, user)));
            }
        }
    }
    chosen
}
