//! Set covers, which simplification leaves whole and on which the first bounds fall short, so that
//! the search has to take all its steps.

use super::*;

/// Adds roots that each need one or two of a few shared leaves, and returns their least cost.
pub(super) fn add_cover(graph: &mut Graph, leaves: usize, grain: u64, rng: &mut Rng) -> Cost {
    let least = rng.choice([2, 10, 100]).unwrap();
    let prices: Vec<_> = (0..leaves).map(|_| rng.u64(least..2 * least) * grain).collect();
    let classes: Vec<_> = prices.iter().map(|&price| op(graph, price, &[])).collect();
    let held = |set: usize| (0..leaves).filter(move |leaf| set >> leaf & 1 == 1);
    // For each set of leaves, the cost of the best plan that pays for just those.
    let mut costs: Vec<_> =
        (0..1 << leaves).map(|set| Cost::new(held(set).map(|leaf| prices[leaf]).sum())).collect();
    for _ in 0..2 * leaves {
        let (root, mut ways) = (graph.add_class(), Vec::new());
        graph.add_root(root);
        for _ in 0..rng.usize(2..=3) {
            let needs = (0..rng.choice([1, 1, 2]).unwrap())
                .fold(0, |set, _| set | 1 << rng.usize(..leaves));
            let children: Vec<_> = held(needs).map(|leaf| classes[leaf]).collect();
            ways.push((needs, alternative(graph, root, rng.u64(..3) * grain, &children)));
        }
        for (set, cost) in costs.iter_mut().enumerate() {
            let open = ways.iter().filter(|(needs, _)| needs & !set == 0);
            *cost += open.map(|&(_, node)| graph.cost(node)).min().unwrap_or(Cost::MAX);
        }
    }
    costs.into_iter().min().unwrap()
}

/// Runs `check` on graphs of a few independent covers, along with their least cost.
fn for_random_covers(check: impl Fn(&Graph, Cost, &mut Rng)) {
    for seed in 0..150 {
        println!("seed {seed}");
        let (rng, mut graph) = (&mut Rng::with_seed(seed), Graph::new());
        let grain = rng.choice([1, 1, 6, 1 << 16]).unwrap();
        let optimum = (0..rng.usize(1..=3)).map(|_| add_cover(&mut graph, 7, grain, rng)).sum();
        check(&graph, optimum, rng);
    }
}

fn problem<'a>(graph: &'a Graph, nodes: &'a [NodeId], rng: &mut Rng) -> Problem<'a> {
    use Step::*;
    let lists: [&[Step]; 6] =
        [&[], &[], &[Relax], &[Probe(1), Sweep(2)], &[Sweep(16)], &[Repair(1)]];
    let tactics = Tactics::new(rng.choice(lists).unwrap());
    Problem { graph, nodes, roots: graph.roots(), hints: &[], limit: Cost::MAX, tactics }
}

/// Limits lie close around the optimum, where an error of one shows.
#[test]
fn a_search_finds_the_optimum_or_proves_that_it_is_not_below_the_limit() {
    for_random_covers(|graph, optimum, rng| {
        let nodes: Vec<_> = graph.nodes().collect();
        for limit in [optimum, optimum + Cost::new(1), Cost::MAX] {
            let problem = Problem { limit, ..problem(graph, &nodes, rng) };
            let Outcome { plan, lower_bound } = problem.solve(&mut Budget::unlimited()).unwrap();
            assert_eq!(lower_bound, optimum);
            assert!(plan.cost == optimum || limit == optimum);
        }
    });
}

#[test]
fn a_search_that_is_cut_short_stops_soon_and_with_a_true_bound() {
    let unproven = std::cell::Cell::new(0);
    for_random_covers(|graph, optimum, rng| {
        let nodes: Vec<_> = graph.nodes().collect();
        let spend = |problem: Problem<'_>, work| {
            let budget = &mut Budget::new(Some(work), None);
            let outcome = problem.solve(budget).unwrap();
            assert!(outcome.lower_bound <= optimum);
            unproven.set(unproven.get() + usize::from(outcome.lower_bound < outcome.plan.cost));
            budget.spent()
        };
        // What runs to its end whatever the budget may be under way at each level when that ends.
        let least = spend(problem(graph, &nodes, rng), 0);
        for _ in 0..3 {
            let work = rng.u64(least..4 * least);
            assert!(spend(problem(graph, &nodes, rng), work) < work + 4 * least);
        }
    });
    assert!(unproven.get() > 200, "{unproven:?}");
}

#[test]
fn a_method_keeps_to_its_work_and_then_claims_no_proof() {
    let (rng, mut graph) = (&mut Rng::with_seed(0), Graph::new());
    let optimum = (0..10).map(|_| add_cover(&mut graph, 7, 1, rng)).sum();
    let [hasty, patient] = [0, DEFAULT_BUDGET].map(|work| checked(&graph, None, work).unwrap());
    assert!(hasty.lower_bound < optimum && !hasty.is_optimal());
    assert!(patient.cost == optimum && patient.is_optimal());
}
