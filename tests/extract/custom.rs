//! Extractors from outside the crate, which may be wrong or late.

use std::sync::{Arc, Barrier};
use std::time::Duration;

use linsat::{
    EGraph, EGraphBuilder, ExtractionLimits, Extractor, ExtractorError, NodeId, Options, Program,
    Selection,
};

struct Custom<F>(F);

impl<F> Extractor for Custom<F>
where
    F: Fn(&EGraph) -> Result<Selection, ExtractorError> + Send + Sync + 'static,
{
    fn name(&self) -> &str {
        "mine"
    }

    fn select(&self, graph: &EGraph, _: &ExtractionLimits) -> Result<Selection, ExtractorError> {
        self.0(graph)
    }
}

/// Two classes, each of which is a leaf or uses the other. The optimum is 3.
fn graph() -> (EGraph, [NodeId; 5]) {
    let mut builder = EGraphBuilder::new();
    let [a, b] = [(); 2].map(|()| builder.add_class());
    let nodes = [
        builder.add_node(a, "a", 5.0, []),
        builder.add_node(a, "f", 1.0, [b]),
        builder.add_node(b, "b", 2.0, []),
        builder.add_node(b, "g", 1.0, [a]),
        builder.add_node(b, "never", f64::INFINITY, []),
    ];
    builder.add_root(a);
    (builder.build().unwrap(), nodes)
}

#[test]
fn a_wrong_choice_or_claim_is_an_error() {
    let (graph, [a, f, b, g, never]) = graph();
    let mut other = EGraphBuilder::new();
    let class = other.add_class();
    let foreign = [(); 6].map(|()| other.add_node(class, "x", 1.0, []))[5];
    for (selection, complaint) in [
        (Selection::new([f]), "chose no node of e-class `1`"),
        (Selection::new([f, g]), "chose a cycle through e-class `0`"),
        (Selection::new([a, f, b]), "chose two nodes of e-class `0`"),
        (Selection::new([f, never]), "chose a node of infinite cost in e-class `1`"),
        (Selection::new([foreign]), "chose a node of another e-graph"),
        (Selection::new([a]).proven_optimal(), "claims that no choice is below 5, but one costs 3"),
        (
            Selection::new([f, b]).with_lower_bound(f64::INFINITY),
            "claims that no choice is below inf, but one costs 3",
        ),
    ] {
        let extractor = Custom(move |_: &EGraph| Ok(selection.clone()));
        let error = graph.extract(extractor, &ExtractionLimits::new()).unwrap_err();
        assert_eq!(error.message(), format!("extractor `mine` {complaint}"));
    }
}

#[test]
fn nodes_that_the_roots_do_not_need_are_dropped() {
    let (graph, [a, _, b, ..]) = graph();
    let extractor = Custom(move |_: &EGraph| Ok(Selection::new([b, a]).with_lower_bound(1.0)));
    let found = graph.extract(extractor, &ExtractionLimits::new()).unwrap();
    assert_eq!((found.nodes, found.dag_cost, found.lower_bound), (vec![a], 5.0, Some(1.0)));
    assert!(!found.optimal);
}

#[test]
fn an_extractor_that_ignores_its_deadline_is_left_behind() {
    let (graph, [a, f, b, ..]) = graph();
    let barrier = Arc::new(Barrier::new(2));
    let waiting = Arc::clone(&barrier);
    let stuck = Custom(move |_: &EGraph| {
        waiting.wait();
        Ok(Selection::new([a]))
    });
    let found = graph.extract(stuck, &ExtractionLimits::new().with_time(Duration::ZERO)).unwrap();
    barrier.wait();
    assert_eq!((found.nodes, found.optimal), (vec![b, f], false));
    assert_eq!(found.fallbacks, ["`mine` had no result in time; this is a greedy choice"]);
}

#[test]
fn the_optimizer_reports_the_failure_of_its_extractor() {
    let program: Program = "func.func @f(%x: i32) -> i32 { return %x : i32 }".parse().unwrap();
    let options = Options::new().extractor(Custom(|_: &EGraph| Err("out of luck".into())));
    let error = program.optimize(&options).unwrap_err();
    assert_eq!(error.message(), "extractor `mine` failed: out of luck");
}
