//! Products that share an operand, such as an attention layer's Q, K and V, as slices of one.
//!
//! A pattern has one root and cannot see siblings, and a pattern of several would try every pair.
//! So one pass over the input finds each family, and adds the slices of its merged product to the
//! e-graph. It asserts nothing: the rules prove each slice equal to the product that it stands for.

use std::iter::repeat;
use std::sync::Arc;

use egg::Id;
use indexmap::IndexMap;

use crate::term::{Contraction, Dag, Dim, EGraph, Operator, Shape, TermId, View, add_term};

/// Larger families merge in groups. The proof for a group takes time in the square of its size.
const MAX_MEMBERS: usize = 32;

/// What products must have in common to merge.
#[derive(PartialEq, Eq, Hash)]
struct Family {
    /// With the shared operand on the left.
    contraction: Contraction,
    shared: TermId,
    /// The axis along which the right operands are joined, and their other sizes.
    axis: usize,
    other_sizes: Shape,
}

/// Adds the merged products for `dag`, whose terms are the e-classes `classes`.
pub(super) fn propose(egraph: &mut EGraph, dag: &Dag, classes: &[Id]) {
    let families = families(dag);
    let groups = families.iter().flat_map(|(it, all)| repeat(it).zip(all.chunks(MAX_MEMBERS)));
    for (family, members) in groups.filter(|(_, members)| members.len() > 1) {
        let &Family { ref contraction, shared, axis, .. } = family;
        let weights: Vec<_> =
            members.iter().map(|&(weights, _)| classes[weights.index()]).collect();
        let operands = [classes[shared.index()], join(egraph, &weights, axis)];
        let columns = contraction.rhs[axis];
        let merged = add_term(egraph, Arc::new(Operator::Contract(contraction.clone())), &operands);
        let mut start = Dim::ZERO;
        for (_, product) in members {
            let mut slice = View::identity(&dag[*product].ty.shape);
            slice.source[columns].offset = start.clone();
            start = &start + &slice.shape[columns];
            add_term(egraph, Arc::new(Operator::View(slice)), &[merged]);
        }
    }
}

/// For each family, the right operand and the result of each product.
fn families(dag: &Dag) -> IndexMap<Family, Vec<(TermId, TermId)>> {
    // Weights must not depend on a sibling's result. That is sure of constants, and of views of the
    // block's inputs.
    let is_static = dag.static_terms();
    let is_weight = |id: TermId| {
        let is_view = matches!(dag[id].operator, Operator::View(_));
        let source = if is_view { dag[id].operands[0] } else { id };
        is_static[source.index()] || matches!(dag[source].operator, Operator::Input(..))
    };
    let mut families = IndexMap::<_, Vec<_>>::new();
    for (id, term) in dag.iter() {
        let (Operator::Contract(contraction), &[a, b, ..]) = (&term.operator, &term.operands[..])
        else {
            continue;
        };
        for (contraction, shared, weights) in
            [(contraction.clone(), a, b), (contraction.swapped(), b, a)]
        {
            let own_axis = contraction.rhs.iter().position(|at| !contraction.lhs.contains(at));
            if let Some(axis) =
                own_axis.filter(|_| is_weight(weights) && !is_static[shared.index()])
            {
                let mut other_sizes = dag[weights].ty.shape.clone();
                other_sizes.remove(axis);
                let family = Family { contraction, shared, axis, other_sizes };
                families.entry(family).or_default().push((weights, id));
            }
        }
    }
    families
}

/// The concat of `parts`, of which there is at least one, as a balanced tree.
fn join(egraph: &mut EGraph, parts: &[Id], axis: usize) -> Id {
    if let [only] = parts {
        return *only;
    }
    let (first, second) = parts.split_at(parts.len().div_ceil(2));
    let operands = [join(egraph, first, axis), join(egraph, second, axis)];
    add_term(egraph, Arc::new(Operator::Concat(axis)), &operands)
}
