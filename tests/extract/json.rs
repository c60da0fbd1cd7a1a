//! Reading and writing `egraph-serialize` JSON.

use linsat::{BuiltInExtractor, EGraph, Options, Program};

use crate::extract;

fn read(text: &str) -> linsat::Result<EGraph> {
    EGraph::from_json("g.json", text.as_bytes(), &[])
}

fn written(graph: &EGraph) -> String {
    let mut text = Vec::new();
    graph.write_json(&mut text).unwrap();
    String::from_utf8(text).unwrap()
}

#[test]
fn the_dialects_of_other_tools_are_read() {
    let graph = read(
        r#"{"comment": "Infinity \" Infinity", "root_eclasses": [7],
            "class_data": {"x": {"type": "i64", "let": "v"}, "gone": {}},
            "nodes": {
              "x\u0031": {"op": "Infinity", "eclass": "x"},
              "subsumed": {"op": "a", "eclass": "7", "cost": 0, "subsumed": true},
              "null": {"op": "b", "eclass": "7", "cost": null},
              "python": {"op": "c", "eclass": "7", "cost": Infinity},
              "huge": {"op": "d", "eclass": "7", "cost": 1e999},
              "add": {"op": "+", "eclass": 7, "cost": 0.1, "children": ["x1", "x"]}}}"#,
    )
    .unwrap();
    for graph in [&graph, &read(&written(&graph)).unwrap()] {
        let found = extract(graph, BuiltInExtractor::Anytime);
        let names: Vec<_> = found.nodes.iter().map(|&node| graph.node_name(node)).collect();
        assert_eq!((names, found.dag_cost, found.tree_cost), (vec!["x1", "add"], 1.1, 2.1));
        assert_eq!(graph.op(found.nodes[0]), "Infinity");
        assert_eq!(graph.class_type(graph.class(found.nodes[0])), Some("i64"));
    }
}

/// `^` marks the place that the error must point at, where it has one.
#[test]
fn malformed_files_get_a_cause_and_a_place() {
    for (marked, cause) in [
        ("^", "not JSON: EOF"),
        ("f^unc.func", "not JSON"),
        ("^3", "expected an e-graph"),
        ("{^}", "missing field `nodes`"),
        (r#"{"nodes": {"a": {"op": "x"^}}}"#, "missing field `eclass`"),
        (r#"{"nodes": {"a": {"eclass": ^[]}}}"#, "expected an id"),
        (r#"{"nodes": {"a": {"eclass": "A", "cost": ^"low"}}}"#, "expected a cost"),
        (r#"{"nodes": {"a": {"eclass": "A", "cost": ^-Infinity}}}"#, "minus infinity"),
        (r#"{"nodes": {"a": {"eclass": "A", "children": [^"b"]}}}"#, r#"no node has the id "b""#),
        (r#"{"nodes": {"a": {"eclass": "A"}, ^"a": {"eclass": "B"}}}"#, "two nodes have the id"),
        (r#"{"nodes": {}, "root_eclasses": [^"A"]}"#, "no node is in the root e-class `A`"),
        (r#"{"nodes": {"a": {"eclass": "A"}}}"#, "g.json: the e-graph has no `root_eclasses`"),
        (
            r#"{"nodes": {"a": {"eclass": "A", "children": ["a"]}}, "root_eclasses": ["A"]}"#,
            "g.json: root e-class `A` cannot be computed",
        ),
    ] {
        let error = read(&marked.replace('^', "")).unwrap_err();
        assert!(error.message().contains(cause), "{marked}: {error}");
        assert_eq!(error.line_and_column(), marked.find('^').map(|at| (1, at + 1)), "{error}");
    }
}

#[test]
fn an_exported_egraph_has_the_optimum_that_the_optimizer_finds() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/linear_attention.mlir");
    let (program, options) = (Program::open(path).unwrap(), Options::new());
    let (_, report) = program.optimize(&options).unwrap();
    let graph = program.egraph(&options).unwrap();
    let text = written(&graph);
    let again = read(&text).unwrap();
    assert_eq!(written(&again), text);
    assert!(again.classes().all(|class| again.class_type(class).is_some()));

    let is_near = |a: f64, b: f64| (a - b).abs() <= 1e-9 * b;
    let found = extract(&again, BuiltInExtractor::Exact);
    assert!(found.optimal && is_near(found.dag_cost, report.cost_after));
    let source = graph.incumbent().unwrap().iter().map(|&node| graph.cost(node)).sum();
    assert!(is_near(source, report.cost_before));
}
