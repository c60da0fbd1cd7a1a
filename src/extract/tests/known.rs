//! Graphs whose optimum is known, from a textbook algorithm or by construction.

use super::*;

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

/// Very large forests skip the search. Sharing costs 3 here, and the cheapest tree 4.
#[test]
fn a_very_large_graph_is_not_taken_for_a_forest() {
    let mut graph = Graph::new();
    let [shared, unused] = [3, 1].map(|cost| op(&mut graph, cost, &[]));
    for _ in 0..2 {
        let root = op(&mut graph, 2, &[]);
        alternative(&mut graph, root, 0, &[shared]);
        graph.add_root(root);
    }
    while graph.size() < strategy::LARGE {
        alternative(&mut graph, unused, 1, &[]);
    }
    assert_eq!(checked(&graph, None, DEFAULT_BUDGET).unwrap().cost.get(), 3);
}
