//! A term as a nest of loops that reads other terms.

use itertools::Itertools;

use crate::ir::Plain;
use crate::term::{Dag, Operator, Shape, TermId, View};

/// A term, and the element of it that each point of some loops reads.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Read {
    pub(super) source: TermId,
    pub(super) access: View,
}

impl Read {
    /// The same elements, read from beneath any views.
    pub(super) fn folded(mut self, dag: &Dag) -> Self {
        while let Operator::View(view) = &dag[self.source].operator {
            self = Self { source: dag[self.source].operands[0], access: self.access.compose(view) };
        }
        self
    }

    /// What a pointwise source reads for this element: a map's operands, or a gather's indices.
    pub(super) fn operands(&self, dag: &Dag) -> impl Iterator<Item = Self> {
        let term = &dag[self.source];
        let pointwise = term.operands.iter().skip(usize::from(term.operator == Operator::Gather));
        pointwise.map(|&source| Self { source, access: self.access.clone() }.folded(dag))
    }

    /// Whether it slides a window over its source, so that a copy would be larger.
    pub(super) fn overlaps(&self) -> bool {
        let used = |(axis, size)| if self.access.uses(axis) { size } else { 1.into() };
        let shape = self.access.shape.iter().cloned().enumerate().map(used).collect();
        !View::new(shape, self.access.source.clone()).is_injective()
    }
}

/// The loops that compute a term: one for each of its axes, and then those that it reduces.
#[derive(Clone)]
pub(super) struct Loops {
    pub(super) extents: Shape,
    /// How many loops are axes of the term.
    pub(super) results: usize,
    /// What a reduction combines, the factors of a contraction, or else the term itself.
    pub(super) reads: Vec<Read>,
    pub(super) init: Option<TermId>,
}

impl Loops {
    /// The same loops reading two factors, if `id` is a sum of the products that they read.
    pub(super) fn factored(&self, dag: &Dag, id: TermId) -> Option<Self> {
        let (Operator::Reduce(reduction), [products]) = (&dag[id].operator, &self.reads[..]) else {
            return None;
        };
        let multiply = match reduction.op {
            Plain::AddF => Plain::MulF,
            Plain::AddI => Plain::MulI,
            _ => return None,
        };
        (dag[products.source].operator == Operator::Map(multiply.into()))
            .then(|| Self { reads: products.operands(dag).collect(), ..self.clone() })
    }

    pub(super) fn of(dag: &Dag, id: TermId) -> Self {
        let term = &dag[id];
        let shape = |at: usize| &dag[term.operands[at]].ty.shape;
        let (extents, accesses, operands) = match &term.operator {
            Operator::Reduce(reduction) => {
                let rank = shape(0).len();
                let order =
                    reduction.kept(rank).chain(reduction.axes.iter().copied()).collect_vec();
                let extents = order.iter().map(|&axis| shape(0)[axis].clone()).collect_vec();
                let access =
                    View::projection(extents.clone(), (0..rank).sorted_by_key(|&at| order[at]));
                (extents, vec![access], &term.operands[..])
            }
            Operator::Contract(contraction) => {
                let extents = contraction.extents(shape(0), shape(1)).expect("a dag is well typed");
                (extents.clone(), contraction.views(&extents).into(), &term.operands[..])
            }
            _ => (term.ty.shape.clone(), vec![View::identity(&term.ty.shape)], &[id][..]),
        };
        let init = operands.get(accesses.len()).copied();
        let reads = operands.iter().zip(accesses).map(|(&source, access)| Read { source, access });
        Self { extents, results: term.ty.rank(), reads: reads.collect(), init }
    }
}
