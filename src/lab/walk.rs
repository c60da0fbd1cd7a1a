//! A random walk over the programs of an e-graph, one change of a term at a time.
//!
//! No costs make extraction choose a program that does all that another does and more. A walk
//! reaches those too.

use fastrand::Rng;

use crate::extract::{ClassId, Graph, NodeId};

/// A node for each class that can be computed, with no cycle among them.
pub(super) struct Walk<'a> {
    graph: &'a Graph,
    chosen: Vec<Option<NodeId>>,
}

impl<'a> Walk<'a> {
    /// Starts from `program`, whose nodes come children first. Other classes get random nodes.
    pub(super) fn new(graph: &'a Graph, program: &[NodeId], rng: &mut Rng) -> Self {
        let mut chosen = vec![None; graph.classes().len()];
        let mut missing: Vec<_> = graph.nodes().map(|node| graph.children(node).len()).collect();
        let mut ready: Vec<_> = graph.nodes().filter(|&node| missing[node] == 0).collect();
        let mut given = program.iter().copied();
        while let Some(node) = given
            .next()
            .or_else(|| (!ready.is_empty()).then(|| ready.swap_remove(rng.usize(..ready.len()))))
        {
            let class = graph.class(node);
            if chosen[class].is_none() {
                chosen[class] = Some(node);
                for &user in graph.users(class) {
                    missing[user] -= 1;
                    ready.extend((missing[user] == 0).then_some(user));
                }
            }
        }
        Self { graph, chosen }
    }

    /// The nodes that `roots` need, children first, if they can all be computed.
    fn needed(&self, roots: &[ClassId]) -> Option<Vec<NodeId>> {
        let (mut order, mut seen) = (Vec::new(), vec![false; self.chosen.len()]);
        let mut stack: Vec<_> = roots.iter().map(|&class| (class, false)).collect();
        while let Some((class, is_done)) = stack.pop() {
            let node = self.chosen[class]?;
            if is_done {
                order.push(node);
            } else if !std::mem::replace(&mut seen[class], true) {
                stack.push((class, true));
                stack.extend(self.graph.children(node).iter().map(|&child| (child, false)));
            }
        }
        Some(order)
    }

    /// The nodes of the program, children first.
    pub(super) fn program(&self) -> Vec<NodeId> {
        self.needed(self.graph.roots()).unwrap_or_default()
    }

    /// Computes one value of the program in another way, unless that would close a cycle.
    pub(super) fn step(&mut self, rng: &mut Rng) -> Option<()> {
        let graph = self.graph;
        let classes = self.program().into_iter().map(|node| graph.class(node));
        let open: Vec<_> = classes.filter(|&class| graph.nodes_of(class).len() > 1).collect();
        let class = rng.choice(open)?;
        let node = *rng.choice(graph.nodes_of(class))?;
        if self.needed(graph.children(node))?.iter().all(|&below| graph.class(below) != class) {
            self.chosen[class] = Some(node);
        }
        Some(())
    }
}
