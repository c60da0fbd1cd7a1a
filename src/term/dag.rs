//! Well-typed terms in topological order, each stored once.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::ops::Index;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Dim, Operator, Shape, TermType, volume};
use crate::error::Position;
use crate::{Error, Result};

/// A term's place in its [`Dag`], after those of its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct TermId(u32);

impl TermId {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

type Operands = SmallVec<[TermId; 3]>;

/// What the source called a value. It guides printing and messages, and never changes meaning.
#[derive(Clone, Debug, Default)]
pub(crate) struct Origin {
    pub(crate) position: Option<Position>,
    pub(crate) location: Option<Arc<str>>,
    pub(crate) name: Option<Arc<str>>,
    /// The term's shape with the unit axes that it had in the source. `None` if it was no tensor.
    pub(crate) shape: Option<Shape>,
}

/// An operator applied to earlier terms.
#[derive(Clone, Debug)]
pub(crate) struct Term {
    pub(crate) operator: Operator,
    pub(crate) operands: Operands,
    pub(crate) ty: TermType,
    pub(crate) origin: Origin,
}

/// Terms in topological order. No two have the same operator and operands.
#[derive(Clone, Default)]
pub(crate) struct Dag {
    terms: Vec<Term>,
    known: FxHashMap<(Operator, Operands), TermId>,
}

impl Dag {
    /// The term that applies `operator`, or its first operand if it changes nothing.
    ///
    /// # Errors
    /// If the operands have the wrong types, which is the caller's bug.
    pub(crate) fn add(&mut self, operator: Operator, operands: &[TermId]) -> Result<TermId> {
        let types = operands.iter().map(|&id| &self[id].ty).collect_vec();
        let Some(ty) = operator.infer(&types) else {
            return Err(Error::internal(format!("{operator:?} does not apply to {types:?}")));
        };
        if types.first().is_some_and(|first| operator.is_identity(first)) {
            return Ok(operands[0]);
        }
        let next = TermId(self.terms.len() as u32);
        let id = *self.known.entry((operator.clone(), operands.into())).or_insert(next);
        if id == next {
            let origin = Origin::default();
            self.terms.push(Term { operator, operands: operands.into(), ty, origin });
        }
        Ok(id)
    }

    pub(crate) fn origin_mut(&mut self, id: TermId) -> &mut Origin {
        &mut self.terms[id.index()].origin
    }

    pub(crate) fn len(&self) -> usize {
        self.terms.len()
    }

    /// Every term, operands first.
    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = (TermId, &Term)> {
        self.terms.iter().enumerate().map(|(index, term)| (TermId(index as u32), term))
    }

    /// A copy that holds `root`, as its last term, and only what that depends on. It takes time in
    /// proportion to the copy.
    pub(crate) fn pruned(&self, root: TermId) -> Self {
        let (mut live, mut pending) = (BTreeSet::new(), vec![root]);
        while let Some(id) = pending.pop() {
            if live.insert(id) {
                pending.extend(&self[id].operands);
            }
        }
        let live = live.into_iter().collect_vec();
        let renamed = |id: &TermId| TermId(live.partition_point(|live| live < id) as u32);
        let mut pruned = Self::default();
        for id in &live {
            let term = &self[*id];
            let operands: Operands = term.operands.iter().map(renamed).collect();
            pruned.known.insert((term.operator.clone(), operands.clone()), renamed(id));
            pruned.terms.push(Term { operands, ..term.clone() });
        }
        pruned
    }

    /// As [`pruned`](Self::pruned), but each term for which `leaf` gives an operator is just that.
    pub(crate) fn with_leaves(
        &self,
        root: TermId,
        mut leaf: impl FnMut(TermId, &Term) -> Option<Operator>,
    ) -> Result<Self> {
        let (mut live, mut pending) = (BTreeMap::new(), vec![root]);
        while let Some(id) = pending.pop() {
            if let Entry::Vacant(entry) = live.entry(id)
                && entry.insert(leaf(id, &self[id])).is_none()
            {
                pending.extend(&self[id].operands);
            }
        }
        let (mut dag, mut ids) = (Self::default(), FxHashMap::default());
        for (id, leaf) in live {
            let term = &self[id];
            let operands = || term.operands.iter().map(|operand| ids[operand]).collect_vec();
            let new = match leaf {
                Some(operator) => dag.add(operator, &[])?,
                None => dag.add(term.operator.clone(), &operands())?,
            };
            *dag.origin_mut(new) = term.origin.clone();
            ids.insert(id, new);
        }
        Ok(dag.pruned(ids[&root]))
    }

    /// The term that is added last, which all others lead to in a pruned graph.
    pub(crate) fn last(&self) -> Option<TermId> {
        self.iter().next_back().map(|(id, _)| id)
    }

    /// How many scalar results `term` computes: its elements, or for a contraction its products.
    pub(crate) fn points(&self, term: &Term) -> Dim {
        let Operator::Contract(contraction) = &term.operator else { return volume(&term.ty.shape) };
        let shape = |at: usize| &self[term.operands[at]].ty.shape;
        volume(&contraction.extents(shape(0), shape(1)).unwrap_or_default())
    }

    /// For each term, whether its value is known at compile time.
    pub(crate) fn static_terms(&self) -> Vec<bool> {
        let mut known = Vec::<bool>::with_capacity(self.len());
        for term in &self.terms {
            known.push(
                term.operator.is_static() && term.operands.iter().all(|id| known[id.index()]),
            );
        }
        known
    }
}

impl Index<TermId> for Dag {
    type Output = Term;

    fn index(&self, id: TermId) -> &Term {
        &self.terms[id.index()]
    }
}

impl fmt::Debug for Dag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.iter().try_for_each(|(id, term)| {
            let operands = term.operands.iter().map(|id| format!(" %{}", id.0)).join("");
            writeln!(f, "%{} = {:?}{operands} : {:?}", id.0, term.operator, term.ty)
        })
    }
}
