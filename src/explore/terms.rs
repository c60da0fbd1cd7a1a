//! Programs in the middle of a derivation, which may compute one value in several ways.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::atlas::Atlas;
use crate::Result;
use crate::extract::NodeId;
use crate::term::Dag;

/// A place in [`Terms`], after those of its operands.
pub(super) type Term = usize;
pub(super) type Operands = SmallVec<[Term; 3]>;

/// E-nodes applied to terms, each stored once and never changed. A program is its last term.
#[derive(Default)]
pub(super) struct Terms(IndexSet<(NodeId, Operands), FxBuildHasher>);

impl Terms {
    pub(super) fn add(&mut self, node: NodeId, operands: Operands) -> Term {
        self.0.insert_full((node, operands)).0
    }

    pub(super) fn node(&self, term: Term) -> NodeId {
        self.0[term].0
    }

    pub(super) fn operands(&self, term: Term) -> &Operands {
        &self.0[term].1
    }

    /// What `root` needs, operands first.
    pub(super) fn program(&self, root: Term) -> Vec<Term> {
        let (mut seen, mut pending) = (FxHashSet::from_iter([root]), vec![root]);
        while let Some(term) = pending.pop() {
            pending.extend(self.operands(term).iter().filter(|&&operand| seen.insert(operand)));
        }
        seen.into_iter().sorted_unstable().collect()
    }

    /// What becomes of the terms of `program` once `new` takes the place of `old`.
    pub(super) fn replace(
        &mut self,
        program: &[Term],
        old: Term,
        new: Term,
    ) -> FxHashMap<Term, Term> {
        let mut renamed = FxHashMap::from_iter([(old, new)]);
        for &term in program.iter().filter(|&&term| term > old) {
            let operands = self.operands(term).iter();
            let operands: Operands = operands.map(|it| *renamed.get(it).unwrap_or(it)).collect();
            if operands != *self.operands(term) {
                renamed.insert(term, self.add(self.node(term), operands));
            }
        }
        renamed
    }

    pub(super) fn dag(&self, atlas: &Atlas<'_>, root: Term) -> Result<Dag> {
        let (mut dag, mut ids) = (Dag::default(), FxHashMap::default());
        for term in self.program(root) {
            let operands = self.operands(term).iter().map(|operand| ids[operand]).collect_vec();
            ids.insert(term, dag.add(atlas.operators[self.node(term)].clone(), &operands)?);
        }
        Ok(dag)
    }
}
