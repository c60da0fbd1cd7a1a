//! The best order of a chain of products that is too long to regroup in every way.
//!
//! A chain of `n` factors has `n³/6` ways to split its runs, and regrouping matches `n⁴/24` times.
//! So the textbook dynamic program finds the order with the fewest multiplications. It asserts
//! nothing: it adds the terms on the way from that order to `A(B(C…))`, and those on the way from
//! the input's. Each is one regrouping from the next, so the rules prove them all equal at once.

use std::sync::Arc;

use egg::Id;
use itertools::Itertools;

use super::products::Product;
use crate::term::{Contraction, Dag, EGraph, Operator, TermId, add_term};

/// Shorter chains saturate in a few thousand e-nodes.
const MIN_FACTORS: usize = 10;
/// The dynamic program takes a third of a second at this length. Longer chains are left to the rules.
const MAX_FACTORS: usize = 1024;

/// The name of a loop throughout a chain.
type Label = usize;

/// The product of the factors from `first` to `last`.
#[derive(Clone)]
struct Run {
    first: usize,
    last: usize,
    class: Id,
    labels: Vec<Label>,
    /// The places in [`Chain::runs`] of the two runs that it multiplies, unless it is one factor.
    halves: Option<[usize; 2]>,
}

/// Factors of which each is summed with its neighbours alone.
struct Chain {
    /// The input's products and factors.
    terms: Vec<TermId>,
    /// One for each of those, the whole first, and then the products that were added.
    runs: Vec<Run>,
    /// The place in `runs` of each factor, and whether it is a constant.
    factors: Vec<(usize, bool)>,
    /// The loops that each factor sums with the next.
    links: Vec<Vec<Label>>,
    /// The estimated size of each loop.
    sizes: Vec<f64>,
}

/// Adds the best order of each long chain in `dag`, whose terms are the e-classes `classes`.
pub(super) fn propose(egraph: &mut EGraph, dag: &Dag, classes: &[Id]) {
    let products = dag.iter().map(|(id, _)| Product::read(dag, id)).collect_vec();
    // How often each term is an operand, and how often a factor.
    let mut uses = vec![(0, 0); dag.len()];
    dag.iter().flat_map(|(_, term)| &term.operands).for_each(|id| uses[id.index()].0 += 1);
    products.iter().flatten().flat_map(|it| it.factors).for_each(|id| uses[id.index()].1 += 1);
    let is_inner = |id: TermId| uses[id.index()] == (1, 1);
    let is_static = dag.static_terms();
    for (root, _) in dag.iter().filter(|&(id, _)| products[id.index()].is_some() && !is_inner(id)) {
        let product =
            |id: TermId| products[id.index()].as_ref().filter(|_| id == root || is_inner(id));
        if let Some(mut chain) = Chain::read(dag, classes, root, &product, &is_static) {
            for product in chain.terms.iter().filter_map(|&id| product(id)) {
                product.add_steps(egraph, classes);
            }
            let best = chain.add_best(egraph);
            [Some(0), best].into_iter().flatten().for_each(|whole| {
                chain.unwind(egraph, whole);
            });
        }
    }
}

impl Chain {
    /// The chain that ends in `root`, if it is one and its length calls for a proposal.
    /// `product` tells the terms that are products within the chain from its factors.
    fn read<'a>(
        dag: &Dag,
        classes: &[Id],
        root: TermId,
        product: &dyn Fn(TermId) -> Option<&'a Product>,
        is_static: &[bool],
    ) -> Option<Self> {
        let run = |id: TermId, labels| Run {
            first: 0,
            last: 0,
            class: classes[id.index()],
            labels,
            halves: None,
        };
        let mut sizes = dag[root].ty.shape.iter().map(|size| size.estimate()).collect_vec();
        let (mut runs, mut factors) = (vec![run(root, (0..sizes.len()).collect())], Vec::new());
        let (mut pending, mut terms) = (vec![(0, root)], Vec::new());
        while let Some((at, id)) = pending.pop() {
            terms.push(id);
            let Some(&Product { contraction: ref product, factors: [a, b], .. }) = product(id)
            else {
                (runs[at].first, runs[at].last) = (factors.len(), factors.len());
                factors.push((at, is_static[id.index()]));
                continue;
            };
            let summed = &product.extents(&dag[a].ty.shape, &dag[b].ty.shape)?[product.results..];
            let loops = [runs[at].labels.clone(), (sizes.len()..).take(summed.len()).collect()];
            sizes.extend(summed.iter().map(|size| size.estimate()));
            let (loops, halves) = (loops.concat(), [runs.len(), runs.len() + 1]);
            for (operand, axes) in [(a, &product.lhs), (b, &product.rhs)] {
                runs.push(run(operand, axes.iter().map(|&at| loops[at]).collect()));
            }
            runs[at].halves = Some(halves);
            pending.extend([(halves[1], b), (halves[0], a)]);
        }
        if !(MIN_FACTORS..=MAX_FACTORS).contains(&factors.len()) {
            return None;
        }
        for at in (0..runs.len()).rev() {
            if let Some([left, right]) = runs[at].halves {
                (runs[at].first, runs[at].last) = (runs[left].first, runs[right].last);
            }
        }
        let results = runs[0].labels.len();
        let summed = |&(at, _): &(usize, _)| runs[at].labels.iter().filter(|&&it| it >= results);
        let link = |(a, b)| summed(a).filter(|&it| summed(b).contains(it)).copied().collect_vec();
        let links = factors.iter().tuple_windows().map(link).collect_vec();
        let is_path = links.iter().all(|link| !link.is_empty())
            && links.iter().map(Vec::len).sum::<usize>() == sizes.len() - results;
        is_path.then_some(Self { terms, runs, factors, links, sizes })
    }

    /// The loops of a run, in the order that regrouping gives them: the result's, with the link on
    /// each side in the place of what the run lacks there.
    fn labels(&self, first: usize, last: usize) -> Vec<Label> {
        let factors = &self.factors[first..=last];
        let has =
            |label: &Label| factors.iter().any(|&(at, _)| self.runs[at].labels.contains(label));
        let whole = &self.runs[0].labels;
        let mut labels = whole.iter().copied().filter(has).collect_vec();
        if let Some(link) = first.checked_sub(1).map(|before| &self.links[before]) {
            let place = whole.iter().position(|label| !has(label)).unwrap_or(0);
            labels.splice(place..place, link.iter().copied());
        }
        labels.extend(self.links.get(last).into_iter().flatten());
        labels
    }

    /// For each run, the last factor of its left half in the order that multiplies least.
    fn best_splits(&self) -> Vec<Vec<usize>> {
        let count = self.factors.len();
        let size = |labels: &[Label]| labels.iter().map(|&at| self.sizes[at]).product::<f64>();
        let links = self.links.iter().map(|link| size(link)).collect_vec();
        let (mut costs, mut splits) = (vec![vec![0.0; count]; count], vec![vec![0; count]; count]);
        for (first, last) in (0..count).rev().flat_map(|i| (i + 1..count).map(move |j| (i, j))) {
            let is_folded = self.factors[first..=last].iter().all(|&(_, is_static)| is_static);
            let elements = if is_folded { 0.0 } else { size(&self.labels(first, last)) };
            // The cost of a run is also kept below the diagonal, where the right halves lie in a row.
            let cost = |at: usize| costs[first][at] + costs[last][at + 1] + elements * links[at];
            let best = (first..last).map(|at| (cost(at), at)).min_by(|a, b| a.0.total_cmp(&b.0));
            (costs[first][last], splits[first][last]) = best.unwrap_or_default();
            costs[last][first] = costs[first][last];
        }
        splits
    }

    /// Adds the best order, and returns the place of the whole.
    fn add_best(&mut self, egraph: &mut EGraph) -> Option<usize> {
        let splits = self.best_splits();
        let (mut spans, mut next) = (vec![(0, self.factors.len() - 1)], 0);
        while let Some(&(first, last)) = spans.get(next) {
            if first < last {
                spans.extend([(first, splits[first][last]), (splits[first][last] + 1, last)]);
            }
            next += 1;
        }
        // Each run starts where its left half does, and ends with its right one.
        let mut longest_from = self.factors.iter().map(|&(at, _)| at).collect_vec();
        for (first, last) in spans.into_iter().rev().filter(|(first, last)| first < last) {
            let halves = [first, splits[first][last] + 1].map(|start| longest_from[start]);
            longest_from[first] = self.multiply(egraph, halves)?;
        }
        Some(longest_from[0])
    }

    /// Adds each step from the run at `whole` to the order `A(B(C…))`.
    fn unwind(&mut self, egraph: &mut EGraph, mut whole: usize) -> Option<()> {
        loop {
            let [left, right] = self.runs[whole].halves?;
            whole = match self.runs[left].halves {
                Some([a, b]) => {
                    let rest = self.multiply(egraph, [b, right])?;
                    self.multiply(egraph, [a, rest])?
                }
                None => right,
            };
        }
    }

    /// Adds the product of two neighbouring runs, and returns its place.
    fn multiply(&mut self, egraph: &mut EGraph, halves: [usize; 2]) -> Option<usize> {
        let [left, right] = halves.map(|at| &self.runs[at]);
        let (first, last) = (left.first, right.last);
        let labels = self.labels(first, last);
        let product = Contraction::from_labels(&left.labels, &right.labels, &labels)?;
        let class =
            add_term(egraph, Arc::new(Operator::Contract(product)), &[left.class, right.class]);
        self.runs.push(Run { first, last, class, labels, halves: Some(halves) });
        Some(self.runs.len() - 1)
    }
}
