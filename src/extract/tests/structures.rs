//! The data structures that proofs rest on, against plain ones, at sizes beyond brute force.

use std::collections::BTreeSet;
use std::ops::Range;

use super::*;
use crate::extract::sets::{Set, Sets};

#[test]
fn persistent_sets_hold_and_weigh_what_plain_ones_do() {
    for count in [1, 64, 65, 300] {
        let (rng, mut graph) = (&mut Rng::with_seed(count), Graph::new());
        let classes: Vec<_> = (0..count).map(|_| graph.add_class()).collect();
        let weight = |class: &ClassId| Cost::new(class.index() as u64 * 7 + 2);
        let (mut sets, mut known) = (Sets::new(&graph), vec![(Set::EMPTY, BTreeSet::new())]);
        for _ in 0..400 {
            let [(a, in_a), (b, in_b)] = [(); 2].map(|()| rng.choice(&known).unwrap());
            assert_eq!(sets.weight_of_union([*a, *b]), (in_a | in_b).iter().map(weight).sum());
            let (mut set, mut members) = match rng.bool() {
                true => (sets.union([*a, *b]), in_a | in_b),
                false => (sets.intersection(*a, *b), in_a & in_b),
            };
            for _ in 0..rng.usize(..6) {
                let class = *rng.choice(&classes).unwrap();
                set = sets.insert(set, class, weight(&class));
                members.insert(class);
            }
            assert!(graph.classes().all(|it| sets.contains(set, it) == members.contains(&it)));
            assert_eq!(sets.weight(set), members.iter().map(weight).sum());
            assert_eq!(set == Set::EMPTY, members.is_empty());
            known.push((set, members));
        }
    }
}

/// A forest has one bit for each leaf, in several words.
#[test]
fn shared_leaves_among_many_make_a_graph_no_forest() {
    let with_shared = |shared: Range<usize>| {
        let mut graph = Graph::new();
        let leaves: Vec<_> = (0..128).map(|_| op(&mut graph, 1, &[])).collect();
        for children in [&leaves, &leaves[shared]] {
            let root = op(&mut graph, 1, children);
            graph.add_root(root);
        }
        forest::shares_nothing(&graph, &mut Budget::unlimited())
    };
    assert!(with_shared(0..0));
    assert!(!(0..128).map(|at| at..at + 1).chain(std::iter::once(0..128)).any(with_shared));
}

/// A bound on the rounded graph must hold for the real one.
#[test]
fn a_negative_cost_is_rounded_down_however_tiny_it_is() {
    let mut graph = Graph::new();
    let leaf = op(&mut graph, 0, &[]);
    let root = op(&mut graph, 0, &[leaf]);
    graph.add_root(root);
    alternative(&mut graph, leaf, 0, &[]);
    let scale = Scale::apply(&mut graph, &[-1e-300, 1e300, 0.0]).unwrap();
    assert!(scale.real(Cost::ZERO) <= -1e-300);
    let [tiny, zero] = [0, 1].map(|at| graph.cost(graph.nodes_of(leaf)[at]));
    assert!(tiny < zero);
}
