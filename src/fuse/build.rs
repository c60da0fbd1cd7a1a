//! Turning each stored term into the stages that fill its buffer.

use itertools::{Itertools, izip};
use rustc_hash::FxHashMap;

use super::inline::{Fate, is_alias, operand_views};
use super::padding::{self, Margins};
use super::{Access, Buffer, BufferId, Buffers, Expr, ExprId, Fold, Item, Lookup};
use super::{Setting, Source, Stage, band, layout, product};
use crate::ir::{FpMode, Plain, Scalar, ScalarOp, Tensor, Value};
use crate::term::{Affine, Body, Dag, Dim, Operator, Padding, Reduction, Step, Term, TermId, View};
use crate::{Error, Result};

/// A block as stages and steps, in order.
#[derive(Default)]
pub(super) struct Stages {
    pub(super) buffers: Buffers,
    pub(super) prepare: Vec<Item<Stage>>,
    pub(super) items: Vec<Item<Stage>>,
    pub(super) homes: Vec<Option<BufferId>>,
}

impl Stages {
    fn push(&mut self, stage: Stage) {
        if !stage.extents[..stage.parallel].contains(&Dim::ZERO) {
            let prepared = self.buffers[stage.store.buffer].source == Source::Prepared;
            let list = if prepared { &mut self.prepare } else { &mut self.items };
            list.push(Item::Work(stage));
        }
    }
}

pub(super) fn stages(
    body: &Body,
    fates: &[Fate],
    owned: &[Value],
    setting: Setting,
) -> Result<Stages> {
    let mut builder = Builder {
        body,
        fates,
        owned,
        setting,
        places: vec![None; body.dag.len()],
        hosts: padding::hosts(&body.dag, fates),
        margins: FxHashMap::default(),
        out: Stages::default(),
    };
    for id in demand_order(&body.dag) {
        builder.visit(id).map_err(|error| error.at(body.dag[id].origin.position))?;
    }
    let Stages { buffers, prepare, .. } = &builder.out;
    let is_early = |load: &Access| buffers[load.buffer].is_early();
    if prepare.iter().any(|item| matches!(item, Item::Work(stage) if !stage.loads().all(is_early)))
    {
        return Err(Error::internal("work at compile time reads a buffer of run time"));
    }
    let homes = builder.places.iter().map(|place| Some(place.as_ref()?.buffer)).collect();
    Ok(Stages { homes, ..builder.out })
}

/// The terms, each as late as its first user allows: so nothing runs before an assert that guards
/// it, and buffers live briefly.
fn demand_order(dag: &Dag) -> Vec<TermId> {
    let (mut order, mut seen) = (Vec::new(), vec![false; dag.len()]);
    let mut stack = dag.iter().next_back().map(|(root, _)| (root, 0)).into_iter().collect_vec();
    while let Some((id, next)) = stack.pop() {
        let Some(&operand) = dag[id].operands.get(next) else {
            order.push(id);
            continue;
        };
        stack.push((id, next + 1));
        if !std::mem::replace(&mut seen[operand.index()], true) {
            stack.push((operand, 0));
        }
    }
    order
}

struct Builder<'a> {
    body: &'a Body,
    fates: &'a [Fate],
    owned: &'a [Value],
    setting: Setting,
    /// Where the elements of each stored term are.
    places: Vec<Option<Access>>,
    hosts: FxHashMap<TermId, (TermId, &'a Padding)>,
    margins: FxHashMap<BufferId, Margins>,
    out: Stages,
}

/// A stage that fills part of a term's buffer, and the view of the term that is that part.
type Piece = (Stage, View);

impl Builder<'_> {
    fn visit(&mut self, id: TermId) -> Result<()> {
        let (dag, fate) = (&self.body.dag, self.fates[id.index()]);
        let term = &dag[id];
        let source = match term.operator {
            Operator::Step(step) => {
                let operands = Step::own_operands(step, &term.operands).iter();
                let buffers = operands.map(|&operand| Ok(self.place(operand)?.buffer));
                let step = Item::Step(step, buffers.collect::<Result<_>>()?);
                self.out.items.push(step);
                return Ok(());
            }
            _ if !fate.stored => return Ok(()),
            Operator::Input(index, _) => {
                Source::Input { index, owned: self.owned.contains(&self.body.inputs[index].value) }
            }
            Operator::Constant(index, _) => Source::Constant(index),
            Operator::Literal(_) => Source::Literal(id),
            Operator::Result(index, _) => match dag[term.operands[0]].operator {
                Operator::Step(step) => Source::Result { step, index },
                _ => return Err(Error::internal("a result of something other than a step")),
            },
            _ if is_alias(dag, term, fate.order) => {
                let (place, from) =
                    (self.place(term.operands[0])?, &dag[term.operands[0]].ty.shape);
                self.places[id.index()] = Some(layout::reshaped(place, from, &term.ty.shape));
                return Ok(());
            }
            _ => return self.compute(id, term, fate),
        };
        let buffer = self.allocate(term, source)?;
        self.places[id.index()] = Some(layout::row_major(buffer, &term.ty.shape));
        Ok(())
    }

    fn place(&self, id: TermId) -> Result<&Access> {
        self.places[id.index()].as_ref().ok_or_else(|| Error::internal("a term has no buffer"))
    }

    fn allocate(&mut self, term: &Term, source: Source) -> Result<BufferId> {
        let (element, shape) = (term.ty.element, term.ty.shape.clone());
        let sizes = shape.iter().filter_map(Dim::as_static).map(|size| size as usize);
        Tensor::byte_count(element, &sizes.collect_vec())?;
        Ok(self.out.buffers.add(Buffer { element, shape, source }))
    }

    fn compute(&mut self, id: TermId, term: &Term, fate: Fate) -> Result<()> {
        let source = if fate.prepared { Source::Prepared } else { Source::Temporary };
        let shape = &term.ty.shape;
        // A pad whose source was computed inside it lacks only its border.
        let (mut pieces, mut needs_copy) = (Vec::new(), false);
        let mut place = match self.places[id.index()].take() {
            Some(place) => place,
            None => {
                let (first, buffers) = (self.first_piece(id, term)?, &self.out.buffers);
                let choice = layout::choose(&first, shape, fate.order, buffers, self.setting);
                (pieces, needs_copy) = (vec![first], choice.needs_copy);
                self.settle(id, &choice.order, source)?
            }
        };
        pieces.extend(self.later_pieces(term)?);
        for (mut stage, part) in pieces {
            stage.store = place.compose(&part.source, stage.rank());
            self.schedule(stage, fate.prepared);
        }
        if let (Operator::Pad(padding), &[_, value]) = (&term.operator, &term.operands[..])
            && matches!(self.body.dag[value].operator, Operator::Splat(value, _) if value.bits() == 0)
            && self.setting.fp > FpMode::Strict
        {
            self.margins.extend(Margins::of(padding, shape, &place).map(|it| (place.buffer, it)));
        }
        if needs_copy {
            let dest = layout::row_major(self.allocate(term, source)?, shape);
            self.schedule(Stage::copy(shape.clone(), place, dest.clone()), fate.prepared);
            place = dest;
        }
        self.places[id.index()] = Some(place);
        Ok(())
    }

    /// Finds a term memory, with its axes in `order`: inside a pad of it, unless that would cut
    /// the rows of its other readers short.
    fn settle(&mut self, id: TermId, order: &[usize], source: Source) -> Result<Access> {
        let dag = &self.body.dag;
        let keeps_rows = |padding: &Padding| order.last().is_some_and(|&it| !padding.touches(it));
        let host = self.hosts.get(&id).copied().filter(|(_, padding)| keeps_rows(padding));
        let owner = &dag[host.map_or(id, |(pad, _)| pad)];
        let whole = layout::ordered(self.allocate(owner, source)?, &owner.ty.shape, order);
        let Some((pad, padding)) = host else { return Ok(whole) };
        let inside = whole.compose(&padding.interior(&dag[id].ty.shape).source, order.len());
        self.places[pad.index()] = Some(whole);
        Ok(inside)
    }

    fn schedule(&mut self, mut stage: Stage, prepared: bool) {
        layout::order_loops(&mut stage, self.setting.fp);
        for mut stage in product::stages(stage, &mut self.out.buffers, prepared, self.setting) {
            let margins = |load: &Access| self.margins.get(&load.buffer).copied();
            let slack = band::narrow(&mut stage, &mut self.out.buffers, margins);
            slack.into_iter().chain([stage]).for_each(|stage| self.out.push(stage));
        }
    }

    /// The first of the stages that make up a term, which decides its layout.
    fn first_piece(&self, id: TermId, term: &Term) -> Result<Piece> {
        let (dag, whole) = (&self.body.dag, View::identity(&term.ty.shape));
        match (&term.operator, &term.operands[..]) {
            (Operator::Pad(padding), &[source, _]) => {
                self.copied(source, padding.interior(&dag[source].ty.shape))
            }
            (Operator::Concat(_), &[first, _]) => {
                self.copied(first, View::identity(&dag[first].ty.shape))
            }
            (Operator::Insert(_), &[_, dest]) => self.copied(dest, whole),
            _ => Ok((self.stage(id, &whole, true)?, whole)),
        }
    }

    fn later_pieces(&self, term: &Term) -> Result<Vec<Piece>> {
        let shape = |id: TermId| &self.body.dag[id].ty.shape;
        match (&term.operator, &term.operands[..]) {
            (Operator::Pad(padding), &[source, value]) => {
                let side = |part: View| {
                    Ok((self.stage(value, &View::projection(part.shape.clone(), []), false)?, part))
                };
                padding::border(padding, shape(source)).map(side).collect()
            }
            (&Operator::Concat(axis), &[first, second]) => {
                let mut part = View::identity(shape(second));
                part.source[axis].offset = shape(first)[axis].clone();
                Ok(vec![self.copied(second, part)?])
            }
            (Operator::Insert(part), &[source, _]) => Ok(vec![self.copied(source, part.clone())?]),
            _ => Ok(Vec::new()),
        }
    }

    /// The piece that puts all of a term into `part`.
    fn copied(&self, id: TermId, part: View) -> Result<Piece> {
        Ok((self.stage(id, &View::identity(&self.body.dag[id].ty.shape), false)?, part))
    }

    /// The stage whose value is `view` of a term, which it computes anew if it `defines` it.
    fn stage(&self, id: TermId, view: &View, defines: bool) -> Result<Stage> {
        let nowhere = Access { buffer: BufferId(0), index: Affine::constant(0, Dim::ZERO) };
        let mut stage = Stage::storing(view.shape.clone(), Expr::Folded, nowhere);
        stage.exprs.clear();
        let mut inliner = Inliner { builder: self, stage, known: FxHashMap::default() };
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
    builder: &'a Builder<'a>,
    stage: Stage,
    known: FxHashMap<(TermId, View), ExprId>,
}

impl Inliner<'_> {
    fn read(&mut self, id: TermId, view: &View) -> Result<ExprId> {
        let key = (id, view.clone());
        if let Some(&expr) = self.known.get(&key) {
            return Ok(expr);
        }
        let expr = match &self.builder.places[id.index()] {
            Some(place) => self.stage.push(Expr::Load(place.compose(&view.source, view.rank()))),
            None => self.compute(id, view)?,
        };
        self.known.insert(key, expr);
        Ok(expr)
    }

    fn compute(&mut self, id: TermId, view: &View) -> Result<ExprId> {
        let dag = &self.builder.body.dag;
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
                if self.builder.setting.fp > FpMode::Strict
                    && is_exponential(dag, term.operands[0]) =>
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
        let table = self.builder.place(term.operands[0])?;
        let sizes = &self.builder.body.dag[term.operands[0]].ty.shape;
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
