//! The expression that one stage computes: terms, inlined down to those that are stored.

use itertools::{Itertools, izip};
use rustc_hash::FxHashMap;

use super::inline::operand_views;
use super::{Access, BufferId, Expr, ExprId, Fold, Lookup, Stage};
use crate::ir::{FpMode, Plain, Scalar, ScalarOp};
use crate::term::{Affine, Dag, Dim, Operator, Reduction, Term, TermId, View};
use crate::{Error, Result};

/// The terms of a block, of which some are stored by now.
#[derive(Clone, Copy)]
pub(super) struct Terms<'a> {
    pub(super) dag: &'a Dag,
    pub(super) places: &'a [Option<Access>],
    pub(super) fp: FpMode,
}

impl<'a> Terms<'a> {
    pub(super) fn place(self, id: TermId) -> Result<&'a Access> {
        self.places[id.index()].as_ref().ok_or_else(|| Error::internal("a term has no buffer"))
    }

    /// The stage whose value is `view` of a term, which it computes anew if it `defines` it.
    pub(super) fn stage(self, id: TermId, view: &View, defines: bool) -> Result<Stage> {
        let nowhere = Access { buffer: BufferId(0), index: Affine::constant(0, Dim::ZERO) };
        let mut stage = Stage::storing(view.shape.clone(), Expr::Folded, nowhere);
        stage.exprs.clear();
        let mut inliner = Inliner { terms: self, stage, known: FxHashMap::default() };
        let value = if defines { inliner.compute(id, view)? } else { inliner.read(id, view)? };
        let mut stage = Stage { value, ..inliner.stage };
        // What lies outside the reduction was built before its loops were known.
        let rank = stage.rank();
        stage.affines_mut().for_each(|affine| affine.coefficients.resize(rank, Dim::ZERO));
        stage.prune();
        Ok(stage)
    }
}

/// Builds the expressions of one stage.
struct Inliner<'a> {
    terms: Terms<'a>,
    stage: Stage,
    known: FxHashMap<(TermId, View), ExprId>,
}

impl Inliner<'_> {
    fn read(&mut self, id: TermId, view: &View) -> Result<ExprId> {
        let key = (id, view.clone());
        if let Some(&expr) = self.known.get(&key) {
            return Ok(expr);
        }
        let expr = match &self.terms.places[id.index()] {
            Some(place) => self.stage.push(Expr::Load(place.compose(&view.source, view.rank()))),
            None => self.compute(id, view)?,
        };
        self.known.insert(key, expr);
        Ok(expr)
    }

    fn compute(&mut self, id: TermId, view: &View) -> Result<ExprId> {
        let dag = self.terms.dag;
        let term = &dag[id];
        let (element, position) = (term.ty.element, term.origin.position);
        let views = operand_views(dag, term, view);
        let read =
            izip!(&term.operands, &views).filter_map(|(&id, view)| Some((id, view.as_ref()?)));
        let operands: Vec<_> = read.map(|(id, view)| self.read(id, view)).try_collect()?;
        let expr = match &term.operator {
            Operator::View(_) | Operator::Reshape(_) => return Ok(operands[0]),
            Operator::Splat(value, _) => Expr::Constant(*value),
            Operator::Empty(_) => Expr::Constant(Scalar::zero(element)),
            Operator::Size(size) => Expr::Index(Affine::constant(view.rank(), size.clone())),
            Operator::Iota(_) => Expr::Index(view.source[0].clone()),
            Operator::Map(ScalarOp::Plain(Plain::DivF))
                if self.terms.fp > FpMode::Strict && is_exponential(dag, term.operands[0]) =>
            {
                Expr::RoughQuotient([operands[0], operands[1]])
            }
            Operator::Map(op) => Expr::Apply(*op, operands, position.filter(|_| op.can_trap())),
            Operator::Gather => self.gather(term, view, &operands)?,
            Operator::Reduce(Reduction { op, .. }) => {
                self.fold(*op, term, operands[0], operands.get(1), &views)?
            }
            Operator::Contract(_) => {
                let times = Plain::multiplication(element);
                let product = self.stage.apply(times, &operands[..2]);
                self.fold(Plain::addition(element), term, product, operands.get(2), &views)?
            }
            other => return Err(Error::internal(format!("{other:?} cannot be inlined"))),
        };
        Ok(self.stage.push(expr))
    }

    fn fold(
        &mut self,
        op: Plain,
        reduction: &Term,
        term: ExprId,
        init: Option<&ExprId>,
        views: &[Option<View>],
    ) -> Result<Expr> {
        let (Some(start), [Some(loops), ..], None) =
            (Reduction::start(op, reduction.ty.element), views, self.stage.fold)
        else {
            return Err(Error::internal("a stage cannot hold this reduction"));
        };
        let init = init.copied().unwrap_or_else(|| self.stage.push(Expr::Constant(start)));
        self.stage.extents = loops.shape.clone();
        self.stage.fold = Some(Fold { op, element: reduction.ty.element, init, term });
        Ok(Expr::Folded)
    }

    /// Indices that just count along the loops join the access, so that a row of a table is one
    /// run of loads.
    fn gather(&self, term: &Term, view: &View, indices: &[ExprId]) -> Result<Expr> {
        let table = self.terms.place(term.operands[0])?;
        let sizes = &self.terms.dag[term.operands[0]].ty.shape;
        let (mut position, mut lookups) = (Vec::new(), Vec::new());
        for (axis, &index, size) in izip!(0.., indices, sizes) {
            position.push(match &self.stage.exprs[index] {
                Expr::Index(affine) if affine.stays_within(&view.shape, size) => affine.clone(),
                _ => {
                    lookups.push(Lookup {
                        index,
                        size: size.clone(),
                        stride: table.stride(axis).clone(),
                    });
                    Affine::constant(view.rank(), Dim::ZERO)
                }
            });
        }
        let access = table.compose(&position, view.rank());
        Ok(if lookups.is_empty() {
            Expr::Load(access)
        } else {
            Expr::Gather(access, lookups, term.origin.position)
        })
    }
}

/// Whether the term's elements are those of an exponential, as in a softmax.
fn is_exponential(dag: &Dag, mut id: TermId) -> bool {
    while matches!(dag[id].operator, Operator::View(_) | Operator::Reshape(_)) {
        id = dag[id].operands[0];
    }
    matches!(dag[id].operator, Operator::Map(ScalarOp::Plain(Plain::Exp | Plain::Exp2)))
}
