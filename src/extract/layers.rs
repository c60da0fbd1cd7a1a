//! The strongly connected components of a graph, in an order that keeps the cuts narrow.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::mem::take;

use super::graph::{ClassId, Classes, Graph};

/// The classes that the roots reach, grouped so that every cycle stays within one layer and every
/// other edge leads to a later layer.
pub(super) struct Layers {
    pub(super) members: Vec<Classes>,
    /// The layer of each class, or `None` if no root reaches it.
    pub(super) of: Vec<Option<usize>>,
}

impl Layers {
    pub(super) fn new(graph: &Graph) -> Self {
        let mut members = components(graph);
        members.reverse();
        Self::from_members(graph, members)
    }

    /// Orders the layers so that few classes wait at each cut: depth first, or as the classes are
    /// numbered, whichever is narrower. The numbers can preserve an order that was found earlier,
    /// with the help of edges that simplification has since removed.
    pub(super) fn narrow(graph: &Graph) -> Self {
        let Self { mut members, of } = Self::new(graph);
        let mut below = vec![Vec::new(); members.len()];
        // A stand-in for the number of descendants: the most edges that leave any one path.
        let mut bulk = vec![0; members.len()];
        for (this, classes) in members.iter().enumerate().rev() {
            let children = classes.iter().flat_map(|&class| graph.successors(class));
            below[this].extend(children.filter_map(|child| of[child]).filter(|&it| it != this));
            // Depth first takes the last child first. That should be the slightest, such as a
            // weight, which would otherwise wait at every cut down to the input.
            below[this].sort_unstable_by_key(|&it| (Reverse(bulk[it]), it));
            below[this].dedup();
            bulk[this] = below[this].first().map_or(0, |&it| bulk[it] + below[this].len());
        }
        let depth_first = schedule(&below, |_, arrival| arrival);
        let numbered = schedule(&below, |layer, _| Reverse(members[layer].iter().min()));
        let (_, order) = depth_first.min(numbered);
        Self::from_members(graph, order.iter().map(|&it| take(&mut members[it])).collect())
    }

    fn from_members(graph: &Graph, members: Vec<Classes>) -> Self {
        let mut of = graph.per_class(None);
        for (layer, classes) in members.iter().enumerate() {
            classes.iter().for_each(|&class| of[class] = Some(layer));
        }
        Self { members, of }
    }
}

/// Sorts a DAG parents first, preferring the ready vertex with the highest `priority(vertex, order
/// of arrival)`. Returns the total width of the cuts, and the order.
fn schedule<P: Ord>(
    below: &[Vec<usize>],
    priority: impl Fn(usize, usize) -> P,
) -> (usize, Vec<usize>) {
    let mut parents = vec![0; below.len()];
    below.iter().flatten().for_each(|&child| parents[child] += 1);
    let sources = (0..below.len()).filter(|&it| parents[it] == 0);
    let mut ready: BinaryHeap<_> = sources.map(|it| (priority(it, 0), it)).collect();
    let mut waits_since = vec![None; below.len()];
    let (mut width, mut order) = (0, Vec::new());
    while let Some((_, this)) = ready.pop() {
        width += waits_since[this].map_or(0, |since| order.len() - since);
        for &child in &below[this] {
            waits_since[child].get_or_insert(order.len());
            parents[child] -= 1;
            if parents[child] == 0 {
                ready.push((priority(child, order.len() + ready.len() + 1), child));
            }
        }
        order.push(this);
    }
    (width, order)
}

/// Tarjan's algorithm, with an explicit stack. The components come children first.
fn components(graph: &Graph) -> Vec<Classes> {
    const CLOSED: usize = usize::MAX;
    let mut components = Vec::new();
    let mut open: Vec<ClassId> = Vec::new();
    // For a visited class, the lowest position in `open` that it is known to reach.
    let mut low = graph.per_class(None);
    let mut path = Vec::new();
    for &root in graph.roots() {
        let mut next = Some(root);
        loop {
            if let Some(class) = next.filter(|&class| low[class].is_none()) {
                low[class] = Some(open.len());
                path.push((class, open.len(), graph.successors(class)));
                open.push(class);
            }
            let Some((class, position, children)) = path.last_mut() else { break };
            if let Some(child) = next {
                low[*class] = low[*class].min(low[child]);
            }
            next = children.next();
            if next.is_none() {
                next = Some(*class);
                if low[*class] == Some(*position) {
                    let members: Classes = open.drain(*position..).collect();
                    members.iter().for_each(|&member| low[member] = Some(CLOSED));
                    components.push(members);
                }
                path.pop();
            }
        }
    }
    components
}
