//! What the tests of extraction share: random graphs, brute force, and the check of a result.

mod covers;
mod known;
mod limits;
mod small;
mod structures;

use fastrand::Rng;

use super::budget::Budget;
use super::search::{Outcome, Problem, Step, Tactics};
use super::*;

fn extract(graph: &Graph, incumbent: Option<&[NodeId]>, work: u64) -> Option<Extraction> {
    Method::default().with_work(work).run(graph, incumbent).unwrap()
}

/// Adds a class with a single node.
fn op(graph: &mut Graph, cost: u64, children: &[ClassId]) -> ClassId {
    let class = graph.add_class();
    alternative(graph, class, cost, children);
    class
}

fn alternative(graph: &mut Graph, class: ClassId, cost: u64, children: &[ClassId]) -> NodeId {
    graph.add_node(class, Cost::new(cost), children.iter().copied())
}

/// Runs the extractor, and checks that its result is a program that costs what it claims.
fn checked(graph: &Graph, incumbent: Option<&[NodeId]>, budget: u64) -> Option<Extraction> {
    let result = extract(graph, incumbent, budget)?;
    let mut computed = graph.per_class(None);
    for &node in result.order() {
        assert!(graph.children(node).iter().all(|&child| computed[child].is_some()));
        assert_eq!(computed[graph.class(node)].replace(node), None);
    }
    assert!(graph.roots().iter().all(|&root| computed[root].is_some()));

    let mut used = graph.per_class(false);
    let children = result.order().iter().flat_map(|&node| graph.children(node));
    children.chain(graph.roots()).for_each(|&class| used[class] = true);
    assert!(result.order().iter().all(|&node| used[graph.class(node)]));
    assert_eq!(result.cost, result.order().iter().map(|&node| graph.cost(node)).sum());
    assert!(result.lower_bound <= result.cost);
    Some(result)
}

/// The least cost of any program, found by computing every subset of the classes in every order.
fn brute_force(graph: &Graph) -> Option<Cost> {
    let mask =
        |classes: &[ClassId]| classes.iter().fold(0, |mask, class| mask | 1 << class.index());
    let nodes = graph.per_node(|node| (node, mask(graph.children(node))));
    let mut costs: Vec<Option<Cost>> = vec![None; 1 << graph.classes().len()];
    costs[0] = Some(Cost::ZERO);
    for computed in 0..costs.len() {
        let Some(cost) = costs[computed] else { continue };
        for &(node, _) in nodes.iter().filter(|(_, children)| children & !computed == 0) {
            let next = &mut costs[computed | mask(&[graph.class(node)])];
            *next = next.iter().copied().chain([cost + graph.cost(node)]).min();
        }
    }
    let roots = mask(graph.roots());
    (0..costs.len()).filter(|computed| roots & !computed == 0).filter_map(|it| costs[it]).min()
}

/// A small graph with sharing and cycles. Its costs may be full of ties, or overflow in sum.
fn random_graph(rng: &mut Rng) -> Graph {
    let mut graph = Graph::new();
    let classes: Vec<_> = (0..rng.usize(1..=12)).map(|_| graph.add_class()).collect();
    let costs = rng.choice([0..3, 1..4, 5..20, 0..1000, 0..u64::MAX / 3]).unwrap();
    let back_edges = rng.choice([0.0, 0.2, 1.0]).unwrap();
    for (index, &class) in classes.iter().enumerate() {
        for _ in 0..rng.usize(1..=4) {
            let pool = if rng.f64() < back_edges { &classes } else { &classes[..index] };
            let arity = if index < 3 { rng.usize(0..=1) } else { rng.usize(1..=3) };
            let children: Vec<_> = (0..arity).filter_map(|_| rng.choice(pool).copied()).collect();
            alternative(&mut graph, class, rng.u64(costs.clone()), &children);
        }
    }
    for _ in 0..rng.usize(1..=4) {
        graph.add_root(classes[rng.usize(classes.len() / 2..classes.len())]);
    }
    graph
}

/// Runs `check` on random graphs that have a plan, along with the least cost of one.
fn for_random_graphs(check: impl Fn(&Graph, Cost, &mut Rng)) {
    for seed in 0..2000 {
        // Shown only if the test fails, where the last line names the culprit.
        println!("seed {seed}");
        let mut rng = Rng::with_seed(seed);
        let graph = random_graph(&mut rng);
        match brute_force(&graph) {
            Some(optimum) => check(&graph, optimum, &mut rng),
            None => assert!(extract(&graph, None, DEFAULT_BUDGET).is_none()),
        }
    }
}

/// Computable nodes in a random order, children first, with many classes computed twice.
fn random_program(graph: &Graph, rng: &mut Rng) -> Vec<NodeId> {
    let mut computed = graph.per_class(false);
    let mut program = Vec::new();
    while !graph.roots().iter().all(|&root| computed[root]) {
        let node = rng.choice(graph.nodes()).unwrap();
        if graph.children(node).iter().all(|&child| computed[child]) {
            computed[graph.class(node)] = true;
            program.push(node);
        }
    }
    program
}
