//! Tests against brute force, a textbook algorithm and programs whose optimum is known.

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

#[test]
fn small_graphs_are_solved_and_proven() {
    for_random_graphs(|graph, optimum, _| {
        let result = checked(graph, None, DEFAULT_BUDGET).unwrap();
        assert_eq!((result.cost, result.is_optimal()), (optimum, true));
    });
}

#[test]
fn any_budget_gives_true_bounds_and_no_loss() {
    for_random_graphs(|graph, optimum, rng| {
        let program = random_program(graph, rng);
        let budget = rng.u64(0..1 << 14) >> rng.u32(0..8);
        let result = checked(graph, Some(&program), budget).unwrap();
        assert!(result.lower_bound <= optimum);
        assert!(result.cost <= Plan::new(graph, program).unwrap().cost);
    });
}

/// The greedy plans solve most small graphs, so the sweep is tested alone, from a poor plan.
#[test]
fn a_sweep_that_claims_to_be_exact_is() {
    for_random_graphs(|graph, optimum, rng| {
        let budget = &mut Budget::unlimited();
        let nodes: Vec<_> = graph.nodes().collect();
        let simplified = simplify::simplify(graph, &nodes, graph.roots(), budget).unwrap();
        let mut total = simplified.cost;
        for part in &simplified.parts {
            let graph = &part.graph;
            let least = brute_force(graph).unwrap();
            let start = Plan::new(graph, random_program(graph, rng)).unwrap();
            let bound = bound::Bound::new(graph, budget);
            for width in [1, 2, 4096] {
                let (plan, coverage) =
                    sweep::sweep(graph, &start, &bound, start.cost, width, budget);
                let cost = plan.map_or(start.cost, |plan| plan.cost);
                assert!(if coverage == sweep::Coverage::Exact {
                    cost == least
                } else {
                    width < 4096
                });
            }
            total += least;
        }
        assert_eq!(total, optimum);
    });
}

/// Sweeps solve every small graph, so the later steps and branching happen only without them.
#[test]
fn branching_without_sweeps_is_exact() {
    for_random_graphs(|graph, optimum, rng| {
        let steps = rng.choice([&[][..], &[Step::Relax], &[Step::Repair(3)]]).unwrap();
        let problem = Problem {
            graph,
            nodes: &graph.nodes().collect::<Vec<_>>(),
            roots: graph.roots(),
            hints: &[],
            limit: Cost::MAX,
            tactics: Tactics::new(steps),
        };
        let Outcome { plan, lower_bound } = problem.solve(&mut Budget::unlimited()).unwrap();
        assert_eq!((plan.cost, lower_bound), (optimum, optimum));
    });
}

/// Every plan must cost at least the bound plus its slack, or good nodes would be ruled out.
#[test]
fn relaxed_bounds_hold_for_every_plan() {
    for_random_graphs(|graph, optimum, rng| {
        let budget = &mut Budget::unlimited();
        let graph = &graph.with_nodes(&reach::usable(graph));
        let mut relaxation = relax::Relaxation::new(graph, budget);
        let bounds = (0..3).filter_map(|_| relaxation.round(optimum + optimum, budget));
        for bound in bounds {
            let plan = Plan::new(graph, random_program(graph, rng)).unwrap();
            assert!(bound.cost <= optimum);
            assert!(bound.cost + plan.nodes.iter().map(|&it| bound.slack[it]).sum() <= plan.cost);
        }
    });
}

#[test]
fn in_a_forest_the_cheapest_tree_is_optimal() {
    let forests = std::cell::Cell::new(0);
    for_random_graphs(|graph, optimum, _| {
        let budget = &mut Budget::unlimited();
        if forest::shares_nothing(graph, budget) {
            let trees = greedy::Greedy::trees(graph, |node| graph.cost(node), budget);
            assert_eq!(Plan::new(graph, trees.nodes).unwrap().cost, optimum);
            forests.set(forests.get() + 1);
        }
    });
    assert!(forests.get() > 50, "{forests:?}");
}

#[test]
fn no_roots_need_nothing() {
    let result = checked(&Graph::new(), None, DEFAULT_BUDGET).unwrap();
    assert_eq!((result.order(), result.is_optimal()), (&[][..], true));
}

#[test]
fn ties_keep_the_incumbent_beside_an_improvement() {
    let mut graph = Graph::new();
    let [a, b, c] = [(); 3].map(|()| op(&mut graph, 1, &[]));
    let [ab, bc] = [[a, b], [b, c]].map(|operands| op(&mut graph, 5, &operands));
    let [sum, root] = [(); 2].map(|()| graph.add_class());
    let groupings = [[ab, c], [a, bc]].map(|operands| alternative(&mut graph, sum, 5, &operands));
    let [slow, fast] = [9, 2].map(|cost| alternative(&mut graph, root, cost, &[sum]));
    graph.add_root(root);
    for grouping in groupings {
        let program: Vec<_> = graph.nodes().take(5).chain([grouping, slow]).collect();
        let result = checked(&graph, Some(&program), DEFAULT_BUDGET).unwrap();
        assert!(result.order().contains(&grouping) && result.order().contains(&fast));
    }
}

#[test]
fn matrix_chains_get_the_textbook_order() {
    for length in [2, 7, 40, 75] {
        let mut rng = Rng::with_seed(length as u64);
        let sizes: Vec<_> = (0..=length).map(|_| rng.u64(8..512)).collect();
        let mut graph = Graph::new();
        // `products[first][count - 1]` is the class and the least cost of `count` matrices.
        let mut products: Vec<_> = (0..length).map(|_| vec![(op(&mut graph, 0, &[]), 0)]).collect();
        for count in 2..=length {
            for first in 0..=length - count {
                let (class, mut least) = (graph.add_class(), u64::MAX);
                for split in 1..count {
                    let (left, left_cost) = products[first][split - 1];
                    let (right, right_cost) = products[first + split][count - split - 1];
                    let cost = sizes[first] * sizes[first + split] * sizes[first + count];
                    alternative(&mut graph, class, cost, &[left, right]);
                    least = least.min(cost + left_cost + right_cost);
                }
                products[first].push((class, least));
            }
        }
        let (root, least) = products[0][length - 1];
        graph.add_root(root);
        let result = checked(&graph, None, 0).unwrap();
        assert_eq!((result.cost.get(), result.is_optimal()), (least, true));
    }
}

/// Each block's tree holds that of the block before four times, so tree costs overflow early. In
/// each, one merged product beats three separate ones, but only if all three change together.
#[test]
fn a_long_residual_chain_in_two_layouts_is_solved_and_proven() {
    const BLOCKS: u64 = 500;
    let mut graph = Graph::new();
    let permutation = op(&mut graph, 1, &[]);
    let mut x = [op(&mut graph, 1, &[]), graph.add_class()];
    alternative(&mut graph, x[1], 30, &[x[0], permutation]);
    for _ in 0..BLOCKS {
        let merged = op(&mut graph, 250, &[x[1]]);
        let siblings = [(); 3].map(|()| op(&mut graph, 100, &[x[1]]));
        for sibling in siblings {
            alternative(&mut graph, sibling, 1, &[merged]);
        }
        let branch = op(&mut graph, 40, &siblings);
        let branch = [op(&mut graph, 30, &[branch, permutation]), branch];
        x = [0, 1].map(|layout| op(&mut graph, 10, &[x[layout], branch[layout]]));
        alternative(&mut graph, x[0], 30, &[x[1], permutation]);
        alternative(&mut graph, x[1], 30, &[x[0], permutation]);
    }
    graph.add_root(x[0]);
    let result = checked(&graph, None, DEFAULT_BUDGET).unwrap();
    let optimum = 2 + 2 * 30 + BLOCKS * (250 + 3 + 40 + 10);
    assert_eq!((result.cost.get(), result.is_optimal()), (optimum, true));
}

#[test]
fn depth_does_not_overflow_the_stack() {
    let mut graph = Graph::new();
    let input = op(&mut graph, 1, &[]);
    let output = (0..30_000).fold(input, |x, _| op(&mut graph, 1, &[x, input]));
    graph.add_root(output);
    assert_eq!(checked(&graph, None, 0).unwrap().lower_bound.get(), 30_001);
}
