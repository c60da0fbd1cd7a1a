//! Deciding which terms are stored in buffers, and which are computed where they are read.
//!
//! Users come first: each term gathers the ways in which stages read it, and is inlined if that
//! computes no element twice.

use itertools::Itertools;

use super::layout::Demand;
use crate::ir::{Cast, ElementType, ScalarOp};
use crate::term::{Affine, Body, Dag, Operator, Shape, Term, TermId, View, volume};

/// What becomes of a term.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Fate {
    /// Whether it has a buffer: its own, or that of the term that it reshapes.
    pub(super) stored: bool,
    pub(super) order: Demand,
    /// Whether it is computed before any call.
    pub(super) prepared: bool,
}

/// Bounds the code of one stage, and the depth of recursion over its expressions.
const MAX_STAGE_TERMS: usize = 64;

/// A term this many times larger than all that it reads, and than [`SMALL`], is not worth storing.
const MAX_SWELLING: f64 = 64.0;
const SMALL: f64 = 16_384.0;

/// A stage's reading of a term, through a view over the stage's loops.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Request {
    stage: usize,
    view: View,
}

/// What a stage has taken in so far.
struct Tally {
    prepared: bool,
    terms: usize,
    reduces: bool,
}

/// How a term that is computed through `view` reads each of its operands. `None` marks an operand
/// that it indexes with data.
pub(super) fn operand_views(dag: &Dag, term: &Term, view: &View) -> Vec<Option<View>> {
    let shape = |at: usize| &dag[term.operands[at]].ty.shape;
    // The loops of `view`, and after them those of `reduced`.
    let widened = |reduced: Shape| {
        let loops = [&view.shape[..], &reduced].concat();
        let axes = (0..loops.len()).map(|axis| Affine::axis(loops.len(), axis)).collect_vec();
        let kept = view.source.iter().map(|affine| affine.compose(&axes, loops.len()));
        let source = kept.chain(axes[view.rank()..].iter().cloned()).collect();
        View::new(loops, source)
    };
    let pick = |all: &View, axes: &[usize]| {
        View::new(all.shape.clone(), axes.iter().map(|&axis| all.source[axis].clone()).collect())
    };
    let leading = match &term.operator {
        Operator::View(inner) => vec![Some(view.compose(inner))],
        Operator::Reshape(to) => {
            vec![View::splitting(shape(0), to).map(|inner| view.compose(&inner))]
        }
        Operator::Gather => vec![None],
        Operator::Reduce(reduction) => {
            let all = widened(reduction.axes.iter().map(|&axis| shape(0)[axis].clone()).collect());
            let order = reduction.kept(shape(0).len()).chain(reduction.axes.iter().copied());
            let inverse = order.enumerate().sorted_by_key(|(_, axis)| *axis).map(|(at, _)| at);
            vec![Some(pick(&all, &inverse.collect_vec()))]
        }
        Operator::Contract(contraction) => {
            let extents = contraction.extents(shape(0), shape(1)).unwrap_or_default();
            let all = widened(extents[contraction.results..].to_vec());
            vec![Some(pick(&all, &contraction.lhs)), Some(pick(&all, &contraction.rhs))]
        }
        _ => Vec::new(),
    };
    leading.into_iter().pad_using(term.operands.len(), |_| Some(view.clone())).collect()
}

/// Whether `term`, of which `order` is demanded, only renames the buffer of its operand.
pub(super) fn is_alias(dag: &Dag, term: &Term, order: Demand) -> bool {
    matches!(&term.operator, Operator::Reshape(to)
        if order != Demand::NONE || View::splitting(&dag[term.operands[0]].ty.shape, to).is_none())
}

/// Whether `part` skips elements between those that it covers.
fn has_gaps(part: &View) -> bool {
    let mut strides = part.source.iter().flat_map(|position| &position.coefficients);
    strides.any(|stride| *stride != 0 && *stride != 1)
}

/// What follows for a term from its operands.
#[derive(Clone, Copy)]
struct Traits {
    /// Whether it may be computed at compile time.
    known: bool,
    /// Whether it is mere arithmetic on literals.
    literal: bool,
    /// The elements of the largest tensor that it is a pointwise function of.
    footprint: f64,
}

impl Traits {
    fn of(term: &Term, earlier: &[Self], always_runs: bool) -> Self {
        let operands = || term.operands.iter().map(|operand| earlier[operand.index()]);
        let can_trap = match term.operator {
            Operator::Map(op) => op.can_trap(),
            _ => term.operator == Operator::Gather,
        };
        let arithmetic = matches!(term.operator, Operator::Splat(..) | Operator::Map(_));
        let elements = volume(&term.ty.shape).estimate();
        Self {
            known: term.operator.is_static()
                && operands().all(|x| x.known)
                && (always_runs || !can_trap),
            literal: arithmetic && !can_trap && operands().all(|x| x.literal),
            footprint: match term.operator {
                _ if arithmetic => operands().map(|x| x.footprint).fold(0.0, f64::max),
                Operator::View(_) => operands().map(|x| x.footprint).fold(elements, f64::min),
                _ => elements,
            },
        }
    }
}

pub(super) fn decide(body: &Body, always_runs: bool) -> Vec<Fate> {
    let dag = &body.dag;
    let mut decider = Decider {
        dag,
        fates: vec![Fate::default(); dag.len()],
        requests: vec![Vec::new(); dag.len()],
        stages: Vec::new(),
        traits: Vec::new(),
        users: vec![0; dag.len()],
        read_early: vec![false; dag.len()],
    };
    for (_, term) in dag.iter() {
        let traits = Traits::of(term, &decider.traits, always_runs);
        decider.traits.push(traits);
        term.operands
            .iter()
            .for_each(|operand| decider.read_early[operand.index()] |= traits.known);
        term.operands.iter().for_each(|operand| decider.users[operand.index()] += 1);
    }
    dag.iter().rev().for_each(|(id, term)| decider.decide(id, term));
    decider.fates
}

struct Decider<'a> {
    dag: &'a Dag,
    fates: Vec<Fate>,
    requests: Vec<Vec<Request>>,
    stages: Vec<Tally>,
    traits: Vec<Traits>,
    users: Vec<usize>,
    /// Whether each term has a user that may be computed at compile time.
    read_early: Vec<bool>,
}

impl Decider<'_> {
    fn store(&mut self, id: TermId, order: Demand) {
        let fate = &mut self.fates[id.index()];
        fate.stored = true;
        fate.order = fate.order.and(order);
    }

    fn new_stage(&mut self, prepared: bool, id: TermId) -> Request {
        self.stages.push(Tally { prepared, terms: 0, reduces: false });
        Request { stage: self.stages.len() - 1, view: View::identity(&self.dag[id].ty.shape) }
    }

    fn decide(&mut self, id: TermId, term: &Term) {
        let traits @ Traits { known, .. } = self.traits[id.index()];
        let requests =
            std::mem::take(&mut self.requests[id.index()]).into_iter().unique().collect_vec();
        let Fate { stored, order, .. } = self.fates[id.index()];
        self.fates[id.index()].prepared = known;
        match &term.operator {
            Operator::Input(..)
            | Operator::Constant(..)
            | Operator::Literal(_)
            | Operator::Result(..) => self.store(id, Demand::ROW_MAJOR),
            Operator::Step(_) => {
                term.operands.iter().for_each(|&operand| self.store(operand, Demand::ROW_MAJOR))
            }
            Operator::Reshape(to) if is_alias(self.dag, term, order) => {
                self.store(id, Demand::NONE);
                let from = &self.dag[term.operands[0]].ty.shape;
                self.store(term.operands[0], order.before_reshape(from, to));
            }
            // Each operand is computed straight into its part of the buffer.
            Operator::Pad(_) | Operator::Concat(_) | Operator::Insert(_) => {
                let inserts = matches!(term.operator, Operator::Insert(_));
                self.store(id, if inserts { Demand::ROW_MAJOR } else { Demand::NONE });
                // An insert can overwrite its destination only once the source is done reading it.
                // And a part with gaps has no layout that the source could be computed well in.
                if let (Operator::Insert(part), &[source, dest]) =
                    (&term.operator, &term.operands[..])
                    && (self.users[dest.index()] > 1
                        || matches!(self.dag[dest].operator, Operator::Insert(_))
                        || has_gaps(part))
                {
                    self.store(source, Demand::NONE);
                }
                for &operand in &term.operands {
                    let mut request = self.new_stage(known, operand);
                    // The value of a pad is read at every place of the border.
                    if self.dag[operand].ty.rank() < term.ty.rank()
                        && matches!(term.operator, Operator::Pad(_))
                    {
                        request.view = View::projection(term.ty.shape.clone(), []);
                    }
                    self.requests[operand.index()].push(request);
                }
            }
            _ if !stored && self.inlines(term, &requests, traits) => {
                requests.iter().for_each(|request| self.pass_on(term, request));
            }
            _ => {
                self.store(id, Demand::NONE);
                // Filling a buffer is quicker than copying a prepared one.
                let fills = order == Demand::ROW_MAJOR
                    && term.operands.is_empty()
                    && !self.read_early[id.index()];
                let prepared = known && !fills;
                self.fates[id.index()].prepared = prepared;
                let request = self.new_stage(prepared, id);
                self.pass_on(term, &request);
            }
        }
    }

    fn inlines(&self, term: &Term, requests: &[Request], traits: Traits) -> bool {
        let Traits { known, literal, footprint } = traits;
        let stages = || requests.iter().map(|request| &self.stages[request.stage]);
        let has_room = |limit| stages().all(|stage| stage.terms < limit);
        let each_once = has_room(MAX_STAGE_TERMS)
            && requests.iter().all(|request| request.view.is_injective())
            && (!known || stages().all(|stage| stage.prepared));
        match term.operator {
            _ if term.operands.is_empty() => true,
            Operator::View(_) | Operator::Reshape(_) => has_room(2 * MAX_STAGE_TERMS),
            Operator::Map(_) if literal => has_room(2 * MAX_STAGE_TERMS),
            // A product multiplies narrow integers as they are.
            Operator::Map(ScalarOp::Cast(Cast::ExtSI | Cast::ExtUI, ElementType::I32))
                if stages().all(|stage| stage.reduces) =>
            {
                has_room(MAX_STAGE_TERMS)
            }
            // Widening again costs less than storing the wide values.
            Operator::Map(ScalarOp::Cast(Cast::ExtF | Cast::ExtSI | Cast::ExtUI, _)) => each_once,
            // So does redoing a function of all pairs, for which there may be no memory at all.
            Operator::Map(_)
                if volume(&term.ty.shape).estimate() > MAX_SWELLING * footprint.max(SMALL) =>
            {
                each_once
            }
            Operator::Reduce(_) | Operator::Contract(_) => {
                each_once && requests.len() == 1 && stages().all(|stage| !stage.reduces)
            }
            _ => each_once && requests.len() == 1,
        }
    }

    /// Computes `term` in the requesting stage, which thus reads its operands.
    fn pass_on(&mut self, term: &Term, request: &Request) {
        let stage = &mut self.stages[request.stage];
        stage.terms += usize::from(!term.operands.is_empty());
        stage.reduces |= matches!(term.operator, Operator::Reduce(_) | Operator::Contract(_));
        for (&operand, view) in
            term.operands.iter().zip(operand_views(self.dag, term, &request.view))
        {
            match view {
                Some(view) => {
                    self.requests[operand.index()].push(Request { view, stage: request.stage })
                }
                None => self.store(operand, Demand::NONE),
            }
        }
    }
}
