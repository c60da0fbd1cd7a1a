//! Every extractor against a search through all the choices of small graphs.

use fastrand::Rng;
use linsat::{BuiltInExtractor, ClassId, EGraph, EGraphBuilder, ExtractionLimits, NodeId};

use crate::{PROVERS, extract};

/// A node's cost and the numbers of its children.
type Node = (f64, Vec<usize>);

struct Problem {
    classes: Vec<Vec<Node>>,
    roots: Vec<usize>,
}

impl Problem {
    /// Has sharing and cycles. Its costs are quarters, so that sums are exact, or else fractions.
    fn random(rng: &mut Rng) -> Self {
        let count = rng.usize(1..=8);
        let range = rng.choice([0..3, 1..40, -3..4, -40..1, -8..40]).unwrap();
        let divisor = rng.choice([4.0, 4.0, 7.0]).unwrap();
        let back_edges = rng.choice([0.0, 0.2, 0.8]).unwrap();
        let mut classes = vec![Vec::new(); count];
        for (class, nodes) in classes.iter_mut().enumerate() {
            for _ in 0..rng.usize(1..=3) {
                let pool = if rng.f64() < back_edges { count } else { class };
                let arity = rng.usize(usize::from(class > 2)..=3);
                let children = (0..arity).filter_map(|_| rng.choice(0..pool)).collect();
                let cost = f64::from(rng.i32(range.clone())) / divisor;
                nodes.push((if rng.u8(..24) == 0 { f64::INFINITY } else { cost }, children));
            }
        }
        let roots = (0..rng.usize(1..=3)).map(|_| rng.usize(count / 2..count)).collect();
        Self { classes, roots }
    }

    /// Each root needs one of two shared leaves. Such choices have fractional relaxations.
    fn cover(rng: &mut Rng) -> Self {
        let mut classes: Vec<_> = (0..4).map(|_| vec![(f64::from(rng.u8(5..9)), vec![])]).collect();
        let pairs = [[0, 1], [0, 2], [0, 3], [1, 2], [1, 3], [2, 3]];
        classes.extend(pairs.map(|pair| pair.map(|leaf| (0.0, vec![leaf])).to_vec()));
        Self { roots: (4..classes.len()).collect(), classes }
    }

    fn build(&self) -> linsat::Result<EGraph> {
        let mut builder = EGraphBuilder::new();
        let ids: Vec<_> = self.classes.iter().map(|_| builder.add_class()).collect();
        for (nodes, &class) in self.classes.iter().zip(&ids) {
            for (cost, children) in nodes {
                builder.add_node(class, "op", *cost, children.iter().map(|&child| ids[child]));
            }
        }
        self.roots.iter().for_each(|&root| builder.add_root(ids[root]));
        builder.build()
    }

    /// The least DAG cost over every assignment of a node to each class. Infinite if none is valid.
    fn optimum(&self) -> f64 {
        let assignments = self.classes.iter().map(Vec::len).product();
        let cost = |mut code: usize| {
            let mut chosen = Vec::new();
            for nodes in &self.classes {
                chosen.push(&nodes[code % nodes.len()]);
                code /= nodes.len();
            }
            let mut done = vec![None; chosen.len()];
            self.roots.iter().map(|&root| visit(&chosen, root, &mut done)).sum()
        };
        (0..assignments).map(cost).fold(f64::INFINITY, f64::min)
    }
}

/// What `class` adds to the cost of those that are done: infinitely much if it is on a cycle.
fn visit(chosen: &[&Node], class: usize, done: &mut [Option<bool>]) -> f64 {
    if let Some(is_done) = done[class] {
        return if is_done { 0.0 } else { f64::INFINITY };
    }
    done[class] = Some(false);
    let (cost, children) = chosen[class];
    let below: f64 = children.iter().map(|&child| visit(chosen, child, done)).sum();
    done[class] = Some(true);
    cost + below
}

/// The cost of `nodes`, which must come children first and hold just what the roots need.
fn cost_of(graph: &EGraph, nodes: &[NodeId]) -> f64 {
    let mut computed: Vec<ClassId> = Vec::new();
    for &node in nodes {
        assert!(graph.children(node).iter().all(|child| computed.contains(child)));
        assert!(!computed.contains(&graph.class(node)));
        computed.push(graph.class(node));
    }
    let is_used = |class| nodes.iter().any(|&node| graph.children(node).contains(class));
    assert!(graph.roots().iter().all(|root| computed.contains(root)));
    assert!(computed.iter().all(|class| graph.roots().contains(class) || is_used(class)));
    nodes.iter().map(|&node| graph.cost(node)).sum()
}

/// Far below the difference between two sums of quarters or sevenths.
const NOISE: f64 = 1e-9;

fn for_random_graphs(check: impl Fn(&EGraph, f64, &mut Rng)) {
    for seed in 0..1500 {
        // Shown only if the test fails, where the last line names the culprit.
        println!("seed {seed}");
        let mut rng = Rng::with_seed(seed);
        let problem = Problem::random(&mut rng);
        match (problem.build(), problem.optimum()) {
            (graph, f64::INFINITY) => assert!(graph.is_err()),
            (graph, optimum) => check(&graph.unwrap(), optimum, &mut rng),
        }
    }
}

#[test]
fn the_exact_extractors_find_and_prove_the_optimum() {
    for_random_graphs(|graph, optimum, _| {
        for extractor in PROVERS {
            let found = extract(graph, extractor);
            assert!((cost_of(graph, &found.nodes) - optimum).abs() < NOISE, "{extractor}");
            assert!((found.dag_cost - optimum).abs() < NOISE, "{extractor}");
            assert!((found.lower_bound.unwrap() - optimum).abs() < NOISE, "{extractor}");
            // Sevenths are rounded, and no share of a sum that cancels to zero allows for that.
            assert!(found.optimal || optimum.abs() < NOISE, "{extractor}");
        }
    });
}

#[test]
fn any_limit_gives_a_valid_choice_and_true_claims() {
    for_random_graphs(|graph, optimum, rng| {
        for &extractor in BuiltInExtractor::ALL.iter().filter(|&&it| it != BuiltInExtractor::Ilp) {
            let limits = ExtractionLimits::new().with_work(rng.u64(0..1 << 14) >> rng.u32(0..10));
            let found = graph.extract(extractor, &limits).unwrap();
            assert!((cost_of(graph, &found.nodes) - found.dag_cost).abs() < NOISE, "{extractor}");
            assert!(found.lower_bound.is_none_or(|bound| bound < optimum + NOISE), "{extractor}");
            assert!(!found.optimal || found.dag_cost < optimum + NOISE, "{extractor}");
        }
    });
}

/// The solver's tolerances are shares of the plan that it starts from. Here that forgoes a huge gain,
/// or pays a huge cost which none can avoid.
#[test]
fn the_solver_makes_no_false_claim_beside_a_huge_cost() {
    for (seed, (toll, gain)) in (0..200).zip([(0.0, 1e14), (1e11, 3.0)].into_iter().cycle()) {
        let mut problem = Problem::cover(&mut Rng::with_seed(seed));
        let at = problem.classes.len();
        problem.roots.extend([at, at + 2]);
        // Greedy choices miss the gain, since they take a class's cheapest node for nothing.
        problem.classes.push(vec![(toll, vec![]), (toll + 1.0, vec![at + 1])]);
        problem.classes.push(vec![(-gain, vec![])]);
        // With a toll, the solver's first answer goes round this ring, and so gives only a bound.
        let link = |next| vec![(f64::from(toll > 0.0), vec![]), (0.0, vec![at + next])];
        problem.classes.extend([3, 4, 2].map(link));
        let found = extract(&problem.build().unwrap(), BuiltInExtractor::Ilp);
        let optimum = problem.optimum();
        assert!(found.lower_bound.unwrap() <= optimum, "seed {seed}");
        assert_eq!(found.dag_cost, optimum, "seed {seed}");
    }
}
