//! Costs of extreme sizes, and graphs on which greedy choices are poor.

use fastrand::Rng;
use linsat::{BuiltInExtractor, EGraph, EGraphBuilder, ExtractionLimits};

use crate::{PROVERS, extract};

/// The root costs `root` and needs two classes. Each has a leaf of its own for `apart`, or uses one
/// that they share for `shared`, or has a leaf for `decoy`.
fn diamond(root: f64, apart: f64, shared: f64, decoy: f64) -> EGraph {
    let mut builder = EGraphBuilder::new();
    let [top, left, right, common] = [(); 4].map(|()| builder.add_class());
    builder.add_node(top, "top", root, [left, right]);
    builder.add_node(common, "common", shared, []);
    for class in [left, right] {
        builder.add_node(class, "decoy", decoy, []);
        builder.add_node(class, "apart", apart, []);
        builder.add_node(class, "share", 0.0, [common]);
    }
    builder.add_root(top);
    builder.build().unwrap()
}

#[test]
fn a_huge_cost_that_can_be_avoided_does_not_blur_tiny_ones() {
    for (unit, decoy) in [(1e-9, 1e18), (1e-300, f64::MAX), (1e18, f64::INFINITY), (5e-324, 1.0)] {
        let graph = diamond(0.0, 2.0 * unit, 3.0 * unit, decoy);
        for extractor in PROVERS {
            let found = extract(&graph, extractor);
            assert_eq!((found.dag_cost, found.optimal), (3.0 * unit, true), "{extractor}");
        }
        assert_eq!(extract(&graph, BuiltInExtractor::TreeGreedy).dag_cost, 4.0 * unit);
    }
}

#[test]
fn no_proof_is_claimed_where_huge_costs_cancel_and_hide_tiny_ones() {
    let mut builder = EGraphBuilder::new();
    let [root, gain] = [(); 2].map(|()| builder.add_class());
    let small = builder.add_class();
    builder.add_node(root, "root", 1e18, [gain, small]);
    builder.add_node(gain, "gain", -1e18, []);
    builder.add_node(small, "dearer", 2e-9, []);
    builder.add_node(small, "cheaper", 1e-9, []);
    builder.add_root(root);
    let found = extract(&builder.build().unwrap(), BuiltInExtractor::Exact);
    assert!(!found.optimal && found.lower_bound.unwrap() <= 1e-9 && found.dag_cost >= 1e-9);
}

#[test]
fn costs_that_are_no_numbers_or_overflow_are_errors() {
    for cost in [f64::NAN, f64::NEG_INFINITY] {
        let mut builder = EGraphBuilder::new();
        let class = builder.add_class();
        builder.add_node(class, "x", cost, []);
        assert_eq!(builder.build().unwrap_err().message(), format!("node `0.0` costs {cost}"));
    }
    let graph = diamond(f64::MAX, f64::MAX, f64::MAX, f64::MAX);
    let error = graph.extract(BuiltInExtractor::Anytime, &ExtractionLimits::new()).unwrap_err();
    assert!(error.message().contains("overflows"), "{error}");
}

/// Each variable is a class whose two nodes need the clauses that they satisfy, which cost -1.
#[test]
fn local_search_satisfies_a_satisfiable_formula() {
    const VARIABLES: usize = 60;
    const CLAUSES: usize = 400;
    let mut rng = Rng::with_seed(1);
    let hidden: Vec<_> = (0..VARIABLES).map(|_| rng.usize(..2)).collect();
    let mut builder = EGraphBuilder::new();
    let mut satisfied = vec![[Vec::new(), Vec::new()]; VARIABLES];
    for _ in 0..CLAUSES {
        let clause = builder.add_class();
        builder.add_node(clause, "clause", -1.0, []);
        let [a, b] = [(); 2].map(|()| rng.usize(..VARIABLES));
        satisfied[a][hidden[a]].push(clause);
        satisfied[b][rng.usize(..2)].push(clause);
    }
    for values in satisfied {
        let variable = builder.add_class();
        for clauses in values {
            builder.add_node(variable, "value", 0.0, clauses);
        }
        builder.add_root(variable);
    }
    let found = extract(&builder.build().unwrap(), BuiltInExtractor::Anytime);
    assert_eq!((found.dag_cost, found.optimal), (-(CLAUSES as f64), true));
}

/// Too large for brute force, so the two kinds of proof check each other.
#[test]
fn the_search_and_the_solver_agree_on_set_covers() {
    for seed in 0..4 {
        let mut rng = Rng::with_seed(seed);
        let mut builder = EGraphBuilder::new();
        let sets: Vec<_> = (0..60).map(|_| builder.add_class()).collect();
        for &set in &sets {
            builder.add_node(set, "set", f64::from(rng.u8(5..40)), []);
        }
        for _ in 0..40 {
            let element = builder.add_class();
            for &set in rng.choose_multiple(&sets, 5) {
                builder.add_node(element, "in", 0.0, [set]);
            }
            builder.add_root(element);
        }
        let graph = builder.build().unwrap();
        let results = PROVERS.map(|it| extract(&graph, it)).map(|it| (it.dag_cost, it.optimal));
        assert_eq!(results, [(results[0].0, true); 3], "seed {seed}");
    }
}

/// Covers with equally many sets differ by a few parts in 10¹⁰.
#[test]
fn a_proof_tells_near_ties_apart() {
    for seed in 0..24 {
        let mut rng = Rng::with_seed(seed);
        let mut builder = EGraphBuilder::new();
        let sets: Vec<_> = (0..12).map(|_| builder.add_class()).collect();
        for &set in &sets {
            builder.add_node(set, "set", 1e10 + f64::from(rng.u8(..20)), []);
        }
        for _ in 0..12 {
            let element = builder.add_class();
            for &set in rng.choose_multiple(&sets, 3) {
                builder.add_node(element, "in", f64::from(rng.u8(..4)), [set]);
            }
            builder.add_root(element);
        }
        let graph = builder.build().unwrap();
        let [exact, ilp] =
            [BuiltInExtractor::Exact, BuiltInExtractor::Ilp].map(|it| extract(&graph, it));
        assert_eq!((ilp.dag_cost, ilp.lower_bound), (exact.dag_cost, exact.lower_bound), "{seed}");
    }
}
