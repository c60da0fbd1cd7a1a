//! Graphs that are empty, or on which a careless pass takes quadratic time.

use std::time::Duration;

use linsat::{BuiltInExtractor, ClassId, EGraphBuilder, ExtractionLimits};

use crate::extract;

fn classes(builder: &mut EGraphBuilder, count: usize) -> Vec<ClassId> {
    (0..count).map(|_| builder.add_class()).collect()
}

#[test]
fn a_graph_without_roots_costs_nothing() {
    for count in [0, 2] {
        let mut builder = EGraphBuilder::new();
        classes(&mut builder, count);
        let graph = builder.build().unwrap();
        for &extractor in BuiltInExtractor::ALL {
            let found = extract(&graph, extractor);
            assert_eq!((found.nodes, found.dag_cost), (vec![], 0.0), "{extractor}");
        }
    }
}

/// What each class needs is corrected by one class in each round, from the dear end, which is more
/// work than simplification may do. Until then, every class seems to need the cheap end.
#[test]
fn an_unfinished_analysis_of_a_cycle_rules_nothing_out() {
    const LENGTH: usize = 6000;
    let mut builder = EGraphBuilder::new();
    let chain = classes(&mut builder, LENGTH);
    let dear = builder.add_class();
    builder.add_node(dear, "dear", 1e6, []);
    builder.add_node(chain[0], "cheap", 1e5, []);
    builder.add_node(chain[LENGTH - 1], "end", 1.0, [dear]);
    for pair in chain.windows(2) {
        builder.add_node(pair[0], "up", 1.0, [pair[1]]);
        builder.add_node(pair[1], "down", 1.0, [pair[0]]);
    }
    builder.add_root(chain[1]);
    builder.add_root(dear);
    let limits = ExtractionLimits::new().with_work(0);
    let found = builder.build().unwrap().extract(BuiltInExtractor::Anytime, &limits).unwrap();
    assert_eq!(found.dag_cost, 1e6 + (LENGTH - 1) as f64);
}

#[test]
fn two_nodes_may_share_very_many_children() {
    let mut builder = EGraphBuilder::new();
    let leaves = classes(&mut builder, 20_000);
    for (&leaf, cost) in leaves.iter().zip([2.0].into_iter().chain(std::iter::repeat(1.0))) {
        builder.add_node(leaf, "leaf", cost, []);
    }
    let root = builder.add_class();
    builder.add_node(root, "dearer", 1.0, leaves[..leaves.len() - 1].iter().copied());
    builder.add_node(root, "cheaper", 1.0, leaves[1..].iter().copied());
    builder.add_root(root);
    let found = extract(&builder.build().unwrap(), BuiltInExtractor::Anytime);
    assert_eq!((found.dag_cost, found.optimal), (leaves.len() as f64, true));
}

#[test]
fn dag_greedy_stops_at_its_deadline_and_says_so() {
    let mut builder = EGraphBuilder::new();
    let root = builder.add_class();
    builder.add_node(root, "x", 1.0, []);
    builder.add_root(root);
    let graph = builder.build().unwrap();
    let fallbacks = |limits| graph.extract(BuiltInExtractor::DagGreedy, &limits).unwrap().fallbacks;
    assert_eq!(fallbacks(ExtractionLimits::new().with_time(Duration::ZERO)).len(), 1);
    assert!(fallbacks(ExtractionLimits::new().with_work(0)).is_empty());
}
