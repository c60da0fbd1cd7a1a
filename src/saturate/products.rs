//! The input's products of two tensors, whether a named op or a `linalg.generic` wrote them.
//!
//! The second kind is a sum of the product of two broadcasts. The rules take five iterations to
//! make a contraction of it, by when regrouping has filled the e-graph of a long chain. With the
//! terms on that way in the e-graph from the start, they take one.

use std::sync::Arc;

use egg::Id;
use itertools::Itertools;

use crate::ir::{Plain, ScalarOp};
use crate::term::{Contraction, Dag, EGraph, Operator, Reduction, TermId, add_term};

/// A term that equals a contraction of `factors`, without an init.
pub(super) struct Product {
    pub(super) contraction: Contraction,
    pub(super) factors: [TermId; 2],
    /// For a sum of products, the contraction of the factors' broadcasts, and those.
    spread: Option<(Contraction, [TermId; 2])>,
}

impl Product {
    pub(super) fn read(dag: &Dag, id: TermId) -> Option<Self> {
        match (&dag[id].operator, &dag[id].operands[..]) {
            (Operator::Contract(contraction), &[a, b]) => {
                Some(Self { contraction: contraction.clone(), factors: [a, b], spread: None })
            }
            (Operator::Reduce(sum), &[terms]) => Self::read_sum(dag, sum, terms),
            _ => None,
        }
    }

    fn read_sum(dag: &Dag, sum: &Reduction, terms: TermId) -> Option<Self> {
        let terms = &dag[terms];
        let (Operator::Map(ScalarOp::Plain(Plain::MulF | Plain::MulI)), &[a, b], true) =
            (&terms.operator, &terms.operands[..], sum.op == Plain::addition(terms.ty.element))
        else {
            return None;
        };
        let rank = terms.ty.shape.len();
        let (all, kept) = ((0..rank).collect_vec(), sum.kept(rank).collect_vec());
        let source = |id: TermId| match (&dag[id].operator, &dag[id].operands[..]) {
            (Operator::View(view), &[x]) => Some((x, view.as_projection(&dag[x].ty.shape)?)),
            _ => Some((id, all.clone())),
        };
        let ((left, lhs), (right, rhs)) = (source(a)?, source(b)?);
        let contraction = Contraction::from_labels(&lhs, &rhs, &kept)?;
        let whole = Contraction::from_labels(&all, &all, &kept)?;
        let sums_all = contraction.loops() == rank;
        sums_all.then_some(Self {
            contraction,
            factors: [left, right],
            spread: Some((whole, [a, b])),
        })
    }

    /// Adds each step from the term to its contraction. `classes` are the e-classes of the terms.
    pub(super) fn add_steps(&self, egraph: &mut EGraph, classes: &[Id]) {
        let Some((whole, [spread_a, spread_b])) = &self.spread else { return };
        let [a, b] = &self.factors;
        let half = Contraction { lhs: self.contraction.lhs.clone(), ..whole.clone() };
        for (contraction, operands) in [
            (whole.clone(), [spread_a, spread_b]),
            (half.clone(), [a, spread_b]),
            (half.swapped(), [spread_b, a]),
            (self.contraction.swapped(), [b, a]),
            (self.contraction.clone(), [a, b]),
        ] {
            let operands = operands.map(|term| classes[term.index()]);
            add_term(egraph, Arc::new(Operator::Contract(contraction)), &operands);
        }
    }
}
