//! Turning each stored term into the stages that fill its buffer.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::expression::Terms;
use super::inline::{Fate, is_alias};
use super::padding::{self, Margins};
use super::{Access, Buffer, BufferId, Buffers, Item};
use super::{Setting, Source, Stage, band, layout, product};
use crate::ir::{FpMode, Tensor, Value};
use crate::term::{Body, Dag, Dim, Operator, Padding, Step, Term, TermId, View};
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
    let mut stack = dag.last().map(|root| (root, 0)).into_iter().collect_vec();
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
                let buffers = operands.map(|&operand| Ok(self.terms().place(operand)?.buffer));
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
                    (self.terms().place(term.operands[0])?, &dag[term.operands[0]].ty.shape);
                self.places[id.index()] = Some(layout::reshaped(place, from, &term.ty.shape));
                return Ok(());
            }
            _ => return self.compute(id, term, fate),
        };
        let buffer = self.allocate(term, source)?;
        self.places[id.index()] = Some(layout::row_major(buffer, &term.ty.shape));
        Ok(())
    }

    fn terms(&self) -> Terms<'_> {
        Terms { dag: &self.body.dag, places: &self.places, fp: self.setting.fp }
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
            _ => Ok((self.terms().stage(id, &whole, true)?, whole)),
        }
    }

    fn later_pieces(&self, term: &Term) -> Result<Vec<Piece>> {
        let shape = |id: TermId| &self.body.dag[id].ty.shape;
        match (&term.operator, &term.operands[..]) {
            (Operator::Pad(padding), &[source, value]) => {
                let side = |part: View| {
                    Ok((
                        self.terms().stage(
                            value,
                            &View::projection(part.shape.clone(), []),
                            false,
                        )?,
                        part,
                    ))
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
        Ok((self.terms().stage(id, &View::identity(&self.body.dag[id].ty.shape), false)?, part))
    }
}
