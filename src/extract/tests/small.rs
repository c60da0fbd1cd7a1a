//! Each method against brute force, on small random graphs.

use super::*;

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
        assert!(result.cost == optimum || !result.is_optimal());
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
fn annealing_closes_no_cycle_loses_nothing_and_mostly_finds_the_optimum() {
    let misses = std::cell::Cell::new(0);
    for_random_graphs(|graph, optimum, rng| {
        // It takes longer than the other methods.
        if rng.u8(..8) == 0 {
            let start = Plan::new(graph, random_program(graph, rng)).unwrap();
            let prizes = Prizes::NONE;
            let mut annealer = anneal::Annealer::new(graph, &prizes, &reach::usable(graph));
            let choices = annealer.run(&start, 5000, &mut Budget::unlimited());
            let cost = Plan::new(graph, choices).unwrap().cost;
            assert!(cost <= start.cost);
            misses.set(misses.get() + usize::from(cost > optimum));
        }
    });
    assert!(misses.get() < 20, "{misses:?}");
}

/// Each class gets the node that is cheapest, given the choices below it.
#[test]
fn the_greedy_choices_are_what_their_names_say() {
    for_random_graphs(|graph, _, _| {
        let budget = &mut Budget::unlimited();
        let costs = graph.per_node(|node| graph.cost(node).get() as f64);
        let mut trees = graph.per_class(f64::INFINITY);
        let tree = |node: NodeId, trees: &Vec<f64>| {
            graph.children(node).iter().fold(costs[node], |sum, &child| sum + trees[child])
        };
        for node in greedy::Greedy::unbounded_trees(graph, budget).nodes {
            trees[graph.class(node)] = tree(node, &trees);
        }
        assert!(graph.nodes().all(|node| trees[graph.class(node)] <= tree(node, &trees)));

        let greedy = greedy::Greedy::dags(graph, budget);
        let mut dags = graph.per_class(0_u32);
        for &node in &greedy.nodes {
            let (class, below) = (graph.class(node), graph.children(node).iter());
            dags[class] = below.fold(1 << class.index(), |dag, &child| dag | dags[child]);
            let held =
                greedy.nodes.iter().filter(|&&it| dags[class] >> graph.class(it).index() & 1 == 1);
            assert_eq!(greedy.prices[class], held.map(|&it| graph.cost(it)).sum());
        }
    });
}
