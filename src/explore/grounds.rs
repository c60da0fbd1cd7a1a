//! The equalities on which a leap in a derivation rests.
//!
//! Where no order of rewrites is found, the rules can still be named. All the nodes of one class
//! that the leap involves are joined by the earliest equalities that do so, and the nodes that those
//! spell out are involved in their turn.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::atlas::{Atlas, Tree};
use crate::extract::NodeId;

/// The places in the atlas, in order, of what proves those of `nodes` equal that share a class.
pub(super) fn grounds(atlas: &Atlas<'_>, mut nodes: Vec<NodeId>) -> Vec<usize> {
    let (mut trees, mut grounds) = (FxHashMap::default(), BTreeSet::new());
    while let Some(mut node) = nodes.pop() {
        let tree = trees.entry(atlas.graph.class(node)).or_insert_with(|| earliest(atlas, node));
        while let Some(Some((equality, nearer))) = tree.remove(&node) {
            grounds.insert(equality);
            nodes.extend(atlas.equalities[equality].sides.iter().flat_map(Tree::nodes));
            node = nearer;
        }
    }
    grounds.into_iter().collect()
}

/// Prim's tree over the class of `root`: for each other node, an equality and its nearer end.
fn earliest(atlas: &Atlas<'_>, root: NodeId) -> FxHashMap<NodeId, Option<(usize, NodeId)>> {
    let links = atlas.equalities_in[atlas.graph.class(root)].iter().flat_map(|&equality| {
        let [a, b] = atlas.equalities[equality].sides.each_ref().map(Tree::root);
        [(a, (equality, b)), (b, (equality, a))]
    });
    let (mut links, mut tree) = (links.into_group_map(), FxHashMap::default());
    let mut queue = BinaryHeap::from([Reverse((None, root))]);
    while let Some(Reverse((link, node))) = queue.pop() {
        tree.entry(node).or_insert(link);
        let onward = links.remove(&node).unwrap_or_default().into_iter();
        queue.extend(onward.map(|(equality, far)| Reverse((Some((equality, node)), far))));
    }
    tree
}
