//! Extracting again with some forms pinned or forbidden.
//!
//! The explorer asks this for every alternative of a model, so only the values near a demand are
//! free to change. In a small program that is all of them.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use itertools::Itertools;

use super::atlas::{Atlas, Selection};
use super::forms::Form;
use crate::Result;
use crate::extract::{ClassId, Cost, Graph, Method, NodeId};

/// How many values of run time around the demands are free to change.
const WINDOW: usize = 96;
/// A hundredth of what `opt` may spend, on a window that is as much smaller than a model.
const WORK: u64 = 400_000;

/// That the program use a value and compute it in one form, or that it do without a form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Demand {
    pub(super) block: usize,
    pub(super) class: ClassId,
    pub(super) form: Form,
    pub(super) pins: bool,
}

/// A program to depart from.
pub(super) struct Base<'a> {
    atlas: &'a Atlas<'a>,
    pub(super) chosen: Vec<Option<NodeId>>,
    /// For each class the chosen node, or else the cheapest given the chosen ones. Has no cycle.
    pub(super) completion: Vec<Option<NodeId>>,
    /// For each class, its user on the way from the root that leaves the program least.
    via: Vec<Option<NodeId>>,
}

impl<'a> Base<'a> {
    pub(super) fn new(atlas: &'a Atlas<'a>, selection: &Selection) -> Self {
        let chosen = atlas.chosen(selection);
        Self { atlas, completion: completion(atlas, &chosen), via: ways_in(atlas, &chosen), chosen }
    }

    /// The cheapest program that meets `demands`, if the window around the last holds one.
    pub(super) fn meet(&self, demands: &[Demand]) -> Result<Option<Selection>> {
        let Atlas { graph, forms, .. } = self.atlas;
        let mut banned = vec![false; graph.nodes().len()];
        for &Demand { class, form, pins, .. } in demands {
            let nodes = if pins { graph.nodes_of(class) } else { forms.members(form) };
            nodes.iter().for_each(|&node| banned[node] |= (forms.of(node) == form) != pins);
        }
        let pinned = demands.iter().filter(|it| it.pins).map(|it| it.class).collect_vec();
        let is_free = self.window(demands.last().map(|it| it.class));
        let found = self.extract(&banned, &is_free, &pinned)?;
        if found.is_some() || pinned.is_empty() {
            return Ok(found);
        }
        // It was cheaper to compute the pinned values for nothing, so make the result need them.
        for &class in &pinned {
            let mut class = class;
            while let Some(user) = self.via[class] {
                let others = graph.nodes_of(graph.class(user)).iter();
                others.for_each(|&node| banned[node] |= !graph.children(node).contains(&class));
                class = graph.class(user);
            }
        }
        self.extract(&banned, &is_free, &pinned)
    }

    fn window(&self, centre: Option<ClassId>) -> Vec<bool> {
        let graph = &self.atlas.graph;
        let (mut is_free, mut queue) = (self.atlas.per_class(false), VecDeque::from_iter(centre));
        let mut left = WINDOW;
        while let Some(class) = queue.pop_front().filter(|_| left > 0) {
            if !std::mem::replace(&mut is_free[class], true) {
                left -= 1;
                let below = graph.nodes_of(class).iter().flat_map(|&node| graph.children(node));
                let above = graph.users(class).iter().map(|&node| graph.class(node));
                let near = below.copied().chain(above);
                queue.extend(near.filter(|&it| !is_free[it] && !self.atlas.is_constant(it)));
            }
        }
        is_free
    }

    /// `None` unless the result needs each of `pinned`.
    fn extract(
        &self,
        banned: &[bool],
        is_free: &[bool],
        pinned: &[ClassId],
    ) -> Result<Option<Selection>> {
        let graph = &self.atlas.graph;
        let (mut part, mut origins) = (Graph::new(), Vec::new());
        let (mut copies, mut pending) = (self.atlas.per_class(None), Vec::new());
        let mut copy = |part: &mut Graph, pending: &mut Vec<_>, class: ClassId| {
            *copies[class].get_or_insert_with(|| {
                let copy = part.add_class();
                pending.push((class, copy));
                copy
            })
        };
        for &root in graph.roots().iter().chain(pinned) {
            let root = copy(&mut part, &mut pending, root);
            part.add_root(root);
        }
        while let Some((class, at)) = pending.pop() {
            // The usual node goes first, since ties go to the earlier one.
            let usual = self.completion[class].filter(|node| !banned[node.index()]);
            let others = graph.nodes_of(class).iter().copied().filter(|&node| {
                (is_free[class.index()] || usual.is_none())
                    && Some(node) != usual
                    && !banned[node.index()]
            });
            for node in usual.into_iter().chain(others) {
                let children = graph.children(node).iter();
                let children = children.map(|&it| copy(&mut part, &mut pending, it)).collect_vec();
                part.add_node(at, graph.cost(node), children);
                origins.push(node);
            }
        }
        let Some(extraction) = Method::default().with_work(WORK).run(&part, None)? else {
            return Ok(None);
        };
        let nodes = extraction.order().iter().map(|&node| origins[node]).collect_vec();
        let mut is_needed = self.atlas.per_class(false);
        graph.roots().iter().for_each(|&root| is_needed[root] = true);
        for &node in nodes.iter().rev() {
            if is_needed[graph.class(node)] {
                graph.children(node).iter().for_each(|&child| is_needed[child] = true);
            }
        }
        let is_whole = pinned.iter().all(|&class| is_needed[class]);
        Ok(is_whole.then(|| self.in_order(&nodes)))
    }

    /// `nodes` as a walk from the root finishes them, so that equal programs are equal lists.
    fn in_order(&self, nodes: &[NodeId]) -> Selection {
        let graph = &self.atlas.graph;
        let mut unvisited = self.atlas.per_class(None);
        nodes.iter().for_each(|&node| unvisited[graph.class(node)] = Some(node));
        let (mut nodes, mut path) = (Vec::new(), vec![(None, graph.roots().iter())]);
        while let Some((parent, children)) = path.last_mut() {
            if let Some(node) = children.find_map(|&child| unvisited[child].take()) {
                path.push((Some(node), graph.children(node).iter()));
            } else {
                nodes.extend(*parent);
                path.pop();
            }
        }
        Selection { nodes, is_written: false }
    }
}

/// Knuth's shortest trees, with what is chosen for free.
fn completion(atlas: &Atlas<'_>, chosen: &[Option<NodeId>]) -> Vec<Option<NodeId>> {
    let graph = &atlas.graph;
    let (mut best, mut totals) = (atlas.per_class(None), atlas.per_class(Cost::ZERO));
    let mut waiting = graph.nodes().map(|node| graph.children(node).len()).collect_vec();
    let leaves = graph.nodes().filter(|&node| waiting[node] == 0);
    let leaves = leaves.map(|node| Reverse((Some(graph.cost(node)), node)));
    let free = chosen.iter().flatten().map(|&node| Reverse((None, node)));
    let mut ready: BinaryHeap<_> = free.chain(leaves).collect();
    while let Some(Reverse((total, node))) = ready.pop() {
        let class = graph.class(node);
        if best[class].is_none() {
            (best[class], totals[class]) = (Some(node), total.unwrap_or_default());
            for &user in graph.users(class) {
                waiting[user] -= 1;
                if waiting[user] == 0 {
                    let below: Cost = graph.children(user).iter().map(|&it| totals[it]).sum();
                    ready.push(Reverse((Some(graph.cost(user) + below), user)));
                }
            }
        }
    }
    best
}

/// Shortest paths from the root, along chosen nodes where possible, and else along written ones.
fn ways_in(atlas: &Atlas<'_>, chosen: &[Option<NodeId>]) -> Vec<Option<NodeId>> {
    let graph = &atlas.graph;
    let (mut via, mut seen) = (atlas.per_class(None), atlas.per_class(false));
    let mut queue: BinaryHeap<_> = graph.roots().iter().map(|&it| Reverse((0, it, None))).collect();
    while let Some(Reverse((distance, class, user))) = queue.pop() {
        if !std::mem::replace(&mut seen[class], true) {
            via[class] = user;
            for &node in graph.nodes_of(class) {
                let step = match () {
                    () if chosen[class.index()] == Some(node) => 0,
                    () if atlas.names[class].written.contains_key(&node) => 1,
                    () => 3,
                };
                let children = graph.children(node).iter().filter(|&&child| !seen[child]);
                queue.extend(children.map(|&it| Reverse((distance + step, it, Some(node)))));
            }
        }
    }
    via
}
