//! What makes two programs the same to a user: the same arithmetic on as many elements, wired alike.
//!
//! The order of operands does not count. Nor does a view, unless it is copied out as in im2col, so
//! one that moves past an op counts only if that changes the op's size. Nor does the way in which a
//! weight is prepared, since it is folded.

use std::hash::BuildHasher;
use std::mem::discriminant;

use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use crate::term::{Dag, Operator, Term, TermId, volume};

/// Hashes of a program. Those of a function's blocks add up to the function's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Structure {
    wiring: u64,
    /// Of its ops in any order, which one change leaves the same in whichever layer it is made.
    pub(super) ops: u64,
    /// How many slices take apart what a concat has just joined.
    pub(super) detours: usize,
}

impl Structure {
    pub(super) fn of(block: usize, dag: &Dag) -> Self {
        let is_static = dag.static_terms();
        let (mut hashes, mut ops) = (Vec::<u64>::new(), 0u64);
        for (id, term) in dag.iter() {
            let operands = term.operands.iter().map(|it| hashes[it.index()]).collect_vec();
            let gathers =
                |source: &Operator| matches!(source, Operator::View(it) if !it.is_injective());
            let detail = match &term.operator {
                _ if is_static[id.index()] => None,
                Operator::View(_) => None,
                Operator::Reshape(_) if !gathers(&dag[term.operands[0]].operator) => None,
                Operator::Splat(..) => None,
                Operator::Input(at, _) | Operator::Step(at) | Operator::Result(at, _) => {
                    Some(*at as u64)
                }
                Operator::Map(op) => Some(FxBuildHasher.hash_one(op)),
                _ => Some(0),
            };
            hashes.push(match detail {
                None if is_static[id.index()] => 0,
                None => operands.first().copied().unwrap_or_default(),
                Some(detail) => {
                    let size = (dag.points(term), volume(&term.ty.shape));
                    let op = FxBuildHasher.hash_one((discriminant(&term.operator), detail, size));
                    ops = ops.wrapping_add(op);
                    FxBuildHasher.hash_one((op, operands.into_iter().sorted().collect_vec()))
                }
            });
        }
        let is_detour = |(id, term): &(TermId, &Term)| match (&term.operator, &term.operands[..]) {
            (Operator::View(_), &[source]) => {
                matches!(dag[source].operator, Operator::Concat(_))
                    && !is_static[id.index()]
                    && volume(&term.ty.shape) != volume(&dag[source].ty.shape)
            }
            _ => false,
        };
        let detours = dag.iter().filter(is_detour).count();
        Self { wiring: FxBuildHasher.hash_one((block, hashes.last())), ops, detours }
    }

    pub(super) fn total(blocks: impl Iterator<Item = Self>) -> Self {
        blocks.fold(Self::default(), |a, b| Self {
            wiring: a.wiring.wrapping_add(b.wiring),
            ops: a.ops.wrapping_add(b.ops),
            detours: a.detours + b.detours,
        })
    }
}

/// The structure of a function whose blocks are `dags`, from any e-graphs.
pub(crate) fn structure(dags: &[Dag]) -> Structure {
    Structure::total(dags.iter().enumerate().map(|(block, dag)| Structure::of(block, dag)))
}
