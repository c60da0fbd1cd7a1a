//! Large-neighbourhood search: keep most of a plan, and solve for the rest exactly.

use std::collections::VecDeque;

use fastrand::Rng;

use super::graph::{Graph, NodeId};
use super::plan::Plan;

/// The number of a plan's classes that the first neighbourhood frees.
const FIRST_SIZE: usize = 12;

/// Draws neighbourhoods, as large as can be solved quickly.
pub(super) struct Neighbourhoods {
    rng: Rng,
    size: usize,
}

impl Neighbourhoods {
    pub(super) fn new(seed: u64) -> Self {
        Self { rng: Rng::with_seed(seed), size: FIRST_SIZE }
    }

    /// The nodes of a problem in which only some related classes of `plan` may change.
    /// They are drawn from `viable` and `plan`, in a random order, so that ties fall anew.
    pub(super) fn draw(&mut self, graph: &Graph, viable: &[NodeId], plan: &Plan) -> Vec<NodeId> {
        let mut kept = graph.per_class(None);
        plan.nodes.iter().for_each(|&node| kept[graph.class(node)] = Some(node));
        let mut is_planned = graph.per_node(|_| false);
        plan.nodes.iter().for_each(|&node| is_planned[node] = true);

        // Breadth first along the edges of the plan, so that a class is freed along with its users,
        // and by a random edge of the graph, which leads to the classes that could share with it.
        let mut seen = graph.per_class(false);
        let mut queue = VecDeque::new();
        let mut left = self.size.min(plan.nodes.len());
        while left > 0 {
            let anywhere = || graph.class(plan.nodes[self.rng.usize(..plan.nodes.len())]);
            let class = queue.pop_front().unwrap_or_else(anywhere);
            if std::mem::replace(&mut seen[class], true) {
                continue;
            }
            if let Some(node) = kept[class].take() {
                left -= 1;
                let users = graph.users(class).iter().filter(|&&user| is_planned[user]);
                users.for_each(|&user| queue.push_front(graph.class(user)));
                queue.extend(graph.children(node));
            }
            queue.extend(self.rng.choice(graph.users(class)).map(|&user| graph.class(user)));
            let other = self.rng.choice(graph.nodes_of(class));
            queue.extend(other.and_then(|&node| self.rng.choice(graph.children(node))));
        }

        let mut nodes = plan.nodes.clone();
        nodes.extend(
            viable.iter().filter(|&&it| !is_planned[it] && kept[graph.class(it)].is_none()),
        );
        self.rng.shuffle(&mut nodes);
        nodes
    }

    /// Makes the next neighbourhood larger if the last was solved, and smaller if not.
    pub(super) fn adapt(&mut self, was_solved: bool, plan: &Plan) {
        let size = if was_solved { self.size + self.size / 8 + 1 } else { self.size * 3 / 4 };
        self.size = size.min(plan.nodes.len()).max(2);
    }
}
