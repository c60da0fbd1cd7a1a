//! A stage: one loop nest that stores one scalar expression, with at most one reduction in it.

use itertools::Itertools;

use super::{BufferId, Buffers, Dot, Tile};
use crate::error::Position;
use crate::ir::{ElementType, FpMode, Plain, Scalar, ScalarOp};
use crate::term::{Affine, Dim, Shape, volume};

/// The element of a buffer that each iteration reads or writes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Access {
    pub(crate) buffer: BufferId,
    pub(crate) index: Affine,
}

impl Access {
    pub(crate) fn stride(&self, axis: usize) -> &Dim {
        &self.index.coefficients[axis]
    }

    /// Whether steps along `axis` neither stay at one element nor go to the next.
    pub(crate) fn scatters(&self, axis: usize) -> bool {
        !matches!(self.stride(axis).as_static(), Some(0 | 1))
    }

    /// The stride along `axis`, if it is so short that loading the gaps too beats a gather.
    pub(crate) fn short_stride(&self, axis: usize) -> Option<usize> {
        const MAX_SHORT_STRIDE: i64 = 4;
        let stride = self.stride(axis).as_static()?;
        (2..=MAX_SHORT_STRIDE).contains(&stride).then_some(stride as usize)
    }

    /// The same elements, reached from other loops: see [`Affine::compose`].
    pub(super) fn compose(&self, position: &[Affine], rank: usize) -> Self {
        Self { buffer: self.buffer, index: self.index.compose(position, rank) }
    }
}

/// A place in [`Stage::exprs`].
pub(crate) type ExprId = usize;

/// An index that comes from data, into an axis of some size and stride.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Lookup {
    pub(crate) index: ExprId,
    pub(crate) size: Dim,
    pub(crate) stride: Dim,
}

/// A scalar that depends on the position in a stage's loops. Only what can fail at run time has a
/// source position, so that equal layers of a model make equal stages.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Expr {
    Constant(Scalar),
    Index(Affine),
    Load(Access),
    /// A load that is moved by indices, each checked against its bound.
    Gather(Access, Vec<Lookup>, Option<Position>),
    Apply(ScalarOp, Vec<ExprId>, Option<Position>),
    /// A division that may go through the divisor's reciprocal. That would spoil an exact quotient
    /// such as 41 / 41, so it is for dividends whose last bits are free anyway.
    RoughQuotient([ExprId; 2]),
    /// Of two words, which are `i32`s as the result is.
    Dot(Dot, [ExprId; 2]),
    /// The result of the stage's reduction.
    Folded,
}

impl Expr {
    pub(super) fn operands_mut(&mut self) -> Vec<&mut ExprId> {
        match self {
            Self::Gather(_, lookups, _) => lookups.iter_mut().map(|at| &mut at.index).collect(),
            Self::Apply(_, operands, _) => operands.iter_mut().collect(),
            Self::RoughQuotient(operands) | Self::Dot(_, operands) => operands.iter_mut().collect(),
            _ => Vec::new(),
        }
    }

    fn operands(&self) -> Vec<ExprId> {
        match self {
            Self::Gather(_, lookups, _) => lookups.iter().map(|at| at.index).collect(),
            Self::Apply(_, operands, _) => operands.clone(),
            Self::RoughQuotient(operands) | Self::Dot(_, operands) => operands.to_vec(),
            _ => Vec::new(),
        }
    }

    /// The scalar op that it applies.
    pub(crate) fn op(&self) -> Option<ScalarOp> {
        match self {
            Self::Apply(op, ..) => Some(*op),
            Self::RoughQuotient(_) => Some(Plain::DivF.into()),
            _ => None,
        }
    }

    pub(super) fn access(&self) -> Option<&Access> {
        if let Self::Load(access) | Self::Gather(access, ..) = self { Some(access) } else { None }
    }

    pub(super) fn can_fail(&self) -> bool {
        matches!(self, Self::Gather(..)) || self.op().is_some_and(ScalarOp::can_trap)
    }

    fn affine(&self) -> Option<&Affine> {
        if let Self::Index(affine) = self { Some(affine) } else { self.access().map(|a| &a.index) }
    }
}

/// `init`, combined by `op` with `term` at each position of the reduced loops.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Fold {
    pub(crate) op: Plain,
    pub(crate) element: ElementType,
    pub(crate) init: ExprId,
    pub(crate) term: ExprId,
}

/// A loop nest that stores `value` at each position of its parallel loops.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Stage {
    /// The parallel loops and then the reduced ones, each outermost first.
    pub(crate) extents: Shape,
    pub(crate) parallel: usize,
    /// How many of its outer loops it shares with other stages.
    pub(crate) shared: usize,
    /// How many of those it shares with the stage before it.
    pub(crate) follows: usize,
    /// Operands come before their users.
    pub(crate) exprs: Vec<Expr>,
    pub(crate) fold: Option<Fold>,
    pub(crate) value: ExprId,
    pub(crate) store: Access,
    /// Set if the stage runs as a blocked product.
    pub(crate) tile: Option<Tile>,
}

impl Stage {
    /// The stage that copies each position of `extents` between two accesses.
    pub(super) fn copy(extents: Shape, from: Access, to: Access) -> Self {
        Self::storing(extents, Expr::Load(from), to)
    }

    /// The stage that stores a leaf expression.
    pub(super) fn storing(extents: Shape, leaf: Expr, store: Access) -> Self {
        let parallel = extents.len();
        Self {
            extents,
            parallel,
            shared: 0,
            follows: 0,
            exprs: vec![leaf],
            fold: None,
            value: 0,
            store,
            tile: None,
        }
    }

    pub(super) fn push(&mut self, expr: Expr) -> ExprId {
        self.exprs.push(expr);
        self.exprs.len() - 1
    }

    /// Adds an op that cannot fail.
    pub(super) fn apply(&mut self, op: impl Into<ScalarOp>, operands: &[ExprId]) -> ExprId {
        self.push(Expr::Apply(op.into(), operands.to_vec(), None))
    }

    pub(crate) fn rank(&self) -> usize {
        self.extents.len()
    }

    pub(crate) fn loads(&self) -> impl Iterator<Item = &Access> {
        self.exprs.iter().filter_map(Expr::access)
    }

    pub(crate) fn accesses(&self) -> impl Iterator<Item = &Access> {
        self.loads().chain([&self.store])
    }

    pub(crate) fn accesses_mut(&mut self) -> impl Iterator<Item = &mut Access> {
        let loads = self.exprs.iter_mut().filter_map(|expr| match expr {
            Expr::Load(access) | Expr::Gather(access, ..) => Some(access),
            _ => None,
        });
        loads.chain([&mut self.store])
    }

    fn affines(&self) -> impl Iterator<Item = &Affine> {
        self.exprs.iter().filter_map(Expr::affine).chain([&self.store.index])
    }

    pub(super) fn affines_mut(&mut self) -> impl Iterator<Item = &mut Affine> {
        let read = self.exprs.iter_mut().filter_map(|expr| match expr {
            Expr::Index(affine) => Some(affine),
            Expr::Load(access) | Expr::Gather(access, ..) => Some(&mut access.index),
            _ => None,
        });
        read.chain([&mut self.store.index])
    }

    /// Every size that the stage needs at run time.
    pub(crate) fn dims(&self) -> impl Iterator<Item = &Dim> {
        let affines = self.affines().flat_map(|a| a.coefficients.iter().chain([&a.offset]));
        let lookups = self.exprs.iter().flat_map(|expr| match expr {
            Expr::Gather(_, lookups, _) => &lookups[..],
            _ => &[],
        });
        (self.extents.iter().chain(affines))
            .chain(lookups.flat_map(|lookup| [&lookup.size, &lookup.stride]))
            .chain(self.tile.iter().map(|tile| &tile.panel_stride))
    }

    /// At how many distinct positions of the loops `access` is made.
    pub(super) fn reach(&self, access: &Access) -> Dim {
        let looked_up = self.exprs.iter().filter_map(|expr| match expr {
            Expr::Gather(own, lookups, _) if own == access => Some(lookups),
            _ => None,
        });
        let indices = looked_up.flatten().map(|lookup| lookup.index).collect_vec();
        let moves = |&axis: &usize| {
            access.index.uses(axis) || indices.iter().any(|&index| self.varies(index, axis))
        };
        (0..self.rank()).filter(moves).map(|axis| self.extents[axis].clone()).product()
    }

    /// How many scalar ops it applies. Those that join narrow integers in words do not count.
    pub(crate) fn operations(&self) -> Dim {
        let count = |root: ExprId| match self.exprs[root] {
            Expr::Dot(dot, _) => 2 * dot.terms as i64 - 1,
            _ => self.cone(root).filter_map(Expr::op).count() as i64,
        };
        let per_term = self.fold.map_or(0, |fold| 1 + count(fold.term));
        let per_result = count(self.value) + self.fold.map_or(0, |fold| count(fold.init));
        volume(&self.extents) * per_term.into()
            + volume(&self.extents[..self.parallel]) * per_result.into()
    }

    /// Whether it reads the buffer that it writes.
    pub(crate) fn updates_in_place(&self) -> bool {
        self.loads().any(|load| load.buffer == self.store.buffer)
    }

    /// Whether the steps along `axis` touch one element of each buffer, or neighbouring ones.
    pub(crate) fn is_contiguous(&self, axis: usize) -> bool {
        self.accesses().all(|access| !access.scatters(axis))
    }

    /// Whether `expr` changes along `axis`, leaving the result of the reduction aside.
    pub(crate) fn varies(&self, expr: ExprId, axis: usize) -> bool {
        self.cone(expr).any(|expr| expr.affine().is_some_and(|affine| affine.uses(axis)))
    }

    /// Whether `expr` can be computed before any call. What can fail must wait for the call, which
    /// may never reach it.
    pub(super) fn is_early(&self, expr: ExprId, buffers: &Buffers) -> bool {
        self.cone(expr).all(|expr| {
            !expr.can_fail() && expr.access().is_none_or(|load| buffers[load.buffer].is_early())
        })
    }

    fn reachable(&self, roots: impl IntoIterator<Item = ExprId>) -> Vec<bool> {
        let mut live = vec![false; self.exprs.len()];
        roots.into_iter().for_each(|root| live[root] = true);
        for (id, expr) in self.exprs.iter().enumerate().rev() {
            if live[id] {
                expr.operands().into_iter().for_each(|operand| live[operand] = true);
            }
        }
        live
    }

    /// `root`, and all that it is computed from.
    pub(super) fn cone(&self, root: ExprId) -> impl Iterator<Item = &Expr> {
        self.cone_ids(root).map(|id| &self.exprs[id])
    }

    pub(crate) fn cone_ids(&self, root: ExprId) -> impl Iterator<Item = ExprId> + use<> {
        self.reachable([root]).into_iter().positions(|is_live| is_live)
    }

    /// Drops the expressions that nothing reads.
    pub(super) fn prune(&mut self) {
        let fold = self.fold.iter_mut().flat_map(|fold| [&mut fold.init, &mut fold.term]);
        let roots = fold.map(|id| *id).chain([self.value]).collect_vec();
        let live = self.reachable(roots);
        let kept = live.iter().positions(|&is_live| is_live).collect_vec();
        let renumber = |id: &mut ExprId| *id = kept.partition_point(|kept| kept < id);
        let mut keep = live.iter();
        self.exprs.retain(|_| keep.next() == Some(&true));
        self.exprs.iter_mut().flat_map(Expr::operands_mut).for_each(renumber);
        self.fold.iter_mut().flat_map(|fold| [&mut fold.init, &mut fold.term]).for_each(renumber);
        renumber(&mut self.value);
    }

    /// Runs over new loops, of which `position` gives each old one as a function.
    pub(super) fn remap(&mut self, extents: Shape, parallel: usize, position: &[Affine]) {
        self.affines_mut().for_each(|affine| *affine = affine.compose(position, extents.len()));
        (self.extents, self.parallel) = (extents, parallel);
    }

    /// Keeps the listed loops, in that order, parallel ones first. The others stay at zero.
    pub(super) fn keep_loops(&mut self, kept: &[usize]) {
        let position = (0..self.rank()).map(|axis| match kept.iter().position(|&k| k == axis) {
            Some(new) => Affine::axis(kept.len(), new),
            None => Affine::constant(kept.len(), Dim::ZERO),
        });
        let parallel = kept.iter().filter(|&&axis| axis < self.parallel).count();
        let extents = kept.iter().map(|&axis| self.extents[axis].clone()).collect();
        self.remap(extents, parallel, &position.collect_vec());
    }

    /// The part of the stage from `start` along `axis`, as `count` blocks of `size`. The loop over
    /// the blocks comes just before that over a block.
    pub(super) fn blocks(&self, axis: usize, start: &Dim, count: Dim, size: Dim) -> Self {
        let rank = self.rank() + 1;
        let mut position = (0..rank).map(|at| Affine::axis(rank, at)).collect_vec();
        position.remove(axis);
        position[axis].offset = start.clone();
        position[axis].coefficients[axis] = size.clone();
        let extents = [&self.extents[..axis], &[count, size], &self.extents[axis + 1..]].concat();
        let mut stage = self.clone();
        stage.remap(extents, self.parallel + usize::from(axis < self.parallel), &position);
        stage
    }

    /// Whether loops `axis` and `axis + 1` walk every buffer as one longer loop would.
    pub(super) fn can_merge(&self, axis: usize) -> bool {
        let chained = |a: &Affine| {
            a.coefficients[axis] == &a.coefficients[axis + 1] * &self.extents[axis + 1]
        };
        axis + 1 < self.rank() && axis + 1 != self.parallel && self.affines().all(chained)
    }

    pub(super) fn merge(&mut self, axis: usize) {
        self.extents[axis + 1] = volume(&self.extents[axis..axis + 2]);
        self.keep_loops(&(0..self.rank()).filter(|&other| other != axis).collect_vec());
    }

    /// Merges all the loops from `first` on that can be.
    pub(super) fn coalesce(&mut self, first: usize) {
        for axis in (first..self.rank()).rev() {
            if self.can_merge(axis) {
                self.merge(axis);
            }
        }
    }

    /// Whether the terms of the reduction may be combined in any order.
    pub(super) fn may_reorder(&self, fp: FpMode) -> bool {
        self.fold.is_none_or(|fold| fold.op.mode_to_reorder() <= fp)
    }
}
